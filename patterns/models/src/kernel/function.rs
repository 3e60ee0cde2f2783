//! Writes a kernel as a `gpu.func`.

use rustc_hash::FxHashMap;
use spirula::{Attr, Body, Context, DYNAMIC, Loc, NewOp, OpKind, Point, Rewriter, Type, TypeKind, Value};
use spirula_arith::{self as arith, Predicate};
use spirula_gpu::{self as gpu, MatrixRole, MatrixType};
use spirula_memref as memref;
use spirula_scf::build::{Bounds, for_loop, if_then};
use spirula_vector as vector;

use super::{Kernel, Role, Store, roots_of};
use crate::schedule::Schedule;
use crate::terms::{Node, Target, TensorId, Term, Terms, Var, Writer};

const WORKGROUP_SPACE: i64 = 3;
const PUSH_CONSTANT_SPACE: i64 = 7;

/// What a launch must know of a kernel.
#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) name: Attr,
    pub(crate) grid: [Term; 2],
    pub(crate) workgroup_size: i64,
    pub(crate) shared_bytes: i64,
    /// What its buffers are.
    pub(crate) roles: Vec<Role>,
    /// The sizes that the host works out for it.
    pub(crate) push_constants: Vec<Term>,
    /// About how many iterations all loops of an invocation make together.
    pub(crate) iterations: Term,
    pub(crate) matrices: Option<[i64; 4]>,
}

struct Buffers {
    memories: Vec<(Value, Role)>,
    staging: Option<(Var, Vec<Store>)>,
    /// If subgroups are used, workgroup memory for their totals of each type that has them.
    totals: FxHashMap<Type, Value>,
}

fn memref_type(cx: &Context, length: i64, element: Type, space: Option<i64>) -> Type {
    let space = space.map(|space| cx.int_attr(Type::I64, space));
    cx.ty(TypeKind::MemRef { shape: Some([length].into()), element, layout: None, space })
}

fn barrier(rw: &mut Rewriter) {
    rw.build(NewOp::new(gpu::BARRIER));
}

impl Buffers {
    /// The load or the store of a number, a vector or a cooperative matrix, which lacks its operands.
    fn access(&self, cx: &Context, memory: usize, ty: Type, [number, vector, matrix]: [OpKind; 3]) -> NewOp {
        let (Some(MatrixType { role, .. }), &Role::Shared(row)) = (MatrixType::of(cx, ty), &self.memories[memory].1)
        else {
            return NewOp::new(if ty.shape(cx).is_some() { vector } else { number });
        };
        // Both factors are staged with a row for each step of the sum.
        let transpose = (role == MatrixRole::A).then_some(Attr::UNIT);
        NewOp::new(matrix).attr("leadDimension", cx.int_attr(Type::INDEX, row)).attr("transpose", transpose)
    }
}

impl Target for Buffers {
    fn load(&mut self, rw: &mut Rewriter, tensor: TensorId, ty: Type, indices: &[Value]) -> Value {
        let load = self.access(rw.cx(), tensor.0, ty, [memref::LOAD, vector::LOAD, gpu::SUBGROUP_MMA_LOAD_MATRIX]);
        rw.value(load.operands(&[self.memories[tensor.0].0, indices[0]]).result(ty))
    }

    fn dim(&mut self, _: &mut Rewriter, _: usize, _: usize) -> Value {
        unreachable!("each size is a push constant")
    }

    fn divisor(&mut self, rw: &mut Rewriter, size: Value) -> Value {
        let one = arith::int_constant(rw, Type::INDEX, 1);
        rw.emit(arith::MAXUI, &[size, one], Type::INDEX)
    }

    fn enter_loop(writer: &mut Writer<Self>, rw: &mut Rewriter, index: Var) {
        let Some((_, copies)) = writer.target.staging.clone().filter(|(own, _)| *own == index) else { return };
        // The loads start before the barrier, while others still read what was staged last.
        writer.hoist(rw, &roots_of(&copies));
        barrier(rw);
        write_stores(writer, rw, &copies);
        barrier(rw);
    }

