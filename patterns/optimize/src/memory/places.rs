//! Where an address points, and who else can reach that memory.
//!
//! All buffers may alias each other, whatever their decorations say, since one buffer can be bound twice.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula::eval::scalar_constant;
use spirula::{Attr, Body, Context, Name, OpId, Type, Value, View};
use spirula_spirv::{
    BuiltIn, Decoration, PointerType, RuntimeArrayType, StorageClass, StructType, accesses, any_member,
    is_access_chain, is_debug_info, is_plain_access, keys, ops, types,
};

/// Who can change the memory of a root.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Sharing {
    /// No one.
    Constant,
    /// The loads and stores of this function, which are all that use its address.
    Local,
    /// Any op, but through no other variable.
    Variable,
    /// Any op, through any root of its [`Space`].
    Aliased,
    /// Anyone at any time: every access must stay as it is.
    Volatile,
}

/// Memory of different spaces never overlaps.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Space {
    Function,
    Private,
    Output,
    Workgroup,
    Device,
}

impl Space {
    pub(super) const COUNT: usize = 5;

    /// `None` for a generic pointer, which may point into any.
    fn of(class: StorageClass) -> Option<Self> {
        Some(match class {
            StorageClass::Function => Self::Function,
            StorageClass::Private => Self::Private,
            StorageClass::Output => Self::Output,
            StorageClass::Workgroup => Self::Workgroup,
            StorageClass::Generic => return None,
            _ => Self::Device,
        })
    }
}

/// A variable, or a pointer of unknown origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Root {
    /// Dense, and the same for all addresses of one variable.
    pub id: usize,
    pub sharing: Sharing,
    pub(super) space: Option<Space>,
    /// Whether its first index picks one of several buffers, which may be the same.
    pub(super) is_binding_array: bool,
}

/// An index as a value, if any, plus a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Index {
    pub base: Option<Value>,
    pub offset: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Place {
    pub root: Root,
    pub path: SmallVec<[Index; 3]>,
}

impl Place {
    pub(super) fn may_overlap(&self, other: &Place) -> bool {
        let a = self.root;
        let b = other.root;
        if a.id != b.id {
            let sharings = [a.sharing, b.sharing];
            return !sharings.contains(&Sharing::Local)
                && sharings != [Sharing::Variable; 2]
                && a.space.zip(b.space).is_none_or(|(a, b)| a == b);
        }
        let differ = |(a, b): (&Index, &Index)| a.base == b.base && a.offset != b.offset;
        !self.path.iter().zip(&other.path).skip(usize::from(a.is_binding_array)).any(differ)
    }

    /// Whether `inner` is this place or a part of it.
    pub(super) fn covers(&self, inner: &Place) -> bool {
        self.root.id == inner.root.id && inner.path.starts_with(&self.path)
    }
}

/// The roots of a function's addresses, each worked out when it is first asked for.
#[derive(Default)]
pub(crate) struct Memory {
    of_value: FxHashMap<Value, Root>,
    of_symbol: FxHashMap<Name, Root>,
    volatile_types: FxHashMap<Type, bool>,
    count: usize,
}

/// The chains that lead to an address, from the last to the first.
fn chains(body: &Body, address: Value) -> impl Iterator<Item = OpId> {
    let chain = |value| body.defining_op(value).filter(|&op| is_access_chain(body, op));
    std::iter::successors(chain(address), move |&op| chain(body.operand(op, 0)))
}

fn base_of(body: &Body, address: Value) -> Value {
    chains(body, address).last().map_or(address, |first| body.operand(first, 0))
}

/// The indices from the root to an address.
pub(super) fn indices(body: &Body, address: Value) -> SmallVec<[Value; 4]> {
    let mut indices: SmallVec<[Value; 4]> =
        chains(body, address).flat_map(|op| body.operands(op)[1..].iter().rev().copied()).collect();
    indices.reverse();
    indices
}

