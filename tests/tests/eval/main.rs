//! What the scalar ops compute, and the interpreter.

mod interpreter;
mod linalg_programs;
mod ops;
mod tensor_passes;
