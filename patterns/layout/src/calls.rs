//! Makes functions follow the pointers that they are passed and that they return. A function that is passed pointers
//! to several layouts is copied, once for each.
//!
//! Each round goes down the call graph, giving every call a callee whose parameters fit its arguments. It then goes back
//! up, giving every function the type of the pointer that it returns. Rounds repeat until nothing changes.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, Greedy, Mapping, OpId, Point, Result, Rewriter, Type, View};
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
    let mut calls = Calls::default();
    // Another round is needed only where the result of one call is an argument of another. Only recursion, which
    // SPIR-V forbids, could need more rounds than this, and the final check then refuses what is left.
    for _ in 0..2 * rw.isolated_ops().len() + 1 {
        if !calls.round(rw, rules)? {
            break;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Calls {
    /// For a copy, the function that it was made from.
    origins: FxHashMap<OpId, OpId>,
    /// For a function, the copies of it.
    copies: FxHashMap<OpId, Vec<OpId>>,
    /// The functions whose values have yet to follow a change.
    stale: FxHashSet<OpId>,
    has_changed: bool,
}

/// The functions that have a body, each before those that it calls.
fn callers_first(module: &Body) -> Vec<OpId> {
    let has_body = |&function: &OpId| module.inner(function).is_some_and(|body| body.entry(body.root()).is_some());
    let mut order = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending: Vec<(OpId, bool)> = module.isolated_ops().into_iter().map(|function| (function, false)).collect();
    while let Some((function, is_done)) = pending.pop() {
        if is_done {
            order.push(function);
        } else if has_body(&function) && seen.insert(function) {
            pending.push((function, true));
            let named = module.referenced_symbols(function).into_iter().filter_map(|name| module.symbol(name));
            pending.extend(named.map(|callee| (callee, false)));
        }
    }
    order.reverse();
    order
}

impl Calls {
    /// Takes types down the call graph and back up. Returns whether anything changed.
    fn round(&mut self, rw: &mut Rewriter, rules: &Greedy) -> Result<bool> {
        let order = callers_first(rw);
        let mut visited = Vec::new();
        let mut sites = FxHashMap::<OpId, Vec<Site>>::default();
        for &callee in &order {
            let copies = self.suit(rw, callee, sites.remove(&callee).unwrap_or_default());
            for function in std::iter::once(callee).chain(copies) {
                self.refresh(rw, function, rules)?;
                sites_in(rw.view(), function).for_each(|(callee, site)| sites.entry(callee).or_default().push(site));
                visited.push(function);
            }
        }
        // Only recursion leaves calls here.
        for &callee in &order {
            visited.extend(self.suit(rw, callee, sites.remove(&callee).unwrap_or_default()));
        }
        let mut callers = FxHashMap::<OpId, Vec<OpId>>::default();
        for (callee, site) in visited.iter().flat_map(|&function| sites_in(rw.view(), function)) {
            callers.entry(callee).or_default().push(site.caller);
        }
        for &function in visited.iter().rev() {
            self.refresh(rw, function, rules)?;
            if follow_result(rw, function) {
                self.stale.extend(callers.remove(&function).into_iter().flatten().chain([function]));
            }
        }
        visited.into_iter().try_for_each(|function| self.refresh(rw, function, rules))?;
        Ok(std::mem::take(&mut self.has_changed))
    }

    /// Lets the values of a function follow its signature and its callees, if those have changed.
    fn refresh(&mut self, rw: &mut Rewriter, function: OpId, rules: &Greedy) -> Result<()> {
        if !self.stale.remove(&function) {
            return Ok(());
        }
        self.has_changed = true;
        rw.enter(function, |inner| flow::follow(inner, rules))
    }

    /// Gives each call a callee that suits it. Returns the copies that this takes.
    fn suit(&mut self, rw: &mut Rewriter, callee: OpId, mut sites: Vec<Site>) -> Vec<OpId> {
        let cx = rw.cx();
        let inputs_of = |ty: Option<Type>| ty.and_then(|ty| ty.as_function(cx)).map(|(inputs, _)| inputs);
        let fits = |rw: &Rewriter, function, site: &Site| {
            inputs_of(signature(rw.view(), function)) == inputs_of(Some(site.wanted))
        };
        sites.sort_by_key(|site| site.caller.index());
        let is_exported = Decoration::LinkageAttributes.is_in(cx, rw.attrs(callee));
        // If no caller needs the function as it is, it is changed in place, which saves one copy.
        let is_needed = is_exported || sites.iter().any(|site| fits(rw, callee, site));
        if !is_needed && let Some(first) = sites.first() {
            rw.set_attr(callee, keys::FUNCTION_TYPE, cx.type_attr(first.wanted));
            self.stale.insert(callee);
        }
        sites.retain(|site| !fits(rw, callee, site));
        let origin = self.origins.get(&callee).copied().unwrap_or(callee);
        let mut made = Vec::new();
        for site in sites {
            let copies = self.copies.entry(origin).or_default();
            let known = [origin].iter().chain(copies.iter()).copied().find(|&function| fits(rw, function, &site));
            let suited = known.unwrap_or_else(|| {
                let new = copy(rw, callee, site.wanted);
                copies.push(new);
                made.push(new);
                self.origins.insert(new, origin);
                new
            });
            let name = rw.symbol_name(suited).map(|name| cx.symbol_attr(name));
            rw.enter(site.caller, |inner| inner.set_attr(site.call, keys::CALLEE, name));
            self.stale.insert(site.caller);
        }
        self.stale.extend(&made);
        made
    }
}

/// `wanted`, with the pointee of `given` if both are pointers.
fn pointing_like(view: View, wanted: Type, given: spirula::Value) -> Type {
    match PointerType::of(view.cx(), view.ty(given)) {
        Some(pointer) if !is_literal(view, given) => types::with_element(view.cx(), wanted, pointer.pointee()),
        _ => wanted,
    }
}

/// The calls in a function, each with its callee.
fn sites_in(module: View, caller: OpId) -> impl Iterator<Item = (OpId, Site)> + use<> {
    let cx = module.cx();
    let site = |body: View, call| {
        let callee = module.symbol(body.symbol_attr(call, keys::CALLEE)?)?;
        let (inputs, results) = signature(module, callee)?.as_function(cx)?;
        let inputs = inputs.iter().zip(body.operands(call)).map(|(&ty, &value)| pointing_like(body, ty, value));
        Some((callee, Site { caller, call, wanted: cx.function_type(&Vec::from_iter(inputs), results) }))
    };
    let sites = module.enter(caller).map(|body| {
        Vec::from_iter(body.walk().filter(|&op| body.kind(op) == ops::FUNCTION_CALL).filter_map(|op| site(body, op)))
    });
    sites.into_iter().flatten()
}

/// Copies a function under a new symbol and with another signature. The copy keeps the `OpName`.
fn copy(rw: &mut Rewriter, function: OpId, signature: Type) -> OpId {
    let cx = rw.cx();
    let symbol = rw.symbol_name(function).map_or("", |name| cx.str(name));
    let name = rw.attr(function, keys::NAME).or_else(|| (!keys::is_anonymous(symbol)).then(|| cx.string_attr(symbol)));
    let fresh = cx.string_attr(cx.str(rw.fresh_symbol(&format!("{symbol}.variant"))));
    let original = rw.attrs(function);
    let attrs = original
        .with(cx, keys::SYM_NAME, fresh)
        .with(cx, keys::NAME, name)
        .with(cx, keys::FUNCTION_TYPE, cx.type_attr(signature))
        .with(cx, Decoration::LinkageAttributes.key(), None);
    // The copy is made under its own name, so that the table never holds two of one.
    rw.set_attrs(function, attrs);
    let copy = rw.clone_op(None, function, Point::After(function), &mut Mapping::default());
    rw.set_attrs(function, original);
    copy
}

/// A function that returns a pointer takes the type of the first that it returns. Tells whether that is a change.
fn follow_result(rw: &mut Rewriter, function: OpId) -> bool {
    let cx = rw.cx();
    let module = rw.view();
    let changed = || {
        let (inputs, &[result]) = signature(module, function)?.as_function(cx)? else { return None };
        let body = module.enter(function).filter(|_| PointerType::of(cx, result).is_some())?;
        let returns = body.walk().filter(|&op| body.kind(op) == ops::RETURN_VALUE);
        let first = returns.map(|op| body.operand(op, 0)).find(|&value| !is_literal(body, value))?;
        let wanted = pointing_like(body, result, first);
        (wanted != result).then(|| cx.function_type(inputs, &[wanted]))
    };
    let Some(ty) = changed() else { return false };
    rw.set_attr(function, keys::FUNCTION_TYPE, cx.type_attr(ty));
    true
}
