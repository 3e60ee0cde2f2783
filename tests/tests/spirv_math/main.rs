//! The math library, compiled by both lowerings and run on the least exact devices that Vulkan allows.
//!
//! A real driver is far more exact than it has to be, so it cannot show that an error bound holds everywhere. These
//! tests simulate the device, and so need no outside tool. `SAMPLES=100000` tries more arguments, and `--nocapture`
//! prints the largest error of each function.

mod conversions;
mod device;
mod float;
mod functions;
mod hard_arguments;
mod kernel;
mod references;
mod shader;
