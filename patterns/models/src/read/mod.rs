//! Reads a function on tensors into a [`Graph`]: each op becomes a formula for one element of its result.

mod attention;
mod movement;
mod scalars;
mod sorting;
mod structured;

use rustc_hash::FxHashMap;
use spirula::eval::Datum;
use spirula::shape::Index;
use spirula::{Attr, AttrKind, Body, DYNAMIC, Error, Loc, LocKind, OpId, Result, Traits, Type, Value, View};
use spirula_arith as arith;
use spirula_linalg as linalg;
use spirula_tensor as tensor;
use spirula_tm_tensor as tm_tensor;

use crate::graph::{Check, Formula, Graph, Source, loaded_tensors};
use crate::terms::{Node, TensorId, Term, Terms, Var};

/// Kernels count elements in 32 bits.
const MAX_ELEMENTS: i64 = i32::MAX as i64;

pub(crate) struct Reader<'b, 't> {
    body: &'b Body,
    terms: &'t Terms,
    pub(crate) graph: Graph<'t>,
    scalars: FxHashMap<Value, Term>,
    tensors: FxHashMap<Value, TensorId>,
    /// The op of the function's block that is being read.
    op: OpId,
    /// The indices of the structured op whose body is being read.
    loop_indices: Vec<Term>,
    /// When the present block runs. Both branches of an `scf.if` are computed, so they must not trap or assert otherwise.
    condition: Term,
    /// The assertions that have been read and belong to no formula yet.
    checks: Vec<Check>,
    /// Whether a kernel asserts anything in this op so far. A kernel goes on after an assertion fails.
    is_guarded: bool,
    /// Whether a kernel has asserted something of indices alone, which later ops may rely on too.
    has_index_assertion: bool,
}

fn is_tensor(body: &Body, value: Value) -> bool {
    body.ty(value).is_tensor(body.cx())
}

/// Reads a function of one block. `module` is the body around it.
pub(crate) fn read<'t>(terms: &'t Terms, module: View<'t>, function: OpId, body: &Body) -> Result<Graph<'t>> {
    let mut reader = Reader::new(terms, module, function, body)?;
    let entry = body.entry(body.root()).expect("the reader saw the block");
    body.ops(entry).try_for_each(|op| reader.read_op(op))?;
    Ok(reader.graph)
}

impl<'b, 't> Reader<'b, 't> {
    /// A reader that has read the function's arguments.
    pub(crate) fn new(terms: &'t Terms, module: View<'t>, function: OpId, body: &'b Body) -> Result<Self> {
        let refuse = |why: &str| module.error(function, why);
        let mut blocks = body.blocks(body.root());
        let (Some(entry), None) = (blocks.next(), blocks.next()) else {
            return Err(refuse("must have one block: a program launches the same kernels in every run"));
        };
        let graph = Graph { terms, module, tensors: Vec::new(), results: Vec::new(), checks: Vec::new() };
        let (scalars, tensors, loop_indices, checks, is_guarded, has_index_assertion) = Default::default();
        let op = body.last_op(entry).expect("a verified block has a terminator");
        let mut reader = Self {
            body,
            terms,
            graph,
            scalars,
            tensors,
            op,
            loop_indices,
            condition: terms.truth(true),
            checks,
            is_guarded,
            has_index_assertion,
        };
        for (input, &argument) in body.args(entry).iter().enumerate() {
            let ty = body.ty(argument);
            let shape = if is_tensor(body, argument) { ty.shape(body.cx()) } else { Some(&[][..]) };
            let element = if is_tensor(body, argument) { ty.element(body.cx()) } else { ty };
            let Some(shape) = shape.filter(|_| crate::element_of(element).is_some()) else {
                return Err(refuse(&format!(
                    "takes '{}', which is no ranked tensor of plain numbers",
                    body.cx().display(ty)
                )));
            };
            let size = |(axis, &size): (usize, &i64)| {
                if size == DYNAMIC { terms.make(Node::Dim { input, axis }) } else { terms.int(size) }
            };
            let id = reader.graph.add(element, shape.iter().enumerate().map(size).collect(), Source::Input(input));
            reader.tensors.insert(argument, id);
            if !is_tensor(body, argument) {
                reader.scalars.insert(argument, reader.graph.load(id, &[]));
            }
        }
        Ok(reader)
    }

