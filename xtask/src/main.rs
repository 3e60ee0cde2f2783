//! Table generation and benchmarks.

fn main() {}
