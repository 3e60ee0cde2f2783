//! Draws samples for a rule. The ops follow its pattern, and types and attributes are guessed until each op verifies.

mod attributes;
mod regions;
mod types;
mod values;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use self::regions::Layouts;
use super::Checker;
use super::numbers::theme;
use super::outline::Outline;
use super::sample::{Op, Origin, Sample, Successor};
use crate::eval::Datum;
use crate::rules::machine::graph::Ir;
use crate::rules::machine::{Machine, Scratch};
use crate::rules::parts;
use crate::rules::program::{Elements, ROOT, Register, Rule};
use crate::rules::selector::OpSelector;
use crate::rules::term::Term;
use crate::{Attr, Body, Context, OpDef, OpKind, Traits, Type, View};

/// How many guesses one op gets.
const GUESSES: usize = 24;

/// How deep the ops of a sample may depend on each other.
const MAX_DEPTH: usize = 100;

/// All about an op but its values.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Guess {
    kind: OpKind,
    attrs: Attr,
    operands: Vec<Type>,
    results: Vec<Type>,
}

pub(super) struct Generator<'a> {
    checker: &'a Checker,
    cx: &'a Context,
    rule: &'a Rule,
    rng: Rng,
    /// Widths that the rule may be about.
    widths: Vec<u32>,
    verified: FxHashMap<Guess, bool>,
    layouts: Layouts,
    /// The types that the current sample draws on; the first three are the likeliest.
    theme: Vec<Type>,
    draft: Draft,
}

/// The sample that is being drawn, and what it has put in each register so far.
#[derive(Default)]
struct Draft {
    sample: Sample,
    values: FxHashMap<Register, usize>,
    types: FxHashMap<Register, Type>,
    attrs: FxHashMap<Register, Attr>,
    kinds: FxHashMap<Register, OpKind>,
    /// The types that values must have, which are yet to be made.
    expected: FxHashMap<Register, Type>,
    /// The register of the number in each constant that varies, if the pattern binds it.
    constants: Vec<Option<Register>>,
    /// The regions that new ops go into, the innermost last.
    open_regions: Vec<usize>,
    depth: usize,
}

impl<'a> Generator<'a> {
    pub(super) fn new(checker: &'a Checker, rule: &'a Rule, rng: Rng, mentioned: &[Datum]) -> Self {
        let widths = mentioned
            .iter()
            .filter_map(|number| number.as_int()?.to_u64()?.try_into().ok())
            .filter(|width| (2..=128).contains(width))
            .collect();
        Self {
            checker,
            cx: &checker.rules.cx,
            rule,
            rng,
            widths,
            verified: FxHashMap::default(),
            layouts: Layouts::default(),
            theme: Vec::new(),
            draft: Draft::default(),
        }
    }

