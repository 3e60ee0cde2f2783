//! Writes a scheduled model as a program: its plan, its kernels and its weights.

mod buffers;
mod floats;
mod formulas;

use buffers::Buffers;
use formulas::Formulas;
use rustc_hash::FxHashMap;
use spirula::{AttrKind, Body, Context, Error, ErrorKind, Loc, LocKind, Module, OpId, Result, Type, Value, View};
use spirula_plan::{self as plan, Packing};
use spirula_program::{
    Assertion, Binding, Check, Element, Input, Kernel, Launch, Matrices, Output, Plan, Program, Size,
};

use crate::graph::Source;
use crate::read::Reader;
use crate::terms::{Term, Terms};

/// The bytes of a binding are whole vectors, since a kernel may see the buffer as an array of them.
const BINDING_UNIT: i64 = 32;

/// The contents of a constant buffer.
struct Weights<'a> {
    bytes: &'a [u8],
    element: Element,
    packing: Option<Packing>,
}

/// A tensor of the function.
#[derive(Clone)]
struct Placed {
    element: Element,
    shape: Vec<Term>,
    /// Its number among the [`Buffers`].
    number: usize,
}

struct Planner<'b, 't> {
    body: &'b Body,
    terms: &'t Terms,
    reader: Reader<'b, 't>,
    formulas: Formulas<'t>,
    buffers: Buffers<'t>,
    placed: FxHashMap<Value, Placed>,
    /// Until the buffers are assigned, it names tensors in place of them.
    plan: Plan,
}

/// The program of a module that `--linalg-to-vulkan` has compiled. `docs/programs.md` specifies the file.
pub fn write_program(module: &Module) -> Result<Vec<u8>> {
    let written = module.read(|view| {
        let function = crate::entry_function(&view)?;
        let (terms, body) = (Terms::new(view.cx()), view.inner(function).expect("the entry has a body"));
        let mut planner = Planner::new(&terms, view, function, body)?;
        body.ops(body.entry(body.root()).expect("the reader saw the block")).try_for_each(|op| planner.add(op))?;
        let (mut plan, weights) = planner.finish()?;
        let spirv = write_kernels(module, &mut plan.kernels)?;
        Ok(write_file(view.cx(), &plan, &spirv, weights))
    });
    written.map_err(|error: Error| error.classify(ErrorKind::Unsupported))
}

/// The SPIR-V section. It tells each kernel where its module is.
fn write_kernels(module: &Module, kernels: &mut [Kernel]) -> Result<Vec<u8>> {
    let mut section = Vec::new();
    if kernels.is_empty() {
        return Ok(section);
    }
    let modules = FxHashMap::from_iter(spirula_spirv::write_entry_points(module)?);
    for kernel in kernels {
        let missing = || Error::new(format_args!("a launch names `{}`, which is no entry point", kernel.name));
        let own = modules.get(&kernel.name).ok_or_else(missing)?;
        kernel.spirv = [section.len(), section.len() + own.len()].map(|place| place as u64);
        section.extend(own);
    }
    Ok(section)
}

/// Each constant goes from the input straight to its place in the file.
fn write_file(cx: &Context, plan: &Plan, spirv: &[u8], weights: Vec<(Weights, usize)>) -> Vec<u8> {
    let total = weights.iter().map(|&(_, room)| room).sum();
    Program::write(plan, spirv, total, |mut rest| {
        let jobs = Vec::from_iter(
            weights.into_iter().map(|(weights, room)| (weights, rest.split_off_mut(..room).expect("the rooms add up"))),
        );
        cx.parallel_map(jobs, total / 64, |(Weights { bytes, element, packing }, room)| {
            match (packing, element.bytes()) {
                (None, _) => room[..bytes.len()].copy_from_slice(bytes),
                (Some(packing), 1) => pack::<1>(&packing, bytes, room),
                (Some(packing), 2) => pack::<2>(&packing, bytes, room),
                (Some(packing), 4) => pack::<4>(&packing, bytes, room),
                (Some(packing), _) => pack::<8>(&packing, bytes, room),
            }
        });
    })
}

fn pack<const BYTES: usize>(packing: &Packing, source: &[u8], result: &mut [u8]) {
    packing.apply(source.as_chunks::<BYTES>().0, result.as_chunks_mut::<BYTES>().0);
}

