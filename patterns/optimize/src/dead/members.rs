//! `--spirv-dead-members`: erases the members of structs that no code reads. The others keep their offsets.
//!
//! A struct stays whole if anything but an access chain, an extract or a plain copy handles it, and if it is seen from
//! outside the shader by more than its offsets: in an input, an output, a payload or a storage buffer.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, Context, OpId, Param, Rewriter, Type, TypeReplacer, View};
use spirula_spirv::{
    Capability, Decoration, PointerType, StorageClass, StructType, attrs, build, constant, declares, is_access_chain,
    is_debug_info, literals, ops, types,
};

/// Works on the body of a `spirv.module`.
pub(crate) fn remove_dead_members(rw: &mut Rewriter) {
    if declares(rw.view(), &[Capability::Kernel, Capability::Addresses, Capability::Linkage]) {
        return;
    }
    let cx = rw.cx();
    let kept = Usage::of(cx, rw.view()).kept_members();
    if kept.is_empty() {
        return;
    }
    let replacer = TypeReplacer::new(cx, |ty| {
        let structure = StructType::of(cx, ty)?;
        let indices = kept.get(structure.identifier(cx))?;
        let members = Vec::from_iter(indices.iter().filter_map(|&index| structure.member(index as usize)));
        Some(StructType::get(cx, structure.identifier(cx), &members, structure.decorations()))
    });
    for function in rw.isolated_ops() {
        rw.enter(function, |inner| {
            Vec::from_iter(inner.walk()).into_iter().for_each(|op| renumber(inner, op, &kept));
            replacer.apply(inner);
        });
    }
    replacer.apply(rw);
}

/// By the identifier of each struct that loses members, the indices of those that stay, in rising order.
type Kept<'a> = FxHashMap<&'a str, Vec<u32>>;

/// Each index of an access chain, an extract or an insert, with the type that it indexes.
fn steps(view: View, op: OpId) -> Vec<(Type, u32)> {
    let (start, indices): (Option<Type>, Vec<u32>) = match (view.kind(op), view.operands(op)) {
        (ops::COMPOSITE_EXTRACT | ops::COMPOSITE_INSERT, [.., whole]) => {
            (Some(view.ty(*whole)), literals(&view, op, "indices").collect())
        }
        (_, [base, indices @ ..]) if is_access_chain(&view, op) => (
            build::pointee(&view, *base),
            indices.iter().map(|&index| constant::index(view, index).unwrap_or(0)).collect(),
        ),
        _ => return Vec::new(),
    };
    let steps = indices.into_iter().scan(start, |next, index| {
        let composite = (*next)?;
        *next = types::element(view.cx(), composite, index as usize);
        Some((composite, index))
    });
    steps.collect()
}

struct Usage<'a> {
    cx: &'a Context,
    /// Every type and attribute that was met, and whether all that is in it stays whole.
    met: FxHashMap<Param, bool>,
    used: FxHashSet<(Type, u32)>,
}

impl<'a> Usage<'a> {
    fn of(cx: &'a Context, module: View) -> Self {
        let mut usage = Self { cx, met: FxHashMap::default(), used: FxHashSet::default() };
        for op in module.walk() {
            let is_plain_variable = module.kind(op) == ops::GLOBAL_VARIABLE && module.attr(op, "initializer").is_none();
            usage.meet(module.attrs(op).into(), !is_plain_variable && module.kind(op) != ops::FUNC);
            if let Some(function) = module.enter(op) {
                function.walk().for_each(|op| usage.visit(function, op));
            }
        }
        usage
    }

    fn visit(&mut self, view: View, op: OpId) {
        let only_copies = match view.kind(op) {
            ops::VARIABLE | ops::ADDRESS_OF | ops::UNDEF | ops::LOAD | ops::STORE | ops::COPY_OBJECT | ops::SELECT => {
                true
            }
            ops::COMPOSITE_EXTRACT | ops::COMPOSITE_INSERT | ops::COMPOSITE_CONSTRUCT | ops::MLIR_DECORATE => true,
            ops::FUNCTION_CALL | ops::RETURN_VALUE | ops::BRANCH | ops::BRANCH_CONDITIONAL | ops::SWITCH => true,
            _ => is_access_chain(&view, op) || is_debug_info(&view, op),
        };
        self.used.extend(steps(view, op));
        self.meet(view.attrs(op).into(), true);
        for value in view.inputs(op).chain(view.results(op)) {
            self.meet(view.ty(value).into(), !only_copies);
        }
    }

