//! The most general IR that a pattern matches, without its types: each variable is an input or a constant of its own.

use super::regions::EFFECT;
use crate::analysis::Bits;
use crate::eval::{self, Datum};
use crate::num::Int;
use crate::rules::check::{Instance, SINK};
use crate::rules::parts;
use crate::rules::program::Register;
use crate::{Attr, BlockId, Body, Context, NewOp, OpDef, OpKind, Point, Type, Value};

#[derive(Default)]
pub(super) struct Skeleton {
    pub values: Vec<Place>,
    /// Each op comes after those that give its operands, so the root is the last.
    pub ops: Vec<Op>,
    /// The blocks of all regions.
    pub blocks: Vec<Block>,
    /// Whether it differs from another skeleton only in what does not depend on types, so that a few types are enough.
    pub is_variant: bool,
}

/// The one block of a region.
pub(super) struct Block {
    pub terminator: OpKind,
    pub yields: Vec<usize>,
    pub effect: Effect,
}

/// What a block does beyond what the pattern says of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    None,
    /// It has an unknown effect.
    Beside,
    /// It has one, which also computes the inputs that the block yields.
    Yielding,
}

/// A value of a skeleton.
pub(super) struct Place {
    pub origin: Origin,
    /// The variable that the pattern binds its type to, and the type if the pattern spells it out.
    pub type_variable: Option<Register>,
    pub named_type: Option<Type>,
    /// The first op that uses or gives it. A constant is of that op's dialect.
    pub user: OpKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Input,
    Result,
    /// A constant, with the variable that holds its number.
    Constant(Register),
}

/// An op, whose operands and results are indices of values.
pub(super) struct Op {
    pub kind: OpKind,
    pub operands: Vec<usize>,
    pub results: Vec<usize>,
    /// Each dictionary of attributes that it may have.
    pub dictionaries: Vec<Attr>,
    /// The block that holds it, unless that is the outermost, and the block of each of its regions that has one.
    pub home: Option<usize>,
    pub regions: Vec<Option<usize>>,
}

/// A type for each value of a skeleton, and a dictionary for each op.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Typing {
    pub types: Vec<Type>,
    pub dictionaries: Vec<Attr>,
}

/// What gives a value that no op of the skeleton gives.
#[derive(Clone)]
pub(super) enum Source {
    Argument,
    Constant(Datum),
    /// An argument with these bits cleared and these set, so that an analysis knows them.
    Masked {
        zeros: Int,
        ones: Int,
    },
}

