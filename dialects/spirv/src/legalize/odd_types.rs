//! Chooses a width for each integer of a width that SPIR-V lacks, and widens those in types, attributes and globals.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::num::{Int, Sign};
use spirula::{Attr, AttrKind, Body, Context, OpId, Param, Result, Rewriter, Type, TypeKind};

use crate::ops;

/// The width of an integer or of a vector's integers, if SPIR-V lacks it.
pub(super) fn odd_width(cx: &Context, ty: Type) -> Option<u32> {
    let element = ty.element(cx);
    element.int_width(cx).filter(|width| element != Type::I1 && !matches!(width, 8 | 16 | 32 | 64))
}

/// The new form of each type and attribute of a module that holds an odd integer.
pub(super) struct Widths {
    widened: FxHashMap<Param, Param>,
}

/// The types and attributes directly inside one.
fn parts(cx: &Context, whole: Param) -> Vec<Param> {
    match whole {
        Param::Type(ty) => match ty.kind(cx) {
            TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } => vec![(*element).into()],
            TypeKind::Function(inputs, results) => inputs.iter().chain(results).map(|&ty| ty.into()).collect(),
            TypeKind::Dialect(parametric) => parametric.params().to_vec(),
            _ => Vec::new(),
        },
        Param::Attr(attr) => match attr.kind(cx) {
            AttrKind::Int(_, ty) | AttrKind::Dense(ty, _) | AttrKind::Type(ty) => vec![(*ty).into()],
            AttrKind::Array(items) => items.iter().map(|&item| item.into()).collect(),
            AttrKind::Dict(entries) => entries.iter().map(|entry| entry.1.into()).collect(),
            AttrKind::Dialect(parametric) => parametric.params().to_vec(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// All the types and attributes of a module.
#[derive(Default)]
struct Survey {
    /// Each after its parts, but for cycles.
    order: Vec<Param>,
    seen: FxHashSet<Param>,
}

impl Survey {
    fn add_op(&mut self, body: &Body, op: OpId) {
        let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
        let values = body.results(op).chain(blocks.flat_map(|block| body.args(block)).copied());
        values.for_each(|value| self.add(body.cx(), body.ty(value).into()));
        self.add(body.cx(), body.attrs(op).into());
    }

    fn add(&mut self, cx: &Context, root: Param) {
        let mut pending = if self.seen.contains(&root) { Vec::new() } else { vec![(root, false)] };
        while let Some((item, are_parts_done)) = pending.pop() {
            if are_parts_done {
                self.order.push(item);
            } else if self.seen.insert(item) {
                pending.push((item, true));
                pending.extend(parts(cx, item).into_iter().map(|part| (part, false)));
            }
        }
    }
}

impl Widths {
    /// `None` if the module has no odd integer.
    pub(super) fn plan(module: &Rewriter) -> Result<Option<Self>> {
        let (cx, mut survey) = (module.cx(), Survey::default());
        for op in module.walk() {
            survey.add_op(module, op);
            if let Some(body) = module.inner(op) {
                body.walk().for_each(|op| survey.add_op(body, op));
                let args = body.blocks(body.root()).flat_map(|block| body.args(block));
                args.for_each(|&arg| survey.add(cx, body.ty(arg).into()));
            }
        }
        let types = || survey.order.iter().filter_map(|item| item.as_type());
        let in_memory: FxHashSet<Type> = types()
            .filter(|ty| matches!(ty.kind(cx), TypeKind::Dialect(_)))
            .flat_map(|ty| parts(cx, ty.into()))
            .filter_map(|part| Some(part.as_type()?.element(cx)))
            .collect();
        let mut widths = Self { widened: FxHashMap::default() };
        for ty in types() {
            if let (Some(width), &TypeKind::Int(_, signedness)) = (odd_width(cx, ty), ty.kind(cx)) {
                let wide = wider(width, in_memory.contains(&ty)).map_err(|why| blame(module, ty, why))?;
                widths.widened.insert(ty.into(), cx.ty(TypeKind::Int(wide, signedness)).into());
            }
        }
        Ok((!widths.widened.is_empty()).then(|| widths.spread(cx, &survey.order)))
    }

    /// Rebuilds all that holds a widened integer.
    fn spread(mut self, cx: &Context, order: &[Param]) -> Self {
        let mut holders = FxHashMap::<Param, Vec<Param>>::default();
        for &item in order {
            parts(cx, item).into_iter().for_each(|part| holders.entry(part).or_default().push(item));
        }
        let (mut pending, mut affected): (Vec<_>, FxHashSet<_>) =
            (self.widened.keys().copied().collect(), Default::default());
        while let Some(item) = pending.pop() {
            pending.extend(holders.remove(&item).into_iter().flatten().filter(|&holder| affected.insert(holder)));
        }
        let mut remaining: Vec<Param> = order.iter().copied().filter(|item| affected.contains(item)).collect();
        let declared = |item: &Param| match item.as_type()?.kind(cx) {
            TypeKind::Dialect(parametric) if parametric.is_declared() => Some((*item, parametric)),
            _ => None,
        };
        let recursive: Vec<_> = remaining.iter().filter_map(declared).collect();
        self.widened
            .extend(recursive.iter().map(|(old, parametric)| (*old, cx.declare_type(parametric.mnemonic()).into())));
        // Every cycle passes through a declared type, so this ends.
        remaining.reverse();
        while let Some(&item) = remaining.last() {
            let (before, is_done) = (remaining.len(), self.widened.contains_key(&item));
            let is_missing = |part: &Param| !is_done && affected.contains(part) && !self.widened.contains_key(part);
            remaining.extend(parts(cx, item).into_iter().filter(is_missing));
            if remaining.len() == before {
                remaining.pop();
                if !is_done {
                    self.widened.insert(item, self.rebuild(cx, item));
                }
            }
        }
        for (old, parametric) in recursive {
            self.widened[&old]
                .as_type()
                .into_iter()
                .for_each(|new| _ = cx.define_type(new, &self.params(parametric.params())));
        }
        self
    }

    fn params(&self, params: &[Param]) -> Vec<Param> {
        params.iter().map(|param| *self.widened.get(param).unwrap_or(param)).collect()
    }

    pub(super) fn ty(&self, ty: Type) -> Type {
        self.widened.get(&ty.into()).and_then(|wide| wide.as_type()).unwrap_or(ty)
    }

    /// Its integers are extended with zeros.
    pub(super) fn attr(&self, attr: Attr) -> Attr {
        self.widened.get(&attr.into()).and_then(|wide| wide.as_attr()).unwrap_or(attr)
    }

    fn rebuild(&self, cx: &Context, item: Param) -> Param {
        let types = |types: &[Type]| Vec::from_iter(types.iter().map(|&ty| self.ty(ty)));
        let width = |ty: Type| ty.element(cx).int_width(cx).unwrap_or(1);
        match item {
            Param::Type(ty) => Param::Type(match ty.kind(cx) {
                TypeKind::Function(inputs, results) => cx.function_type(&types(inputs), &types(results)),
                TypeKind::Dialect(parametric) => {
                    cx.dialect_type(parametric.mnemonic(), &self.params(parametric.params()))
                }
                _ => ty.with_element(cx, self.ty(ty.element(cx))),
            }),
            Param::Attr(attr) => Param::Attr(match attr.kind(cx) {
                &AttrKind::Type(ty) => cx.type_attr(self.ty(ty)),
                &AttrKind::Int(ref bits, ty) => {
                    cx.attr(AttrKind::Int(bits.resize(width(self.ty(ty)), Sign::Unsigned), self.ty(ty)))
                }
                &AttrKind::Dense(ty, ref bytes) => {
                    let (narrow, wide, mut widened) = (width(ty), width(self.ty(ty)), Vec::new());
                    for lane in bytes.chunks(narrow.div_ceil(8) as usize) {
                        Int::from_le_bytes(narrow, lane).resize(wide, Sign::Unsigned).write_le_bytes(&mut widened);
                    }
                    cx.attr(AttrKind::Dense(self.ty(ty), widened.into()))
                }
                AttrKind::Array(items) => cx.array_attr(&Vec::from_iter(items.iter().map(|&item| self.attr(item)))),
                AttrKind::Dialect(parametric) => {
                    cx.dialect_attr(parametric.mnemonic(), &self.params(parametric.params()))
                }
                _ => cx.dict_attr(attr.entries(cx).iter().map(|&(key, value)| (key, self.attr(value)))),
            }),
            other => other,
        }
    }

    pub(super) fn widen_globals(&self, module: &mut Rewriter) -> Result<()> {
        let cx = module.cx();
        for op in module.walk().collect::<Vec<_>>() {
            let (attrs, widened) = (module.attrs(op), self.attr(module.attrs(op)));
            let names_odd_symbol = |argument: &Attr| {
                let global = argument.as_symbol(cx).and_then(|name| module.symbol(name));
                global.is_some_and(|global| self.attr(module.attrs(global)) != module.attrs(global))
            };
            let arguments = attrs.get(cx, crate::keys::ARGUMENTS).and_then(|arguments| arguments.as_array(cx));
            if module.kind(op) == ops::SPEC_CONSTANT_OP
                && (widened != attrs || arguments.unwrap_or_default().iter().any(names_odd_symbol))
            {
                return Err(
                    module.error(op, "cannot be repaired: it computes with an integer of a width that SPIR-V lacks")
                );
            }
        }
        for op in module.walk().collect::<Vec<_>>() {
            let widened = self.attr(module.attrs(op));
            module.set_attrs(op, widened);
        }
        Ok(())
    }
}

/// What lies in memory keeps the size that it has there. Any other integer takes 32 bits, which need no capability.
fn wider(width: u32, is_in_memory: bool) -> Result<u32, &'static str> {
    match width {
        0 => Err("it has no bits"),
        1..8 if is_in_memory => Ok(8),
        1..16 if is_in_memory => Ok(16),
        1..=32 => Ok(32),
        33..=64 => Ok(64),
        _ => Err("it is wider than 64 bits"),
    }
}

/// An error at the first op that has the type.
fn blame(module: &Rewriter, ty: Type, why: &str) -> spirula::Error {
    let message = format!("cannot be repaired: no type of SPIR-V holds '{}', since {why}", module.cx().display(ty));
    let mut survey = Survey::default();
    let ops = module.walk().flat_map(|op| {
        let inside = module.inner(op).into_iter().flat_map(|body| body.walk().map(move |op| (body, op)));
        std::iter::once((&**module, op)).chain(inside)
    });
    for (body, op) in ops {
        survey.add_op(body, op);
        if survey.seen.contains(&ty.into()) {
            return body.error(op, message);
        }
    }
    spirula::Error::new(format_args!("a block's argument {message}"))
}
