//! Converting what every dialect has: block arguments, function signatures, and ops that only carry values.

use super::casts::{Group, cast_back, cast_from};
use super::{Converter, TypeConverter};
use crate::analysis::Bits;
use crate::eval::{self, Datum};
use crate::interfaces::RegionBranch;
use crate::ops::{Arity, OPERAND_SEGMENTS};
use crate::{
    Attr, BlockId, Body, Context, Edge, Match, NewOp, OpDef, OpId, OpKind, Pattern, PatternRoot, Point, Refusal,
    RegionId, Traits, Type, Value,
};

impl TypeConverter {
    /// Converts the arguments of every block of a region, and what its branches pass to them. Users of the old
    /// arguments, and the branches, go through casts until they are converted too. A refusal changes nothing.
    pub fn convert_region(&self, body: &mut Body, region: RegionId) -> Match {
        self.convert_blocks(body, body.blocks(region).collect())
    }

    fn convert_blocks(&self, body: &mut Body, blocks: Vec<BlockId>) -> Match {
        let mut changes = Vec::new();
        for block in blocks {
            let old: Vec<Type> = body.args(block).iter().map(|&arg| body.ty(arg)).collect();
            let new = self.convert_each(body.cx(), &old)?;
            if new.iter().zip(old).any(|(new, old)| *new != [old]) {
                changes.push((block, new));
            }
        }
        changes.into_iter().for_each(|(block, types)| convert_block(body, block, &types));
        Ok(())
    }

    fn convert_each(&self, cx: &Context, types: &[Type]) -> Result<Vec<Vec<Type>>, Refusal> {
        types.iter().map(|&ty| self.convert(cx, &[ty])).collect()
    }
}

fn convert_block(body: &mut Body, block: BlockId, types: &[Vec<Type>]) {
    let old = body.args(block).to_vec();
    for (&arg, types) in old.iter().zip(types) {
        let loc = body.value_loc(arg);
        let new: Group = types.iter().map(|&ty| body.add_arg(block, ty, loc)).collect();
        cast_back(body, arg, &new, Point::Start(block));
    }
    for edge in body.incoming(block).collect::<Vec<Edge>>() {
        for (value, types) in body.edge_args(edge).to_vec().into_iter().zip(types) {
            cast_from(body, value, types).into_iter().for_each(|value| body.push_edge_arg(edge, value));
        }
    }
    body.retain_args(block, |index| index >= old.len());
}

/// Repeats each entry of `arg_attrs` or `res_attrs` for every type that stands for its own.
fn spread(cx: &Context, dicts: Option<Attr>, types: &[Vec<Type>]) -> Option<Attr> {
    let repeated = dicts?.as_array(cx)?.iter().zip(types).flat_map(|(&dict, types)| types.iter().map(move |_| dict));
    Some(cx.array_attr(&repeated.collect::<Vec<_>>()))
}

impl Converter<'_, '_> {
    /// Converts a function's type and blocks in place. A refusal changes nothing.
    pub(crate) fn convert_signature(&mut self, function: OpId) -> Match {
        let cx = self.cx();
        let types = self.types;
        let ty = self.attr(function, "function_type").and_then(|ty| ty.as_type(cx)?.as_function(cx));
        let (inputs, results) = ty.ok_or("it has no function type")?;
        let inputs = types.convert_each(cx, inputs)?;
        let results = types.convert_each(cx, results)?;
        let inner = self.inner_mut(function).ok_or("it has no body of its own")?;
        types.convert_region(inner, inner.root())?;
        self.set_attr(function, "function_type", cx.type_attr(cx.function_type(&inputs.concat(), &results.concat())));
        for (key, types) in [("arg_attrs", inputs), ("res_attrs", results)] {
            let dicts = spread(cx, self.attr(function, key), &types);
            self.set_attr(function, key, dicts);
        }
        Ok(())
    }