/// The files, lines and columns in a location.
fn places(cx: &Context, loc: Loc) -> Vec<String> {
    let (mut pending, mut found) = (vec![loc], Vec::new());
    while let Some(loc) = pending.pop() {
        match loc.kind(cx) {
            LocKind::File(file, line, column) | LocKind::Range(file, [line, column], _) => {
                found.push(format!("{}:{line}:{column}", cx.str(file)));
            }
            LocKind::Named(_, inner) | LocKind::CallSite(inner, _) => pending.push(inner),
            LocKind::Fused(parts, _) => pending.extend(parts.iter().rev()),
            _ => {}
        }
    }
    found
}

fn place(cx: &Context, loc: Loc) -> String {
    places(cx, loc).into_iter().next().unwrap_or_else(|| "the model".into())
}

impl<'b, 't> Planner<'b, 't> {
    fn new(terms: &'t Terms, module: View<'t>, function: OpId, body: &'b Body) -> Result<Self> {
        let reader = Reader::new(terms, module, function, body)?;
        let (formulas, buffers) = (Formulas::new(terms), Buffers::default());
        let mut planner =
            Self { body, terms, reader, formulas, buffers, placed: FxHashMap::default(), plan: Plan::default() };
        for &argument in body.parameters() {
            let shape = planner.reader.graph[planner.reader.tensor(argument)].shape.clone();
            let Placed { element, shape, number } = planner.place(argument, shape, None, function)?;
            planner.buffers.keep(number);
            let shape = shape.iter().map(|&size| terms.as_int(size).map(|size| size as u64)).collect();
            let indices = body.ty(argument).element(body.cx()) == Type::INDEX;
            planner.plan.inputs.push(Input { element, shape, buffer: number, indices });
        }
        Ok(planner)
    }

    fn size(&mut self, term: Term, op: OpId) -> Result<Size> {
        self.formulas.size(term).map_err(|why| self.body.error(op, why))
    }

    fn size_of(&mut self, value: Value, op: OpId) -> Result<Size> {
        self.size(self.reader.size_of(value)?, op)
    }

    fn element(&self, value: Value) -> Element {
        crate::element_of(self.body.ty(value).element(self.body.cx())).expect("the type was checked")
    }

    /// Makes room for a tensor.
    fn place(&mut self, value: Value, shape: Vec<Term>, weights: Option<Weights<'t>>, op: OpId) -> Result<Placed> {
        let (terms, element) = (self.terms, self.element(value));
        // Where one of several tensors is selected, all are loaded, so an empty one needs room along its other sizes.
        let at_least_one =
            |&size: &Term| if terms.as_int(size).is_some() { size } else { terms.max(size, terms.int(1)) };
        let count = terms.product(shape.iter().map(at_least_one));
        if terms.as_int(count).is_none() {
            let fits = terms.and(
                terms.all(shape.iter().map(|&size| terms.at_most(terms.int(0), size))),
                terms.at_most(count, terms.int(i32::MAX.into())),
            );
            self.reader.require(fits, "gives a tensor whose size is negative or past the limit with these inputs");
        }
        let units = terms.max(terms.div_ceil(terms.scale(count, element.bytes() as i64), BINDING_UNIT), terms.int(1));
        let bytes = self.size(terms.scale(units, BINDING_UNIT), op)?;
        let placed = Placed { element, shape, number: self.buffers.add(bytes, weights) };
        self.placed.insert(value, placed.clone());
        Ok(placed)
    }

    /// A tensor that is used. A constant gets room only now, since one that is packed needs none of its own.
    fn placed(&mut self, value: Value) -> Result<Placed> {
        if let Some(placed) = self.placed.get(&value) {
            return Ok(placed.clone());
        }
        let body = self.body;
        let op = body.defining_op(value).expect("the arguments are placed");
        let (source, packing) = match body.kind(op) {
            spirula_tensor::CAST | spirula_tensor::EXTRACT if body.operands(op).len() == 1 => {
                return self.placed(body.operand(op, 0));
            }
            plan::PACK => (body.operand(op, 0), Packing::of(body, op)),
            _ => (value, None),
        };
        let data = self.reader.try_tensor(source).and_then(|id| match self.reader.graph[id].source {
            Source::Constant(data) => self.reader.graph.module.elements(data),
            _ => None,
        });
        let bytes = data.ok_or_else(|| {
            body.error(op, "is no launch and no constant; `--linalg-to-vulkan` compiles a model into those")
        })?;
        let shape =
            body.ty(value).shape(body.cx()).unwrap_or_default().iter().map(|&size| self.terms.int(size)).collect();
        self.place(value, shape, Some(Weights { bytes, element: self.element(value), packing }), op)
    }

