//! What a host sees of a kernel: its entry point and its arguments, as `--emit=layout` describes them.

use std::collections::HashMap;

use serde_json::{Value as Json, json};
use spirula_tests::{opt, opt_text};
use spirula_vulkan::Dispatch;

use crate::{compile, compile_and_validate, module_for};

const ONE_THREAD: &str = "kernel attributes {known_block_size = array<i32: 1, 1, 1>}";

/// The report's kernels, which are the same for the pass's output and for its binary.
fn reported_kernels(source: &str) -> Vec<Json> {
    let kernels = |report: Vec<u8>| serde_json::from_slice::<Json>(&report).unwrap()["kernels"].take();
    let direct = kernels(opt(&["--gpu-to-vulkan", "--emit=layout"], source));
    let binary = compile(source);
    assert_eq!(direct, kernels(opt(&["--emit=layout"], &binary)));
    direct.as_array().unwrap().clone()
}

/// The module, the kernel, and the entry point that it must become. Each kernel stores its place in this list.
const CROSSED_NAMES: [[&str; 3]; 5] =
    [["a", "k", "k"], ["j", "k", "j_k"], ["b", "j", "j"], ["c", "k", "c"], ["d", "k_arg_0", "k_arg_0"]];

fn kernels_with_crossed_names() -> String {
    let module = |(number, [module, kernel, _]): (usize, &[&str; 3])| {
        format!(
            "gpu.module @{module} {{ gpu.func @{kernel}(%out: memref<i32>) {ONE_THREAD} {{
               %number = arith.constant {number} : i32
               memref.store %number, %out[] : memref<i32>
               gpu.return
             }} }}\n"
        )
    };
    CROSSED_NAMES.iter().enumerate().map(module).collect()
}

#[test]
fn the_report_maps_each_kernel_to_its_entry_point() {
    let wanted = CROSSED_NAMES.map(|[module, kernel, entry]| {
        json!({
            "name": entry, "source": format!("@{module}::@{kernel}"), "required_workgroup_size": [1, 1, 1],
            "arguments": [{"kind": "storage_buffer", "ordinal": 0, "set": 0, "binding": 0}], "shapes": [],
        })
    });
    let source = kernels_with_crossed_names();
    assert_eq!(reported_kernels(&source), wanted);
    let optimized: Json = serde_json::from_slice(&opt(&["-O", "--emit=layout"], compile(&source))).unwrap();
    assert_eq!(optimized["kernels"], json!(wanted));
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn each_entry_point_runs_its_own_kernel() {
    let shader = compile_and_validate(&kernels_with_crossed_names());
    for (number, [_, _, entry]) in (0..).zip(CROSSED_NAMES) {
        let outputs = Dispatch::new(&shader).entry(entry).storage(0, &[-1]).run().unwrap();
        assert_eq!(outputs.read::<i32>(0), [number]);
    }
}

/// A kernel that stores the sizes of a memref of bytes, for a target that reaches bytes through words.
fn sizes_of_bytes(rank: usize) -> String {
    let ty = format!("memref<{}i8>", "?x".repeat(rank));
    let kernel = format!(
        "gpu.func @main(%bytes: {ty}, %out: memref<?xindex>,
                        %rank: index {{spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), PushConstant>}})
             {ONE_THREAD} {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           scf.for %axis = %c0 to %rank step %c1 {{
             %size = memref.dim %bytes, %axis : {ty}
             memref.store %size, %out[%axis] : memref<?xindex>
           }}
           gpu.return
         }}"
    );
    module_for(&[], &kernel)
}

#[test]
fn the_report_tells_where_arguments_and_shapes_go() {
    let wanted = json!({
        "name": "main", "source": "@main", "required_workgroup_size": [1, 1, 1],
        "arguments": [
            {"kind": "storage_buffer", "ordinal": 0, "set": 0, "binding": 0},
            {"kind": "storage_buffer", "ordinal": 1, "set": 0, "binding": 1},
            {"kind": "push_constant", "ordinal": 2, "offset": 0, "size": 4},
        ],
        "shapes": [{"kind": "push_constant", "ordinal": 0, "offset": 4, "size": 4, "quantity": "size", "dimension": 0}],
    });
    assert_eq!(reported_kernels(&sizes_of_bytes(1)), [wanted]);
}

