//! Dead functions, variables and specialization constants. The writer leaves out unused types and plain constants.

use rustc_hash::FxHashSet;
use spirula::{Attr, Body, Context, Name, OpId, Rewriter, passes};
use spirula_spirv::{
    BuiltIn, Decoration, PointerType, StorageClass, any_member, forget_in_debug_info, is_debug_info, keys, ops,
};

/// What stays although no code uses it. Given to a [pipeline](spirula::Pipeline::set), it binds all its passes.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Preserve {
    /// The descriptors and push constants.
    pub bindings: bool,
    /// The inputs. Outputs always stay.
    pub interface: bool,
    /// The specialization constants.
    pub spec_constants: bool,
}

impl Preserve {
    pub(crate) const ALL: Self = Self { bindings: true, interface: true, spec_constants: true };

    /// Whether this keeps a module-level op.
    fn keeps(self, body: &Body, op: OpId) -> bool {
        match (body.kind(op), pointer_type(body, op).map(PointerType::storage_class)) {
            (ops::SPEC_CONSTANT, _) => self.spec_constants,
            (ops::GLOBAL_UNTYPED_VARIABLE_KHR, _) => self.bindings,
            (_, None | Some(StorageClass::Private | StorageClass::Workgroup)) => false,
            (_, Some(StorageClass::Input | StorageClass::Output)) => self.interface,
            (_, Some(_)) => self.bindings,
        }
    }
}

/// Erases the symbols of a module that its entry points and exports do not use. To be listed in an entry point's
/// interface is no use, except for a variable whose mere presence the pipeline sees.
pub(crate) fn remove_dead_globals(rw: &mut Rewriter, preserve: Preserve) {
    let cx = rw.cx();
    let listed = |op| Some((op, rw.attr(op, "interface")?.as_array(cx)?));
    let interfaces: Vec<(OpId, &[Attr])> =
        rw.walk().filter(|&op| rw.kind(op) == ops::ENTRY_POINT).filter_map(listed).collect();
    let variable = |item: &Attr| rw.symbol(item.as_symbol(cx)?);
    let seen = interfaces.iter().flat_map(|(_, items)| items.iter().filter_map(variable)).filter(|&op| is_seen(rw, op));
    let throughout = rw.view().setting::<Preserve>().copied().unwrap_or_default();
    let offered = rw.walk().filter(|&op| preserve.keeps(rw, op) || throughout.keeps(rw, op));
    let kept: Vec<Name> = seen.chain(offered).filter_map(|op| rw.symbol_name(op)).collect();
    interfaces.iter().for_each(|&(op, _)| rw.set_attr(op, "interface", cx.array_attr(&[])));
    let described = described_but_unused(rw, &kept);
    forget_in_debug_info(rw, described);
    passes::symbol_dce(rw, &kept);
    for (op, items) in interfaces {
        let remains = |item: &Attr| item.as_symbol(cx).is_none_or(|name| rw.symbol(name).is_some());
        let items = cx.array_attr(&items.iter().copied().filter(remains).collect::<Vec<_>>());
        rw.set_attr(op, "interface", items);
    }
}

/// In a module with debug information, the variables that nothing else names. That information keeps nothing alive.
fn described_but_unused(module: &Body, kept: &[Name]) -> FxHashSet<Name> {
    if !module.walk().any(|op| is_debug_info(module, op)) {
        return FxHashSet::default();
    }
    let is_exported = |op| Decoration::LinkageAttributes.is_in(module.cx(), module.attrs(op));
    let variables = module.walk().filter(|&op| pointer_type(module, op).is_some() && !is_exported(op));
    let mut unused = FxHashSet::from_iter(variables.filter_map(|op| module.symbol_name(op)));
    let bodies = module.walk().filter_map(|op| module.inner(op)).chain([module]);
    for body in bodies {
        let code = body.walk().filter(|&op| !is_debug_info(body, op) && body.inner(op).is_none());
        code.flat_map(|op| body.referenced_symbols(op)).for_each(|name| _ = unused.remove(&name));
    }
    kept.iter().for_each(|name| _ = unused.remove(name));
    unused
}

/// Erases variables that no code uses any more, from the entry points and the debug information too.
pub(crate) fn forget_symbols(rw: &mut Rewriter, variables: &[OpId]) {
    let names = FxHashSet::from_iter(variables.iter().filter_map(|&op| rw.symbol_name(op)));
    for op in Vec::from_iter(rw.walk()) {
        retain_interface(rw, op, |name| !names.contains(&name));
    }
    forget_in_debug_info(rw, names);
    variables.iter().for_each(|&op| rw.erase(op));
}

/// Empties the interface of each entry point, to which the writer adds all that the entry point uses.
pub(crate) fn remove_unused_interface(rw: &mut Rewriter) {
    if !rw.view().setting::<Preserve>().is_some_and(|preserve| preserve.interface) {
        Vec::from_iter(rw.walk()).into_iter().for_each(|op| retain_interface(rw, op, |_| false));
    }
}

fn retain_interface(rw: &mut Rewriter, op: OpId, stays: impl Fn(Name) -> bool) {
    let cx = rw.cx();
    if let Some(items) = rw.attr(op, "interface").and_then(|list| list.as_array(cx)) {
        let items = Vec::from_iter(items.iter().copied().filter(|item| item.as_symbol(cx).is_none_or(&stays)));
        rw.set_attr(op, "interface", cx.array_attr(&items));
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