    fn add(&mut self, op: OpId) -> Result<()> {
        match self.body.kind(op) {
            plan::LAUNCH => self.launch(op),
            spirula_func::RETURN => self.body.operands(op).iter().try_for_each(|&value| {
                let Placed { element, shape, number } = self.placed(value)?;
                self.buffers.keep(number);
                let shape = shape.into_iter().map(|size| self.size(size, op)).collect::<Result<_>>()?;
                self.plan.outputs.push(Output { element, shape, buffer: number });
                Ok(())
            }),
            plan::PACK | spirula_tensor::CAST | spirula_tensor::EXTRACT => Ok(()),
            _ => self.reader.read_op(op),
        }
    }

    fn bindings(&self, number: usize, max_range: i64) -> Vec<Binding> {
        let binding = |offset: i64, bytes| Binding { buffer: number, offset: offset as u64, bytes };
        match self.buffers.bytes(number) {
            Size::Fixed(bytes) => plan::pieces(bytes, max_range)
                .map(|piece| binding(piece.start, Size::Fixed(piece.end - piece.start)))
                .collect(),
            computed => vec![binding(0, computed)],
        }
    }

    fn launch(&mut self, op: OpId) -> Result<()> {
        let (body, cx) = (self.body, self.body.cx());
        let number = |name| body.int_attr(op, name).expect("the signature has it");
        let sources = body.operand_group(op, "sources").iter().map(|&source| Ok(self.placed(source)?.number));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let shape = self.reader.declare(op, body.operand_group(op, "sizes"))?;
        let mut results = vec![self.place(body.result(op, 0), shape, None, op)?.number];

        let assertions = body.attr(op, "assertions").and_then(|list| list.as_array(cx)).unwrap_or_default();
        if !assertions.is_empty() {
            let flags = self
                .buffers
                .add(Size::Fixed((4 * assertions.len()).next_multiple_of(BINDING_UNIT as usize) as i64), None);
            self.buffers.keep_apart(flags);
            results.push(flags);
            for (word, assertion) in (0..).zip(assertions) {
                let (message, loc) = match assertion.as_array(cx) {
                    Some([message, loc])
                        if let (Some(message), AttrKind::Location(loc)) = (message.as_str(cx), loc.kind(cx)) =>
                    {
                        (message, loc)
                    }
                    _ => return Err(body.error(op, "needs a message and a location for each assertion")),
                };
                self.plan.assertions.push(Assertion {
                    buffer: flags,
                    word,
                    message: message.into(),
                    source: place(cx, Loc::new(cx, loc.clone())),
                });
            }
        }
        self.buffers.launch(&sources, &results);

        let bindings = Vec::from_iter(
            sources.iter().chain(&results).flat_map(|&tensor| self.bindings(tensor, number("max_range"))),
        );
        let push_constants = body.operand_group(op, "push_constants").iter().map(|&value| self.size_of(value, op));
        let push_constants = push_constants.collect::<Result<Vec<_>>>()?;
        let kernel = Kernel {
            name: body.string_attr(op, "kernel").expect("the signature has it").into(),
            spirv: [0; 2],
            workgroup_size: number("workgroup_size") as u32,
            shared_bytes: number("shared_bytes") as u32,
            bindings: bindings.len() as u32,
            push_constants: push_constants.len() as u32,
            matrices: plan::matrices(body, op)
                .map(|[m, n, k, max_subgroup_size]| Matrices { sizes: [m, n, k], max_subgroup_size }),
        };
        let kernels = &mut self.plan.kernels;
        let kernel = kernels.iter().position(|known| *known == kernel).unwrap_or_else(|| {
            kernels.push(kernel);
            kernels.len() - 1
        });
        let mut size = |name| self.size_of(body.named_operand(op, name), op);
        let (groups, iterations) = ([size("x")?, size("y")?], size("iterations")?);
        let source = places(cx, body.loc(op));
        self.plan.launches.push(Launch {
            kernel,
            barrier: false,
            groups,
            iterations,
            bindings,
            push_constants,
            source,
        });
        Ok(())
    }

    /// The plan, and each constant with the room that it takes.
    fn finish(mut self) -> Result<(Plan, Vec<(Weights<'t>, usize)>)> {
        let cx = self.body.cx();
        for check in &self.reader.graph.checks {
            let condition = self
                .formulas
                .size(check.condition)
                .map_err(|why| Error::at(cx, check.loc, format_args!("an assertion {why}")))?;
            let message = check.message.as_str(cx).unwrap_or_default().into();
            self.plan.checks.push(Check { condition, message, source: place(cx, check.loc) });
        }
        let weights = self.buffers.assign(&mut self.plan, &mut self.formulas);
        self.plan.formulas = self.formulas.finish();
        Ok((self.plan, weights))
    }
}
