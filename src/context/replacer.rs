//! Replaces types wherever they occur: inside other types, in attributes, and on the values of a body.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Attr, AttrKind, Body, Context, Param, Parametric, Type, TypeKind, Value};

impl Param {
    /// The types and attributes directly inside this type or attribute.
    pub fn parts(self, cx: &Context) -> Vec<Param> {
        let mut parts = Vec::new();
        match self {
            Param::Type(ty) => ty.kind(cx).for_each_part(|part| parts.push(part)),
            Param::Attr(attr) => attr.kind(cx).for_each_part(|part| parts.push(part)),
            Param::Int(_) | Param::Name(_) => {}
        }
        parts.retain(|part| matches!(part, Param::Type(_) | Param::Attr(_)));
        parts
    }
}

/// Replaces some types, and rebuilds every type and attribute that holds one of them.
///
/// Each type is worked out once, so the cost is linear in the number of distinct types, however they nest. Recursive
/// types stay recursive. Threads may share a replacer.
///
/// ```
/// use spirula::{Context, Type, TypeReplacer};
///
/// let cx = Context::new([]);
/// let narrow = TypeReplacer::new(&cx, |ty| (ty == Type::F64).then_some(Type::F32));
/// let pair = |element| cx.vector_type(&[2], element);
/// assert_eq!(narrow.ty(pair(Type::F64)), pair(Type::F32));
/// assert_eq!(narrow.ty(Type::I32), Type::I32);
/// ```
pub struct TypeReplacer<'a> {
    cx: &'a Context,
    replace: Box<dyn Fn(Type) -> Option<Type> + Sync + 'a>,
    convert_constant: Box<dyn Fn(Attr, Type) -> Attr + Sync + 'a>,
    known: Mutex<Replacements>,
}

type Replacements = FxHashMap<Param, Param>;

impl<'a> TypeReplacer<'a> {
    /// `replace` gives the replacement of a type, or `None` to keep it. The parts of a type are replaced before the
    /// type itself is.
    pub fn new(cx: &'a Context, replace: impl Fn(Type) -> Option<Type> + Sync + 'a) -> Self {
        let convert_constant = Box::new(|constant, _| constant);
        Self { cx, replace: Box::new(replace), convert_constant, known: Mutex::default() }
    }

    /// `convert` gives a constant, such as `5 : i3` or a `dense` one, at its new type. Without it constants are kept.
    pub fn constants(self, convert: impl Fn(Attr, Type) -> Attr + Sync + 'a) -> Self {
        Self { convert_constant: Box::new(convert), ..self }
    }

    /// What a type becomes.
    pub fn ty(&self, ty: Type) -> Type {
        self.replacement(ty.into()).as_type().unwrap_or(ty)
    }

    /// What an attribute becomes.
    pub fn attr(&self, attr: Attr) -> Attr {
        self.replacement(attr.into()).as_attr().unwrap_or(attr)
    }

    /// Changes the types of all values and the attributes of all ops in a body, but not in its inner bodies.
    pub fn apply(&self, body: &mut Body) {
        let blocks = body.placed_blocks().map(|(block, _)| block);
        let mut values: Vec<Value> = blocks.flat_map(|block| body.args(block)).copied().collect();
        for op in body.walk().collect::<Vec<_>>() {
            values.extend(body.results(op));
            body.set_attrs(op, self.attr(body.attrs(op)));
        }
        for value in values {
            let new = self.ty(body.ty(value));
            if new != body.ty(value) {
                body.set_type(value, new);
            }
        }
    }

