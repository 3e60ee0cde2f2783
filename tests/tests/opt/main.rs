//! The command line, and what earlier releases stored.

mod command_line;
mod large;
mod released;
mod spirv_opt;
