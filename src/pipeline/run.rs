//! Runs passes in order, and verifies the module before the first and after each.

use std::any::Any;

use super::Action;
use crate::interfaces::{protect_ops, release_ops, repair_changed_bodies};
use crate::ir::Settings;
use crate::verify::{Invariants, Level, mark_verified, symbol_at_fault, verify};
use crate::{Error, Loc, Module, OpKind, Pass, Result, Rewriter, View};

/// A moment in a pipeline's run, as [`Pipeline::run_observed`] reports it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum PassEvent {
    /// A pass is about to run.
    Before,
    /// A pass has run, and what it left is yet to be verified.
    After,
}

/// Passes in order. One pipeline serves any number of modules, from any number of threads.
pub struct Pipeline {
    passes: Vec<Pass>,
    settings: Settings<'static>,
    verify_each: bool,
}

/// A pass that is made of no others.
struct Step<'a> {
    pass: &'a Pass,
    /// The kinds of the ops that it is nested in.
    path: Vec<OpKind>,
    /// The pass that ends with this step, and so answers for the IR after it. If there is none, that is not verified.
    ends: Option<&'a Pass>,
}

fn flatten<'a>(passes: &'a [Pass], path: &[OpKind], shortcuts: bool, steps: &mut Vec<Step<'a>>) {
    for pass in passes {
        let first = steps.len();
        match &pass.action {
            Action::Sequence(passes) => flatten(passes, path, shortcuts, steps),
            Action::Nested(kind, passes) => flatten(passes, &[path, &[*kind]].concat(), shortcuts, steps),
            _ => steps.push(Step { pass, path: path.to_vec(), ends: Some(pass) }),
        }
        if let Some((last, others)) = steps[first..].split_last_mut().filter(|_| pass.is_verified_whole && shortcuts) {
            others.iter_mut().for_each(|step| step.ends = None);
            last.ends = Some(pass);
        }
    }
}

impl Pipeline {
    /// A pipeline of these passes.
    pub fn new(passes: impl IntoIterator<Item = Pass>) -> Self {
        Self { passes: passes.into_iter().collect(), settings: Settings::default(), verify_each: true }
    }

    /// Gives the passes a value, such as a target, which [`View::setting`] finds by its type.
    pub fn set<T: Any + Send + Sync>(&mut self, setting: T) -> &mut Self {
        self.settings.values.insert(setting);
        self
    }

    /// Chooses whether to verify after every pass, as by default, or only after the last.
    pub fn verify_each(&mut self, verify_each: bool) -> &mut Self {
        self.verify_each = verify_each;
        self
    }

    /// Verifies the module and runs the passes. After an error the module is in no defined state.
    pub fn run(&self, module: &mut Module) -> Result<()> {
        self.run_observed(module, |_, _, _| {})
    }

    /// Runs as [`run`](Self::run) does, and calls `observe` around each pass, to time it or to print the IR.
    pub fn run_observed(&self, module: &mut Module, observe: impl FnMut(PassEvent, &Pass, &Module)) -> Result<()> {
        self.prepare().run_observed(module, observe)
    }

    /// A run that can be given settings or passes of its own, which other runs do not see.
    pub fn prepare(&self) -> PipelineRun<'_> {
        PipelineRun { passes: &self.passes, settings: Settings::within(&self.settings), verify_each: self.verify_each }
    }
}

/// One run of a [`Pipeline`].
pub struct PipelineRun<'a> {
    passes: &'a [Pass],
    settings: Settings<'a>,
    verify_each: bool,
}

impl<'a> PipelineRun<'a> {
    /// Gives the passes a value, which hides the pipeline's of the same type.
    pub fn set<T: Any + Send + Sync>(mut self, setting: T) -> Self {
        self.settings.values.insert(setting);
        self
    }

    /// Runs these passes in place of the pipeline's.
    pub fn passes(self, passes: &'a [Pass]) -> Self {
        Self { passes, ..self }
    }

    /// As [`Pipeline::run`].
    pub fn run(&self, module: &mut Module) -> Result<()> {
        self.run_observed(module, |_, _, _| {})
    }

    fn run_observed(&self, module: &mut Module, mut observe: impl FnMut(PassEvent, &Pass, &Module)) -> Result<()> {
        let mut steps = Vec::new();
        flatten(self.passes, &[], module.cx().shortcuts(), &mut steps);
        let repairs = |index: usize| steps.get(index).is_some_and(|step| step.pass.repairs_types);
        let mut invariants = (!steps.is_empty()).then(Invariants::default);
        let mut check = |module: &mut Module, typed| check(module, typed, invariants.as_mut());
        // Until the types have been right once, what goes wrong may be the input's doing.
        let mut input_fault = check(module, true).err();
        if let Some(fault) = input_fault.take_if(|_| !repairs(0)) {
            return Err(fault);
        } else if input_fault.is_some() {
            check(module, false)?;
        }
        for (index, Step { pass, path, ends }) in steps.iter().enumerate() {
            observe(PassEvent::Before, pass, module);
            self.run_step(module, pass, path)
                .map_err(|error| input_fault.take_if(|_| error.is_internal()).unwrap_or(error))?;
            observe(PassEvent::After, pass, module);
            let is_last = index + 1 == steps.len();
            if let Some(ended) = ends.filter(|_| self.verify_each || is_last) {
                let typed = !repairs(index + 1) && (!is_last || !repairs(index));
                // Of the passes since the last check, one that runs a user's rules is the likeliest to be at fault.
                let suspect = steps.iter().map(|step| step.pass).find(|pass| !self.verify_each && pass.from_user);
                check(module, typed)
                    .map_err(|error| blame(error, module, suspect.unwrap_or(ended), typed, input_fault.is_none()))?;
                input_fault = input_fault.filter(|_| !typed);
            }
            if self.verify_each && !is_last {
                compact(module)?;
            }
        }
        Ok(())
    }

    fn run_step(&self, module: &mut Module, pass: &Pass, path: &[OpKind]) -> Result<()> {
        let (cx, op) = (module.cx().clone(), module.op().1);
        let mut rw = Rewriter::new(&cx, &mut module.top);
        rw.settings = Some(&self.settings);
        if pass.optimizes {
            protect_ops(&mut rw)?;
        }
        pass.run_below(&mut rw, &[op], path)?;
        if pass.optimizes {
            release_ops(&mut rw)?;
        }
        repair_changed_bodies(&mut rw)
    }
}

fn level(typed: bool) -> Level {
    if typed { Level::Typed } else { Level::WellFormed }
}

fn check(module: &mut Module, typed: bool, invariants: Option<&mut Invariants>) -> Result<()> {
    verify(View::new(&module.top), level(typed))?;
    if typed {
        if let Some(invariants) = invariants {
            invariants.check(View::new(&module.top))?;
        }
        mark_verified(&mut module.top);
    }
    Ok(())
}

fn blame(error: Error, module: &Module, pass: &Pass, typed: bool, input_was_valid: bool) -> Error {
    let (cx, symbol) = (module.cx(), symbol_at_fault(View::new(&module.top), level(typed)));
    let place = symbol.map_or(String::new(), |name| format!(", in @{}", cx.str(name)));
    let error = error.note(cx, Loc::UNKNOWN, format_args!("the IR is invalid after pass `{}`{place}", pass.name));
    if input_was_valid && !pass.from_user { error.internal() } else { error }
}

fn compact(module: &mut Module) -> Result<()> {
    let pass = Pass::on_functions("compact", |rw| {
        rw.compact();
        Ok(())
    });
    module.edit_op(|rw, op| pass.run(rw, &[op]))
}
