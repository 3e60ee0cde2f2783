//! The syntax and the checks of `gpu.launch_func`.

use spirula::text::{Operand, Parser, Printer};
use spirula::{Attr, AttrKind, NewOp, OpId, Result, Traits, Type, Value, View, builtin, ensure};

use crate::function::{KERNEL, function_type};
use crate::host::{parse_async, print_async};
use crate::{FUNC, MODULE, TOKEN};

const CLUSTER_SIZES: [&str; 3] = ["clusterSizeX", "clusterSizeY", "clusterSizeZ"];

/// Reads `in (%x, %y, %z)`.
fn extents<'a>(p: &mut Parser<'a>) -> Result<Vec<Operand<'a>>> {
    p.expect("in")?;
    let (start, extents) = (p.pos(), p.list("(", ")", Parser::operand)?);
    if extents.len() == 3 { Ok(extents) } else { Err(p.error_at(start, "expected three sizes")) }
}

/// Reads `%x : type`.
fn typed(p: &mut Parser<'_>) -> Result<Value> {
    let (operand, ty) = (p.operand()?, p.colon_type()?);
    p.resolve(operand, ty)
}

pub(crate) fn parse(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (token, dependencies) = parse_async(p)?;
    let mut op = op.results(token.as_slice()).operand_group(&dependencies);
    let object = if p.at("<") { p.list("<", ">", typed)? } else { Vec::new() };
    op = op.attr("kernel", p.attr()?);
    let clusters = if p.eat("clusters") { extents(p)? } else { Vec::new() };
    let blocks = p.expect("blocks").and_then(|()| extents(p))?;
    let threads = p.expect("threads").and_then(|()| extents(p))?;
    let ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
    let sizes = blocks.into_iter().chain(threads).chain(clusters).map(Some).chain([None; 3]);
    for size in sizes.take(9) {
        op = op.operand_group(size.map(|size| p.resolve(size, ty)).transpose()?.as_slice());
    }
    let shared = p.eat("dynamic_shared_memory_size").then(|| p.operand().and_then(|size| p.resolve(size, Type::I32)));
    op = op.operand_group(shared.transpose()?.as_slice());
    op = op.operand_group(&if p.eat("args") { p.list("(", ")", typed)? } else { Vec::new() });
    Ok(op.operand_group(&object).attrs(p.attr_dict()?))
}

pub(crate) fn print(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let (group, token) = (|name| view.body().operand_group(op, name), view.cx().dialect_type(TOKEN, &[]));
    let (dependencies, shared, args) =
        (group("asyncDependencies"), group("dynamicSharedMemorySize"), group("kernelOperands"));
    let sizes = &view.operands(op)[dependencies.len()..][..6 + CLUSTER_SIZES.map(group).concat().len()];
    let (ty, results) = (view.ty(sizes[0]), Vec::from_iter(view.results(op)));
    let implied = [(dependencies, token), (&results, token), (sizes, ty), (shared, Type::I32)];
    let has_implied_types = implied.iter().all(|(values, ty)| values.iter().all(|&value| view.ty(value) == *ty));
    if !sizes.len().is_multiple_of(3) || !has_implied_types {
        return None;
    }
    print_async(p, view, op, 0);
    if let object @ [_] = group("asyncObject") {
        p.text("<").typed_values(&view, object).text(">");
    }
    p.text(" ").attr(view.attr(op, "kernel")?);
    for (keyword, extents) in [(" clusters", &sizes[6..]), (" blocks", &sizes[..3]), (" threads", &sizes[3..6])] {
        if !extents.is_empty() {
            p.text(keyword).text(" in (").values(extents).text(")");
        }
    }
    p.text(" ");
    if ty != Type::INDEX {
        p.text(": ").ty(ty);
    }
    if !shared.is_empty() {
        p.text(" dynamic_shared_memory_size ").values(shared);
    }
    p.text(" ");
    if !args.is_empty() {
        p.text("args(").separated(args, |p, &arg| _ = p.typed_values(&view, &[arg])).text(")");
    }
    p.attr_dict(view.attrs(op), &["kernel", "operandSegmentSizes"]);
    Some(())
}

pub(crate) fn verify(view: View, op: OpId) -> Result<()> {
    let clusters = CLUSTER_SIZES.iter().filter(|name| !view.operand_group(op, name).is_empty()).count();
    ensure!(view, op, clusters % 3 == 0, "expects all three cluster dimensions or none");
    let Some((outer, module)) = view.ancestors(op).find(|(outer, op)| outer.kind(*op) == builtin::MODULE) else {
        return Ok(());
    };
    let is_container = outer.attr(module, "gpu.container_module") == Some(Attr::UNIT);
    ensure!(
        view,
        op,
        is_container,
        "expected the closest surrounding module to have the 'gpu.container_module' attribute"
    );
    match (outer.enter(module), view.attr(op, "kernel")) {
        (Some(symbols), Some(kernel)) => verify_kernel(view, op, symbols, kernel),
        _ => Ok(()),
    }
}

fn verify_kernel(view: View, op: OpId, symbols: View, kernel: Attr) -> Result<()> {
    let cx = view.cx();
    let AttrKind::Symbol(container, _) = *kernel.kind(cx) else { return Ok(()) };
    let found = symbols.symbol(container);
    // A compiled binary is an unregistered op, and cannot be looked into.
    if found.is_some_and(|found| symbols.has(found, Traits::UNREGISTERED)) {
        return Ok(());
    }
    ensure!(
        view,
        op,
        found.is_some_and(|found| symbols.kind(found) == MODULE),
        "kernel container '{}' is undefined",
        cx.str(container)
    );
    let Some((body, function)) = symbols.resolve(kernel) else {
        return Err(view.error(op, format_args!("kernel function '{}' is undefined", cx.display(kernel))));
    };
    ensure!(view, op, body.attr(function, KERNEL).is_some(), "kernel function is missing the '{KERNEL}' attribute");
    let Some((inputs, _)) = function_type(View::new(body), function).filter(|_| body.kind(function) == FUNC) else {
        return Ok(());
    };
    let args = view.operand_group(op, "kernelOperands");
    ensure!(view, op, args.len() == inputs.len(), "got {} kernel operands but expected {}", args.len(), inputs.len());
    let wrong = args.iter().zip(inputs).position(|(&arg, &ty)| view.ty(arg) != ty);
    wrong.map_or(Ok(()), |index| Err(view.error(op, format_args!("type of function argument {index} does not match"))))
}
