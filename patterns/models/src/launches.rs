//! Makes a kernel for each formula, and writes the function as their launches. Like formulas share one kernel.

use rustc_hash::FxHashMap;
use spirula::{Attr, AttrKind, Body, NewOp, Point, Rewriter, Type, Value, builtin};
use spirula_gpu as gpu;
use spirula_plan as plan;

use crate::graph::{Formula, FunctionWriter, Graph};
use crate::kernel::{Function, Packing, Role};
use crate::schedule::{Schedule, Work};
use crate::terms::TensorId;

struct Launches<'g, 't> {
    graph: &'g Graph<'t>,
    schedule: &'g Schedule,
    function: FunctionWriter<'g, 't>,
    /// The body of the `gpu.module`.
    kernels: Body,
    by_signature: FxHashMap<String, Function>,
    packed: FxHashMap<(TensorId, Packing), Value>,
}

fn empty_module_body(rw: &Rewriter) -> Body {
    let mut body = Body::new(rw.cx());
    body.append_block(body.root(), &[]);
    body
}

fn append(body: &mut Body, op: NewOp) {
    body.create(Point::End(body.entry(body.root()).expect("a module has a block")), op);
}

/// Rewrites the function, and gives a module that holds the `gpu.module` of its kernels, if it has any.
pub(crate) fn write(rw: &mut Rewriter, graph: &Graph, schedule: &Schedule) -> Option<NewOp> {
    let (function, kernels) = (FunctionWriter::new(rw, graph), empty_module_body(rw));
    let mut launches = Launches {
        graph,
        schedule,
        function,
        kernels,
        by_signature: FxHashMap::default(),
        packed: FxHashMap::default(),
    };
    for (id, formula) in graph.live_formulas() {
        launches.launch(rw, id, formula);
    }
    launches.function.finish(rw);
    if launches.by_signature.is_empty() {
        return None;
    }
    let mut outer = empty_module_body(rw);
    append(
        &mut outer,
        NewOp::new(gpu::MODULE).attr("sym_name", rw.cx().string_attr("kernels")).inner(launches.kernels),
    );
    Some(NewOp::new(builtin::MODULE).inner(outer))
}

impl Launches<'_, '_> {
    fn launch(&mut self, rw: &mut Rewriter, id: TensorId, formula: &Formula) {
        let (cx, loc) = (rw.cx(), formula.loc(rw.cx()));
        rw.located(loc);
        let work = Work::new(self.graph, id, formula);
        let (sources, number) = (work.sources.clone(), self.by_signature.len());
        let kernel = self.by_signature.entry(work.signature()).or_insert_with(|| {
            let (op, function) = self.schedule.kernel(work).function(self.schedule, &format!("kernel_{number}"), loc);
            append(&mut self.kernels, op);
            function
        });
        let kernel = kernel.clone();

        let operands = Vec::from_iter(kernel.roles.iter().filter_map(|role| match role {
            &Role::Source(source) => Some(self.function.tensor(rw, sources[source])),
            Role::Packed(source, packing) => Some(self.pack(rw, sources[*source], packing)),
            Role::Result | Role::Flags | Role::Shared(_) => None,
        }));
        let (ty, sizes) = self.function.tensor_type(rw, id);
        let numbers =
            [kernel.grid[0], kernel.grid[1], kernel.iterations].map(|term| self.function.writer.value(rw, term));
        let push_constants = self.function.writer.values(rw, &kernel.push_constants);
        let assertions = formula
            .checks
            .iter()
            .map(|check| cx.array_attr(&[check.message, cx.attr(AttrKind::Location(check.loc.kind(cx)))]));
        let assertions: Option<Attr> = (!formula.checks.is_empty()).then(|| cx.array_attr(&Vec::from_iter(assertions)));
        let launch = numbers.iter().fold(NewOp::new(plan::LAUNCH), |launch, &number| launch.operand_group(&[number]));
        let launch = launch
            .operand_group(&push_constants)
            .operand_group(&operands)
            .operand_group(&sizes)
            .attr("kernel", kernel.name)
            .attr("workgroup_size", cx.int_attr(Type::I64, kernel.workgroup_size))
            .attr("shared_bytes", cx.int_attr(Type::I64, kernel.shared_bytes))
            .attr("max_range", cx.int_attr(Type::I64, self.schedule.max_range))
            .attr("assertions", assertions)
            .attr("matrices", kernel.matrices.map(|numbers| cx.int_array_attr(Type::I64, numbers)));
        self.function.define(id, rw.value(launch.result(ty)));
    }

    fn pack(&mut self, rw: &mut Rewriter, source: TensorId, packing: &Packing) -> Value {
        *self.packed.entry((source, packing.clone())).or_insert_with(|| {
            let length = packing.length().expect("the schedule checked the length");
            let ty = spirula_tensor::tensor_type(rw.cx(), &[length], self.graph[source].element);
            let weights = self.function.tensor(rw, source);
            rw.value(packing.op(rw.cx()).operands(&[weights]).result(ty))
        })
    }
}