    /// Replaces an op by one of kind `to` with the same attributes, successors and regions, and with converted
    /// operands, results and block arguments.
    pub fn rebuild(&mut self, op: OpId, to: OpKind) -> Result<OpId, Refusal> {
        let cx = self.cx();
        let types = self.types;
        let results: Vec<Type> = self.results(op).map(|value| self.ty(value)).collect();
        let results = types.convert_each(cx, &results)?;
        let mut new = NewOp::new(to).attrs(self.attrs(op).with(cx, OPERAND_SEGMENTS, None)).results(&results.concat());
        let operands = self.operands(op).to_vec();
        let ranges = self.def(op).compiled(cx).operand_ranges(cx, self.attrs(op), operands.len());
        let ranges = ranges.unwrap_or_else(|| std::iter::once(0..operands.len()).collect());
        let def = cx.op_def(to).ok_or("no dialect defines the new op")?;
        let declared = def.compiled(cx);
        for (index, range) in ranges.into_iter().enumerate() {
            let values = self.converted_all(&operands[range.clone()])?;
            let is_fixed = declared.operands.get(index).is_some_and(|group| group.arity != Arity::Variadic);
            if is_fixed && values.len() != range.len() {
                return Err(format!(
                    "`{}` has no room for an operand that converts to {} values",
                    def.name(),
                    values.len()
                )
                .into());
            }
            new = new.operand_group(&values);
        }
        if !def.has(Traits::UNREGISTERED) && !declared.counts.results.allow(results.iter().map(Vec::len).sum()) {
            return Err(format!("`{}` has no room for the converted results", def.name()).into());
        }
        let regions = self.regions(op).to_vec();
        let args = regions.iter().flat_map(|&region| self.blocks(region)).flat_map(|block| self.args(block));
        types.convert(cx, &args.map(|&arg| self.ty(arg)).collect::<Vec<_>>())?;
        self.convert_successors(op)?;
        for edge in self.edges(op).to_vec() {
            let args: Vec<Value> = self.edge_args(edge).to_vec();
            new = new.edge(self.target(edge), &self.converted_all(&args)?);
        }
        for old in regions {
            let region = self.new_region();
            self.move_blocks(old, region, None);
            types.convert_region(self, region)?;
            new = new.region(region);
        }
        if let Some(inner) = self.take_inner(op) {
            new = new.inner(inner);
        }
        let new = self.before(op).build(new);
        let mut values = self.results(new);
        let groups: Vec<Group> = results.iter().map(|types| values.by_ref().take(types.len()).collect()).collect();
        self.substitute_groups(op, groups.iter().map(|group| &group[..]));
        Ok(new)
    }

    /// Converts the types of an op, and leaves it the same otherwise. See [`Pattern::convert_types`].
    pub fn convert_types(&mut self, op: OpId) -> Match {
        if self.types.check(self.view(), op).is_ok() {
            return Err("all its types stay as they are".into());
        }
        if self.has(op, Traits::FUNCTION) {
            return self.convert_signature(op);
        }
        if self.results(op).len() == 1 {
            let result = self.result(op, 0);
            let types = self.converted_types(self.ty(result))?;
            if types.len() != 1 && is_select(self.def(op)) {
                return self.split_select(op, &types);
            }
            if self.has(op, Traits::CONSTANT) {
                return self.split_poison(op, &types);
            }
        }
        self.rebuild(op, self.kind(op)).map(drop)
    }

    /// Selects each of the values that the choices convert to.
    fn split_select(&mut self, op: OpId, types: &[Type]) -> Match {
        let [condition, yes, no] = *self.operands(op) else { return Err("it does not have three operands".into()) };
        if self.ty(condition) != Type::I1 {
            return Err("it selects lane by lane, and its choices convert to several values".into());
        }
        let condition = self.converted(condition)?;
        let yes = self.converted_all(&[yes])?;
        let no = self.converted_all(&[no])?;
        if self.types_of(&yes) != types || self.types_of(&no) != types {
            return Err("its choices were converted to other types than its result".into());
        }
        let select = NewOp::new(self.kind(op)).attrs(self.attrs(op));
        let mut parts = Group::new();
        for ((yes, no), &ty) in yes.into_iter().zip(no).zip(types) {
            parts.push(self.value(select.clone().operands(&[condition, yes, no]).result(ty)));
        }
        self.substitute_groups(op, [&parts[..]].into_iter());
        Ok(())
    }

    /// Poison is the only constant that means the same in every type.
    fn split_poison(&mut self, op: OpId, types: &[Type]) -> Match {
        if eval::constant(self, self.result(op, 0)) != Some(Datum::Poison) {
            return Err("a constant needs a rule that says what it becomes".into());
        }
        let poison = NewOp::new(self.kind(op)).attrs(self.attrs(op));
        let parts: Group = types.iter().map(|&ty| self.value(poison.clone().result(ty))).collect();
        self.substitute_groups(op, [&parts[..]].into_iter());
        Ok(())
    }

    /// Converts the arguments of the blocks that `op` branches to.
    pub fn convert_successors(&mut self, op: OpId) -> Match {
        let mut blocks: Vec<BlockId> = self.edges(op).iter().map(|&edge| self.target(edge)).collect();
        blocks.sort_unstable();
        blocks.dedup();
        self.types.convert_blocks(self.rw, blocks)
    }
}

fn is_select(def: &OpDef) -> bool {
    def.interface() == Some(&Bits::Select)
}

/// Whether an op only passes values on, whatever their types, or may be poison.
pub(crate) fn carries_values(def: &OpDef) -> bool {
    def.declared().traits.intersects(Traits::FUNCTION | Traits::TERMINATOR | Traits::CONSTANT)
        || def.interface::<RegionBranch>().is_some()
        || def.is_call()
        || is_select(def)
}

impl Pattern {
    /// Converts the types of an op and leaves it the same otherwise: a function's signature, or the operands, results,
    /// successors and regions of a call, return, branch or loop. Where a value converts to several, a select or a poison
    /// becomes one for each, and any other op must take any number of values in that place.
    pub fn convert_types(root: impl Into<PatternRoot>) -> Self {
        Pattern::convert("convert_types", root, |converter, op| converter.convert_types(op))
    }
}
