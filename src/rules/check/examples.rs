//! Tries a rule on a checker's examples: applies it at one op, and interprets the function around that before and after.

use super::numbers::show;
use super::report::Verdict;
use super::sample::{Constant, Op, Origin, Sample};
use super::trial::Trial;
use crate::drivers::{Attempt, Explain, Failure};
use crate::eval::{self, Datum, Halt, Interpreter};
use crate::rules::fast_math::Tolerance;
use crate::{Body, Module, OpId, Rewriter, Traits, Type, builtin, convert};

/// The most ops of the examples that one rule is applied at, and tried at.
const MAX_REWRITES: usize = 8;
const MAX_TRIES: usize = 200;

/// A rule that has passed already gets one try for so many of the checker's cases.
const TRY_COST: usize = 1000;

/// How many of a checker's cases one run of a function counts for, and the least and the most runs after a rewrite.
const RUN_COST: usize = 16;
const RUNS: std::ops::RangeInclusive<usize> = 8..=500;

/// While no run has told anything, as when floats were out of range, there are up to this many times as many.
const PATIENCE: usize = 10;

const MAX_STEPS: u64 = 20_000;

/// An op of a function.
struct Site {
    /// The isolated ops that lead from the module's body to the function, which is the last.
    path: Vec<OpId>,
    op: OpId,
    function: String,
    parameters: Vec<Type>,
    place: crate::Loc,
}

impl Site {
    /// The op alone, with its constant operands, and inputs for the others.
    fn sample(&self, module: &Module) -> Option<Sample> {
        let body = self.path.iter().try_fold(module.body(), |body, &holder| body.inner(holder))?;
        if !body.regions(self.op).is_empty() || body.has(self.op, Traits::TERMINATOR) {
            return None;
        }
        let kind = body.kind(self.op);
        let mut sample = Sample::default();
        let origin = |operand| match eval::constant(body, operand) {
            Some(datum) => Origin::Constant(kind, Constant::Fixed(datum)),
            None => Origin::Input,
        };
        let operands = body.operands(self.op).iter().map(|&value| sample.push(body.ty(value), origin(value))).collect();
        let results = body.results(self.op).map(|value| sample.push(body.ty(value), Origin::Result)).collect();
        sample.ops.push(Op { kind, attrs: body.attrs(self.op), operands, results });
        Some(sample)
    }
}