    /// Notes a type or attribute with all that is in it.
    fn meet(&mut self, root: Param, is_whole: bool) {
        let cx = self.cx;
        let mut pending = vec![(root, is_whole)];
        while let Some((item, is_whole)) = pending.pop() {
            if self.met.get(&item).is_some_and(|&was_whole| was_whole || !is_whole) {
                continue;
            }
            let is_whole = is_whole || item.as_type().is_some_and(|ty| is_seen_from_outside(cx, ty));
            self.met.insert(item, is_whole);
            pending.extend(item.parts(cx).into_iter().map(|part| (part, is_whole)));
        }
    }

    fn kept_members(self) -> Kept<'a> {
        let cx = self.cx;
        let mut kept = FxHashMap::<&str, Option<Vec<u32>>>::default();
        for (ty, is_whole) in self.met.iter().filter_map(|(item, &is_whole)| Some((item.as_type()?, is_whole))) {
            let Some(structure) = StructType::of(cx, ty) else { continue };
            let count = structure.members().len() as u32;
            let mut indices = Vec::from_iter((0..count).filter(|&index| self.used.contains(&(ty, index))));
            // Vulkan has no empty block.
            if indices.is_empty() {
                indices.push(0);
            }
            let shrinks = !is_whole && (indices.len() as u32) < count && !structure.identifier(cx).is_empty();
            // Structs are told by their identifiers from here on, so two that share one stay as they are.
            kept.entry(structure.identifier(cx))
                .and_modify(|other| *other = None)
                .or_insert(shrinks.then_some(indices));
        }
        kept.into_iter().filter_map(|(identifier, indices)| Some((identifier, indices?))).collect()
    }
}

fn is_seen_from_outside(cx: &Context, ty: Type) -> bool {
    use StorageClass as Class;
    match PointerType::of(cx, ty) {
        // Blocks of Workgroup memory lie over each other.
        Some(pointer) if pointer.storage_class() == Class::Workgroup => {
            StructType::of(cx, pointer.pointee()).is_some_and(|structure| structure.is_block(cx))
        }
        Some(pointer) => {
            ![Class::Function, Class::Private, Class::PushConstant, Class::Uniform].contains(&pointer.storage_class())
        }
        None => Decoration::BufferBlock.is_in(cx, types::decorations(cx, ty)),
    }
}

fn kept_of<'k>(body: &Body, kept: &'k Kept, ty: Type) -> Option<&'k [u32]> {
    Some(kept.get(StructType::of(body.cx(), ty)?.identifier(body.cx()))?)
}

/// Gives an op the new numbers of the members that it names, while its types are still the old ones.
fn renumber(rw: &mut Rewriter, op: OpId, kept: &Kept) {
    if rw.kind(op) == ops::COMPOSITE_CONSTRUCT {
        if let Some(indices) = kept_of(rw, kept, rw.ty(rw.result(op, 0))) {
            let parts = Vec::from_iter(indices.iter().map(|&index| rw.operand(op, index as usize)));
            rw.set_operands(op, &parts);
        }
        return;
    }
    let mut path = Vec::new();
    for (position, (composite, old)) in steps(rw.view(), op).into_iter().enumerate() {
        let new =
            kept_of(rw, kept, composite).map_or(old, |indices| indices.partition_point(|&index| index < old) as u32);
        if new != old && is_access_chain(rw, op) {
            let number = attrs::word(rw.cx(), new);
            let index = build::constant_at_entry(rw, Type::I32, number);
            rw.set_operand(op, position + 1, index);
        }
        path.push(new);
    }
    if !path.is_empty() && !is_access_chain(rw, op) {
        let path = attrs::words(rw.cx(), &path);
        rw.set_attr(op, "indices", path);
    }
}
