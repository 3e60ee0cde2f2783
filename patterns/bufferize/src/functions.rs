//! Bufferizes the functions of one symbol table, callees first, and gives their constants globals.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Attr, BlockId, Body, Name, NewOp, OpId, Point, Result, Rewriter, Traits, Type, View};
use spirula_func::{CALL, FUNC, RETURN};

use crate::analysis::analyse;
use crate::buffers::{buffer_type, memref_type};
use crate::order::Order;
use crate::rewrite::rewrite;
use crate::roles::{Role, role};
use crate::{Bufferize, Buffers, Layout};

/// What a function does with the buffers of its arguments.
#[derive(Default)]
pub(crate) struct Summary {
    /// The arguments that it may write to.
    pub(crate) written: FxHashSet<usize>,
    /// Each result, with each argument that it may overlap.
    pub(crate) returned: FxHashSet<(usize, usize)>,
}

pub(crate) fn bufferize_table(rw: &mut Rewriter, options: &Bufferize) -> Result<()> {
    let alignment = (options.alignment > 0).then(|| rw.cx().int_attr(Type::I64, options.alignment.into()));
    let (functions, called_early) = callees_first(rw);
    let globals = if options.includes("arith") { add_globals(rw, alignment) } else { FxHashMap::default() };
    let mut summaries = FxHashMap::default();
    if let Some(layout) = options.function_boundaries {
        refuse_function_values(rw, &functions)?;
        for &function in Vec::from_iter(functions.iter().filter(|&&function| rw.kind(function) == FUNC)) {
            convert_signature(rw, function, layout)?;
        }
    }
    for function in functions {
        let name = rw.symbol_name(function);
        let is_unanalysed =
            name.is_some_and(|name| options.unanalysed_functions.iter().any(|listed| listed == rw.cx().str(name)));
        let infers_results = options.function_boundaries == Some(Layout::Inferred) && !called_early.contains(&function);
        if rw.inner(function).is_none_or(|body| body.entry(body.root()).is_none()) {
            continue;
        }
        let (summary, results) = rw.enter(function, |rw| -> Result<_> {
            if !has_tensors(rw) {
                return Ok((Summary::default(), None));
            }
            rw.erase_unreachable_blocks();
            let order = Order::new(rw);
            let plan = analyse(rw.view(), &order, options, &summaries, options.copy_before_write || is_unanalysed)?;
            let mut buffers = Buffers { rw, alignment, globals: &globals };
            let results = rewrite(&mut buffers, &order, &plan, options, infers_results)?;
            Ok((plan.summary, results))
        })?;
        summaries.extend(name.map(|name| (name, summary)));
        if let Some(results) = results {
            let ty = rw.cx().function_type(signature(rw, function).0, &results);
            let ty = rw.cx().type_attr(ty);
            rw.set_attr(function, "function_type", ty);
        }
    }
    Ok(())
}

/// A function value has the type of its function, and so would all that it passes through.
fn refuse_function_values(table: &Body, functions: &[OpId]) -> Result<()> {
    let cx = table.cx();
    for body in functions.iter().filter_map(|&function| table.inner(function)) {
        for op in body.walk().filter(|&op| body.kind(op) == spirula_func::CONSTANT) {
            let (inputs, results) = body.ty(body.result(op, 0)).as_function(cx).unwrap_or_default();
            if inputs.iter().chain(results).any(|&ty| ty.is_tensor(cx)) {
                return Err(body.error(op, "cannot be bufferized: its function takes or gives tensors"));
            }
        }
    }
    Ok(())
}

fn has_tensors(body: &Body) -> bool {
    let results = body.walk().flat_map(|op| body.results(op).chain(body.inputs(op)));
    body.parameters().iter().copied().chain(results).any(|value| body.ty(value).is_tensor(body.cx()))
}

pub(crate) fn signature(body: &Body, function: OpId) -> (&[Type], &[Type]) {
    body.type_attr(function, "function_type").and_then(|ty| ty.as_function(body.cx())).unwrap_or_default()
}

/// The functions, each after those that it calls, and those for which a recursion rules that out.
fn callees_first(table: &Body) -> (Vec<OpId>, FxHashSet<OpId>) {
    let callees = |function: OpId| -> Vec<OpId> {
        let Some(body) = table.inner(function) else { return Vec::new() };
        body.walk()
            .filter(|&op| body.kind(op) == CALL)
            .filter_map(|op| table.symbol(body.symbol_attr(op, "callee")?))
            .collect()
    };
    let (mut order, mut called_early, mut is_done) = (Vec::new(), FxHashSet::default(), FxHashMap::default());
    let roots = table.isolated_ops().into_iter().filter(|&op| table.has(op, Traits::FUNCTION)).rev();
    let mut path: Vec<(Option<OpId>, Vec<OpId>)> = vec![(None, roots.collect())];
    while let Some((caller, pending)) = path.last_mut() {
        let Some(callee) = pending.pop() else {
            order.extend(*caller);
            is_done.extend(caller.map(|caller| (caller, true)));
            path.pop();
            continue;
        };
        match is_done.get(&callee) {
            Some(true) => {}
            Some(false) => _ = called_early.insert(callee),
            None => {
                is_done.insert(callee, false);
                path.push((Some(callee), callees(callee)));
            }
        }
    }
    (order, called_early)
}

