//! `--gpu-kernel-outlining`, which gives the region of each `gpu.launch` a kernel and a module of its own, and
//! `--gpu-launch-sink-index-computations`, which spares that kernel some arguments.

use rustc_hash::FxHashSet;
use spirula::{Attr, Body, Mapping, Name, NewOp, OpId, Point, Result, Rewriter, Traits, Type, Value};
use spirula_arith as arith;
use spirula_gpu::{self as gpu, Launch};
use spirula_memref as memref;

use crate::to_gpu::{constant, is_inside};

/// The ops in these regions of a body, each after those inside it.
fn inner_first(body: &Body, ops: impl Iterator<Item = OpId>) -> Vec<OpId> {
    let mut order = Vec::new();
    let mut open: Vec<OpId> = Vec::new();
    for op in ops {
        while let Some(done) = open.pop_if(|last| Some(*last) != body.parent_op(op)) {
            order.push(done);
        }
        open.push(op);
    }
    order.extend(open.into_iter().rev());
    order
}

fn launches(body: &Body) -> Vec<OpId> {
    if !body.walk().any(|op| body.kind(op) == gpu::LAUNCH) {
        return Vec::new();
    }
    inner_first(body, body.walk()).into_iter().filter(|&op| body.kind(op) == gpu::LAUNCH).collect()
}

/// The values from outside that a launch's region uses, in the order in which mlir-opt makes them arguments.
fn captures(rw: &Rewriter, launch: OpId) -> Vec<Value> {
    let mut seen = FxHashSet::default();
    let ops = inner_first(rw, rw.walk_region(rw.regions(launch)[0]));
    let used = ops.into_iter().flat_map(|op| rw.inputs(op));
    used.filter(|&value| seen.insert(value) && !is_inside(rw, value, launch)).collect()
}

/// Copies into each `gpu.launch` the constants that it uses. It does the same with sizes of memrefs, comparisons and
/// selects, where that brings in no new value from outside.
pub fn sink_into_launches(rw: &mut Rewriter) {
    for launch in launches(rw) {
        let captured = captures(rw, launch);
        let mut sinking = Sinking { captured: captured.iter().copied().collect(), ..Sinking::default() };
        for &value in &captured {
            sinking.add(rw, value, MAX_SINKING_DEPTH);
        }
        let region = rw.regions(launch)[0];
        let Some(first) = rw.entry(region).and_then(|block| rw.first_op(block)) else { continue };
        let users: Vec<OpId> = rw.walk_region(region).collect();
        let mut copies = Mapping::default();
        for op in sinking.order {
            rw.clone_op(None, op, Point::Before(first), &mut copies);
        }
        for user in users {
            let mapped = |values: &[Value]| Vec::from_iter(values.iter().map(|&value| copies.value(value)));
            let operands = mapped(rw.operands(user));
            rw.set_operands(user, &operands);
            for edge in rw.edges(user).to_vec() {
                let args = mapped(rw.edge_args(edge));
                rw.set_edge_args(edge, &args);
            }
        }
    }
}

/// The longest chain of ops that is copied into a launch.
const MAX_SINKING_DEPTH: u32 = 64;

#[derive(Default)]
struct Sinking {
    captured: FxHashSet<Value>,
    /// The ops to copy, each after those that it uses.
    order: Vec<OpId>,
    chosen: FxHashSet<OpId>,
    refused: FxHashSet<OpId>,
}

impl Sinking {
    /// Chooses the op that defines a value if it can be copied, and tells whether it can.
    fn add(&mut self, body: &Body, value: Value, depth: u32) -> bool {
        let Some(op) = body.defining_op(value).filter(|op| depth > 0 && !self.refused.contains(op)) else {
            return false;
        };
        if self.chosen.contains(&op) {
            return true;
        }
        let is_cheap =
            body.has(op, Traits::CONSTANT) || matches!(body.kind(op), memref::DIM | arith::SELECT | arith::CMPI);
        let is_available = |&operand: &Value| self.add(body, operand, depth - 1) || self.captured.contains(&operand);
        if !is_cheap || !body.operands(op).iter().all(is_available) {
            self.refused.insert(op);
            return false;
        }
        self.order.push(op);
        self.chosen.insert(op)
    }
}

/// Outlines the launches in the functions of a module's body, and tells whether there were any.
pub fn outline_kernels(module: &mut Rewriter) -> Result<bool> {
    let cx = module.cx();
    let mut has_outlined = false;
    for function in module.isolated_ops() {
        let Some(name) = module.symbol_name(function).filter(|_| module.has(function, Traits::FUNCTION)) else {
            continue;
        };
        let mut last = function;
        for launch in module.inner(function).map(launches).unwrap_or_default() {
            let (stated, loc) = {
                let body = module.inner(function).expect("it has a launch");
                (["module", "function"].map(|key| body.symbol_attr(launch, key)), body.loc(launch))
            };
            let kernel_name = stated[1].unwrap_or_else(|| cx.name(&format!("{}_kernel", cx.str(name))));
            let module_name = module.fresh_symbol(cx.str(stated[0].unwrap_or(kernel_name)));
            let kernel = module.enter(function, |host| outline(host, launch, module_name, kernel_name));

            let mut kernels = Body::new(cx);
            let block = kernels.append_block(kernels.root(), &[]);
            let kernel = kernels.create(Point::End(block), kernel.loc(loc));
            copy_symbols(module, &mut kernels, kernel)?;
            let new = NewOp::new(gpu::MODULE).attr("sym_name", cx.string_attr(cx.str(module_name)));
            last = module.create(Point::After(last), new.inner(kernels).loc(loc));
            has_outlined = true;
        }
    }
    Ok(has_outlined)
}

