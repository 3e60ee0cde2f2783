//! Builds the `arith` and `scf` ops that expansions are written in. The conversion lowers them like any others.

use spirula::eval::Datum;
use spirula::{BlockId, Body, Context, Mapping, NewOp, OpId, OpKind, Point, Rewriter, Traits, Type, Value, builtin};
use spirula_arith as arith;
use spirula_scf as scf;
use spirula_spirv::build::convert;
use spirula_vector as vector;

/// The op that an `atomic_rmw` or a reduction names by `kind`, for numbers of type `ty`.
pub(crate) fn combiner(cx: &Context, kind: &str, ty: Type) -> Option<OpKind> {
    let is_float = ty.element(cx).float_kind(cx).is_some();
    Some(match kind {
        "add" | "addf" if is_float => arith::ADDF,
        "mul" | "mulf" if is_float => arith::MULF,
        "add" | "addi" => arith::ADDI,
        "mul" | "muli" => arith::MULI,
        "and" | "andi" => arith::ANDI,
        "or" | "ori" => arith::ORI,
        "xor" | "xori" => arith::XORI,
        "minsi" | "mins" => arith::MINSI,
        "minui" | "minu" => arith::MINUI,
        "maxsi" | "maxs" => arith::MAXSI,
        "maxui" | "maxu" => arith::MAXUI,
        "minnumf" => arith::MINNUMF,
        "maxnumf" => arith::MAXNUMF,
        "minimumf" => arith::MINIMUMF,
        "maximumf" => arith::MAXIMUMF,
        _ => return None,
    })
}

/// The value of an integer constant of any dialect, read as signed.
pub(crate) fn constant_int(body: &Body, value: Value) -> Option<i64> {
    spirula::eval::scalar_constant(body, value).as_ref().and_then(Datum::as_int)?.to_i64()
}

/// The integers in an attribute of an op, be it `array<i64: ...>` or `[...]`.
pub(crate) fn integers(body: &Body, op: OpId, key: &str) -> Vec<i64> {
    let (cx, Some(attr)) = (body.cx(), body.attr(op, key)) else { return Vec::new() };
    match attr.as_int_array(cx) {
        Some(values) => values.collect(),
        None => attr.as_array(cx).unwrap_or_default().iter().filter_map(|item| item.as_int(cx)).collect(),
    }
}