/// Adds a constant global for the value of each tensor constant, named as MLIR names them.
fn add_globals(rw: &mut Rewriter, alignment: Option<Attr>) -> FxHashMap<Attr, Name> {
    let cx = rw.cx();
    let mut values = Vec::new();
    for body in rw.isolated_ops().into_iter().filter(|&op| rw.has(op, Traits::FUNCTION)).filter_map(|op| rw.inner(op)) {
        let constants = body.walk().filter(|&op| body.kind(op) == spirula_arith::CONSTANT);
        values
            .extend(constants.filter_map(|op| body.attr(op, "value")).filter_map(|value| Some((value, value.ty(cx)?))));
    }
    let mut globals = FxHashMap::default();
    for (value, ty) in values.into_iter().filter(|&(_, ty)| ty.is_tensor(cx)) {
        let Some(block) = rw.entry(rw.root()).filter(|_| !globals.contains_key(&value)) else { continue };
        let sizes: String = ty.shape(cx).unwrap_or_default().iter().map(|size| format!("{size}x")).collect();
        let name = rw.fresh_symbol(&format!(
            "__constant_{}{}",
            if sizes.is_empty() { "x" } else { &sizes },
            cx.display(ty.element(cx))
        ));
        let global = NewOp::new(spirula_memref::GLOBAL)
            .attr("sym_name", cx.string_attr(cx.str(name)))
            .attr("sym_visibility", cx.string_attr("private"))
            .attr("type", cx.type_attr(buffer_type(cx, ty, Layout::Identity)))
            .attr("initial_value", value)
            .attr("constant", Attr::UNIT)
            .attr("alignment", alignment);
        rw.create(Point::Start(block), global);
        globals.insert(value, name);
    }
    globals
}

/// Changes the type of a function, but not yet the arguments of its body.
fn convert_signature(rw: &mut Rewriter, function: OpId, layout: Layout) -> Result<()> {
    let cx = rw.cx();
    let (inputs, results) = signature(rw, function);
    let has_body = rw.inner(function).is_some_and(|body| body.entry(body.root()).is_some());
    if !has_body && results.iter().any(|&ty| ty.is_tensor(cx)) {
        return Err(rw.error(
            function,
            "cannot be bufferized: it returns a tensor, and has no body that tells whose buffer that is",
        ));
    }
    let convert = |ty: Type, stated: Option<Attr>| match stated {
        _ if !ty.is_tensor(cx) => ty,
        Some(stated) if stated.as_map(cx).is_none_or(|map| !map.is_identity()) => {
            memref_type(cx, ty, (Some(stated), None))
        }
        Some(_) => buffer_type(cx, ty, Layout::Identity),
        None => buffer_type(cx, ty, layout),
    };
    let stated = |index| attr_of_argument(rw, function, index, "bufferization.buffer_layout");
    let inputs = Vec::from_iter(inputs.iter().enumerate().map(|(index, &ty)| convert(ty, stated(index))));
    let has_strides = |ty: Type| {
        let strides = spirula_memref::strides(cx, ty).map(|(strides, _)| strides.len());
        strides.is_some() && strides == ty.shape(cx).map(<[_]>::len)
    };
    if inputs.iter().enumerate().any(|(index, &ty)| stated(index).is_some() && !has_strides(ty)) {
        return Err(rw.error(
            function,
            "cannot be bufferized: a `bufferization.buffer_layout` is no strided layout of its argument",
        ));
    }
    let results = Vec::from_iter(results.iter().map(|&ty| convert(ty, None)));
    rw.set_attr(function, "function_type", cx.type_attr(cx.function_type(&inputs, &results)));
    Ok(())
}

fn attr_of_argument(body: &Body, function: OpId, index: usize, name: &str) -> Option<Attr> {
    body.attr(function, "arg_attrs")?.as_array(body.cx())?.get(index)?.get(body.cx(), name)
}

/// An attribute of an argument of the function whose body this is.
pub(crate) fn argument_attr(view: View, index: usize, name: &str) -> Option<Attr> {
    view.owner().and_then(|(outer, function)| attr_of_argument(&outer, function, index, name))
}

/// Whether the function whose body this is takes and gives memrefs.
pub(crate) fn has_boundaries(view: View, options: &Bufferize) -> bool {
    options.function_boundaries.is_some() && view.owner().is_some_and(|(outer, function)| outer.kind(function) == FUNC)
}

/// Whether the tensor arguments of a block become memrefs, which it may write to.
pub(crate) fn owns_arguments(view: View, block: BlockId, options: &Bufferize) -> bool {
    let Some(region) = view.block_region(block) else { return false };
    match view.region_owner(region) {
        _ if view.entry(region) != Some(block) => options.includes("cf"),
        None => has_boundaries(view, options),
        Some(owner) => matches!(role(view, owner, options), Role::Loop | Role::Forall | Role::Passing),
    }
}

/// Makes each return pass the types of the function's results, and gives those. If they are to be inferred, they are
/// what the returns have in common.
pub(crate) fn convert_returns(rw: &mut Buffers, tensors: &[usize], infers_results: bool) -> Result<Vec<Type>> {
    let mut types = rw.owner().map(|(outer, function)| signature(&outer, function).1.to_vec()).unwrap_or_default();
    let returns = Vec::from_iter(rw.walk().filter(|&op| rw.kind(op) == RETURN));
    for &index in tensors {
        if infers_results {
            types[index] = rw.common_type(&Vec::from_iter(returns.iter().map(|&op| rw.operand(op, index))));
        }
        for &op in &returns {
            rw.before(op);
            let converted = rw.convert(rw.operand(op, index), types[index])?;
            rw.set_operand(op, index, converted);
        }
    }
    Ok(types)
}
