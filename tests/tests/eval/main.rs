//! What the scalar ops compute, and the interpreter.

mod interpreter;
mod linalg_programs;
mod npy;
mod ops;
mod tensor_api;
mod tensor_passes;
