//! `-O` and its passes, tested by what the code computes. What each pass does to a given input is in `files/optimize`.

mod aggregates;
mod defaults;
mod generate;
mod hlsl;
mod interface;
mod nesting;
mod random;
mod shaders;
