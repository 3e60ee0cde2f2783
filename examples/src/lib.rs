//! Programs that use spirula.
