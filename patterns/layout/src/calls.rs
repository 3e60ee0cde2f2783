//! Makes functions follow the pointers that they are passed and that they return. A function that is passed pointers
//! to several layouts is copied, once for each.

use rustc_hash::FxHashMap;
use spirula::{Greedy, Mapping, OpId, Point, Result, Rewriter, Type, View};
use spirula_spirv::{Decoration, PointerType, keys, ops, types};

use crate::flow;
use crate::natives::{is_literal, signature};

/// A call, and the signature that would suit it.
struct Site {
    caller: OpId,
    call: OpId,
    wanted: Type,
}

/// Works on the body of a `spirv.module`, whose functions have each been through [`flow::follow`].
pub(crate) fn specialize(rw: &mut Rewriter, rules: &Greedy) -> Result<()> {
    // Each function, and the one that it is a copy of or else itself.
    let mut functions = Vec::from_iter(rw.isolated_ops().into_iter().map(|function| (function, function)));
    // A type moves one call further with each round, down and then up. Only recursion, which SPIR-V forbids, could go
    // on for longer, and the target refuses what it leaves.
    for _ in 0..2 * functions.len() + 1 {
        let version = rw.version();
        let mut retargeted = false;
        for (callee, sites) in sites_by_callee(rw, &functions) {
            retargeted |= suit(rw, callee, &sites, &mut functions);
        }
        functions.iter().for_each(|&(function, _)| follow_result(rw, function));
        if rw.version() == version && !retargeted {
            break;
        }
        rw.enter_all(&rw.isolated_ops(), |inner| flow::follow(inner, rules))?;
    }
    Ok(())
}

/// `wanted`, with the pointee of `given` if both are pointers.
fn pointing_like(view: View, wanted: Type, given: spirula::Value) -> Type {
    match PointerType::of(view.cx(), view.ty(given)) {
        Some(pointer) if !is_literal(view, given) => types::with_element(view.cx(), wanted, pointer.pointee()),
        _ => wanted,
    }
}

/// The calls of each function that has a body, in the order of the functions.
fn sites_by_callee(rw: &Rewriter, functions: &[(OpId, OpId)]) -> Vec<(OpId, Vec<Site>)> {
    let (cx, module, mut sites) = (rw.cx(), rw.view(), FxHashMap::<OpId, Vec<Site>>::default());
    for &(caller, _) in functions {
        let Some(body) = module.enter(caller) else { continue };
        let site = |call| {
            let callee = module.symbol(body.attr(call, keys::CALLEE)?.as_symbol(cx)?)?;
            let (inputs, results) = signature(module, callee)?.as_function(cx)?;
            let inputs = inputs.iter().zip(body.operands(call)).map(|(&ty, &value)| pointing_like(body, ty, value));
            Some((callee, Site { caller, call, wanted: cx.function_type(&Vec::from_iter(inputs), results) }))
        };
        for (callee, site) in body.walk().filter(|&op| body.kind(op) == ops::FUNCTION_CALL).filter_map(site) {
            sites.entry(callee).or_default().push(site);
        }
    }
    let has_body = |function| rw.inner(function).is_some_and(|body| body.entry(body.root()).is_some());
    functions.iter().filter(|entry| has_body(entry.0)).filter_map(|entry| sites.remove_entry(&entry.0)).collect()
}

/// Gives each call a callee that suits it. Returns whether a call now names another.
fn suit(rw: &mut Rewriter, callee: OpId, sites: &[Site], functions: &mut Vec<(OpId, OpId)>) -> bool {
    let cx = rw.cx();
    let inputs_of = |ty: Option<Type>| ty.and_then(|ty| ty.as_function(cx)).map(|(inputs, _)| inputs);
    let fits = |rw: &Rewriter, function, site: &Site| {
        inputs_of(signature(rw.view(), function)) == inputs_of(Some(site.wanted))
    };
    let is_exported = Decoration::LinkageAttributes.is_in(cx, rw.attrs(callee));
    if !is_exported && !sites.iter().any(|site| fits(rw, callee, site)) {
        rw.set_attr(callee, keys::FUNCTION_TYPE, cx.type_attr(sites[0].wanted));
    }
    let mut retargeted = false;
    for site in sites {
        if fits(rw, callee, site) {
            continue;
        }
        let origin = functions.iter().find(|entry| entry.0 == callee).map_or(callee, |entry| entry.1);
        let known = functions.iter().find(|entry| entry.1 == origin && fits(rw, entry.0, site)).map(|entry| entry.0);
        let suited = known.unwrap_or_else(|| {
            functions.push((copy(rw, callee, site.wanted), origin));
            functions[functions.len() - 1].0
        });
        let name = rw.symbol_name(suited).map(|name| cx.symbol_attr(name));
        rw.enter(site.caller, |inner| inner.set_attr(site.call, keys::CALLEE, name));
        retargeted = true;
    }
    retargeted
}

fn copy(rw: &mut Rewriter, function: OpId, signature: Type) -> OpId {
    let cx = rw.cx();
    let symbol = rw.symbol_name(function).map_or("", |name| cx.str(name));
    let name = rw.attr(function, keys::NAME).or_else(|| (!keys::is_anonymous(symbol)).then(|| cx.string_attr(symbol)));
    let fresh = cx.string_attr(cx.str(rw.fresh_symbol(&format!("{symbol}.variant"))));
    let original = rw.attrs(function);
    let attrs = original.with(cx, keys::SYM_NAME, fresh).with(cx, keys::NAME, name);
    let attrs = attrs.with(cx, keys::FUNCTION_TYPE, cx.type_attr(signature)).with(
        cx,
        Decoration::LinkageAttributes.key(),
        None,
    );
    // The copy is made under its own name, so that the table never holds two of one.
    rw.set_attrs(function, attrs);
    let copy = rw.clone_op(None, function, Point::After(function), &mut Mapping::default());
    rw.set_attrs(function, original);
    copy
}

/// A function that returns a pointer takes the type of the first that it returns.
fn follow_result(rw: &mut Rewriter, function: OpId) {
    let (cx, module) = (rw.cx(), rw.view());
    let Some((inputs, &[result])) = signature(module, function).and_then(|ty| ty.as_function(cx)) else { return };
    let Some(body) = module.enter(function).filter(|_| PointerType::of(cx, result).is_some()) else { return };
    let returns = body.walk().filter(|&op| body.kind(op) == ops::RETURN_VALUE);
    let first = returns.map(|op| body.operand(op, 0)).find(|&value| !is_literal(body, value));
    if let Some(first) = first {
        let ty = cx.function_type(inputs, &[pointing_like(body, result, first)]);
        rw.set_attr(function, keys::FUNCTION_TYPE, cx.type_attr(ty));
    }
}
