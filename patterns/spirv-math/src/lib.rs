//! One library of mathematical functions in SPIR-V, for MLIR kernels and OpenCL alike.