impl Skeleton {
    /// The IR, and its value for each of the skeleton's. `sources` has an entry for each too, which results ignore. The
    /// results of the root are used, but for those in `unused`. It is `None` if a dialect cannot spell a source.
    pub(super) fn build(
        &self,
        cx: &Context,
        typing: &Typing,
        sources: &[Source],
        unused: &[usize],
    ) -> Option<(Instance, Vec<Value>)> {
        let free = Vec::from_iter((0..self.values.len()).filter(|&index| self.values[index].origin != Origin::Result));
        let arguments = free.iter().filter(|&&index| !matches!(sources[index], Source::Constant(_)));
        let mut body = Body::new(cx);
        let block = body.append_block(body.root(), &Vec::from_iter(arguments.map(|&index| typing.types[index])));
        let mut arguments = body.args(block).to_vec().into_iter();
        let mut builder = Builder { cx, body, end: Point::End(block) };

        let mut values = vec![None; self.values.len()];
        for index in free {
            let user = self.values[index].user;
            values[index] = Some(match &sources[index] {
                Source::Argument => arguments.next()?,
                Source::Constant(datum) => builder.constant(user, datum, typing.types[index])?,
                Source::Masked { zeros, ones } => {
                    let cleared = builder.mask(user, Bits::And, arguments.next()?, zeros.not())?;
                    builder.mask(user, Bits::Or, cleared, ones.clone())?
                }
            });
        }
        let Builder { mut body, end, .. } = builder;
        let regions = Vec::from_iter(self.blocks.iter().map(|_| body.new_region()));
        let blocks = Vec::from_iter(regions.iter().map(|&region| body.append_block(region, &[])));
        let mut root = None;
        for (op, &attrs) in self.ops.iter().zip(&typing.dictionaries) {
            let operands: Vec<Value> = op.operands.iter().map(|&index| values[index]).collect::<Option<_>>()?;
            let types = Vec::from_iter(op.results.iter().map(|&index| typing.types[index]));
            let mut new = NewOp::new(op.kind).operands(&operands).attrs(attrs).results(&types);
            for &index in &op.regions {
                if let Some(index) = index {
                    self.finish_block(&mut body, index, blocks[index], &values)?;
                }
                new = new.region(index.map_or_else(|| body.new_region(), |index| regions[index]));
            }
            let new = body.create(op.home.map_or(end, |home| Point::End(blocks[home])), new);
            for (&index, result) in op.results.iter().zip(body.results(new)) {
                values[index] = Some(result);
            }
            root = Some(new);
        }
        let values: Vec<Value> = values.into_iter().collect::<Option<_>>()?;
        let used = self.ops.last()?.results.iter().filter(|index| !unused.contains(index));
        body.create(end, NewOp::new(cx.op_kind(SINK)).operands(&Vec::from_iter(used.map(|&index| values[index]))));
        Some((Instance { body, root: root? }, values))
    }

    /// Adds the effect and the terminator of the block with this index.
    fn finish_block(&self, body: &mut Body, index: usize, block: BlockId, values: &[Option<Value>]) -> Option<()> {
        let Block { terminator, ref yields, effect } = self.blocks[index];
        let mut yielded: Vec<Value> = yields.iter().map(|&value| values[value]).collect::<Option<_>>()?;
        if effect != Effect::None {
            let cx = body.cx().clone();
            let is_computed =
                |&nth: &usize| effect == Effect::Yielding && self.values[yields[nth]].origin == Origin::Input;
            let computed = Vec::from_iter((0..yields.len()).filter(is_computed));
            let inputs = Vec::from_iter(computed.iter().map(|&nth| yielded[nth]));
            let new = NewOp::new(cx.op_kind(EFFECT)).attr("id", cx.int_attr(Type::I64, index as i64));
            let new = new.operands(&inputs).results(&body.types_of(&inputs));
            let op = body.create(Point::End(block), new);
            for (nth, result) in computed.into_iter().zip(body.results(op)) {
                yielded[nth] = result;
            }
        }
        body.create(Point::End(block), NewOp::new(terminator).operands(&yielded));
        Some(())
    }
}

struct Builder<'a> {
    cx: &'a Context,
    body: Body,
    end: Point,
}

impl Builder<'_> {
    fn constant(&mut self, user: OpKind, datum: &Datum, ty: Type) -> Option<Value> {
        let (kind, attrs) = parts::constant_op(self.cx, user, user, datum, ty)?;
        let op = self.body.create(self.end, NewOp::new(kind).attrs(attrs).result(ty));
        Some(self.body.result(op, 0))
    }

    /// Combines a value with a constant, by an op of the user's dialect that has this effect on bits.
    fn mask(&mut self, user: OpKind, effect: Bits, value: Value, mask: Int) -> Option<Value> {
        let cx = self.cx;
        let ty = self.body.ty(value);
        let dialect = |def: &OpDef| def.dialect(cx).map(|dialect| dialect.name());
        let wanted = dialect(cx.op_def(user)?);
        let def = cx.op_defs().iter().find(|def| def.interface() == Some(&effect) && dialect(def) == wanted)?;
        let mask = self.constant(user, &eval::Datum::Int(mask), ty)?;
        let op = self.body.create(self.end, NewOp::new(def.kind()).operands(&[value, mask]).result(ty));
        Some(self.body.result(op, 0))
    }
}
