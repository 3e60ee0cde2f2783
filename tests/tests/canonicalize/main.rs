//! `--canonicalize`, tested by what programs compute before and after.

mod affine;
mod graphs;
mod patterns;
mod random;
mod shapes;
mod tensors;
mod vectors;
mod views;
