//! Dead functions, variables and specialization constants. The writer leaves out unused types and plain constants.

use spirula::{Attr, Body, Context, Name, OpId, Rewriter, passes};
use spirula_spirv::{BuiltIn, Decoration, PointerType, StorageClass, any_member, keys, ops};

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

fn pointer_type(body: &Body, op: OpId) -> Option<PointerType> {
    let ty = body.type_attr(op, keys::TYPE).filter(|_| body.kind(op) == ops::GLOBAL_VARIABLE)?;
    PointerType::of(body.cx(), ty)
}

/// Whether the decorations of an input, or of one of its members, turn on sample shading.
fn shades_samples(cx: &Context, decorations: Attr) -> bool {
    let built_in = decorations.get(cx, Decoration::BuiltIn.key()).and_then(|name| BuiltIn::of_decoration(cx, name));
    Decoration::Sample.is_in(cx, decorations) || matches!(built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
}

/// The next stage may read an output that is never written, and some inputs turn on sample shading.
fn is_seen(body: &Body, op: OpId) -> bool {
    let cx = body.cx();
    let Some(pointer) = pointer_type(body, op) else { return true };
    match pointer.storage_class() {
        StorageClass::Input => {
            shades_samples(cx, body.attrs(op)) || any_member(cx, pointer.pointee(), |member| shades_samples(cx, member))
        }
        StorageClass::Uniform
        | StorageClass::UniformConstant
        | StorageClass::StorageBuffer
        | StorageClass::PushConstant
        | StorageClass::Private
        | StorageClass::Workgroup => false,
        _ => true,
    }
}

/// Whether a host program may look for it: all but the shader's own memory.
fn is_offered(body: &Body, op: OpId) -> bool {
    match body.kind(op) {
        ops::SPEC_CONSTANT | ops::GLOBAL_UNTYPED_VARIABLE_KHR => true,
        _ => pointer_type(body, op)
            .is_some_and(|pointer| !matches!(pointer.storage_class(), StorageClass::Private | StorageClass::Workgroup)),
    }
}
