//! Writes a graph back into its function.

use spirula::shape::Index;
use spirula::{Loc, LocKind, NewOp, OpId, Point, Rewriter, Type, Value};
use spirula_tensor::{self as tensor, tensor_type};

use super::{Check, Formula, Graph, Source};
use crate::terms::{Target, TensorId, Term, Writer};

/// The value of each tensor that has been written.
pub(crate) struct Tensors {
    arguments: Vec<Value>,
    values: Vec<Option<Value>>,
}

impl Target for Tensors {
    fn load(&mut self, rw: &mut Rewriter, tensor: TensorId, ty: Type, indices: &[Value]) -> Value {
        let value = self.values[tensor.0].expect("a tensor is written before its users");
        // A scalar argument counts as a tensor of one element.
        if rw.ty(value) == ty { value } else { tensor::build::extract(rw, value, indices) }
    }

    fn dim(&mut self, rw: &mut Rewriter, input: usize, axis: usize) -> Value {
        tensor::build::dim(rw, self.arguments[input], axis).as_value().expect("only a dynamic size is a term")
    }
}

/// Replaces the ops of a function.
pub(crate) struct FunctionWriter<'g, 't> {
    graph: &'g Graph<'t>,
    pub(crate) writer: Writer<'t, Tensors>,
    old_ops: Vec<OpId>,
}

impl<'g, 't> FunctionWriter<'g, 't> {
    /// Starts with the assertions on sizes.
    pub(crate) fn new(rw: &mut Rewriter, graph: &'g Graph<'t>) -> Self {
        let entry = rw.entry(rw.root()).expect("the function was read");
        let tensors = Tensors { arguments: rw.args(entry).to_vec(), values: vec![None; graph.tensors.len()] };
        let mut writer = Writer::new(graph.terms, tensors);
        let old_ops = rw.ops(entry).collect();
        rw.at(Point::End(entry));
        graph.checks.iter().for_each(|check| write_check(&mut writer, rw, check));
        Self { graph, writer, old_ops }
    }

    /// The value of a tensor. That of a formula must have been [defined](Self::define).
    pub(crate) fn tensor(&mut self, rw: &mut Rewriter, id: TensorId) -> Value {
        let tensors = &mut self.writer.target;
        *tensors.values[id.0].get_or_insert_with(|| match self.graph[id].source {
            Source::Input(position) => tensors.arguments[position],
            Source::Constant(value) => {
                let ty = value.ty(rw.cx()).expect("elements have a type");
                rw.value(NewOp::new(spirula_arith::CONSTANT).attr("value", value).result(ty))
            }
            Source::Computed(_) => unreachable!("a formula is written before its users"),
        })
    }

    pub(crate) fn define(&mut self, id: TensorId, value: Value) {
        self.writer.target.values[id.0] = Some(value);
    }

    /// The type of a tensor, and its dynamic sizes.
    pub(crate) fn tensor_type(&mut self, rw: &mut Rewriter, id: TensorId) -> (Type, Vec<Value>) {
        let size = |&size: &Term| match self.graph.terms.as_int(size) {
            Some(size @ 0..) => Index::Static(size),
            _ => Index::Dynamic(self.writer.value(rw, size)),
        };
        let (shape, dynamic) = Index::split(&Vec::from_iter(self.graph[id].shape.iter().map(size)));
        (tensor_type(rw.cx(), &shape, self.graph[id].element), dynamic)
    }

    /// Returns the results, and erases the old ops.
    pub(crate) fn finish(mut self, rw: &mut Rewriter) {
        let old_return = *self.old_ops.last().expect("a function returns");
        rw.located(rw.loc(old_return));
        let mut results = Vec::new();
        for (&id, ty) in self.graph.results.iter().zip(rw.types_of(rw.operands(old_return))) {
            let value = self.tensor(rw, id);
            let is_scalar = ty.shape(rw.cx()).is_none();
            results.push(if is_scalar {
                self.writer.target.load(rw, id, ty, &[])
            } else {
                tensor::build::cast(rw, value, ty)
            });
        }
        rw.build(NewOp::new(spirula_func::RETURN).operands(&results));
        self.old_ops.into_iter().rev().for_each(|op| rw.erase(op));
    }

    fn generate(&mut self, rw: &mut Rewriter, id: TensorId, formula: &Formula) {
        rw.located(formula.loc(rw.cx()));
        for source in super::loaded_tensors(self.graph.terms, &formula.roots()) {
            self.tensor(rw, source);
        }
        let (ty, sizes) = self.tensor_type(rw, id);
        let region = rw.new_region();
        let block = rw.append_block(region, &vec![Type::INDEX; formula.indices.len()]);
        let op = rw.build(NewOp::new(tensor::GENERATE).operands(&sizes).region(region).result(ty));
        let indices = Vec::from_iter(formula.indices.iter().copied().zip(rw.args(block).iter().copied()));
        let outside = rw.point().expect("an op was just built");
        rw.at(Point::End(block));
        self.writer.scope(&indices, |writer| {
            formula.checks.iter().for_each(|check| write_check(writer, rw, check));
            let value = writer.value(rw, formula.value);
            rw.build(NewOp::new(tensor::YIELD).operands(&[value]));
        });
        rw.at(outside);
        self.define(id, rw.result(op, 0));
    }
}

fn write_check(writer: &mut Writer<Tensors>, rw: &mut Rewriter, check: &Check) {
    let condition = writer.value(rw, check.condition);
    rw.build(NewOp::new(spirula_cf::ASSERT).operands(&[condition]).attr("msg", check.message).loc(check.loc));
}

impl Formula {
    /// One location for all the ops that it stands for.
    pub(crate) fn loc(&self, cx: &spirula::Context) -> Loc {
        match self.locs[..] {
            [only] => only,
            _ => Loc::new(cx, LocKind::Fused(self.locs.clone().into(), None)),
        }
    }
}

impl Graph<'_> {
    /// Replaces the ops of the function by a `tensor.generate` for each formula that is needed.
    pub(crate) fn write(&self, rw: &mut Rewriter) {
        let mut function = FunctionWriter::new(rw, self);
        for (id, formula) in self.live_formulas() {
            function.generate(rw, id, formula);
        }
        function.finish(rw);
    }
}
