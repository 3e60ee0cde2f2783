//! The conversion driver: visits ops from definitions to uses, and converts what a pattern builds before going on.

use super::target::Legality;
use super::{Converter, Target, TypeConverter, reconcile_casts};
use crate::drivers::index::PatternSet;
use crate::drivers::{Action, Attempt, Explain, FactCache, Failure, UNBUILDABLE};
use crate::ir::Change;
use crate::{Context, Error, Loc, Observer, OpId, Pattern, Refusal, Result, Rewriter, builtin};

/// How many patterns in a row may each build the illegal op that the next one converts.
const MAX_STEPS: u32 = 64;

/// How many patterns may apply on behalf of one op of the input.
const MAX_REWRITES_PER_OP: usize = 1 << 18;

/// A failure explains this many ops of a body, and counts the rest.
const MAX_LISTED: usize = 50;

/// A target, a type converter and the patterns that get there.
///
/// ```
/// use spirula::convert::{Conversion, Target, TypeConverter};
/// use spirula::{Context, Dialect, Module, Pattern, Type};
///
/// spirula::ops! {
///     fn definitions;
///     /// Gives an index.
///     OLD = "toy.old": signature("-> (result: index)");
///     /// Gives an integer.
///     NEW = "toy.new": signature("-> (result: int)");
/// }
///
/// let types = TypeConverter::new(|_, ty| Ok(if ty == Type::INDEX { Type::I32 } else { ty }));
/// let lower = Pattern::convert("lower", OLD, |converter, op| converter.rebuild(op, NEW).map(drop));
/// let conversion = Conversion::new(Target::default().legal(NEW), types, [lower]);
///
/// let mut module = Module::new(&Context::new([Dialect::new("toy").ops(definitions())]));
/// module.edit(|rw| {
///     rw.emit(OLD, &[], Type::INDEX);
///     conversion.full(rw)
/// })?;
/// assert!(module.body().walk().all(|op| module.body().kind(op) == NEW));
/// # Ok::<(), spirula::Error>(())
/// ```
#[derive(Clone)]
pub struct Conversion {
    target: Target,
    types: TypeConverter,
    patterns: PatternSet,
}

impl Conversion {
    /// A conversion with these parts.
    pub fn new(target: Target, types: TypeConverter, patterns: impl IntoIterator<Item = Pattern>) -> Self {
        Self { target, types, patterns: PatternSet::new(patterns) }
    }

    /// Converts a body and those inside it. Ops of which the target says nothing are converted if a pattern applies,
    /// and casts stay at the seams. The error lists the illegal ops that are left, and why the patterns refused them.
    pub fn partial(&self, rw: &mut Rewriter) -> Result<()> {
        self.run(rw, Extent::Partial)?.map_or(Ok(()), Err)
    }

    /// Converts as [`partial`](Self::partial) does, but every op that is left must be legal, casts too.
    pub fn full(&self, rw: &mut Rewriter) -> Result<()> {
        self.run(rw, Extent::Full)?.map_or(Ok(()), Err)
    }

    /// Converts as [`partial`](Self::partial) does, but only these ops of the body, and what the patterns build for
    /// them. Each must come before those that it dominates.
    pub fn convert_only(&self, rw: &mut Rewriter, ops: &[OpId]) -> Result<()> {
        if ops.len() > rw.op_bound() / 2 {
            rw.make_room_for_a_copy();
        }
        self.run_on(rw, ops, Extent::Partial)?.into_error(rw.cx()).map_or(Ok(()), Err)
    }