#[test]
fn shapes_that_some_device_cannot_push_go_in_a_buffer() {
    assert_eq!(reported_kernels(&sizes_of_bytes(31))[0]["shapes"][30]["kind"], "push_constant");
    let last = json!({
        "kind": "value_in_storage_buffer", "ordinal": 0, "set": 0, "binding": 2, "offset": 124, "size": 4,
        "quantity": "size", "dimension": 31,
    });
    assert_eq!(reported_kernels(&sizes_of_bytes(32))[0]["shapes"][31], last);
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_kernel_gets_the_sizes_that_the_host_gives() {
    let shader = compile_and_validate(&sizes_of_bytes(1));
    let dispatch = Dispatch::new(&shader).storage(0, &[0_u8; 8]).storage(1, &[0]).push_constants(&[1, 5]);
    assert_eq!(dispatch.run().unwrap().read::<i32>(1), [5]);

    let mut sizes = [1; 32];
    sizes[30..].copy_from_slice(&[2, 3]);
    let shader = compile_and_validate(&sizes_of_bytes(32));
    let dispatch = Dispatch::new(&shader).storage(0, &[0_u8; 8]).storage(1, &[0; 32]).storage(2, &sizes);
    assert_eq!(dispatch.push_constants(&[32]).run().unwrap().read::<i32>(1), sizes);
}

/// A kernel that reads the last entry of a table that is too long for one instruction. Entry `i` is `i % 251`.
fn long_table() -> String {
    let entries: String = (0..70_000).map(|index| format!("{:02x}000000", index % 251)).collect();
    let kernel = format!(
        "memref.global \"private\" constant @table : memref<70000xi32> = dense<\"0x{entries}\">
         gpu.func @main(%out: memref<i32>) {ONE_THREAD} {{
           %last = arith.constant 69999 : index
           %table = memref.get_global @table : memref<70000xi32>
           %entry = memref.load %table[%last] : memref<70000xi32>
           memref.store %entry, %out[] : memref<i32>
           gpu.return
         }}"
    );
    module_for(&[], &kernel)
}

/// lavapipe takes minutes to compile such a table, so this follows the access chain into the initializer itself.
#[test]
fn a_long_table_holds_its_last_entry() {
    let assembly = opt_text(&["--gpu-to-vulkan", "--emit=spvasm"], long_table());
    let definitions = assembly.lines().filter_map(|line| line.trim().split_once(" = "));
    let words: HashMap<&str, Vec<&str>> = definitions.map(|(id, rest)| (id, rest.split(' ').collect())).collect();
    let number = |id: &str| words[id][2].parse::<usize>().unwrap();
    let chain = words.values().find(|op| op[0] == "OpAccessChain" && words[op[2]][2] == "Private").unwrap();
    let initializer = words[chain[2]][3];
    let entry = chain[3..].iter().fold(initializer, |composite, index| words[composite][2 + number(index)]);
    assert_eq!(number(entry), 69_999 % 251);
}

#[test]
#[ignore = "needs spirv-val"]
fn a_long_table_makes_a_valid_shader() {
    compile_and_validate(&long_table());
}

#[test]
fn a_buffer_with_scalar_and_vector_accesses_is_one_argument() {
    let kernel = format!(
        "gpu.func @main(%m: memref<?xf32>) {ONE_THREAD} {{
           %c0 = arith.constant 0 : index
           %v = vector.load %m[%c0] : memref<?xf32>, vector<4xf32>
           %x = vector.extract %v[3] : f32 from vector<4xf32>
           memref.store %x, %m[%c0] : memref<?xf32>
           gpu.return
         }}"
    );
    let arguments = json!([{"kind": "storage_buffer", "ordinal": 0, "set": 0, "binding": 0}]);
    assert_eq!(reported_kernels(&module_for(&[], &kernel))[0]["arguments"], arguments);
}