pub(crate) fn number(body: &Body, value: Value) -> Option<u64> {
    scalar_constant(body, value)?.as_int()?.to_u64()
}

fn index(body: &Body, value: Value) -> Index {
    let sum = || {
        let op = body.defining_op(value).filter(|&op| body.kind(op) == ops::I_ADD)?;
        Some(Index { base: Some(body.operand(op, 0)), offset: number(body, body.operand(op, 1))? })
    };
    let constant = number(body, value).map(|offset| Index { base: None, offset });
    constant.or_else(sum).unwrap_or(Index { base: Some(value), offset: 0 })
}

/// The types that an address passes through, from its root's on, for as long as they are known.
fn types_along(body: &Body, address: Value) -> impl Iterator<Item = (Type, Option<u64>)> {
    let mut ty = PointerType::of(body.cx(), body.ty(base_of(body, address))).map(PointerType::pointee);
    indices(body, address).into_iter().map_while(move |index| {
        let outer = ty?;
        let index = number(body, index);
        ty = types::element(body.cx(), outer, index.unwrap_or(0) as usize);
        Some((outer, index))
    })
}

/// Whether an address may be past the end of a buffer, where robust access makes a load miss what was stored.
pub(super) fn may_be_out_of_buffer(body: &Body, address: Value) -> bool {
    types_along(body, address).any(|(ty, _)| RuntimeArrayType::of(body.cx(), ty).is_some())
}

/// Whether a load may run where it did not before: its memory is there, and no other invocation writes it.
pub(crate) fn is_always_readable(view: View, load: OpId) -> bool {
    let cx = view.cx();
    let address = view.operand(load, 0);
    let base = base_of(&view, address);
    let is_present = match types::storage_class(cx, view.ty(base)) {
        Some(StorageClass::Function) => view.defining_op(base).is_some_and(|op| view.kind(op) == ops::VARIABLE),
        Some(StorageClass::Input | StorageClass::PushConstant) => {
            Memory::default().root(view, base).sharing == Sharing::Constant
        }
        _ => false,
    };
    let in_range = |(ty, index): (Type, Option<u64>)| {
        index.zip(types::element_count(cx, ty)).is_some_and(|(index, count)| index < count as u64)
    };
    is_present && is_plain_access(&view, load) && types_along(&view, address).all(in_range)
}

impl Memory {
    pub(crate) fn root(&mut self, view: View, address: Value) -> Root {
        let base = base_of(&view, address);
        if let Some(&root) = self.of_value.get(&base) {
            return root;
        }
        let def = view.defining_op(base);
        let symbol = def.filter(|&op| view.kind(op) == ops::ADDRESS_OF).and_then(|op| view.attr(op, keys::VARIABLE));
        let symbol = symbol.and_then(|symbol| symbol.as_symbol(view.cx()));
        let root = symbol.and_then(|name| self.of_symbol.get(&name).copied()).unwrap_or_else(|| {
            let declaration = symbol.and_then(|name| view.lookup(name)).map(|(module, op)| module.attrs(op));
            self.new_root(view, base, declaration)
        });
        self.of_symbol.extend(symbol.map(|name| (name, root)));
        self.of_value.insert(base, root);
        root
    }

    /// The root of a load or store, which is volatile if the op says so.
    pub(crate) fn root_of_access(&mut self, view: View, op: OpId) -> Root {
        let root = self.root(view, view.operand(op, 0));
        if is_plain_access(&view, op) { root } else { Root { sharing: Sharing::Volatile, ..root } }
    }

    /// Where a load or store goes.
    pub(super) fn place(&mut self, view: View, op: OpId) -> Place {
        let path = indices(&view, view.operand(op, 0)).into_iter().map(|value| index(&view, value)).collect();
        Place { root: self.root_of_access(view, op), path }
    }

