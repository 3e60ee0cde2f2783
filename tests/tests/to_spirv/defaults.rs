//! Kernels that a lowering easily gets wrong without a sign. Each must be right, or refused, with no option given.

use serde_json::{Value as Json, json};
use spirula_tests::{assert_valid, opt, opt_error, opt_text};
use spirula_vulkan::Dispatch;

use crate::compile;

fn shader(source: &str) -> Vec<u8> {
    let shader = compile(source);
    assert_valid(&shader, "vulkan1.2");
    shader
}

fn assembly(source: &str) -> String {
    opt_text(&["--gpu-to-vulkan", "--emit=spvasm"], source)
}

/// The offset in the push constants, the quantity and the dimension of each number that the host must give.
fn pushed_shapes(shader: &[u8]) -> Json {
    let report: Json = serde_json::from_slice(&opt(&["--emit=layout"], shader)).unwrap();
    let shapes = report["kernels"][0]["shapes"].as_array().unwrap();
    assert!(shapes.iter().all(|shape| shape["kind"] == "push_constant" && shape["ordinal"] == 0));
    shapes.iter().map(|shape| json!([shape["offset"], shape["quantity"], shape["dimension"]])).collect()
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_constant_is_stored_to_a_storage_only_buffer() {
    let shader = shader(include_str!("defaults/constant_store_refused.mlir"));
    let outputs = Dispatch::new(&shader).entry("k").storage(0, &[9_u8; 4]).run().unwrap();
    assert_eq!(outputs.read::<u8>(0), [5, 9, 9, 9]);
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_conversion_keeps_its_rounding() {
    let shader = shader(include_str!("defaults/conversions_lose_rounding.mlir"));
    let outputs = Dispatch::new(&shader).entry("k").storage(0, &[16_777_217]).run().unwrap();
    assert_eq!(outputs.read::<i32>(0), [16_777_216]);
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_stated_rounding_mode_is_kept() {
    let source = include_str!("defaults/nearest_even_dropped.mlir");
    assert!(!assembly(source).contains("OpFConvert"), "the device would choose the rounding");
    let shader = shader(source);
    for (tie, even) in [(2049_f32, 0x6800), (2051.0, 0x6802)] {
        let outputs = Dispatch::new(&shader).entry("k").storage(0, &[tie]).storage(1, &[0_u16; 2]).run().unwrap();
        assert_eq!(outputs.read::<u16>(1)[0], even);
    }
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_nan_is_preserved() {
    let shader = shader(include_str!("defaults/nan_not_preserved.mlir"));
    for (x, is_nan) in [(f32::INFINITY, 1.0), (f32::NAN, 1.0), (3.0, 0.0)] {
        assert_eq!(Dispatch::new(&shader).entry("k").storage(0, &[x]).run().unwrap().read::<f32>(0), [is_nan]);
    }
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn the_sine_of_a_large_number() {
    let shader = shader(include_str!("defaults/sin_of_large_x.mlir"));
    for (x, sine) in [(1.5e5_f32, 0.99856), (1e6, -0.34999), (1e7, 0.42055), (1e8, 0.93164)] {
        let found = Dispatch::new(&shader).entry("k").storage(0, &[x]).run().unwrap().read::<f32>(0)[0];
        assert!((found - sine).abs() < 1e-5, "sin({x}) is {sine}, not {found}");
    }
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_size_that_the_range_does_not_tell_is_pushed() {
    let cases = [
        (include_str!("defaults/dim_of_bytes.mlir"), 8, 0, 5),
        (include_str!("defaults/dim_of_strided_view.mlir"), 256, 1, 3),
    ];
    for (source, bytes, dimension, size) in cases {
        let shader = shader(source);
        assert_eq!(pushed_shapes(&shader), json!([[0, "size", dimension]]));
        let dispatch = Dispatch::new(&shader).storage(0, &vec![0_u8; bytes]).storage(1, &[0]);
        assert_eq!(dispatch.push_constants(&[size]).run().unwrap().read::<i32>(1), [size]);
    }
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_dynamic_offset_is_pushed() {
    let shader = shader(include_str!("defaults/dynamic_offset_dropped.mlir"));
    assert_eq!(pushed_shapes(&shader), json!([[0, "offset", null]]));
    let matrix: Vec<f32> = (0..12_u8).map(f32::from).collect();
    let dispatch = Dispatch::new(&shader).storage(0, &matrix).storage(1, &[0_f32]);
    assert_eq!(dispatch.push_constants(&[3]).run().unwrap().read::<f32>(1), [3.0]);
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn two_dynamic_sizes_are_pushed() {
    let source = include_str!("defaults/two_dynamic_sizes.mlir").replace("i32: 1, 1, 1", "i32: 2, 1, 1");
    let shader = shader(&source);
    assert_eq!(pushed_shapes(&shader), json!([[0, "size", 0], [4, "size", 1]]));
    let outputs = Dispatch::new(&shader).storage(0, &[1_f32; 6]).push_constants(&[2, 3]).run().unwrap();
    assert_eq!(outputs.read::<f32>(0), [0.0, 1.0, 1.0, 1.0, 0.0, 1.0]);
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn no_kernel_takes_the_name_of_another() {
    let shader = shader(include_str!("defaults/entry_point_names_cross.mlir"));
    assert_eq!(Dispatch::new(&shader).entry("j").storage(0, &[0]).run().unwrap().read::<i32>(0), [3]);
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn the_last_elements_of_a_packed_buffer_are_read() {
    let shader = shader(include_str!("defaults/i4_tail_lost.mlir"));
    let outputs = Dispatch::new(&shader).entry("k").storage(0, &[0x55_u8; 6]).storage(1, &[0]).run().unwrap();
    assert_eq!(outputs.read::<i32>(1), [5]);
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_wide_index_constant_is_not_cut_short() {
    let shader = shader(include_str!("defaults/index_constant_truncated.mlir"));
    assert_eq!(Dispatch::new(&shader).storage(0, &[7]).storage(1, &[0]).run().unwrap().read::<i32>(1), [7]);
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn push_constants_are_indexed_through_a_copy() {
    let source = include_str!("defaults/push_constant_varying_index.mlir");
    let text = opt_text(&["--gpu-to-vulkan", "-O"], source);
    assert!(
        !text.lines().any(|line| line.contains("AccessChain") && line.contains("-> !spirv.ptr<i32, PushConstant>"))
    );
    let table = [3, 1, 4, 1, 5, 9, 2, 6];
    let shader = shader(source);
    let outputs = Dispatch::new(&shader).entry("k").push_constants(&table).storage(1, &[0; 8]).run().unwrap();
    assert_eq!(outputs.read::<i32>(1), table);
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn an_allocation_in_a_loop_may_be_selected() {
    let shader = shader(include_str!("defaults/select_of_alloca_refused.mlir"));
    for (picks_allocation, stored) in [(0, 7), (1, 0)] {
        let dispatch = Dispatch::new(&shader).entry("k").storage(0, &[0]).storage(1, &[2]);
        assert_eq!(dispatch.storage(2, &[picks_allocation]).run().unwrap().read::<i32>(0), [stored]);
    }
}

#[test]
fn buffers_at_one_binding_are_aliased() {
    assert_eq!(assembly(include_str!("defaults/not_aliased.mlir")).matches(" Aliased").count(), 2);
}

#[test]
fn a_refusal_names_the_limit() {
    let cases = [
        (include_str!("defaults/large_table.mlir"), "a table may have 2097152"),
        (include_str!("defaults/resource_limits_ignored.mlir"), "max_compute_workgroup_size is 128"),
        (include_str!("defaults/shuffle_wider_than_subgroup.mlir"), "subgroup_size is 8"),
    ];
    for (source, limit) in cases {
        let message = opt_error(&["--gpu-to-vulkan"], source);
        assert!(message.contains(limit), "{message}");
    }
}
