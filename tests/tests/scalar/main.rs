//! The scalar and control-flow dialects, the interpreter and `--canonicalize`, tested by what programs compute.

mod evaluate;
mod graphs;
mod harness;
mod interpreter;
mod patterns;
mod random;
mod shapes;