    /// Reads an op of the function's block.
    pub(crate) fn read_op(&mut self, op: OpId) -> Result<()> {
        let body = self.body;
        self.op = op;
        self.is_guarded = false;
        if body.kind(op) == spirula_func::RETURN {
            for &value in body.operands(op) {
                let result = self
                    .tensors
                    .get(&value)
                    .copied()
                    .unwrap_or_else(|| self.define_at(Vec::new(), self.scalars[&value]));
                self.graph.results.push(result);
            }
            return Ok(());
        }
        if !body.results(op).any(|result| is_tensor(body, result)) {
            self.scalar_op(op)?;
            if !self.checks.is_empty() {
                self.define_at(Vec::new(), self.terms.truth(false));
            }
            return Ok(());
        }
        body.results(op).try_for_each(|result| self.check_type(result))?;
        let results = self.tensor_op(op)?;
        for (value, id) in body.results(op).zip(results) {
            let declared = body.ty(value).shape(body.cx()).unwrap_or_default();
            let id = self.with_static_sizes(id, declared);
            self.tensors.insert(value, id);
        }
        Ok(())
    }

    fn check_type(&self, result: Value) -> Result<()> {
        let (cx, ty) = (self.body.cx(), self.body.ty(result));
        let Some(shape) = ty.shape(cx).filter(|_| crate::element_of(ty.element(cx)).is_some()) else {
            return Err(
                self.refuse(format_args!("gives '{}', which is no ranked tensor of plain numbers", cx.display(ty)))
            );
        };
        let count =
            shape.iter().filter(|&&size| size != DYNAMIC).fold(1_i64, |count, &size| count.saturating_mul(size));
        if count > MAX_ELEMENTS {
            return Err(self.refuse(format_args!("gives more than the limit of {MAX_ELEMENTS} elements")));
        }
        Ok(())
    }

    fn tensor_op(&mut self, op: OpId) -> Result<Vec<TensorId>> {
        if let Some(structured) = linalg::Structured::of(self.body, op) {
            return self.structured(&structured);
        }
        let result = match self.body.kind(op) {
            tm_tensor::SORT => return self.sort(op),
            tm_tensor::SCAN => return self.scan(op),
            tm_tensor::SCATTER => self.scatter(op)?,
            tm_tensor::ATTENTION => self.attention(op)?,
            linalg::SOFTMAX => self.softmax_op(op),
            arith::CONSTANT => self.constant(op)?,
            tensor::GENERATE => {
                let indices = self.new_indices(&self.result_shape(op, self.body.operands(op))?);
                let value = self.region(op, &self.terms.vars(&indices))?[0];
                self.define_at(indices, value)
            }
            _ if self.body.has(op, Traits::ELEMENTWISE) && self.body.results(op).len() == 1 => self.elementwise(op),
            _ => self.movement(op)?,
        };
        Ok(vec![result])
    }

    fn constant(&mut self, op: OpId) -> Result<TensorId> {
        let (cx, terms) = (self.body.cx(), self.terms);
        let value = self.body.attr(op, "value").expect("a constant has a value");
        let (shape, element) = (self.result_shape(op, &[])?, self.body.ty(self.body.result(op, 0)).element(cx));
        let Some(bytes) = self.graph.module.elements(value) else {
            return Err(self.refuse(match *value.kind(cx) {
                AttrKind::DenseResource(_, key) => {
                    format!("names the resource '{}', which the file lacks", cx.str(key))
                }
                _ => "is neither `dense` nor a `dense_resource`".into(),
            }));
        };
        let size = crate::element_bytes(cx, element);
        let wanted = terms.as_int(terms.product(shape.iter().copied())).unwrap_or(0) * size;
        if matches!(value.kind(cx), AttrKind::Dense(..)) && bytes.len() as i64 == size {
            let splat = Datum::from_bytes(cx, element, bytes, 1).and_then(|datum| terms.constant(&datum, element));
            return Ok(self.define(&shape, |_, _| splat.expect("the bytes of one number")));
        }
        if bytes.len() as i64 != wanted {
            return Err(self.refuse(format_args!("has {} bytes of data, but its type needs {wanted}", bytes.len())));
        }
        if element == Type::INDEX && !spirula_program::are_indices(bytes) {
            return Err(self.refuse("holds an index that does not fit the 32 bits of a kernel's"));
        }
        Ok(self.graph.add(element, shape, Source::Constant(value)))
    }