impl Trial<'_> {
    /// The verdict of the samples that the checker makes up, unless an example shows more.
    pub(super) fn judge_with_examples(&mut self) -> (Verdict, String) {
        let mut outcome = self.judge();
        let max_tries = if outcome.0 == Verdict::Passed { self.checker.cases / TRY_COST } else { MAX_TRIES };
        let mut tries = 0;
        let mut rewrites = 0;
        for module in self.checker.examples.iter().filter(|_| max_tries > 0) {
            for site in self.sites(module.body(), &[]) {
                if outcome.0 == Verdict::Wrong || tries >= max_tries || rewrites == MAX_REWRITES {
                    return outcome;
                }
                tries += 1;
                let Some(mut found) = self.try_site(module, &site) else { continue };
                // The interpreter runs neither a subgroup nor the seams of a conversion, but a sample may have both.
                if found.0 == Verdict::NotEvaluated {
                    found = site.sample(module).and_then(|sample| self.judge_sample(sample)).unwrap_or(found);
                }
                rewrites += 1;
                if found.0 > outcome.0 {
                    outcome = found;
                }
            }
        }
        outcome
    }

    /// The ops that the rule's root may be. Recurses as deep as isolated ops nest, which the readers limit.
    fn sites(&self, body: &Body, path: &[OpId]) -> Vec<Site> {
        let mut sites = Vec::new();
        for holder in body.isolated_ops() {
            let Some(inner) = body.inner(holder) else { continue };
            let path = [path, &[holder]].concat();
            let Some(name) = body.symbol_name(holder).filter(|_| body.has(holder, Traits::FUNCTION)) else {
                sites.extend(self.sites(inner, &path));
                continue;
            };
            sites.extend(inner.walk().filter(|&op| self.rule.root.admits(inner.def(op))).map(|op| Site {
                path: path.clone(),
                op,
                function: self.cx.str(name).into(),
                parameters: inner.types_of(inner.parameters()),
                place: inner.loc(op),
            }));
        }
        sites
    }

    /// `None` if the rule does not apply there.
    fn try_site(&mut self, before: &Module, site: &Site) -> Option<(Verdict, String)> {
        let mut after = before.clone();
        let settings = self.checker.settings_for(self.index_width);
        let mut rw = Rewriter::new(self.cx, &mut after.top);
        rw.settings = Some(&settings);
        let outcome = rw.enter(before.op().1, |rw| self.apply_at(rw, &site.path, site.op));
        let place = crate::Error::at(self.cx, site.place, "it was applied here");
        let wrong = |what: String| Some((Verdict::Wrong, format!("{what}\n  in @{}: {place}", site.function)));
        match outcome {
            Ok(()) => {}
            Err(Failure::Refused(_)) => return None,
            Err(Failure::Fatal(error)) => return wrong(error.diagnostics()[0].message.clone()),
        }
        // One step of a conversion may leave ops that wait for their surroundings to be converted.
        if !self.rule.options.converts
            && let Err(error) = after.verify()
            && before.verify().is_ok()
        {
            return wrong(format!("it builds invalid IR: {}", error.diagnostics()[0].message));
        }
        match self.compare_runs([before.clone(), after].map(|module| self.runnable(module)), site) {
            Ok(0) => Some((Verdict::NotEvaluated, format!("the example @{} cannot be run", site.function))),
            Ok(_) => Some((Verdict::Passed, String::new())),
            Err(difference) => wrong(difference),
        }
    }

    fn apply_at(&self, rw: &mut Rewriter, path: &[OpId], op: OpId) -> Attempt {
        match path.split_first() {
            Some((&holder, rest)) => rw.enter(holder, |inner| self.apply_at(inner, rest, op)),
            None => convert::apply_alone(rw, &self.checker.types, &self.pattern, op, Explain::No),
        }
    }

    /// The module with its `F.meaning` functions in place of the declared ones, and without the casts that change nothing.
    fn runnable(&self, mut module: Module) -> Module {
        module.edit(|rw| self.make_runnable(rw));
        module
    }

    fn make_runnable(&self, rw: &mut Rewriter) {
        let cx = self.cx;
        for op in rw.isolated_ops() {
            rw.enter(op, |inner| self.make_runnable(inner));
        }
        for op in rw.isolated_ops() {
            let declared = rw.symbol_name(op).and_then(|name| cx.str(name).strip_suffix(".meaning"));
            if let Some((name, declaration)) = declared.and_then(|name| Some((name, rw.symbol(cx.name(name))?))) {
                rw.erase(declaration);
                rw.set_attr(op, "sym_name", cx.string_attr(name));
            }
        }
        // Numbers differ by their widths and formats, and the other types by what they hold.
        let form = |ty: Type| {
            let zero = Datum::zero(cx, ty)
                .map(|zero| if ty.element(cx) == Type::INDEX { zero.resize_ints(self.index_width) } else { zero });
            (zero, ty.shape(cx).unwrap_or_default().iter().product::<i64>())
        };
        for op in Vec::from_iter(rw.walk().filter(|&op| rw.kind(op) == builtin::CAST)) {
            if let (&[input], 1) = (rw.operands(op), rw.results(op).len())
                && form(rw.ty(input)) == form(rw.ty(rw.result(op, 0)))
            {
                rw.replace(op, &[input]);
            }
        }
    }

    /// On how many inputs the two modules were seen to agree, or how they differ on one.
    fn compare_runs(&mut self, [before, after]: [Module; 2], site: &Site) -> Result<usize, String> {
        let Some(domains) = self.domains(site.parameters.clone(), false) else { return Ok(0) };
        let interpreter = Interpreter::default().step_limit(MAX_STEPS).index_width(self.index_width);
        let runs =
            if domains.is_empty() { 1 } else { (self.checker.cases / RUN_COST).clamp(*RUNS.start(), *RUNS.end()) };
        let listed = |data: &[Datum]| Vec::from_iter(data.iter().map(show)).join(", ");
        let mut compared = 0;
        for run in 0..runs * PATIENCE {
            if run >= runs && compared > 0 {
                break;
            }
            let inputs = self.draw(&domains, Vec::new());
            let Ok(old) = interpreter.run(&before, &site.function, &inputs) else { continue };
            let Some(tolerance) = Tolerance::of_function(&inputs, &old, self.rule.options.inexact) else { continue };
            // A lowering may return several results as one composite.
            let unpacked = |new: Vec<Datum>| match &new[..] {
                [whole] if old.len() > 1 => whole.lanes(old.len()).cloned().collect(),
                _ => new,
            };
            let what = match interpreter.run(&after, &site.function, &inputs).map(unpacked) {
                Ok(new) if new.len() == old.len() && new.iter().zip(&old).all(|(a, b)| tolerance.accepts(a, b)) => {
                    compared += 1;
                    continue;
                }
                Ok(new) => format!("gives {}", listed(&new)),
                Err(Halt::Undefined(_)) => "has undefined behaviour".into(),
                Err(Halt::Aborted(_)) => "aborts".into(),
                Err(_) => continue,
            };
            return Err(format!("the function {what} in place of {}\n  for ({})", listed(&old), listed(&inputs)));
        }
        Ok(compared)
    }
}
