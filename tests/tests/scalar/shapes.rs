//! Large and deep inputs.