    /// An op of `arith` or `math` on whole tensors.
    fn elementwise(&mut self, op: OpId) -> TensorId {
        let body = self.body;
        let tensors = Vec::from_iter(
            body.operands(op).iter().filter(|&&value| is_tensor(body, value)).map(|value| self.tensors[value]),
        );
        let shape = self.graph[tensors[0]].shape.clone();
        tensors.iter().for_each(|&other| self.require_shape(other, &shape));
        self.define(&shape, |reader, at| {
            let operands = Vec::from_iter(body.operands(op).iter().map(|&operand| reader.element(operand, at)));
            reader.terms.op(body.kind(op), body.attrs(op), body.ty(body.result(op, 0)).element(body.cx()), &operands)
        })
    }

    fn refuse(&self, why: impl std::fmt::Display) -> Error {
        self.body.error(self.op, why)
    }

    pub(crate) fn tensor(&self, value: Value) -> TensorId {
        self.tensors[&value]
    }

    pub(crate) fn try_tensor(&self, value: Value) -> Option<TensorId> {
        self.tensors.get(&value).copied()
    }

    /// The shape of the tensor that an op gives, without reading how it is computed.
    pub(crate) fn declare(&mut self, op: OpId, dynamic_sizes: &[Value]) -> Result<Vec<Term>> {
        self.op = op;
        self.check_type(self.body.result(op, 0))?;
        self.result_shape(op, dynamic_sizes)
    }

    fn shape(&self, value: Value) -> Vec<Term> {
        self.graph[self.tensor(value)].shape.clone()
    }

    /// An element of a tensor, or a scalar itself.
    fn element(&self, value: Value, indices: &[Term]) -> Term {
        if is_tensor(self.body, value) { self.graph.load(self.tensor(value), indices) } else { self.scalars[&value] }
    }

    fn index(&self, index: Index) -> Term {
        match index {
            Index::Static(value) => self.terms.int(value),
            Index::Dynamic(value) => self.scalars[&value],
        }
    }

    /// The term of a value that must follow from the shapes of the inputs.
    pub(crate) fn size_of(&self, value: Value) -> Result<Term> {
        self.size(*self.scalars.get(&value).ok_or_else(|| self.refuse("has a size that only the device knows"))?)
    }

    /// A number that the host must know, with any elements of small tensors that it reads worked out.
    fn size(&self, term: Term) -> Result<Term> {
        self.try_size(term).ok_or_else(|| {
            self.refuse("has a size that depends on the elements of a tensor; a program's sizes must follow from the shapes of its inputs")
        })
    }

    fn try_size(&self, mut term: Term) -> Option<Term> {
        const MAX_TERMS: usize = 256;
        while let Some(&latest) = loaded_tensors(self.terms, &[term]).iter().max() {
            let formula = self.graph.formula(latest)?;
            if self.terms.reachable(&[term, formula.value]).len() > MAX_TERMS {
                return None;
            }
            let inlined = self.graph.inline(&[term], latest);
            let fixed = |_, new| match self.terms.node(new) {
                Node::Load { tensor, indices, .. } => self.graph.load(*tensor, indices),
                _ => new,
            };
            term = self.terms.rewrite(&inlined, &self.terms.reading_data(&inlined), fixed)[0];
        }
        self.terms.is_size(term).then_some(term)
    }

    fn sizes(&self, list: impl IntoIterator<Item = Index>) -> Result<Vec<Term>> {
        list.into_iter().map(|index| self.size(self.index(index))).collect()
    }

