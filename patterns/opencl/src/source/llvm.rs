//! Completes the module that clang's back end made, from the text of the LLVM IR: above all with what
//! `clGetKernelArgInfo` tells of each argument.

use rustc_hash::FxHashMap;
use spirula::{Attr, Context, Module, Rewriter};
use spirula_spirv::{ExecutionModel, StorageClass, attrs, keys, ops};

use crate::arguments::ARGUMENT_INFO;
use crate::lengths::TRUE_LENGTH;
use crate::module::{Kernel, global_type, ops_of, parameter_attrs};

/// Completes the module that the back end made of `ir`.
pub(super) fn annotate(module: &mut Module, ir: &str) {
    let nodes = metadata_nodes(ir);
    let definitions: FxHashMap<&str, &str> = ir.lines().filter_map(kernel_definition).collect();
    let complete = |module: &mut Rewriter| {
        mark_locals(module);
        for kernel in Kernel::all(module, ExecutionModel::Kernel).unwrap_or_default() {
            let line = definitions.get(module.cx().str(kernel.name));
            if let Some(infos) = line.and_then(|line| argument_infos(module.cx(), line, &nodes)) {
                set_argument_infos(module, &kernel, &infos);
            }
        }
    };
    module.edit(|root| ops_of(root, ops::MODULE).into_iter().for_each(|op| root.enter(op, complete)));
}

/// Takes back the zeros of [`protect`](super::edits::protect), and marks that the types are the true ones.
fn mark_locals(module: &mut Rewriter) {
    for op in ops_of(module, ops::GLOBAL_VARIABLE) {
        if global_type(module, op).is_some_and(|ty| ty.storage_class() == StorageClass::Workgroup) {
            module.set_attr(op, "initializer", None);
            module.set_attr(op, TRUE_LENGTH, Attr::UNIT);
        }
    }
}

/// The name and the line of `define spir_kernel void @name(...) ... !kernel_arg_type !7 ... {`.
fn kernel_definition(line: &str) -> Option<(&str, &str)> {
    let (_, rest) = line.strip_prefix("define ")?.split_once("spir_kernel void @")?;
    Some((rest.split_once('(')?.0, line))
}

/// By its number, what stands between the braces of each `!7 = !{...}`.
fn metadata_nodes(ir: &str) -> FxHashMap<&str, &str> {
    let nodes = ir.lines().filter_map(|line| line.strip_prefix('!')?.strip_suffix('}')?.split_once(" = !{"));
    nodes.collect()
}

/// The items of `i32 1, i32 0` or of `!"int*", !"float"`.
fn items(node: &str) -> Vec<&str> {
    match node.strip_prefix("!\"").and_then(|strings| strings.strip_suffix('"')) {
        Some(strings) => strings.split("\", !\"").collect(),
        None => node.split(", ").filter_map(|item| item.strip_prefix("i32 ")).collect(),
    }
}

/// For each argument, the operands of its `ArgumentInfo`. clang lists the names only under `-cl-kernel-arg-info`.
fn argument_infos(cx: &Context, definition: &str, nodes: &FxHashMap<&str, &str>) -> Option<Vec<Attr>> {
    let list = |key: &str| {
        let (_, rest) = definition.split_once(&format!(" !kernel_arg_{key} !"))?;
        Some(items(nodes.get(rest.split(' ').next()?)?))
    };
    let (names, types) = (list("name")?, list("type")?);
    let (spaces, accesses, qualifiers) = (list("addr_space")?, list("access_qual")?, list("type_qual")?);
    let info = |index: usize| {
        // The values of `CL_KERNEL_ARG_ADDRESS_*`, `CL_KERNEL_ARG_ACCESS_*` and `CL_KERNEL_ARG_TYPE_*`.
        let space = match *spaces.get(index)? {
            "1" => 0x119b,
            "3" => 0x119c,
            "2" => 0x119d,
            _ => 0x119e,
        };
        let access = match *accesses.get(index)? {
            "read_only" => 0x11a0,
            "write_only" => 0x11a1,
            "read_write" => 0x11a2,
            _ => 0x11a3,
        };
        let stated = qualifiers.get(index)?;
        let bits = [("const", 1), ("restrict", 2), ("volatile", 4)];
        let qualifier = bits.iter().filter(|(word, _)| stated.contains(word)).map(|(_, bit)| bit).sum();
        let [name, ty] = [names[index], *types.get(index)?].map(|text| cx.string_attr(text));
        let [space, access, qualifier] = [space, access, qualifier].map(|number| attrs::word(cx, number));
        Some(cx.array_attr(&[name, ty, space, access, qualifier]))
    };
    (0..names.len()).map(info).collect()
}

fn set_argument_infos(module: &mut Rewriter, kernel: &Kernel, infos: &[Attr]) {
    let cx = module.cx();
    if module.inner(kernel.function).is_none_or(|body| body.parameters().len() != infos.len()) || infos.is_empty() {
        return;
    }
    let with_info = |(index, &info)| parameter_attrs(module, kernel.function, index).with(cx, ARGUMENT_INFO, info);
    let all: Vec<Attr> = infos.iter().enumerate().map(with_info).collect();
    module.set_attr(kernel.function, keys::ARG_ATTRS, cx.array_attr(&all));
}