    fn run_on(&self, rw: &mut Rewriter, ops: &[OpId], extent: Extent) -> Result<Run<'_>> {
        if self.patterns.reads_facts {
            // A half-converted body cannot be analysed. The old values keep their meaning, so the first facts serve.
            let facts = FactCache::of(rw);
            return rw.with_setting(facts, |rw| self.legalize_all(rw, ops, extent));
        }
        self.legalize_all(rw, ops, extent)
    }

    fn legalize_all(&self, rw: &mut Rewriter, ops: &[OpId], extent: Extent) -> Result<Run<'_>> {
        if let Some(observer) = rw.setting::<Observer>() {
            observer.introduce(self.patterns.names());
        }
        let outer_journal = rw.journal.replace(Vec::new());
        let mut run = Run { conversion: self, extent, failures: None, failed: 0, listed: Vec::new() };
        let mut converter = Converter::new(rw, &self.types);
        ops.iter().try_for_each(|&op| run.legalize(&mut converter, op))?;
        converter.journal = None;
        converter.finish();
        reconcile_casts(rw);
        rw.journal = outer_journal;
        if extent == Extent::Full && run.failed == 0 {
            run.check_casts(rw);
        }
        Ok(run)
    }

    /// Gives the failures as a value, so that those of one function do not hide another's.
    fn run(&self, rw: &mut Rewriter, extent: Extent) -> Result<Option<Error>> {
        let run = self.run_on(rw, &rw.ops_in_dominance_order(), extent)?;
        let inner = rw.enter_all(&rw.isolated_ops(), |inner| self.run(inner, extent))?;
        Ok(run.into_error(rw.cx()).into_iter().chain(inner.into_iter().flatten()).reduce(Error::and))
    }
}

/// Whether ops of which the target says nothing may be left.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Partial,
    Full,
}

/// The conversion of one body.
struct Run<'c> {
    conversion: &'c Conversion,
    extent: Extent,
    failures: Option<Error>,
    failed: usize,
    /// The place of each op that `failures` lists, and the reasons that it gives.
    listed: Vec<(Loc, Vec<Refusal>)>,
}

fn attempt(pattern: &Pattern, converter: &mut Converter, op: OpId, explain: Explain) -> Attempt {
    converter.before(op);
    match &pattern.action {
        Action::Rewrite(rewrite) => rewrite(converter, op, explain),
        Action::Convert(convert) => convert(converter, op, explain),
        Action::Family(..) => unreachable!("the index gives the members of a family"),
    }
}

/// Tries one pattern on one op, and leaves casts at the seams.
pub(crate) fn apply_alone(
    rw: &mut Rewriter,
    types: &TypeConverter,
    pattern: &Pattern,
    op: OpId,
    explain: Explain,
) -> Attempt {
    let mut converter = Converter::new(rw, types);
    attempt(pattern, &mut converter, op, explain).map(|()| converter.finish())
}

fn first_match<'p>(patterns: &'p PatternSet, converter: &mut Converter, op: OpId) -> Result<Option<&'p Pattern>> {
    match converter.setting::<Observer>() {
        Some(observer) => observer.first_match(converter, op, patterns, attempt),
        None => patterns.first_match(converter, op, attempt),
    }
}

