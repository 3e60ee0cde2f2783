//! The context: the registered dialects, and the interned names, types and attributes.

pub(crate) mod attrs;
pub(crate) mod location;
pub(crate) mod parametric;
pub(crate) mod replacer;
pub(crate) mod types;

mod interner;
mod memo;
mod parallel;
mod type_map;

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHasher};

use self::interner::{Interner, hash_of};
pub(crate) use self::memo::Memo;
pub(crate) use self::type_map::TypeMap;
use crate::{
    Attr, AttrKind, Dialect, Mnemonic, OpDef, OpKind, Param, Parametric, ParametricDef, Traits, Type, TypeKind,
};

/// A handle to an interned string.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Name(pub(crate) u32);

/// Owns the dialects and all that is interned. Clones share one context, and any thread may use it.
///
/// What is interned stays until the last clone is dropped.
///
/// ```
/// use spirula::{Context, Type};
///
/// let cx = Context::new([]);
/// let pair = cx.vector_type(&[2], Type::F32);
/// assert_eq!(pair, cx.vector_type(&[2], Type::F32));
/// assert_eq!(pair.element(&cx), Type::F32);
/// ```
#[derive(Clone)]
pub struct Context(Arc<Shared>);

struct Shared {
    id: u64,
    names: Interner<Box<str>>,
    types: Interner<TypeKind>,
    attrs: Interner<AttrKind>,
    dialects: Vec<Dialect>,
    ops: Vec<OpDef>,
    /// The kind of each of `ops`, close together since every pass asks for them.
    kinds: Box<[OpKind]>,
    op_indices: FxHashMap<OpKind, u32>,
    /// Their indices follow those of `ops`.
    unregistered: boxcar::Vec<OpDef>,
    unregistered_indices: Mutex<FxHashMap<OpKind, u32>>,
    /// The index of each one's dialect, and its place in that.
    type_defs: FxHashMap<Mnemonic, (usize, usize)>,
    attr_defs: FxHashMap<Mnemonic, (usize, usize)>,
    next_id: AtomicU32,
    threads: parallel::Threads,
    shortcuts: AtomicBool,
    /// Whether a type or an attribute whose parameters have a verifier was ever made.
    has_params_to_verify: AtomicBool,
}

impl Context {
    /// A context with `builtin` and these dialects.
    ///
    /// # Panics
    /// If [`try_new`](Self::try_new) gives an error: two ops have one name, or a signature or a format is wrong.
    pub fn new(dialects: impl IntoIterator<Item = Dialect>) -> Self {
        Self::try_new(dialects).unwrap_or_else(|error| panic!("{error}"))
    }

    /// A context whose ops are not compiled yet.
    pub(crate) fn assemble(dialects: impl IntoIterator<Item = Dialect>) -> crate::Result<Self> {
        let mut dialects: Vec<Dialect> = std::iter::once(crate::builtin::dialect()).chain(dialects).collect();
        let mut ops = Vec::with_capacity(dialects.iter().map(|dialect| dialect.ops.len()).sum());
        let (mut type_defs, mut attr_defs) = (FxHashMap::default(), FxHashMap::default());
        for (index, dialect) in dialects.iter_mut().enumerate() {
            ops.extend(std::mem::take(&mut dialect.ops).into_iter().map(|def| def.of_dialect(index)));
            let place = |(place, def): (usize, &ParametricDef)| (Mnemonic::named(def.name()), (index, place));
            type_defs.extend(dialect.types.iter().enumerate().map(place));
            attr_defs.extend(dialect.attrs.iter().enumerate().map(place));
        }
        let mut op_indices = FxHashMap::with_capacity_and_hasher(ops.len(), Default::default());
        for (def, index) in ops.iter().zip(0..) {
            if op_indices.insert(def.kind(), index).is_some() {
                return Err(crate::Error::new(format_args!("op `{}` is registered twice", def.name())));
            }
        }
        for (kind, extend) in dialects.iter_mut().flat_map(|dialect| dialect.extensions.drain(..)) {
            if let Some(&index) = op_indices.get(&kind) {
                let def = &mut ops[index as usize];
                *def = extend(std::mem::replace(def, OpDef::new("")));
            }
        }
        static NEXT_CONTEXT: AtomicU64 = AtomicU64::new(1);
        let cx = Self(Arc::new(Shared {
            id: NEXT_CONTEXT.fetch_add(1, Ordering::Relaxed),
            names: Interner::new(),
            types: Interner::new(),
            attrs: Interner::new(),
            dialects,
            kinds: ops.iter().map(OpDef::kind).collect(),
            ops,
            op_indices,
            unregistered: boxcar::Vec::new(),
            unregistered_indices: Mutex::default(),
            type_defs,
            attr_defs,
            next_id: AtomicU32::new(1),
            threads: parallel::Threads::default(),
            shortcuts: AtomicBool::new(true),
            has_params_to_verify: AtomicBool::new(false),
        }));
        Type::common().into_iter().for_each(|kind| _ = cx.ty(kind));
        Attr::common().into_iter().for_each(|kind| _ = cx.attr(kind));
        Ok(cx)
    }

