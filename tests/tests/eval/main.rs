//! What the scalar ops compute, and the interpreter.

mod interpreter;
mod ops;
