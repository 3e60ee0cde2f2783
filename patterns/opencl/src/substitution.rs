//! A walk that replaces the types inside others.

use rustc_hash::FxHashMap;
use spirula::{Context, Type};
use spirula_spirv::{ArrayType, Decoration, Member, StructType, types};

/// Replaces types wherever they are in arrays and structs. The structs that it gives are never `CPacked`.
pub(crate) struct Substitution<'a> {
    cx: &'a Context,
    replace: Box<dyn Fn(Type) -> Option<Type> + 'a>,
    known: FxHashMap<Type, Type>,
}

impl<'a> Substitution<'a> {
    pub(crate) fn new(cx: &'a Context, replace: impl Fn(Type) -> Option<Type> + 'a) -> Self {
        Substitution { cx, replace: Box::new(replace), known: FxHashMap::default() }
    }

    pub(crate) fn apply(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let new = (self.replace)(ty).unwrap_or_else(|| self.apply_inside(ty));
        self.known.insert(ty, new);
        new
    }

    fn apply_inside(&mut self, ty: Type) -> Type {
        let cx = self.cx;
        if let Some(array) = ArrayType::of(cx, ty) {
            return types::with_element(cx, ty, self.apply(array.element()));
        }
        let Some(structure) = StructType::of(cx, ty) else { return ty };
        let members: Vec<Member> = structure.members().map(|member| Member::new(self.apply(member.ty))).collect();
        let is_same = members.iter().zip(structure.members()).all(|(new, old)| new.ty == old.ty);
        if is_same && !Decoration::CPacked.is_in(cx, structure.decorations()) {
            return ty;
        }
        StructType::get(cx, structure.identifier(cx), &members, spirula::Attr::EMPTY_DICT)
    }
}
