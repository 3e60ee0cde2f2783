//! The framework's data structures and drivers, the command line, and the layout pass.

mod command_line;
mod drivers;
mod edits;
mod layout;
mod released;