/// Copies into a kernel's module the functions and globals that it needs.
fn copy_symbols(host: &Body, kernels: &mut Body, kernel: OpId) -> Result<()> {
    let end = Point::End(kernels.parent_block(kernel).expect("the kernel is in its module"));
    let mut pending = vec![kernel];
    while let Some(user) = pending.pop() {
        for name in kernels.referenced_symbols(user) {
            let Some(symbol) = host.symbol(name) else { continue };
            match kernels.symbol(name) {
                None => pending.push(kernels.clone_op(Some(host), symbol, end, &mut Mapping::default())),
                Some(same) if same == kernel => {
                    return Err(
                        host.error(symbol, "has the name of a kernel that uses it; name the launch's `function`")
                    );
                }
                Some(_) => {}
            }
        }
    }
    Ok(())
}

/// Three sizes as an attribute, if they are constants that one can hold.
fn known_sizes(rw: &Rewriter, sizes: &[Value]) -> Option<Attr> {
    let known = |&size: &Value| constant(rw, size).filter(|&size| (0..=i32::MAX.into()).contains(&size));
    let sizes: Vec<i64> = sizes.iter().map(known).collect::<Option<_>>()?;
    Some(rw.cx().int_array_attr(Type::I32, sizes))
}

/// Puts a `gpu.launch_func` in place of a launch, and gives the kernel that it names.
fn outline(host: &mut Rewriter, op: OpId, module_name: Name, kernel_name: Name) -> NewOp {
    let cx = host.cx();
    let captured = captures(host, op);
    let launch = Launch::of(host, op).expect("the verifier has seen the arguments");
    let sizes = launch.sizes.to_vec();
    let kernel = NewOp::new(gpu::FUNC)
        .attr("sym_name", cx.string_attr(cx.str(kernel_name)))
        .attr("function_type", cx.type_attr(cx.function_type(&host.types_of(&captured), &[])))
        .attr("workgroup_attributions", cx.int_attr(Type::I64, launch.workgroup.len() as i64))
        .attr("gpu.kernel", Attr::UNIT)
        .attr("known_grid_size", known_sizes(host, &sizes[..3]))
        .attr("known_block_size", known_sizes(host, &sizes[3..6]))
        .inner(kernel_body(host, op, launch, &captured));

    let mut call = NewOp::new(gpu::LAUNCH_FUNC).operand_group(host.operand_group(op, "asyncDependencies"));
    for index in 0..9 {
        call = call.operand_group(sizes.get(index..=index).unwrap_or_default());
    }
    let call = call
        .operand_group(host.operand_group(op, "dynamicSharedMemorySize"))
        .operand_group(&captured)
        .operand_group(&[])
        .attr("kernel", cx.attr(spirula::AttrKind::Symbol(module_name, [kernel_name].into())))
        .results(&host.types_of(host.results(op)));
    let call = host.before(op).build(call);
    let token: Vec<Value> = host.results(call).collect();
    host.replace(op, &token);
    kernel
}

/// A copy of a launch's region that takes the values from outside as arguments, and asks for its ids.
fn kernel_body(host: &Rewriter, op: OpId, launch: Launch, captured: &[Value]) -> Body {
    let cx = host.cx();
    let mut body = Body::new(cx);
    let entry = body.append_block(body.root(), &[]);
    let mut mapping = Mapping::default();
    for &value in captured {
        mapping.set_value(value, body.add_arg(entry, host.ty(value), host.loc(op)));
    }
    let mut args = Vec::new();
    for (kind, axis) in launch.index_ops() {
        let new = NewOp::new(kind).attr("dimension", cx.keyword_attr(kind, "dimension", axis));
        let id = body.create(Point::End(entry), new.result(Type::INDEX).loc(host.loc(op)));
        args.push(body.result(id, 0));
    }
    for &buffer in launch.workgroup.iter().chain(launch.private) {
        args.push(body.add_arg(entry, host.ty(buffer), host.value_loc(buffer)));
    }
    let blocks = Vec::from_iter(host.blocks(host.regions(op)[0]));
    let copies = body.clone_blocks(Some(host), &blocks, body.root(), None, &mut mapping);
    let exits =
        copies.iter().filter_map(|&block| body.last_op(block)).filter(|&last| body.kind(last) == gpu::TERMINATOR);
    for exit in exits.collect::<Vec<_>>() {
        body.create(Point::Before(exit), NewOp::new(gpu::RETURN).loc(body.loc(exit)));
        body.erase(exit);
    }
    body.inline_block(copies[0], Point::End(entry), &args);
    body
}
