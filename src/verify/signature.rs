//! Checks that an op has the parts, the attributes and the parent that its definition lists.

use super::accepted::{Accepted, Remaining, verifier_accepts_key};
use super::{Level, types};
use crate::ops::{Counts, Signature};
use crate::{Attr, Error, OpDef, OpId, Result, Traits, View, ensure};

const MAX_PARENTS_SHOWN: usize = 8;

/// Also tells whether the op has checks of its own, which are yet to run. Those of a function are not counted.
#[inline(always)]
pub(super) fn verify(view: &View, op: OpId, level: Level, accepted: &Accepted) -> Result<bool> {
    let Some(remaining) = view.op_key(op).and_then(|key| accepted.get(view.cx(), key)) else {
        return verify_and_remember(view, op, level, accepted);
    };
    if remaining.parent {
        check_parent(*view, op, view.def(op))?;
    }
    Ok(remaining.hook)
}

#[inline(never)]
fn verify_and_remember(view: &View, op: OpId, level: Level, accepted: &Accepted) -> Result<bool> {
    if view.has(op, Traits::UNREGISTERED) {
        return Ok(false);
    }
    let def = view.def(op);
    let signature = def.compiled(view.cx());
    check_parts(view, op, def, signature)?;
    let key = view.op_key(op);
    let mut hook = def.declared().verifier.is_some() || signature.is_call_or_return;
    if level == Level::Typed
        && types::verify(view, op, signature, key, accepted)? == types::Verdict::Accepted
        && let Some(key) = key
    {
        hook = signature.is_call_or_return || !verifier_accepts_key(*view, op);
        accepted.insert(view.cx(), key, Remaining { parent: !def.declared().parents.is_empty(), hook });
    }
    Ok(hook)
}

fn check_parts(view: &View, op: OpId, def: &OpDef, signature: &Signature) -> Result<()> {
    let body = view.body();
    let check_count = |what: &str, counts: Counts, found: usize| {
        if counts.allow(found) { Ok(()) } else { Err(count_error(view, op, what, counts, found)) }
    };
    let regions = body.regions(op).len() + usize::from(body.has(op, Traits::ISOLATED));
    check_count("regions", signature.counts.regions, regions)?;
    check_count("successors", signature.counts.successors, body.edges(op).len())?;
    if signature.requires_attrs || body.attrs(op) != Attr::EMPTY_DICT {
        check_attrs(*view, op, signature)?;
    }
    if !def.declared().parents.is_empty() {
        check_parent(*view, op, def)?;
    }
    if signature.segmented {
        check_segments(*view, op, signature)?;
    } else {
        check_count("operands", signature.counts.operands, body.operands(op).len())?;
    }
    check_count("results", signature.counts.results, body.results(op).len())
}

#[cold]
fn count_error(view: &View, op: OpId, what: &str, Counts(least, most): Counts, found: usize) -> Error {
    let wanted = match most {
        usize::MAX => format!("{least} or more"),
        _ if most == least => least.to_string(),
        _ => format!("{least} to {most}"),
    };
    view.error(op, format_args!("expected {wanted} {what}, but found {found}"))
}

fn check_segments(view: View, op: OpId, signature: &Signature) -> Result<()> {
    let count = view.operands(op).len();
    let groups = signature.operands.len();
    let fits = signature.operand_ranges(view.cx(), view.attrs(op), count).is_some();
    ensure!(view, op, fits, "needs '{}' to share {count} operands among {groups} groups", crate::ops::OPERAND_SEGMENTS);
    Ok(())
}

fn check_attrs(view: View, op: OpId, signature: &Signature) -> Result<()> {
    let cx = view.cx();
    let entries = view.attrs(op).entries(cx);
    for decl in &signature.attrs {
        let Some(&(_, value)) = entries.iter().find(|entry| entry.0 == decl.name) else {
            ensure!(view, op, decl.optional, "requires attribute '{}'", cx.str(decl.name));
            continue;
        };
        let holds = decl.rule.accepts(cx, value);
        let wanted = decl.rule.description();
        ensure!(view, op, holds, "attribute '{}' failed to satisfy constraint: {wanted}", cx.str(decl.name));
    }
    Ok(())
}

#[inline(never)]
fn check_parent(view: View, op: OpId, def: &OpDef) -> Result<()> {
    let fits = |(outer, parent): (View, OpId)| {
        def.declared().parents.contains(&outer.kind(parent)) || outer.has(parent, Traits::UNREGISTERED)
    };
    if view.parent(op).is_some_and(fits) {
        return Ok(());
    }
    let mut names: Vec<&str> =
        def.declared().parents.iter().filter_map(|&kind| view.cx().op_def(kind)).map(OpDef::name).collect();
    if names.len() > MAX_PARENTS_SHOWN {
        names.splice(MAX_PARENTS_SHOWN.., ["..."]);
    }
    let one_of = if names.len() > 1 { "to be one of " } else { "" };
    Err(view.error(op, format_args!("expects parent op {one_of}'{}'", names.join(", "))))
}
