//! A small program that a rule may match: its types and attributes are fixed, and its constants and inputs vary.

use super::numbers::USUAL_FORMATS;
use crate::eval::{self, Datum};
use crate::num::Sign;
use crate::{Attr, Body, Context, NewOp, OpId, OpKind, Point, Type, TypeKind, Value};

/// The op that uses the root's results. No dialect defines it, so nothing removes it.
const SINK: &str = "check.results";

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Sample {
    pub values: Vec<(Type, Origin)>,
    /// The root is the last.
    pub ops: Vec<Op>,
    /// A result of the root that nothing uses.
    pub unused: Option<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Input,
    Result,
    /// A constant of the dialect of this op.
    Constant(OpKind, Constant),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Constant {
    Fixed(Datum),
    /// A scalar that varies. Constants with one index are equal.
    Variable(usize),
}

/// An op, whose operands and results are indices of values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Op {
    pub kind: OpKind,
    pub attrs: Attr,
    pub operands: Vec<usize>,
    pub results: Vec<usize>,
}

/// A sample as IR. Its inputs are the arguments of its one block, and its last op uses the root's results.
#[derive(Clone)]
pub(super) struct Instance {
    pub body: Body,
    pub root: OpId,
}

impl Sample {
    pub(super) fn push(&mut self, ty: Type, origin: Origin) -> usize {
        self.values.push((ty, origin));
        self.values.len() - 1
    }

    /// The scalar type of each constant that varies.
    pub(super) fn constant_types(&self, cx: &Context) -> Vec<Type> {
        let mut types = Vec::new();
        for (ty, origin) in &self.values {
            if matches!(*origin, Origin::Constant(_, Constant::Variable(index)) if index == types.len()) {
                types.push(ty.element(cx));
            }
        }
        types
    }

    pub(super) fn input_types(&self) -> Vec<Type> {
        self.values.iter().filter(|value| value.1 == Origin::Input).map(|value| value.0).collect()
    }

    /// A measure by which the first counterexample is the easiest to read.
    pub(super) fn size(&self, cx: &Context) -> (usize, bool, u32, usize) {
        let types = || self.values.iter().map(|value| value.0);
        let is_unusual =
            |ty: Type| ty.element(cx) != ty || ty.float_kind(cx).is_some_and(|kind| !USUAL_FORMATS.contains(&kind));
        let bits = types().map(|ty| ty.element(cx).bit_width(cx).unwrap_or(64)).sum();
        let attrs = self.ops.iter().map(|op| op.attrs.entries(cx).len()).sum();
        (self.ops.len(), types().any(is_unusual), bits, attrs)
    }

    /// This with one of its integer types at each width that can be tried in full.
    pub(super) fn narrowed(&self, cx: &Context) -> Vec<Sample> {
        let mut elements = Vec::new();
        for element in self.values.iter().map(|value| value.0.element(cx)) {
            elements.extend((!elements.contains(&element)).then_some(element));
        }
        let variants = elements.into_iter().flat_map(|element| {
            let (own, signedness) = if let TypeKind::Int(width, signedness) = *element.kind(cx) {
                (width, signedness)
            } else {
                (0, crate::Signedness::Signless)
            };
            (1..own.min(5)).map(move |width| (element, width, cx.ty(TypeKind::Int(width, signedness))))
        });
        let narrow = |(old, width, new): (Type, u32, Type)| {
            let mut sample = self.clone();
            for (ty, origin) in sample.values.iter_mut().filter(|value| value.0.element(cx) == old) {
                *ty = ty.with_element(cx, new);
                if let Origin::Constant(_, Constant::Fixed(Datum::Int(int))) = origin {
                    *int = int.resize(width, Sign::Unsigned);
                }
            }
            sample
        };
        variants.map(narrow).collect()
    }

    /// This without its lanes, with fewer bits, or without one attribute. They need not be valid.
    pub(super) fn simpler(&self, cx: &Context) -> Vec<Sample> {
        let values = self.values.iter().map(|(ty, origin)| (ty.element(cx), origin.clone())).collect();
        let mut simpler = Vec::from_iter(Some(Sample { values, ..self.clone() }).filter(|scalar| scalar != self));
        simpler.extend(self.narrowed(cx));
        for (index, op) in self.ops.iter().enumerate() {
            simpler.extend(op.attrs.entries(cx).iter().map(|&(key, _)| {
                let mut sample = self.clone();
                sample.ops[index].attrs = op.attrs.with(cx, cx.str(key), None);
                sample
            }));
        }
        simpler
    }

    /// The IR for these values of the constants, if their dialects can spell them.
    pub(super) fn instantiate(&self, cx: &Context, constants: &[Datum]) -> Option<Instance> {
        let mut body = Body::new(cx);
        let block = body.append_block(body.root(), &self.input_types());
        let (mut inputs, end) = (body.args(block).to_vec().into_iter(), Point::End(block));
        let mut values: Vec<Option<Value>> = Vec::with_capacity(self.values.len());
        for (ty, origin) in &self.values {
            values.push(match origin {
                Origin::Input => inputs.next(),
                Origin::Result => None,
                Origin::Constant(user, constant) => {
                    let datum = match constant {
                        Constant::Fixed(datum) => datum,
                        Constant::Variable(index) => &constants[*index],
                    };
                    let (kind, attrs) = eval::constant_op(cx, *user, datum, *ty)?;
                    let op = body.create(end, NewOp::new(kind).attrs(attrs).result(*ty));
                    Some(body.result(op, 0))
                }
            });
        }
        let mut root = None;
        for op in &self.ops {
            let operands: Vec<Value> = op.operands.iter().map(|&index| values[index]).collect::<Option<_>>()?;
            let types = Vec::from_iter(op.results.iter().map(|&index| self.values[index].0));
            let new =
                *root.insert(body.create(end, NewOp::new(op.kind).operands(&operands).attrs(op.attrs).results(&types)));
            op.results.iter().zip(body.results(new)).for_each(|(&index, result)| values[index] = Some(result));
        }
        let results = Vec::from_iter(
            body.results(root?).enumerate().filter(|result| Some(result.0) != self.unused).map(|result| result.1),
        );
        body.create(end, NewOp::new(cx.op_kind(SINK)).operands(&results));
        Some(Instance { body, root: root? })
    }
}
