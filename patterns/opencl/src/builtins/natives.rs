//! What the rules need from Rust: the parts of mangled names, and the loop of an asynchronous copy.

use spirula::View;
use spirula::rules::RuleSet;
use spirula::{Attr, Name, NewOp, Rewriter, Type, Value};
use spirula_spirv::{BuiltIn, FPRoundingMode, StorageClass, ops, types};

use super::work_items::load_built_in;
use crate::build::{binary, class_of, element_at, extract, for_loop, lane_count, pointee, resize, vector_of};

pub(super) fn add_to(rules: &mut RuleSet) {
    rules
        .native("function_name", |view: View, symbol: Name| -> Name { view.cx().name(imported_name(view, symbol)) })
        .native("atomic_operation", |view: View, symbol: Name| -> Option<Name> {
            let name = imported_name(view, symbol);
            Some(view.cx().name(name.strip_prefix("atomic_").or_else(|| name.strip_prefix("atom_"))?))
        })
        .native("takes_signed", |view: View, symbol: Name| -> bool {
            view.cx().str(symbol).ends_with(['a', 'c', 's', 'i', 'l'])
        })
        .native("conversion_mode", |view: View, symbol: Name| -> Option<Attr> {
            let rounding =
                imported_name(view, symbol).strip_prefix("convert_")?.split_once('_').map_or("rte", |parts| parts.1);
            Some(FPRoundingMode::named(&rounding.to_ascii_uppercase())?.attr(view.cx()))
        })
        .builder("copy_as_group", copy_as_group);
}

/// The name in OpenCL C of a function that the module does not define. It is empty for any other.
fn imported_name<'a>(view: View<'a>, symbol: Name) -> &'a str {
    let is_import = view.lookup(symbol).is_some_and(|(module, op)| !crate::module::is_defined(&module, op));
    if is_import { demangle(view.cx().str(symbol)) } else { "" }
}

/// `atomic_min` for `_Z10atomic_minPU3AS1Vii`.
pub(super) fn demangle(symbol: &str) -> &str {
    let name = || {
        let rest = symbol.strip_prefix("_Z")?;
        let (length, name) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        name.get(..length.parse().ok()?)
    };
    name().unwrap_or(symbol)
}

/// Each invocation of the workgroup copies its share of `count` elements. `stride` applies to the global side.
fn copy_as_group(rw: &mut Rewriter, target: Value, source: Value, count: Value, stride: Value) {
    let cx = rw.cx();
    // clang lets a pointer to an array or a struct stand for one to its first element.
    let first_part = |&ty: &Type| types::element(cx, ty, 0).filter(|_| lane_count(cx, ty).is_none());
    let element = std::iter::successors(pointee(rw, target), first_part).last().unwrap_or(Type::I8);
    let element = if lane_count(cx, element) == Some(3) { vector_of(cx, 4, element.element(cx)) } else { element };
    let size = load_built_in(rw, BuiltIn::WorkgroupSize, 3);
    let [x, y, z] = [0, 1, 2].map(|axis| extract(rw, size, axis));
    let invocations = [y, z].into_iter().fold(x, |product, side| binary(rw, ops::I_MUL, product, side));
    let first = load_built_in(rw, BuiltIn::LocalInvocationIndex, 1);
    let [first, step, stride] = [first, invocations, stride].map(|value| resize(rw, value, rw.ty(count)));
    for_loop(rw, first..count, step, &[], |rw, index, _| {
        let [to, from] = [target, source].map(|pointer| {
            let is_local = class_of(rw, pointer) == Some(StorageClass::Workgroup);
            let index = if is_local { index } else { binary(rw, ops::I_MUL, index, stride) };
            element_at(rw, pointer, element, index)
        });
        let value = rw.emit(ops::LOAD, &[from], element);
        rw.build(NewOp::new(ops::STORE).operands(&[to, value]));
        Vec::new()
    });
}