    pub(super) fn draw(&mut self) -> Option<Sample> {
        self.draft = Draft::default();
        let outline = Outline::new(self.rule, &mut self.rng);
        self.theme = theme(self.cx, &mut self.rng, &self.widths);
        let root = self.selected_op(&outline, &self.rule.root, ROOT)?;
        let results = self.draft.sample.ops[root].results.len();
        self.draft.sample.unused = (results > 1 && self.rng.bool()).then(|| self.rng.usize(..results));
        if !self.rule.tuple.is_empty() {
            self.draft.sample.roots.push(root);
        }
        for &register in self.rule.tuple.iter().filter(|&&register| register != ROOT) {
            let further = self.selected_op(&outline, outline.of(register).selector.as_ref()?, register)?;
            self.draft.sample.roots.push(further);
        }
        self.successors(&outline, root)?;
        Some(std::mem::take(&mut self.draft.sample))
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    /// Adds an op that `selector` admits, and gives its index.
    fn selected_op(&mut self, outline: &Outline, selector: &OpSelector, register: Register) -> Option<usize> {
        if let Some(kind) = selector.kind() {
            return self.op(outline, kind, register);
        }
        let name = outline.leader(outline.of(register).name?);
        if !self.draft.kinds.contains_key(&name) {
            let kind = self.member_of(selector, outline.of(register).operands)?;
            self.draft.kinds.insert(name, kind);
        }
        self.op(outline, self.draft.kinds[&name], register)
    }

    /// One of the ops in a class that can take these operands. Only one that can be run tells anything.
    fn member_of(&mut self, class: &OpSelector, operands: Option<Elements>) -> Option<OpKind> {
        let fixed_count = operands.filter(|operands| operands.rest.is_none()).map(|operands| operands.count as usize);
        let can_run = |def: &&OpDef| def.can_evaluate() && !def.has(Traits::CONSTANT);
        let members = || self.cx.op_defs().iter().filter(|def| class.admits(def));
        let has_runnable = members().any(|def| can_run(&def));
        let fits = |def: &&OpDef| fixed_count.is_none_or(|count| def.compiled(self.cx).counts.operands.allow(count));
        let kinds = Vec::from_iter(members().filter(|def| !has_runnable || can_run(def)).filter(fits).map(OpDef::kind));
        self.rng.choice(kinds)
    }

    /// Adds an op and those that it depends on, and gives its index.
    fn op(&mut self, outline: &Outline, kind: OpKind, register: Register) -> Option<usize> {
        let def = self.cx.op_def(kind).filter(|def| !def.has(Traits::ISOLATED) && self.draft.depth < MAX_DEPTH)?;
        self.draft.depth += 1;
        let operands = self.operand_registers(outline, def, register);
        for &operand in operands.iter().flatten() {
            self.define(outline, operand)?;
        }
        let (guess, layout) = (0..GUESSES).find_map(|_| {
            let guess = self.guess(outline, def, Some(register), &operands, None)?;
            let layout = self.layout(outline, def, register, &guess)?;
            Some((guess, layout))
        })?;
        for &(key, held) in &outline.of(register).attrs {
            if let Some(attr) = guess.attrs.get(self.cx, self.cx.str(key)) {
                self.draft.attrs.insert(outline.leader(held), attr);
            }
        }
        let typed =
            operands.iter().copied().zip(&guess.operands).chain([Some(register)].into_iter().zip(&guess.results));
        for (value, &ty) in typed {
            if let Some(held) = value.and_then(|value| outline.of(value).ty) {
                self.draft.types.insert(outline.leader(held), ty);
            }
        }
        let operand = |(&operand, &ty)| self.operand(outline, def, operand, ty);
        let operands = operands.iter().zip(&guess.operands).map(operand).collect::<Option<_>>()?;
        let regions = self.regions(outline, def, register, &layout)?;
        let op = self.push_op(&guess, operands);
        for region in regions {
            self.draft.sample.regions[region].owner = op;
        }
        self.draft.depth -= 1;
        Some(op)
    }

    /// Adds the op that the pattern says defines `value`, if it says so and the value is not there yet.
    fn define(&mut self, outline: &Outline, value: Register) -> Option<()> {
        if self.draft.values.contains_key(&outline.leader(value)) {
            return Some(());
        }
        let demands = outline.of(value);
        let (op, result) = match (demands.definition, demands.any_definition) {
            (Some((kind, result, op)), _) => (self.op(outline, kind, op)?, result),
            (_, Some((result, op))) => (self.selected_op(outline, outline.of(op).selector.as_ref()?, op)?, result),
            (None, None) => return Some(()),
        };
        let made = *self.draft.sample.ops[op].results.get(result.unwrap_or(0) as usize)?;
        self.draft.values.insert(outline.leader(value), made);
        Some(())
    }

    /// Adds an op to the open region, and gives its index.
    fn push_op(&mut self, guess: &Guess, operands: Vec<usize>) -> usize {
        let sample = &mut self.draft.sample;
        let results = Vec::from_iter(guess.results.iter().map(|&ty| sample.push(ty, Origin::Result)));
        if let Some(&region) = self.draft.open_regions.last() {
            sample.regions[region].ops.push(sample.ops.len());
        }
        sample.ops.push(Op { kind: guess.kind, attrs: guess.attrs, operands, results });
        sample.ops.len() - 1
    }

    /// The register of each operand, or none for one that `...` or a missing list leaves open.
    fn operand_registers(&mut self, outline: &Outline, def: &OpDef, register: Register) -> Vec<Option<Register>> {
        let (least, most) = parts::counts(&def.compiled(self.cx).operands);
        let spare = if parts::has_regions(self.cx, def) { 2 } else { 4 };
        let count = self.rng.usize(least..=most.unwrap_or(least + spare));
        Elements::registers(outline.of(register).operands, count)
    }

    /// Gives the root the successors that it must have, or that the pattern lists. Each leads to a block of its own,
    /// unless the pattern says that two are the same.
    fn successors(&mut self, outline: &Outline, root: usize) -> Option<()> {
        let def = self.cx.op_def(self.draft.sample.ops[root].kind)?;
        let listed = outline.of(ROOT).successors.and_then(|list| outline.of(list).items);
        let edges = Elements::registers(listed, def.compiled(self.cx).counts.successors.0);
        let leaders = Vec::from_iter(edges.iter().map(|edge| edge.map(|edge| outline.leader(edge))));
        for (block, &edge) in leaders.iter().enumerate() {
            if let Some(twin) = leaders[..block].iter().position(|&other| other.is_some() && other == edge) {
                let twin = self.draft.sample.successors[twin].clone();
                self.draft.sample.successors.push(twin);
                continue;
            }
            let passed = edge.and_then(|edge| outline.of(outline.of(edge).passed?).items);
            let mut arguments = Vec::new();
            for register in Elements::registers(passed, self.rng.usize(..3)) {
                register.map_or(Some(()), |register| self.define(outline, register))?;
                let ty = self.known_type(outline, register).unwrap_or_else(|| self.theme[self.rng.usize(..3)]);
                arguments.push(self.operand(outline, def, register, ty)?);
            }
            self.draft.sample.successors.push(Successor { block, arguments });
        }
        // A branch ends its block, so it goes after the ops that make its arguments. They have no regions.
        let sample = &mut self.draft.sample;
        if !sample.successors.is_empty() {
            if !sample.regions.is_empty() || !sample.roots.is_empty() {
                return None;
            }
            sample.ops[root..].rotate_left(1);
        }
        Some(())
    }

    /// Whether an op without regions is valid.
    fn verifies(&mut self, guess: &Guess) -> bool {
        if let Some(&known) = self.verified.get(guess) {
            return known;
        }
        let verifies = self.is_valid(&self.alone(guess));
        self.verified.insert(guess.clone(), verifies);
        verifies
    }

    /// A sample of one op on inputs, with the successors that it must have.
    fn alone(&self, guess: &Guess) -> Sample {
        let mut alone = Sample::default();
        let operands = guess.operands.iter().map(|&ty| alone.push(ty, Origin::Input)).collect();
        let results = guess.results.iter().map(|&ty| alone.push(ty, Origin::Result)).collect();
        alone.ops.push(Op { kind: guess.kind, attrs: guess.attrs, operands, results });
        let successors = self.cx.op_def(guess.kind).map_or(0, |def| def.compiled(self.cx).counts.successors.0);
        alone.successors.extend((0..successors).map(|block| Successor { block, arguments: Vec::new() }));
        alone
    }

    fn is_valid(&self, sample: &Sample) -> bool {
        sample.instantiate(self.cx, &[]).is_some_and(|mut instance| self.checker.verify(&mut instance).is_ok())
    }

    /// Runs `work` on a machine that has no IR, for the way that it reads literals.
    fn with_machine<T>(&self, work: impl FnOnce(&mut Machine) -> T) -> T {
        let body = Body::new(self.cx);
        let graph = Ir { view: View::new(&body), converter: None };
        Scratch::with(|scratch| work(&mut Machine::new(&graph, self.rule, Term::None, scratch)))
    }
}
