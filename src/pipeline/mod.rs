//! Passes, their options, and pipelines that run them and verify what they leave.

mod def;
mod run;

pub use def::{PassDef, PassOptions};
pub use run::{PassEvent, Pipeline, PipelineRun};

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, ErrorKind, Loc, OpId, OpKind, Result, Rewriter, Traits};

type BodyFn = Box<dyn Fn(&mut Rewriter) -> Result<()> + Send + Sync>;
type OpFn = Box<dyn Fn(&mut Rewriter, OpId) -> Result<()> + Send + Sync>;

enum Action {
    Functions(BodyFn),
    Bodies(BodyFn),
    Outermost(BodyFn),
    Op(OpKind, OpFn),
    Root(OpFn),
    Sequence(Vec<Pass>),
    Nested(OpKind, Vec<Pass>),
}

/// A transformation, built once and run on any number of modules.
///
/// ```
/// use spirula::{Context, Module, Pass, Pipeline};
///
/// let drop_dead_ops = Pass::on_bodies("drop-dead-ops", |rw| {
///     for op in rw.walk().collect::<Vec<_>>().into_iter().rev() {
///         if rw.is_dead(op) {
///             rw.erase(op);
///         }
///     }
///     Ok(())
/// });
/// Pipeline::new([drop_dead_ops]).run(&mut Module::new(&Context::new([])))?;
/// # Ok::<(), spirula::Error>(())
/// ```
pub struct Pass {
    name: String,
    action: Action,
    repairs_types: bool,
    from_user: bool,
    optimizes: bool,
    is_verified_whole: bool,
}

impl Pass {
    fn new(name: &str, action: Action) -> Self {
        Self {
            name: name.to_owned(),
            action,
            repairs_types: false,
            from_user: false,
            optimizes: false,
            is_verified_whole: false,
        }
    }

    /// Runs on the body of each function that has one, however deeply nested, in parallel.
    pub fn on_functions(name: &str, run: impl Fn(&mut Rewriter) -> Result<()> + Send + Sync + 'static) -> Self {
        Self::new(name, Action::Functions(Box::new(run)))
    }

    /// Runs on the body of each isolated op, modules too, inner ones first and in parallel.
    pub fn on_bodies(name: &str, run: impl Fn(&mut Rewriter) -> Result<()> + Send + Sync + 'static) -> Self {
        Self::new(name, Action::Bodies(Box::new(run)))
    }

    /// Runs on the body of the op that the pipeline is run on, and leaves the bodies inside it to `run`.
    pub fn on_root(name: &str, run: impl Fn(&mut Rewriter) -> Result<()> + Send + Sync + 'static) -> Self {
        Self::new(name, Action::Outermost(Box::new(run)))
    }

