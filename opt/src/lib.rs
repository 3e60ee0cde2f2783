//! Every spirula dialect, pass and pipeline, and the command line that runs them.