impl Run<'_> {
    fn into_error(self, cx: &Context) -> Option<Error> {
        match self.failed - self.listed.len() {
            0 => self.failures,
            1 => Some(self.failures?.note(cx, Loc::UNKNOWN, "1 more op is left")),
            unlisted => Some(self.failures?.note(cx, Loc::UNKNOWN, format_args!("{unlisted} more ops are left"))),
        }
    }

    fn legalize(&mut self, converter: &mut Converter, op: OpId) -> Result<()> {
        let mut pending = smallvec::SmallVec::<[(OpId, u32); 8]>::from_slice(&[(op, 0)]);
        let mut rewrites = 0;
        while let Some((op, steps)) = pending.pop() {
            if converter.is_gone(op) || converter.kind(op) == builtin::CAST {
                continue;
            }
            let legality = self.conversion.target.legality(converter.view(), op);
            if matches!(legality, Legality::Legal) {
                continue;
            }
            let loc = converter.loc(op);
            let Some(fired) = first_match(&self.conversion.patterns, converter, op)? else {
                self.give_up(converter, op, legality);
                continue;
            };
            rewrites += 1;
            if steps == MAX_STEPS || rewrites == MAX_REWRITES_PER_OP {
                let message = format!("the conversion does not end: `{}` keeps making illegal ops", fired.name());
                return Err(Error::at(converter.cx(), loc, message));
            }
            // An op of which the target says nothing is done once a pattern has changed it in place.
            if !matches!(legality, Legality::Unknown) && !converter.is_gone(op) {
                pending.push((op, steps + 1));
            }
            let mut changes = converter.journal.take().unwrap_or_default();
            for change in changes.drain(..).rev() {
                match change {
                    Change::Created(new) => pending.push((new, steps + 1)),
                    Change::Replaced(old, new) => converter.forward(old, new),
                    _ => {}
                }
            }
            converter.journal = Some(changes);
        }
        Ok(())
    }

    fn give_up(&mut self, converter: &mut Converter, op: OpId, legality: Legality) {
        let why = match legality {
            Legality::Illegal(None) => " that was explicitly marked illegal".to_owned(),
            Legality::Illegal(Some(why)) => format!(": {why}"),
            _ if self.extent == Extent::Full => String::new(),
            _ => return,
        };
        self.failed += 1;
        if self.failed > MAX_LISTED {
            return;
        }
        let (cx, loc) = (converter.cx(), converter.loc(op));
        let refusals = self.refusals(converter, op);
        // Unrolling and fusion give many ops one place, and the same reasons would be shown for each.
        let entry = (loc, Vec::from_iter(refusals.iter().map(|(_, refusal)| refusal.clone())));
        if !refusals.is_empty() && self.listed.contains(&entry) {
            return;
        }
        self.listed.push(entry);
        let mut error =
            Error::at(cx, loc, format_args!("failed to legalize operation '{}'{why}", converter.def(op).name()));
        for (name, refusal) in refusals {
            error = error.note(cx, Loc::UNKNOWN, format_args!("`{name}` refused it: {refusal}"));
        }
        self.add(error);
    }

    /// Each pattern for the op, and why it refused. A rule that failed only in its result was the one meant for the op,
    /// so then the others are left out.
    fn refusals(&self, converter: &mut Converter, op: OpId) -> Vec<(String, Refusal)> {
        let mut refusals = Vec::new();
        for pattern in self.conversion.patterns.rooted_at(converter.def(op)) {
            let Err(Failure::Refused(refusal)) = attempt(pattern, converter, op, Explain::Yes) else { break };
            refusals.push((pattern.name().to_owned(), refusal));
        }
        let was_meant = |(_, refusal): &(String, Refusal)| refusal.starts_with(UNBUILDABLE);
        if refusals.iter().any(was_meant) {
            refusals.retain(was_meant);
        }
        refusals
    }

    fn check_casts(&mut self, rw: &Rewriter) {
        let is_legal = |op| matches!(self.conversion.target.legality(rw.view(), op), Legality::Legal);
        let left: Vec<OpId> = rw.walk().filter(|&op| rw.kind(op) == builtin::CAST && !is_legal(op)).collect();
        self.failed += left.len();
        for &cast in left.iter().take(MAX_LISTED) {
            let spell = |values: &mut dyn Iterator<Item = crate::Value>| {
                values.map(|value| rw.cx().display(rw.ty(value)).to_string()).collect::<Vec<_>>().join(", ")
            };
            let from = spell(&mut rw.inputs(cast));
            let to = spell(&mut rw.results(cast));
            let mut error = Error::at(rw.cx(), rw.loc(cast), format_args!("a cast from ({from}) to ({to}) is left"));
            if let Some(user) = rw.results(cast).flat_map(|value| rw.users(value)).next() {
                error = error.note(rw.cx(), rw.loc(user), format_args!("'{}' needs it", rw.def(user).name()));
            }
            self.listed.push((rw.loc(cast), Vec::new()));
            self.add(error);
        }
    }

    fn add(&mut self, error: Error) {
        self.failures = Some(match self.failures.take() {
            Some(earlier) => earlier.and(error),
            None => error,
        });
    }
}