    /// Finds what changes under `root`, and rebuilds that from the inside out. Every cycle passes through a declared
    /// type, so those get their new identity first and their parameters last.
    fn replacement(&self, root: Param) -> Param {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&new) = known.get(&root) {
            return new;
        }
        let mut redeclared = Vec::new();
        let changing = self.find_changing(root, &mut known);
        for &item in &changing {
            let Some((ty, declared)) = as_declared(self.cx, item) else { continue };
            let new = (self.replace)(ty).unwrap_or_else(|| {
                let new = self.cx.declare_type(declared.mnemonic());
                redeclared.push((new, declared));
                new
            });
            known.insert(item, new.into());
        }
        let mut pending = changing;
        while let Some(item) = pending.pop() {
            if known.contains_key(&item) {
                continue;
            }
            let mut missing = item.parts(self.cx);
            missing.retain(|part| !known.contains_key(part));
            if missing.is_empty() {
                let new = self.rebuild(item, &known);
                known.insert(item, new);
            } else {
                pending.push(item);
                pending.append(&mut missing);
            }
        }
        for (new, old) in redeclared {
            self.cx.define_type(new, &replace_all(old.params(), &known));
        }
        known[&root]
    }

    /// Lists what is new under `root` and is, or holds, a type to replace. The rest is recorded as unchanged.
    fn find_changing(&self, root: Param, known: &mut Replacements) -> Vec<Param> {
        let mut found = vec![root];
        let mut holders = FxHashMap::<Param, Vec<Param>>::from_iter([(root, Vec::new())]);
        let mut pending = Vec::new();
        let mut next = 0;
        while let Some(&item) = found.get(next) {
            next += 1;
            if item.as_type().is_some_and(|ty| (self.replace)(ty).is_some_and(|new| new != ty)) {
                pending.push(item);
            }
            for part in item.parts(self.cx) {
                match known.get(&part) {
                    Some(&new) if new != part => pending.push(item),
                    Some(_) => {}
                    None => {
                        if !holders.contains_key(&part) {
                            found.push(part);
                        }
                        holders.entry(part).or_default().push(item);
                    }
                }
            }
        }
        let mut changes = FxHashSet::default();
        while let Some(item) = pending.pop() {
            if changes.insert(item) {
                pending.extend(&holders[&item]);
            }
        }
        let (changing, unchanged): (Vec<_>, Vec<_>) = found.into_iter().partition(|item| changes.contains(item));
        known.extend(unchanged.into_iter().map(|item| (item, item)));
        changing
    }

    /// The new form of a type or attribute whose parts are all in `known`.
    fn rebuild(&self, item: Param, known: &Replacements) -> Param {
        let cx = self.cx;
        let new_type = |ty: &mut Type| *ty = known[&Param::Type(*ty)].as_type().unwrap_or(*ty);
        let new_attr = |attr: &mut Attr| *attr = known[&Param::Attr(*attr)].as_attr().unwrap_or(*attr);
        let new_parametric = |old: &Parametric| Parametric::new(old.mnemonic(), &replace_all(old.params(), known));
        match item {
            Param::Type(ty) => {
                let mut kind = ty.kind(cx).clone();
                match &mut kind {
                    TypeKind::Int(..) | TypeKind::Index | TypeKind::Float(_) | TypeKind::None => {}
                    TypeKind::Function(inputs, results) => inputs.iter_mut().chain(results).for_each(new_type),
                    TypeKind::Tuple(types) => types.iter_mut().for_each(new_type),
                    TypeKind::Complex(element) | TypeKind::Vector { element, .. } => new_type(element),
                    TypeKind::Tensor { element, encoding, .. } => {
                        new_type(element);
                        encoding.iter_mut().for_each(new_attr);
                    }
                    TypeKind::MemRef { element, layout, space, .. } => {
                        new_type(element);
                        layout.iter_mut().chain(space).for_each(new_attr);
                    }
                    TypeKind::Dialect(parametric) => *parametric = new_parametric(parametric),
                    TypeKind::Opaque(_, _, parts) => *parts = replace_all(parts, known),
                }
                let rebuilt = cx.ty(kind);
                (self.replace)(rebuilt).unwrap_or(rebuilt).into()
            }
            Param::Attr(attr) => {
                if let Some(mut ty) = attr.ty(cx) {
                    new_type(&mut ty);
                    return (self.convert_constant)(attr, ty).into();
                }
                let mut kind = attr.kind(cx).clone();
                match &mut kind {
                    AttrKind::Type(ty) => new_type(ty),
                    AttrKind::Array(items) => items.iter_mut().for_each(new_attr),
                    AttrKind::Dict(entries) => entries.iter_mut().for_each(|(_, value)| new_attr(value)),
                    AttrKind::Distinct(_, inner) => new_attr(inner),
                    AttrKind::Dialect(parametric) => *parametric = new_parametric(parametric),
                    AttrKind::Opaque(_, _, parts, _) => *parts = replace_all(parts, known),
                    _ => {}
                }
                cx.attr(kind).into()
            }
            Param::Int(_) | Param::Name(_) => item,
        }
    }
}

fn as_declared(cx: &Context, item: Param) -> Option<(Type, &Parametric)> {
    let ty = item.as_type()?;
    match ty.kind(cx) {
        TypeKind::Dialect(parametric) if parametric.is_declared() => Some((ty, parametric)),
        _ => None,
    }
}

fn replace_all(params: &[Param], known: &Replacements) -> Box<[Param]> {
    params.iter().map(|param| *known.get(param).unwrap_or(param)).collect()
}

#[cfg(test)]
mod tests {
    use crate::num::Int;
    use crate::{AttrKind, Context, Mnemonic, Param, Type, TypeKind, TypeReplacer};

    const NODE: Mnemonic = Mnemonic::named("list.node");

    fn widening(cx: &Context) -> TypeReplacer<'_> {
        TypeReplacer::new(cx, |ty| (ty == Type::I8).then_some(Type::I32))
    }

    #[test]
    fn a_recursive_type_stays_recursive() {
        let cx = Context::new([]);
        let tuple = |ty| cx.ty(TypeKind::Tuple([ty].into()));
        let list_of = |element: Type| {
            let node = cx.declare_type(NODE);
            cx.define_type(node, &[element.into(), tuple(node).into()]);
            node
        };
        let (bytes, floats) = (list_of(Type::I8), list_of(Type::F32));
        let replacer = widening(&cx);
        // Entering the cycle at its undeclared type must give the same as entering at the declared one.
        let link = replacer.ty(tuple(bytes));
        let words = replacer.ty(bytes);
        assert_eq!(link, tuple(words));
        assert_eq!(words.params(&cx, NODE).unwrap(), [Param::Type(Type::I32), link.into()]);
        assert_eq!(replacer.ty(floats), floats);
    }

    #[test]
    fn deep_types_with_shared_parts_take_linear_time_and_no_stack() {
        let cx = Context::new([]);
        let nest = |leaf| (0..20_000).fold(leaf, |ty, _| cx.ty(TypeKind::Tuple([ty, ty].into())));
        assert_eq!(widening(&cx).ty(nest(Type::I8)), nest(Type::I32));
    }

    #[test]
    fn constants_change_only_through_their_hook() {
        let cx = Context::new([]);
        let pair = |constant, ty| cx.array_attr(&[cx.int_attr(constant, 5), cx.type_attr(ty)]);
        let old = pair(Type::I8, Type::I8);
        assert_eq!(widening(&cx).attr(old), pair(Type::I8, Type::I32));
        let converting =
            widening(&cx).constants(|old, ty| cx.attr(AttrKind::Int(Int::new(32, old.as_int(&cx).unwrap()), ty)));
        assert_eq!(converting.attr(old), pair(Type::I32, Type::I32));
    }
}