    fn combine(&mut self, rw: &mut Rewriter, kind: OpKind, share: Value) -> Value {
        let (cx, ty) = (rw.cx(), rw.ty(share));
        let name = cx.op_def(kind).expect("arith is registered").name().trim_start_matches("arith.");
        let keyword = if matches!(name, "addf" | "addi" | "mulf" | "muli" | "andi" | "ori" | "xori") {
            &name[..name.len() - 1]
        } else {
            name
        };
        let reduce = |kind| {
            NewOp::new(kind)
                .operands(&[share])
                .attr("op", cx.keyword_attr(kind, "op", keyword))
                .attr("uniform", Attr::UNIT)
        };
        let Some(&totals) = self.totals.get(&ty) else {
            return rw.value(reduce(gpu::ALL_REDUCE).result(ty));
        };
        // Vulkan does not say which invocations make up a subgroup, nor, until it runs, how many there are.
        let own_total = rw.value(reduce(gpu::SUBGROUP_REDUCE).result(ty));
        let [lane, subgroup, subgroups] =
            [gpu::LANE_ID, gpu::SUBGROUP_ID, gpu::NUM_SUBGROUPS].map(|kind| rw.emit(kind, &[], Type::INDEX));
        let [zero, one] = [0, 1].map(|value| arith::int_constant(rw, Type::INDEX, value));
        let is_first = Predicate::Eq.build(rw, lane, zero);
        barrier(rw);
        if_then(rw, is_first, &[], |rw| {
            _ = rw.build(NewOp::new(memref::STORE).operands(&[own_total, totals, subgroup]))
        });
        barrier(rw);
        let first = rw.emit(memref::LOAD, &[totals, zero], ty);
        for_loop(rw, Bounds { lower: one, upper: subgroups, step: one }, &[first], |rw, index, total| {
            let next = rw.emit(memref::LOAD, &[totals, index], ty);
            rw.emit(kind, &[total[0], next], ty)
        })
    }
}

fn write_stores(writer: &mut Writer<Buffers>, rw: &mut Rewriter, stores: &[Store]) {
    let terms = writer.terms;
    for group in
        stores.chunk_by(|a, b| a.condition == b.condition).filter(|group| terms.as_int(group[0].condition) != Some(0))
    {
        let ops = Vec::from_iter(group.iter().map(|store| {
            let (value, position) = (writer.value(rw, store.value), writer.value(rw, store.position));
            let kinds = [memref::STORE, vector::STORE, gpu::SUBGROUP_MMA_STORE_MATRIX];
            let op = writer.target.access(rw.cx(), store.memory, rw.ty(value), kinds);
            op.operands(&[value, writer.target.memories[store.memory].0, position])
        }));
        let write = |rw: &mut Rewriter| ops.into_iter().for_each(|op| _ = rw.build(op));
        match terms.as_int(group[0].condition) {
            Some(_) => write(rw),
            None => {
                let condition = writer.value(rw, group[0].condition);
                if_then(rw, condition, &[], write)
            }
        }
    }
}

/// The sizes that these terms need from the host. A kernel adds and multiplies them itself.
fn pushed_sizes(terms: &Terms, roots: &[Term], limit: usize) -> Vec<Term> {
    let found = |is_pushed: &dyn Fn(Term) -> bool| {
        let mut pushed = Vec::new();
        terms.reachable_if(roots, |term| {
            pushed.extend(is_pushed(term).then_some(term));
            !is_pushed(term)
        });
        pushed
    };
    let is_polynomial = |term| matches!(terms.node(term), Node::Sum(..) | Node::Product(_));
    let computed = found(&|term| terms.ty(term) == Type::INDEX && terms.is_size(term) && !is_polynomial(term));
    if computed.len() <= limit { computed } else { found(&|term| matches!(terms.node(term), Node::Dim { .. })) }
}

