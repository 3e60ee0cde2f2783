//! The verifier. `well_formed` checks what holds of all IR, `signature` and `types` check each op against its
//! definition, and the ops' own verifiers run last.

mod accepted;
mod functions;
mod invariants;
mod parameters;
mod signature;
mod types;
mod well_formed;

pub(crate) use invariants::Invariants;
pub use invariants::Violations;

pub(crate) use parameters::check_params;

use self::accepted::{ACCEPTED, Accepted};
use crate::ir::References;
use crate::{Body, Name, OpId, Result, Traits, View};

/// How much must hold.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Level {
    /// Structure, dominance and symbol tables, and that each op has the parts that its signature lists.
    WellFormed,
    /// Also every type, and each op's own checks.
    Typed,
}

/// Verifies a body and those inside it. One that has not changed since a pipeline verified it is passed over.
pub(crate) fn verify(view: View, level: Level) -> Result<()> {
    verify_changed(view, level, false).map_err(|error| error.classify(crate::ErrorKind::Invalid))
}

impl View<'_> {
    /// Checks one op against its definition: its signature, and then its own verifier. The ops inside it are not checked.
    pub fn verify_op(self, op: OpId) -> Result<()> {
        ACCEPTED.with(|accepted| signature::verify(&self, op, Level::Typed, accepted))?;
        run_hook(self, op)
    }

    /// Like [`verify_op`](Self::verify_op), and also checks the body of an isolated op.
    pub fn verify_isolated(self, op: OpId) -> Result<()> {
        self.enter(op).map_or(Ok(()), |inner| verify_changed(inner, Level::Typed, true))?;
        parameters::verify(self, std::iter::once(op))?;
        self.verify_op(op)
    }
}

fn is_stale(body: &Body) -> bool {
    body.verified != Some(body.version())
}

/// `forced`: something around the body changed, which its ops may refer to.
fn verify_changed(view: View, level: Level, forced: bool) -> Result<()> {
    let stale = forced || is_stale(&view);
    let mut hooked = Vec::new();
    if stale {
        ACCEPTED.with(|accepted| well_formed::verify(view, level, accepted, &mut hooked))?;
    }
    if stale && level == Level::Typed {
        parameters::verify(view, view.walk())?;
    }
    let isolated = view.isolated_ops();
    let is_due = |op: &OpId| stale || view.inner(*op).is_some_and(is_stale);
    let size = isolated.iter().filter(|op| is_due(op)).filter_map(|&op| view.inner(op)).map(Body::op_count).sum();
    let verify_isolated = |op: OpId| {
        let Some(inner) = view.enter(op) else { return Ok(()) };
        verify_changed(inner, level, stale)?;
        if level == Level::Typed && is_due(&op) { run_hook(view, op) } else { Ok(()) }
    };
    view.cx().parallel_map(isolated.clone(), size, verify_isolated).into_iter().collect::<Result<()>>()?;
    // A hook may rely on every op having its parts, and on the ops inside its own being right.
    let mut outer = Vec::new();
    for op in hooked {
        if view.regions(op).is_empty() {
            run_hook(view, op)?;
        } else {
            outer.push(op);
        }
    }
    outer.into_iter().rev().try_for_each(|op| run_hook(view, op))
}

/// Runs the checks that may look beyond the op: its own verifier, and those of functions, calls and returns.
#[inline(always)]
fn run_hook(view: View, op: OpId) -> Result<()> {
    run_checks(view, op).or_else(|error| if may_use_hidden_symbol(view, op) { Ok(()) } else { Err(error) })
}

/// Whether an op refers to a symbol from inside an unregistered op, which may be a symbol table that defines it. The
/// checks have then looked in the wrong table, and their complaint does not count.
#[cold]
fn may_use_hidden_symbol(view: View, op: OpId) -> bool {
    let may_be_table = |(view, op): (View, OpId)| view.has(op, Traits::UNREGISTERED) && view.regions(op).len() == 1;
    let mut around = view.ancestors(op).take_while(|(view, op)| !view.has(*op, Traits::SYMBOL_TABLE));
    let mut refers = false;
    References::default().find(view.cx(), view.attrs(op), |_, _| refers = true);
    refers && around.any(may_be_table)
}

#[inline(always)]
fn run_checks(view: View, op: OpId) -> Result<()> {
    if view.has(op, Traits::FUNCTION) {
        functions::verify_function(view, op)?;
    }
    let def = view.def(op);
    def.declared().verifier.as_ref().map_or(Ok(()), |verifier| verifier(view, op))?;
    match def.compiled(view.cx()).is_call_or_return {
        true if def.has(Traits::RETURNS) => functions::verify_return(view, op),
        true => functions::verify_call(view, op),
        false => Ok(()),
    }
}

/// The innermost symbol, such as a function, around the first fault in a body that does not verify.
pub(crate) fn symbol_at_fault(view: View, level: Level) -> Option<Name> {
    let is_faulty = |&op: &OpId| view.enter(op).is_some_and(|inner| verify_changed(inner, level, true).is_err());
    let op = view.isolated_ops().into_iter().find(is_faulty)?;
    symbol_at_fault(view.enter(op)?, level).or(view.symbol_name(op))
}

/// Notes that a body and those inside it passed at [`Level::Typed`].
pub(crate) fn mark_verified(body: &mut Body) {
    body.verified = Some(body.version());
    for op in body.isolated_ops() {
        body.inner_mut(op).into_iter().for_each(mark_verified);
    }
}
