//! Dead functions, variables and specialization constants. The writer leaves out unused types and plain constants.

use spirula::{Attr, Body, Name, OpId, Rewriter, passes};
use spirula_spirv::{BuiltIn, Decoration, PointerType, StorageClass, keys, ops};

/// Erases the symbols of a module that its entry points and exports do not use. To be listed in an entry point's
/// interface is no use, except for a variable whose mere presence the pipeline sees.
pub(crate) fn remove_dead_globals(rw: &mut Rewriter, keeps_interface: bool) {
    let cx = rw.cx();
    let listed = |op| Some((op, rw.attr(op, "interface")?.as_array(cx)?));
    let interfaces: Vec<(OpId, &[Attr])> =
        rw.walk().filter(|&op| rw.kind(op) == ops::ENTRY_POINT).filter_map(listed).collect();
    let variable = |item: &Attr| rw.symbol(item.as_symbol(cx)?);
    let seen = interfaces.iter().flat_map(|(_, items)| items.iter().filter_map(variable)).filter(|&op| is_seen(rw, op));
    let offered = rw.walk().filter(|&op| keeps_interface && is_offered(rw, op));
    let kept: Vec<Name> = seen.chain(offered).filter_map(|op| rw.symbol_name(op)).collect();
    interfaces.iter().for_each(|&(op, _)| rw.set_attr(op, "interface", cx.array_attr(&[])));
    passes::symbol_dce(rw, &kept);
    for (op, items) in interfaces {
        let remains = |item: &Attr| item.as_symbol(cx).is_none_or(|name| rw.symbol(name).is_some());
        let items = cx.array_attr(&items.iter().copied().filter(remains).collect::<Vec<_>>());
        rw.set_attr(op, "interface", items);
    }
}

fn storage_class(body: &Body, op: OpId) -> Option<StorageClass> {
    let ty = body.attr(op, keys::TYPE).filter(|_| body.kind(op) == ops::GLOBAL_VARIABLE)?.as_type(body.cx())?;
    PointerType::of(body.cx(), ty).map(PointerType::storage_class)
}

/// The next stage may read an output that is never written, and some inputs turn on shading by the sample.
fn is_seen(body: &Body, op: OpId) -> bool {
    let cx = body.cx();
    let built_in = body.attr(op, Decoration::BuiltIn.key()).and_then(|name| BuiltIn::of_decoration(cx, name));
    match storage_class(body, op) {
        Some(StorageClass::Input) => {
            Decoration::Sample.is_in(cx, body.attrs(op))
                || matches!(built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
        }
        Some(
            StorageClass::Uniform
            | StorageClass::UniformConstant
            | StorageClass::StorageBuffer
            | StorageClass::PushConstant
            | StorageClass::Private
            | StorageClass::Workgroup,
        ) => false,
        _ => true,
    }
}

/// Whether a host program may look for it: all but the shader's own memory.
fn is_offered(body: &Body, op: OpId) -> bool {
    match body.kind(op) {
        ops::SPEC_CONSTANT | ops::GLOBAL_UNTYPED_VARIABLE_KHR => true,
        _ => storage_class(body, op)
            .is_some_and(|class| !matches!(class, StorageClass::Private | StorageClass::Workgroup)),
    }
}
