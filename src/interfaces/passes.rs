//! What a dialect does before and after the passes of a pipeline, so that no pass has to know the dialect's rules.

use crate::{Body, OpDef, Result, Rewriter, Traits};

type Hook = fn(&mut Rewriter);

struct Repair(Hook);

struct Protection {
    protect: Hook,
    release: Hook,
}

impl OpDef {
    /// Has a pipeline call `repair` on the body of this isolated op after each pass that changed it, before verifying.
    /// This suits a rule that many passes would break and that is easy to restore.
    pub fn repair_after_passes(self, repair: fn(&mut Rewriter)) -> Self {
        self.with(Repair(repair))
    }

    /// Has a pipeline call `protect` on the body of this isolated op before each pass that
    /// [optimizes](crate::Pass::optimizes), and `release` after it. They can put attributes on the ops that must stay
    /// as they are, and take them off again.
    pub fn protect_from_optimization(self, protect: fn(&mut Rewriter), release: fn(&mut Rewriter)) -> Self {
        self.with(Protection { protect, release })
    }
}

pub(crate) fn protect_ops(rw: &mut Rewriter) -> Result<()> {
    run_hooks(rw, |def, _| Some(def.interface::<Protection>()?.protect))
}

pub(crate) fn release_ops(rw: &mut Rewriter) -> Result<()> {
    run_hooks(rw, |def, _| Some(def.interface::<Protection>()?.release))
}

pub(crate) fn repair_changed_bodies(rw: &mut Rewriter) -> Result<()> {
    run_hooks(rw, |def, body| {
        let has_changed = body.verified != Some(body.version());
        if has_changed { Some(def.interface::<Repair>()?.0) } else { None }
    })
}

/// Recurses once for each level of symbol tables, of which the verifier allows only so many.
fn run_hooks(rw: &mut Rewriter, hook_of: fn(&OpDef, &Body) -> Option<Hook>) -> Result<()> {
    let hook = |rw: &Rewriter, op| hook_of(rw.def(op), rw.inner(op)?);
    let (tables, mut others): (Vec<_>, Vec<_>) =
        rw.isolated_ops().into_iter().partition(|&op| rw.has(op, Traits::SYMBOL_TABLE));
    others.retain(|&op| hook(rw, op).is_some());
    let run_own = |inner: &mut Rewriter| {
        let hook = inner.owner().and_then(|(outer, op)| hook_of(outer.def(op), inner));
        hook.into_iter().for_each(|hook| hook(inner));
        Ok(())
    };
    rw.enter_all(&others, run_own)?;
    tables.into_iter().try_for_each(|op| {
        rw.enter(op, |inner| inner.catching_panics(run_own).and_then(|()| run_hooks(inner, hook_of)))
    })
}