    /// Runs on each isolated op of one kind, inner ones first, with a rewriter for the body that holds the op.
    pub fn on_op(
        name: &str,
        kind: OpKind,
        run: impl Fn(&mut Rewriter, OpId) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, Action::Op(kind, Box::new(run)))
    }

    /// Runs once, on the op that the pipeline is run on, with a rewriter for the body that holds that op.
    pub(crate) fn on_root_op(
        name: &str,
        run: impl Fn(&mut Rewriter, OpId) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, Action::Root(Box::new(run)))
    }

    /// Runs passes in order, each verified and observed like a pass of the pipeline itself.
    pub fn sequence(name: &str, passes: impl IntoIterator<Item = Pass>) -> Self {
        Self::new(name, Action::Sequence(passes.into_iter().collect()))
    }

    /// Has a pipeline verify only after the last pass of a [sequence](Self::sequence), which users know as one pass.
    /// With [shortcuts](crate::Context::set_shortcuts) off, it still verifies after each.
    pub fn verified_whole(self) -> Self {
        Self { is_verified_whole: true, ..self }
    }

    /// Runs passes on each isolated op of one kind directly inside the current op: `func.func(cse)` in a pipeline.
    pub fn nested(kind: OpKind, passes: impl IntoIterator<Item = Pass>) -> Self {
        Self::new("nested", Action::Nested(kind, passes.into_iter().collect()))
    }

    /// Says that the pass takes, and may leave, IR that is well-formed but whose types do not agree.
    pub fn repairs_types(self) -> Self {
        Self { repairs_types: true, ..self }
    }

    /// Says that the pass applies rules that a user gave. Invalid output is then an error in those, and no internal one.
    pub fn applies_user_rules(self) -> Self {
        Self { from_user: true, ..self }
    }

    /// Says that the pass only improves code, so that a dialect may
    /// [keep some ops from it](crate::OpDef::protect_from_optimization). Each pass of a sequence says so for itself.
    pub fn optimizes(self) -> Self {
        Self { optimizes: true, ..self }
    }

    /// The name that errors and timings show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Runs the pass on isolated ops of the rewriter's body, without verifying: for a pass that is made of others.
    pub(crate) fn run(&self, rw: &mut Rewriter, ops: &[OpId]) -> Result<()> {
        match &self.action {
            Action::Functions(run) | Action::Bodies(run) => {
                let everywhere = matches!(self.action, Action::Bodies(_));
                let visit = |inner: &mut Rewriter| {
                    self.run_inside(inner)?;
                    let is_function = inner.owner().is_some_and(|(outer, op)| outer.has(op, Traits::FUNCTION));
                    if (everywhere || is_function) && inner.entry(inner.root()).is_some() {
                        self.guarded(inner, run)?;
                    }
                    Ok(())
                };
                rw.enter_all(ops, visit).map(drop)
            }
            Action::Outermost(run) => rw.enter_all(ops, |inner| self.guarded(inner, run)).map(drop),
            Action::Op(kind, run) => ops.iter().try_for_each(|&op| {
                rw.enter(op, |inner| self.run_inside(inner))?;
                if rw.kind(op) == *kind { self.guarded(rw, |rw| run(rw, op)) } else { Ok(()) }
            }),
            Action::Root(run) => ops.iter().try_for_each(|&op| self.guarded(rw, |rw| run(rw, op))),
            Action::Sequence(passes) => passes.iter().try_for_each(|pass| pass.run(rw, ops)),
            Action::Nested(kind, passes) => passes.iter().try_for_each(|pass| pass.run_below(rw, ops, &[*kind])),
        }
    }

    fn run_inside(&self, rw: &mut Rewriter) -> Result<()> {
        let ops = rw.isolated_ops();
        if ops.is_empty() { Ok(()) } else { self.run(rw, &ops) }
    }

    /// Runs on the ops that `path`, a kind for each level, leads to from `ops`.
    fn run_below(&self, rw: &mut Rewriter, ops: &[OpId], path: &[OpKind]) -> Result<()> {
        let Some((kind, rest)) = path.split_first() else { return self.run(rw, ops) };
        let visit = |inner: &mut Rewriter| {
            let mut ops = inner.isolated_ops();
            ops.retain(|&op| inner.kind(op) == *kind && inner.parent_op(op).is_none());
            self.run_below(inner, &ops, rest)
        };
        rw.enter_all(ops, visit).map(drop)
    }

    /// Makes an internal error name the pass.
    fn guarded(&self, rw: &mut Rewriter, run: impl FnOnce(&mut Rewriter) -> Result<()>) -> Result<()> {
        let result = rw.catching_panics(run);
        result.map_err(|error| match error.is_internal() {
            true => error.note(rw.cx(), Loc::UNKNOWN, format_args!("pass `{}` failed", self.name)),
            false => error.classify(ErrorKind::Unsupported),
        })
    }
}

impl Rewriter<'_> {
    /// Turns a panic into an internal error that names the symbol whose body this is.
    pub(crate) fn catching_panics<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| run(self))).unwrap_or_else(|panic| {
            let why = crate::error::panic_message(&*panic);
            let symbol = self.owner().and_then(|(outer, op)| outer.symbol_name(op));
            let place = symbol.map_or(String::new(), |name| format!(" in @{}", self.cx().str(name)));
            Err(Error::new(format_args!("internal fault{place}: {why}")).internal())
        })
    }
}
