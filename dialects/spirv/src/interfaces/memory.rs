//! What the decorations inside a type say about memory of that type.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirula::{Attr, Context, Type};

use crate::{StructType, types};

/// Whether `test` holds for the decorations of a member of `ty`, at any depth of structs and arrays.
pub fn any_member(cx: &Context, ty: Type, test: impl Fn(Attr) -> bool) -> bool {
    let mut pending = SmallVec::<[Type; 8]>::from_elem(ty, 1);
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        match StructType::of(cx, ty) {
            None => pending.extend(types::element(cx, ty, 0)),
            Some(_) if !seen.insert(ty) => {}
            Some(structure) if structure.members().any(|member| test(member.decorations)) => return true,
            Some(structure) => pending.extend(structure.members().map(|member| member.ty)),
        }
    }
    false
}