    /// The shape of an op's first result, whose dynamic sizes are these values.
    fn result_shape(&self, op: OpId, dynamic: &[Value]) -> Result<Vec<Term>> {
        let shape = self.body.ty(self.body.result(op, 0)).shape(self.body.cx()).unwrap_or_default();
        self.sizes(Index::merge(shape.iter().copied(), dynamic))
    }

    fn new_indices(&self, shape: &[Term]) -> Vec<Var> {
        shape.iter().map(|&size| self.terms.new_index(size)).collect()
    }

    /// Adds a tensor whose elements `element` gives.
    fn define(&mut self, shape: &[Term], element: impl FnOnce(&mut Self, &[Term]) -> Term) -> TensorId {
        let indices = self.new_indices(shape);
        let value = element(self, &self.terms.vars(&indices));
        self.define_at(indices, value)
    }

    fn try_define(
        &mut self,
        shape: &[Term],
        element: impl FnOnce(&mut Self, &[Term]) -> Result<Term>,
    ) -> Result<TensorId> {
        let indices = self.new_indices(shape);
        let value = element(self, &self.terms.vars(&indices))?;
        Ok(self.define_at(indices, value))
    }

    /// Adds a tensor, which takes the assertions that were read for it.
    fn define_at(&mut self, indices: Vec<Var>, value: Term) -> TensorId {
        let loc = self.body.loc(self.op);
        let locs: Vec<Loc> = match loc.kind(self.body.cx()) {
            LocKind::Fused(parts, None) => parts.into(),
            _ => vec![loc],
        };
        let mut formula = Formula { indices, value, checks: std::mem::take(&mut self.checks), locs };
        formula.value = self.graph.split_long_reduction(&formula);
        self.graph.add_formula(formula)
    }

    /// The tensor with the static sizes that its type declares, which its dynamic ones must then equal.
    fn with_static_sizes(&mut self, id: TensorId, declared: &[i64]) -> TensorId {
        let pick = |(&size, &own): (&i64, &Term)| if size == DYNAMIC { own } else { self.terms.int(size) };
        let shape = Vec::from_iter(declared.iter().zip(&self.graph[id].shape).map(pick));
        if shape == self.graph[id].shape {
            return id;
        }
        self.require_shape(id, &shape);
        self.define(&shape, |reader, at| reader.graph.load(id, at))
    }

    /// Has the host check what MLIR leaves undefined, so that inputs of the wrong shapes are an error.
    pub(crate) fn require(&mut self, condition: Term, why: &str) {
        if self.terms.as_int(condition) != Some(1) {
            let message = format!("'{}' {why}", self.body.def(self.op).name());
            self.check(condition, self.body.cx().string_attr(&message), self.body.loc(self.op));
        }
    }

    fn require_equal(&mut self, a: Term, b: Term) {
        self.require(self.terms.equal(a, b), "needs sizes to be equal that differ with these inputs");
    }

    fn require_shape(&mut self, id: TensorId, shape: &[Term]) {
        self.graph[id].shape.clone().into_iter().zip(shape).for_each(|(own, &size)| self.require_equal(own, size));
    }

    fn check(&mut self, condition: Term, message: Attr, loc: Loc) {
        if self.terms.as_int(condition) == Some(1) {
            return;
        }
        // In a region, an assertion holds if no element is computed, so it is the kernel's to make.
        let is_unconditional = self.terms.free(condition).is_empty() && self.loop_indices.is_empty();
        let (checks, condition) = match is_unconditional.then(|| self.try_size(condition)).flatten() {
            Some(size) if self.terms.as_int(size) == Some(1) => return,
            Some(size) => (&mut self.graph.checks, size),
            None => {
                self.is_guarded = true;
                self.has_index_assertion |= !self.terms.reads_data(condition);
                (&mut self.checks, condition)
            }
        };
        if !checks.iter().any(|check| check.condition == condition) {
            checks.push(Check { condition, message, loc });
        }
    }

    fn element_type(&self, op: OpId) -> Type {
        self.body.ty(self.body.result(op, 0)).element(self.body.cx())
    }
}