    fn new_root(&mut self, view: View, base: Value, global: Option<Attr>) -> Root {
        let cx = view.cx();
        let ty = view.ty(base);
        let class = types::storage_class(cx, ty);
        let pointee = PointerType::of(cx, ty).map(PointerType::pointee);
        let is_array = |&ty: &Type| StructType::of(cx, ty).is_none();
        let innermost = std::iter::successors(pointee, |&ty| types::element(cx, Some(ty).filter(is_array)?, 0)).last();
        let block = innermost.and_then(|ty| StructType::of(cx, ty)).filter(|structure| structure.is_block(cx));
        let variable = view.defining_op(base).filter(|&op| view.kind(op) == ops::VARIABLE);
        let declaration = global.or(variable.map(|op| view.attrs(op)));
        let is_volatile = declaration.is_some_and(|attrs| changes_unseen(cx, attrs))
            || pointee.is_none_or(|ty| {
                *self
                    .volatile_types
                    .entry(ty)
                    .or_insert_with(|| any_member(cx, ty, |member| changes_unseen(cx, member)))
            });
        let is_uniform = |block: StructType| Decoration::Block.is_in(cx, block.decorations());
        let sharing = match (class.unwrap_or(StorageClass::Generic), declaration) {
            _ if is_volatile => Sharing::Volatile,
            (StorageClass::UniformConstant | StorageClass::PushConstant, _) => Sharing::Constant,
            (StorageClass::Function | StorageClass::Private, None) => Sharing::Aliased,
            (StorageClass::PhysicalStorageBuffer, None) if block.is_some() => Sharing::Aliased,
            // The variable behind it may be volatile.
            (_, None) => Sharing::Volatile,
            (_, Some(attrs)) if Decoration::Aliased.is_in(cx, attrs) => Sharing::Aliased,
            (StorageClass::Input, _) => Sharing::Constant,
            (StorageClass::Uniform, _) if block.is_some_and(is_uniform) => Sharing::Constant,
            (StorageClass::Function, _) if is_only_accessed(&view, base) => Sharing::Local,
            (StorageClass::Function | StorageClass::Private | StorageClass::Output, _) => Sharing::Variable,
            (StorageClass::Workgroup, _) if block.is_none() => Sharing::Variable,
            _ => Sharing::Aliased,
        };
        self.count += 1;
        let is_binding_array =
            block.is_some() && innermost != pointee && class.and_then(Space::of) == Some(Space::Device);
        Root { id: self.count - 1, sharing, space: class.and_then(Space::of), is_binding_array }
    }
}

fn is_only_accessed(body: &Body, variable: Value) -> bool {
    accesses(body, variable).into_iter().all(|(op, address)| match body.kind(op) {
        _ if body.parent_op(op).is_some() => false,
        ops::LOAD => is_plain_access(body, op),
        ops::STORE => is_plain_access(body, op) && body.operand(op, 1) != address,
        _ => is_debug_info(body, op),
    })
}

/// Whether these decorations of a variable or member say that it may change between two reads.
fn changes_unseen(cx: &Context, decorations: Attr) -> bool {
    let built_in = decorations.get(cx, Decoration::BuiltIn.key()).and_then(|name| BuiltIn::of_decoration(cx, name));
    let varies = built_in.is_some_and(|built_in| {
        matches!(built_in, BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR | BuiltIn::SMIDNV | BuiltIn::WarpIDNV)
    });
    varies || Decoration::Volatile.is_in(cx, decorations) || Decoration::Coherent.is_in(cx, decorations)
}

/// Whether an image that is read comes from a variable that is neither volatile nor coherent.
pub(crate) fn is_plain_image(memory: &mut Memory, view: View, image: Value) -> bool {
    let load = view.defining_op(image).filter(|&op| view.kind(op) == ops::LOAD);
    let is_global = |load| {
        view.defining_op(base_of(&view, view.operand(load, 0))).is_some_and(|op| view.kind(op) == ops::ADDRESS_OF)
    };
    load.is_some_and(|load| is_global(load) && memory.root_of_access(view, load).sharing == Sharing::Constant)
}
