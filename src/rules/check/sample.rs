//! A small program that a rule may match: its types and attributes are fixed, and its constants and inputs vary.

use super::numbers::USUAL_FORMATS;
use crate::eval::Datum;
use crate::num::Sign;
use crate::ops::{Group, TypeRule};
use crate::rules::parts;
use crate::{Attr, BlockId, Body, Context, NewOp, OpId, OpKind, Point, Traits, Type, TypeKind, Value};

/// The op that uses the root's results. No dialect defines it, so nothing removes it.
pub(in crate::rules) const SINK: &str = "check.results";

pub(super) fn is_sink(body: &Body, op: OpId) -> bool {
    body.def(op).name() == SINK
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Sample {
    pub values: Vec<(Type, Origin)>,
    /// Each comes after those that it uses, and after those in its regions.
    pub ops: Vec<Op>,
    /// A result of the root that nothing uses.
    pub unused: Option<usize>,
    /// The roots, if there are several, with the one that matching starts from first. Else the root is the last op.
    pub roots: Vec<usize>,
    /// The regions of all ops. Those of one op are in order.
    pub regions: Vec<Region>,
    /// The successors of the last op.
    pub successors: Vec<Successor>,
    /// The constants that vary lane by lane.
    pub lanewise: Vec<usize>,
}

/// A region, whose parts are indices of the sample's ops and values.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Region {
    pub owner: usize,
    /// `None` if it has no block.
    pub arguments: Option<Vec<usize>>,
    pub ops: Vec<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Successor {
    /// The index of the first successor that leads to the same block.
    pub block: usize,
    pub arguments: Vec<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Input,
    /// The result of an op, or the argument of a region.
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

/// A sample as IR. Its inputs are the arguments of its first block, which ends with a sink that uses the roots' results.
/// If the root is a branch, each block that it leads to has a sink for its arguments instead.
#[derive(Clone)]
pub(in crate::rules) struct Instance {
    pub body: Body,
    pub root: OpId,
}

impl Instance {
    /// Whether an op checks none of its types, and so may have been given ones that it does not take.
    pub(in crate::rules) fn may_be_ill_typed(&self) -> bool {
        let takes_any = |group: &Group| matches!(&group.rule, TypeRule::In(set) if set.is_any());
        self.body.walk().map(|op| self.body.def(op)).any(|def| {
            def.declared().verifier.is_none()
                && !def.has(Traits::YIELDS)
                && def.compiled(self.body.cx()).operands.iter().any(takes_any)
        })
    }
}

impl Sample {
    pub(super) fn push(&mut self, ty: Type, origin: Origin) -> usize {
        self.values.push((ty, origin));
        self.values.len() - 1
    }

    /// The type of each constant that varies: a scalar, unless it varies lane by lane.
    pub(super) fn constant_types(&self, cx: &Context) -> Vec<Type> {
        let mut types = Vec::new();
        for (ty, origin) in &self.values {
            if matches!(*origin, Origin::Constant(_, Constant::Variable(index)) if index == types.len()) {
                types.push(if self.lanewise.contains(&types.len()) { *ty } else { ty.element(cx) });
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
                    let (kind, attrs) = parts::constant_op(cx, *user, *user, datum, *ty)?;
                    let op = body.create(end, NewOp::new(kind).attrs(attrs).result(*ty));
                    Some(body.result(op, 0))
                }
            });
        }
        let ops = self.create_ops(&mut body, block, &mut values)?;
        let root = ops[self.roots.first().copied().unwrap_or(ops.len().checked_sub(1)?)];
        let sink = |operands: &[Value]| NewOp::new(cx.op_kind(SINK)).operands(operands);
        if self.successors.is_empty() {
            let mut results = Vec::from_iter(body.results(root));
            if let Some(unused) = self.unused {
                results.remove(unused);
            }
            results.extend(self.roots.iter().skip(1).flat_map(|&further| body.results(ops[further])));
            body.create(end, sink(&results));
        }
        let mut blocks = Vec::new();
        for successor in &self.successors {
            let passed: Vec<Value> = successor.arguments.iter().map(|&index| values[index]).collect::<Option<_>>()?;
            let target = blocks.get(successor.block).copied().unwrap_or_else(|| {
                let block = body.append_block(body.root(), &body.types_of(&passed));
                body.create(Point::End(block), sink(body.args(block)));
                block
            });
            blocks.push(target);
            body.add_edge(root, target, &passed);
        }
        Some(Instance { body, root })
    }

    /// Creates the ops and their regions, and fills in their `values`.
    fn create_ops(&self, body: &mut Body, entry: BlockId, values: &mut [Option<Value>]) -> Option<Vec<OpId>> {
        let mut homes = vec![entry; self.ops.len()];
        let mut regions = Vec::new();
        for region in &self.regions {
            let new = body.new_region();
            regions.push((region.owner, new));
            let Some(arguments) = &region.arguments else { continue };
            let block = body.append_block(new, &self.types_of(arguments));
            arguments.iter().zip(body.args(block)).for_each(|(&index, &argument)| values[index] = Some(argument));
            region.ops.iter().for_each(|&op| homes[op] = block);
        }
        let mut ops = Vec::new();
        for (index, op) in self.ops.iter().enumerate() {
            let operands: Vec<Value> = op.operands.iter().map(|&index| values[index]).collect::<Option<_>>()?;
            let mut new = NewOp::new(op.kind).operands(&operands).attrs(op.attrs).results(&self.types_of(&op.results));
            for &(_, region) in regions.iter().filter(|region| region.0 == index) {
                new = new.region(region);
            }
            let new = body.create(Point::End(homes[index]), new);
            op.results.iter().zip(body.results(new)).for_each(|(&index, result)| values[index] = Some(result));
            ops.push(new);
        }
        Some(ops)
    }

    fn types_of(&self, values: &[usize]) -> Vec<Type> {
        values.iter().map(|&value| self.values[value].0).collect()
    }
}