impl Kernel<'_> {
    /// The `gpu.func`, and how to launch it.
    pub(crate) fn function(mut self, schedule: &Schedule, name: &str, loc: Loc) -> (NewOp, Function) {
        let (terms, cx) = (self.terms, &self.terms.cx);
        self.narrow_indices();
        self.allow_fused_multiply_add();
        let roles = self.bind(schedule.max_range);
        self.vectorize();
        let roots = Vec::from_iter(self.roots().into_iter().chain(self.outer_loop.map(|(_, count)| count)));
        let push_constants = pushed_sizes(terms, &roots, schedule.max_push_constants);

        let (shared, bound): (Vec<_>, Vec<_>) = self.memories.iter().partition(|memory| memory.is_shared());
        let mut parameters = Vec::from_iter(bound.iter().map(|memory| memref_type(cx, DYNAMIC, memory.element, None)));
        let mut parameter_attrs = vec![Attr::EMPTY_DICT.with(cx, "llvm.noalias", Attr::UNIT); parameters.len()];
        if !push_constants.is_empty() {
            parameters.push(memref_type(cx, push_constants.len() as i64, Type::I32, Some(PUSH_CONSTANT_SPACE)));
            parameter_attrs.push(Attr::EMPTY_DICT);
        }
        let combined = self.combined_types(&roots);
        let total_types = Vec::from_iter(
            combined.iter().copied().filter(|&ty| schedule.uses_subgroups && [Type::F32, Type::I32].contains(&ty)),
        );
        let staged = shared.iter().map(|memory| (memory.element, memory.length.expect("workgroup memory is static")));
        let scratch = |types: &[Type]| Vec::from_iter(types.iter().map(|&ty| (ty, self.workgroup_size)));
        let workgroup_types = staged
            .clone()
            .chain(scratch(&total_types))
            .map(|(ty, length)| memref_type(cx, length, ty, Some(WORKGROUP_SPACE)));
        let workgroup_types = Vec::from_iter(workgroup_types);
        let shared_bytes =
            staged.chain(scratch(&combined)).map(|(ty, length)| length * crate::element_bytes(cx, ty).max(4)).sum();

        let mut body = Body::new(cx);
        let entry = body.append_block(body.root(), &[&parameters[..], &workgroup_types].concat());
        let arguments = body.args(entry).to_vec();
        let (workgroup_memory, totals) = arguments[parameters.len()..].split_at(shared.len());
        let values = arguments[..bound.len()].iter().chain(workgroup_memory);
        let buffers = Buffers {
            memories: values.zip(&self.memories).map(|(&value, memory)| (value, memory.role.clone())).collect(),
            staging: self.staging.clone(),
            totals: total_types.into_iter().zip(totals.iter().copied()).collect(),
        };
        let rw = &mut Rewriter::new(cx, &mut body);
        rw.at(Point::End(entry)).located(loc);
        let mut writer = Writer::new(terms, buffers);
        for (position, &size) in (0..).zip(&push_constants) {
            let position = writer.value(rw, terms.int(position));
            let word = rw.emit(memref::LOAD, &[arguments[bound.len()], position], Type::I32);
            writer.define(size, rw.emit(arith::INDEX_CAST, &[word], Type::INDEX));
        }
        self.write_body(&mut writer, rw, &roots);

        let name = cx.string_attr(name);
        let op = NewOp::new(gpu::FUNC)
            .loc(loc)
            .attr("sym_name", name)
            .attr("function_type", cx.type_attr(cx.function_type(&parameters, &[])))
            .attr("arg_attrs", cx.array_attr(&parameter_attrs))
            .attr("gpu.kernel", Attr::UNIT)
            .attr("known_block_size", cx.int_array_attr(Type::I32, [self.workgroup_size, 1, 1]))
            .attr("workgroup_attributions", cx.int_attr(Type::I64, workgroup_types.len() as i64))
            .inner(body);
        let iterations = self.iterations(&roots);
        (
            op,
            Function {
                name,
                grid: self.grid,
                workgroup_size: self.workgroup_size,
                shared_bytes,
                roles,
                push_constants,
                iterations,
                matrices: self.matrices,
            },
        )
    }

    fn write_body(&self, writer: &mut Writer<Buffers>, rw: &mut Rewriter, roots: &[Term]) {
        let places = [
            (self.workgroup[0], gpu::BLOCK_ID, "x"),
            (self.workgroup[1], gpu::BLOCK_ID, "y"),
            (self.invocation, gpu::THREAD_ID, "x"),
        ];
        let mut places = Vec::from(places.map(|(index, kind, axis)| {
            let place = NewOp::new(kind).attr("dimension", rw.cx().keyword_attr(kind, "dimension", axis));
            (index, rw.value(place.result(Type::INDEX)))
        }));
        places.extend(self.matrices.map(|_| (self.subgroup, rw.emit(gpu::SUBGROUP_ID, &[], Type::INDEX))));
        writer.scope(&places, |writer| {
            // The loops come first, and each element is then finished just before its store, so that few values are alive.
            let loops = Vec::from_iter(
                self.terms.reading_data(roots).into_iter().filter(|&term| self.terms.node(term).is_loop()),
            );
            let copies = self.staging.iter().flat_map(|(_, copies)| copies);
            writer.hoist(rw, &[loops, roots_of(copies)].concat());
            if !self.exchange.is_empty() {
                write_stores(writer, rw, &self.exchange);
                barrier(rw);
            }
            let Some(outer_loop) = self.outer_loop else { return write_stores(writer, rw, &self.stores) };
            writer.hoist(rw, roots);
            writer.repeat(rw, outer_loop, &[], |writer, rw, _| {
                write_stores(writer, rw, &self.stores);
                Vec::new()
            });
        });
        rw.build(NewOp::new(gpu::RETURN));
    }

    /// The types of the values that the whole workgroup combines.
    fn combined_types(&self, roots: &[Term]) -> Vec<Type> {
        let mut types = Vec::new();
        for term in self.terms.reading_data(roots) {
            if matches!(self.terms.node(term), Node::Reduce(reduce) if reduce.is_shared)
                && !types.contains(&self.terms.ty(term))
            {
                types.push(self.terms.ty(term));
            }
        }
        types
    }
}
