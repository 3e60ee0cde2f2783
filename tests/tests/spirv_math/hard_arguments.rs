//! Arguments at which the device's own instructions are at their worst, and which random samples may miss.

use crate::device::{DEVICES, Device};
use crate::kernel::{Call, Source, Target};

/// Checks that an op on f32 is within `units` of `exact` on every device.
fn check(source: Source, name: &str, attributes: &str, arguments: &[f32], exact: f64, units: f64) {
    let operands = &vec!["f32"; arguments.len()];
    let mut shader = Call { source, name, attributes, operands, result: "f32" }.compile(Target::Unstated);
    let magnitude = exact.abs() as f32;
    let unit = f64::from(magnitude.next_up() - magnitude);
    for choices in DEVICES {
        let mut buffers: Vec<_> = arguments.iter().map(|x| Some(x.to_bits().into())).chain([None]).collect();
        shader.run(&mut Device::new(choices), &mut buffers);
        let found = f32::from_bits(buffers[arguments.len()].expect("the result is defined") as u32);
        let error = (f64::from(found) - exact).abs() / unit;
        assert!(error <= units, "{name} of {arguments:?} is {exact}, not {found}, with {choices:?}");
    }
}

/// From 0.5 to 2, Vulkan bounds only the absolute error of `Log`.
#[test]
fn the_logarithm_near_one() {
    for x in [0.5_f32, 0.7, 0.999, 1.001, 1.42, 2.0] {
        check(Source::Mlir, "math.log", "", &[x], f64::from(x).ln(), 2.0);
    }
}

/// Above 2^126, Vulkan does not bound the error of a quotient at all.
#[test]
fn a_large_divisor() {
    let arguments = [2e38_f32, 3e38];
    let [x, y] = arguments.map(f64::from);
    check(Source::OpenCl, "spirv.FDiv", "", &arguments, x / y, 2.5);
    check(Source::OpenCl, "spirv.CL.atan2", "", &arguments, x.atan2(y), 5.0);
    check(Source::Mlir, "arith.divf", "", &arguments, x / y, 2.5);
    check(Source::Mlir, "math.atan2", "", &arguments, x.atan2(y), 5.0);
}

/// The square of 4097 needs 25 bits. Contraction takes roundings away, and never adds one.
#[test]
fn an_fma_that_may_be_contracted_rounds_once() {
    let arguments = [4097.0, 4097.0, -16_785_408.0];
    check(Source::Mlir, "math.fma", "fastmath = #arith.fastmath<contract>", &arguments, 1.0, 0.0);
}
