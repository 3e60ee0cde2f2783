//! Specialization constants, and the lengths that depend on them.

use rustc_hash::FxHashMap;
use spirula::{Attr, AttrKind, Body, Name, OpId, Param, Type};
use spirula_spirv::{ArrayType, Decoration, constant, default_value, keys, ops};

use super::{Reflector, Scalar};

/// A specialization constant that a host can set.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its `SpecId`.
    pub id: u32,
    /// Its `OpName`.
    pub name: Option<String>,
    /// Its type. A host gives a boolean as four bytes.
    pub scalar: Scalar,
    /// Its value unless the host sets it.
    pub default: SpecValue,
}

/// The value of a specialization constant.
#[derive(Clone, Copy, PartialEq, Debug)]
#[expect(missing_docs, reason = "each holds what it is called")]
pub enum SpecValue {
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
}

/// The length of an array, or a size of a workgroup.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
#[non_exhaustive]
pub struct Length {
    /// The number, with each specialization constant at its default. A runtime array has none.
    pub value: Option<u64>,
    /// The ids of the specialization constants that it depends on, in rising order.
    pub spec_constants: Vec<u32>,
}

impl Length {
    pub(super) fn fixed(value: u64) -> Self {
        Self { value: Some(value), spec_constants: Vec::new() }
    }

    /// How many elements nested arrays have in all.
    pub(super) fn product(lengths: &[Self]) -> Self {
        let value = lengths.iter().try_fold(1_u64, |product, length| product.checked_mul(length.value?));
        Self { value, spec_constants: union(lengths.iter().map(|length| &length.spec_constants[..])) }
    }
}

fn union<'a>(lists: impl Iterator<Item = &'a [u32]>) -> Vec<u32> {
    let mut ids = Vec::from_iter(lists.flatten().copied());
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// The module-level constants of a module.
pub(super) struct Specialization<'a> {
    body: &'a Body,
    constants: FxHashMap<Name, Constant>,
}

#[derive(Default)]
struct Constant {
    value: Option<(Attr, Type)>,
    spec_constants: Vec<u32>,
}

impl<'a> Specialization<'a> {
    pub(super) fn of(body: &'a Body) -> Self {
        let mut this = Self { body, constants: FxHashMap::default() };
        let is_constant = |&op: &OpId| {
            matches!(
                body.kind(op),
                ops::SPEC_CONSTANT
                    | ops::SPEC_CONSTANT_OP
                    | ops::SPEC_CONSTANT_COMPOSITE
                    | ops::EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE
                    | ops::GLOBAL_CONSTANT
            )
        };
        // A depth-first search, in which a constant is worked out on its second visit, after its inputs.
        let mut pending = Vec::from_iter(body.walk().filter(is_constant).map(|op| (op, false)));
        while let Some((op, inputs_are_done)) = pending.pop() {
            let Some(name) = body.symbol_name(op) else { continue };
            if inputs_are_done {
                let constant = this.work_out(op);
                this.constants.insert(name, constant);
            } else if let std::collections::hash_map::Entry::Vacant(entry) = this.constants.entry(name) {
                entry.insert(Constant::default());
                pending.push((op, true));
                let inputs = body.referenced_symbols(op).into_iter().filter_map(|input| body.symbol(input));
                pending.extend(inputs.filter(is_constant).map(|input| (input, false)));
            }
        }
        this
    }

    fn work_out(&self, op: OpId) -> Constant {
        let body = self.body;
        let value = match body.kind(op) {
            ops::GLOBAL_CONSTANT => body.attr(op, keys::VALUE).zip(body.type_attr(op, keys::TYPE)),
            _ => default_value(body, op, &|reference| self.value(reference)),
        };
        let own = Decoration::SpecId.word_in(body.cx(), body.attrs(op));
        let inputs = body.referenced_symbols(op).into_iter().filter_map(|name| self.constants.get(&name));
        let spec_constants = union(inputs.map(|input| &input.spec_constants[..]).chain([own.as_slice()]));
        Constant { value, spec_constants }
    }

    /// The default value and the type of what a reference names.
    pub(super) fn value(&self, reference: Attr) -> Option<(Attr, Type)> {
        match reference.as_symbol(self.body.cx()) {
            Some(name) => self.constants.get(&name)?.value,
            None => constant::dereference(self.body.cx(), reference),
        }
    }

    /// The integer that a reference names, or one lane of the vector that it names.
    pub(super) fn number(&self, reference: Attr, lane: Option<usize>) -> Length {
        let cx = self.body.cx();
        let name = reference.as_symbol(cx);
        let parts = name.and_then(|name| self.body.attr(self.body.symbol(name)?, "constituents")?.as_array(cx));
        if let Some(&part) = parts.zip(lane).and_then(|(parts, lane)| parts.get(lane)) {
            return self.number(part, None);
        }
        let scalar = self.value(reference).and_then(|(value, ty)| match lane {
            Some(lane) => constant::element(cx, value, ty, lane),
            None => Some(value),
        });
        let value = scalar.and_then(|scalar| match scalar.kind(cx) {
            AttrKind::Int(number, _) => number.to_u64(),
            _ => None,
        });
        let constant = name.and_then(|name| self.constants.get(&name));
        Length { value, spec_constants: constant.map(|constant| constant.spec_constants.clone()).unwrap_or_default() }
    }

    pub(super) fn length(&self, array: Type) -> Length {
        match array.params(self.body.cx(), ArrayType::MNEMONIC) {
            Some(&[_, Param::Int(length), ..]) => Length::fixed(length as u64),
            Some(&[_, Param::Attr(reference), ..]) => self.number(reference, None),
            _ => Length::default(),
        }
    }
}

impl Reflector<'_> {
    pub(super) fn spec_constant(&self, op: OpId) -> Option<SpecConstant> {
        let cx = self.cx;
        let id = Decoration::SpecId.word_in(cx, self.body.attrs(op))?;
        let (value, ty) = self.specialization.constants.get(&self.body.symbol_name(op)?)?.value?;
        let scalar = Scalar::of(cx, ty)?;
        let default = match (scalar, value.kind(cx)) {
            (Scalar::Bool, _) => SpecValue::Bool(value == Attr::TRUE),
            (Scalar::Signed(_), _) => SpecValue::Signed(value.as_int(cx)?),
            (_, AttrKind::Int(number, _)) => SpecValue::Unsigned(number.to_u64()?),
            (_, AttrKind::Float(number, _)) => SpecValue::Float(number.to_f64()),
            _ => return None,
        };
        Some(SpecConstant { id, name: self.name(op), scalar, default })
    }
}