    /// A number above 0 that no other context of the process has.
    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.0.id
    }

    /// Turns all shortcuts on, which is the default, or off.
    ///
    /// A shortcut is a fast path that claims to do just what the general path does. Tests run both ways and compare.
    pub fn set_shortcuts(&self, enabled: bool) {
        self.0.shortcuts.store(enabled, Ordering::Relaxed);
    }

    /// Whether a [shortcut](Self::set_shortcuts) may be taken.
    #[inline]
    pub fn shortcuts(&self) -> bool {
        self.0.shortcuts.load(Ordering::Relaxed)
    }

    /// Interns a string.
    pub fn name(&self, text: &str) -> Name {
        Name(self.0.names.intern(hash_of(text), text, |item, text| **item == **text, Box::from))
    }

    /// The text of a name.
    #[inline]
    pub fn str(&self, name: Name) -> &str {
        self.0.names.get(name.0)
    }

    /// Interns a type.
    pub fn ty(&self, kind: TypeKind) -> Type {
        let make = |kind| {
            if let TypeKind::Dialect(parametric) = &kind {
                self.note_made(self.type_def(parametric.mnemonic()));
            }
            kind
        };
        Type(self.0.types.intern(hash_of(&kind), kind, |a, b| a == b, make))
    }

    fn note_made(&self, def: Option<&ParametricDef>) {
        if def.is_some_and(|def| def.verifier.is_some()) {
            self.0.has_params_to_verify.store(true, Ordering::Relaxed);
        }
    }

    /// Whether a type or an attribute whose parameters have a verifier was ever made.
    pub(crate) fn has_params_to_verify(&self) -> bool {
        self.0.has_params_to_verify.load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn type_kind(&self, ty: Type) -> &TypeKind {
        self.0.types.get(ty.0)
    }

    /// Interns an attribute.
    pub fn attr(&self, kind: AttrKind) -> Attr {
        let make = |kind| {
            if let AttrKind::Dialect(parametric) = &kind {
                self.note_made(self.attr_def(parametric.mnemonic()));
            }
            kind
        };
        match &kind {
            AttrKind::Dict(entries) => self.sorted_dict(entries),
            _ => Attr(self.0.attrs.intern(hash_of(&kind), kind, |a, b| a == b, make)),
        }
    }

    /// Interns a dictionary, and allocates only if it is new.
    pub(crate) fn sorted_dict(&self, entries: &[(Name, Attr)]) -> Attr {
        let mut hasher = FxHasher::default();
        entries.hash(&mut hasher);
        let is = |kind: &AttrKind, key: &&[(Name, Attr)]| matches!(kind, AttrKind::Dict(held) if **held == **key);
        Attr(self.0.attrs.intern(hasher.finish(), entries, is, |entries| AttrKind::Dict(entries.into())))
    }

    #[inline]
    pub(crate) fn attr_kind(&self, attr: Attr) -> &AttrKind {
        self.0.attrs.get(attr.0)
    }

    /// A dialect type that equals only itself and has no parameters yet, so that its parameters can refer to it.
    pub fn declare_type(&self, mnemonic: Mnemonic) -> Type {
        self.ty(TypeKind::Dialect(Parametric::declared(mnemonic, self.fresh_id())))
    }

    /// Gives a type from [`declare_type`](Self::declare_type) its parameters. False if it has some already.
    pub fn define_type(&self, ty: Type, params: &[Param]) -> bool {
        matches!(ty.kind(self), TypeKind::Dialect(parametric) if parametric.define(params))
    }

    /// A number that this context has not given before. It depends on timing, so it must never be printed.
    pub(crate) fn fresh_id(&self) -> u32 {
        self.0.next_id.fetch_add(1, Ordering::Relaxed)
    }

    /// The registered dialects, `builtin` first.
    pub fn dialects(&self) -> &[Dialect] {
        &self.0.dialects
    }

    /// The registered dialect of this name.
    pub fn dialect(&self, name: &str) -> Option<&Dialect> {
        self.0.dialects.iter().find(|dialect| dialect.name() == name)
    }

    /// Every registered op, in the order of registration.
    pub fn op_defs(&self) -> &[OpDef] {
        &self.0.ops
    }

    /// The definition of a registered op.
    #[inline]
    pub fn op_def(&self, kind: OpKind) -> Option<&OpDef> {
        self.0.op_indices.get(&kind).map(|&index| &self.0.ops[index as usize])
    }

    /// The definition of a dialect's type.
    pub fn type_def(&self, mnemonic: Mnemonic) -> Option<&ParametricDef> {
        self.0.type_defs.get(&mnemonic).map(|&(dialect, place)| &self.0.dialects[dialect].types[place])
    }

    /// The definition of a dialect's attribute.
    pub(crate) fn attr_def(&self, mnemonic: Mnemonic) -> Option<&ParametricDef> {
        self.0.attr_defs.get(&mnemonic).map(|&(dialect, place)| &self.0.dialects[dialect].attrs[place])
    }

    /// The kind of the op called `name`. One that no dialect defines gets the trait [`Traits::UNREGISTERED`].
    pub fn op_kind(&self, name: &str) -> OpKind {
        let mut kind = OpKind::named(name);
        if self.op_def(kind).is_some_and(|def| def.name() == name) {
            return kind;
        }
        let mut indices = self.0.unregistered_indices.lock().unwrap_or_else(PoisonError::into_inner);
        // Input chooses these names, so a hash may be taken by another.
        while let Some(&index) = self.0.op_indices.get(&kind).or(indices.get(&kind)) {
            if self.op_def_at(index).name() == name {
                return kind;
            }
            kind = kind.next();
        }
        let def = OpDef::with_kind(Cow::Owned(name.to_owned()), kind).traits(Traits::UNREGISTERED);
        indices.insert(kind, (self.0.ops.len() + self.0.unregistered.push(def)) as u32);
        kind
    }

    /// A dense number for an op's definition: its place in [`op_defs`](Self::op_defs), or above if unregistered.
    #[inline]
    pub(crate) fn op_index(&self, kind: OpKind) -> Option<u32> {
        self.0.op_indices.get(&kind).copied().or_else(|| self.unregistered_index(kind))
    }

    #[cold]
    fn unregistered_index(&self, kind: OpKind) -> Option<u32> {
        self.0.unregistered_indices.lock().ok()?.get(&kind).copied()
    }

    #[inline(always)]
    pub(crate) fn op_kind_at(&self, index: u32) -> OpKind {
        match self.0.kinds.get(index as usize) {
            Some(&kind) => kind,
            None => self.unregistered_def(index).kind(),
        }
    }

    #[cold]
    fn unregistered_def(&self, index: u32) -> &OpDef {
        &self.0.unregistered[index as usize - self.0.ops.len()]
    }

    #[inline]
    pub(crate) fn op_def_at(&self, index: u32) -> &OpDef {
        self.0.ops.get(index as usize).unwrap_or_else(|| self.unregistered_def(index))
    }
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Context").field(&self.dialects().iter().map(Dialect::name).collect::<Vec<_>>()).finish()
    }
}