/// Ops at the rewriter's point.
pub(crate) trait Build<'a> {
    fn rw(&mut self) -> &mut Rewriter<'a>;

    fn int(&mut self, ty: Type, value: i64) -> Value {
        arith::int_constant(self.rw(), ty, value)
    }

    /// An op whose result has the type of its last operand.
    fn apply(&mut self, kind: OpKind, operands: &[Value]) -> Value {
        let ty = self.rw().ty(operands[operands.len() - 1]);
        self.rw().emit(kind, operands, ty)
    }

    /// `arith.cmpi` of two scalars.
    fn compare(&mut self, predicate: &str, left: Value, right: Value) -> Value {
        let rw = self.rw();
        let predicate = rw.cx().keyword_attr(arith::CMPI, "predicate", predicate);
        rw.value(NewOp::new(arith::CMPI).operands(&[left, right]).attr("predicate", predicate).result(Type::I1))
    }

    fn compare_to(&mut self, predicate: &str, left: Value, right: i64) -> Value {
        let ty = self.rw().ty(left);
        let right = self.int(ty, right);
        self.compare(predicate, left, right)
    }

    /// Takes a value across the seam between converted and unconverted code.
    fn cast(&mut self, value: Value, ty: Type) -> Value {
        convert(self.rw(), builtin::CAST, value, ty)
    }

    /// An integer or index, truncated or extended with zeros.
    fn resize(&mut self, value: Value, ty: Type) -> Value {
        let cx = self.rw().cx();
        let from = self.rw().ty(value);
        let kind = match (from.int_width(cx), ty.int_width(cx)) {
            (Some(from), Some(to)) if from < to => arith::EXTUI,
            (Some(_), Some(_)) => arith::TRUNCI,
            _ => arith::INDEX_CASTUI,
        };
        convert(self.rw(), kind, value, ty)
    }

    /// A number as another type of the same width.
    fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        let cx = self.rw().cx();
        let types = [self.rw().ty(value), ty];
        let kind = match types.iter().any(|ty| ty.float_kind(cx).is_some()) {
            true => arith::BITCAST,
            false if types.contains(&Type::INDEX) => arith::INDEX_CASTUI,
            false => builtin::CAST,
        };
        convert(self.rw(), kind, value, ty)
    }

    /// The lanes of a vector, or a scalar itself.
    fn split_lanes(&mut self, value: Value) -> Vec<Value> {
        let cx = self.rw().cx();
        let rw = self.rw();
        let ty = rw.ty(value);
        let Some(shape) = ty.shape(cx) else { return vec![value] };
        let lanes = vec![ty.element(cx); shape.iter().product::<i64>() as usize];
        let op = rw.build(NewOp::new(vector::TO_ELEMENTS).operands(&[value]).results(&lanes));
        rw.results(op).collect()
    }

    fn join_lanes(&mut self, lanes: &[Value], ty: Type) -> Value {
        if ty.is_vector(self.rw().cx()) { self.rw().emit(vector::FROM_ELEMENTS, lanes, ty) } else { lanes[0] }
    }

    /// Runs a copy of the blocks of `from` on `args`. Gives what they return, and the copied ops.
    fn inline_copy(&mut self, from: &Body, args: &[Value], results: &[Type]) -> (Vec<Value>, Vec<OpId>) {
        let rw = self.rw();
        let blocks: Vec<BlockId> = from.blocks(from.root()).collect();
        let copy = rw.new_region();
        let op = rw.build(NewOp::new(scf::EXECUTE_REGION).results(results).region(copy));
        let blocks = rw.clone_blocks(Some(from), &blocks, copy, None, &mut Mapping::default());
        bind_args(rw, blocks[0], args);
        let copied = rw.walk_region(copy).collect();
        let exits = blocks.iter().filter_map(|&block| rw.last_op(block)).filter(|&op| rw.has(op, Traits::YIELDS));
        for exit in exits.collect::<Vec<_>>() {
            let returned = rw.operands(exit).to_vec();
            rw.at(Point::Before(exit)).build(NewOp::new(scf::YIELD).operands(&returned));
            rw.erase(exit);
        }
        let next = rw.next_op(op).map(Point::Before).or(rw.parent_block(op).map(Point::End));
        let values = unwrap_region(rw, op).unwrap_or_else(|| rw.results(op).collect());
        rw.at(next.expect("an op that was just built is in a block"));
        (values, copied)
    }
}

impl<'a> Build<'a> for Rewriter<'a> {
    fn rw(&mut self) -> &mut Rewriter<'a> {
        self
    }
}

/// Puts the ops of an `scf.execute_region` in its place if they are one block that yields, and gives what it yields.
pub(crate) fn unwrap_region(body: &mut Body, op: OpId) -> Option<Vec<Value>> {
    let block = body.entry(body.regions(op)[0]).filter(|&block| body.next_block(block).is_none())?;
    let exit = body.last_op(block).filter(|&exit| body.kind(exit) == scf::YIELD)?;
    let yielded = body.operands(exit).to_vec();
    body.erase(exit);
    body.inline_block(block, Point::Before(op), &[]);
    body.replace(op, &yielded);
    Some(yielded)
}

/// Puts `values` in place of a block's arguments.
pub(crate) fn bind_args(body: &mut Body, block: BlockId, values: &[Value]) {
    body.args(block).to_vec().into_iter().zip(values).for_each(|(arg, &value)| body.replace_uses(arg, value));
    body.retain_args(block, |_| false);
}
