//! Reads the [skeletons](Skeleton) off a rule's pattern.
//!
//! Where the pattern leaves the shape of the IR open, as in the number of results of a branch, the reader makes a choice.
//! It runs once for each sequence of choices.

mod regions;

use rustc_hash::FxHashMap;

use super::attributes;
use super::skeleton::{Op, Origin, Place, Skeleton};
use super::survey::{Obstacle, Survey};
use crate::rules::program::{Elements, Part, ROOT, Register, Rule, Test};
use crate::rules::term::Term;
use crate::{Context, Name, OpKind, Traits};

/// The most skeletons of a pattern, and the most ops of one.
const MAX_SKELETONS: usize = 512;
const MAX_OPS: usize = 64;

/// For each way through the alternatives of the rule's pattern, its skeletons.
pub(super) fn skeletons(cx: &Context, rule: &Rule, survey: &Survey) -> Result<Vec<Vec<Skeleton>>, Obstacle> {
    let root = rule.root.kind().ok_or("it matches ops by their traits")?;
    let mut alternatives = Vec::new();
    let mut count = 0;
    let mut pending = vec![(0, Vec::new())];
    while let Some((mut next, mut taken)) = pending.pop() {
        while next < rule.first_guard {
            let test = &rule.steps[next].test;
            next += 1;
            match *test {
                Test::Jump(target) => next = target,
                Test::Fork(other) => pending.push((other, taken.clone())),
                _ => taken.push(test),
            }
        }
        let mut skeletons = Vec::new();
        let mut script = Some(Vec::new());
        while let Some(choices) = script {
            count += 1;
            if count > MAX_SKELETONS {
                return Err(format!("its pattern has more than {MAX_SKELETONS} alternatives"));
            }
            let mut reader = Reader::new(cx, rule, survey, &taken, choices);
            reader.op(root, ROOT, false, 0)?;
            skeletons.push(reader.skeleton);
            script = next_choices(reader.choices);
        }
        alternatives.push(skeletons);
    }
    Ok(alternatives)
}

/// One choice: the answer that is taken, and how many there are.
type Choice = (usize, usize);

fn next_choices(mut choices: Vec<Choice>) -> Option<Vec<Choice>> {
    while choices.pop_if(|&mut (taken, count)| taken + 1 == count).is_some() {}
    choices.last_mut()?.0 += 1;
    Some(choices)
}

/// What the pattern asks of the term in one register, and in all those that must equal it.
#[derive(Clone, Default)]
struct Demands<'r> {
    /// The op that defines it, which of its results it is, and the op's register.
    definition: Option<(OpKind, u32, Register)>,
    operands: Option<Elements>,
    attrs: Vec<(Name, Register)>,
    type_variable: Option<Register>,
    number: Option<Register>,
    literal: Option<&'r Term>,
    /// The items of a list.
    items: Option<Elements>,
    /// The register of an op's list of regions, and that of a region's list of statements.
    regions: Option<Register>,
    statements: Option<Register>,
    /// Whether those statements are only the last of the region's.
    is_open: bool,
    /// What a statement must be.
    statement: Option<OpKind>,
}

/// Makes the skeleton for one way through a pattern.
struct Reader<'a> {
    cx: &'a Context,
    rule: &'a Rule,
    survey: &'a Survey,
    /// A union-find forest of the registers that must be equal.
    parents: Vec<Register>,
    demands: Vec<Demands<'a>>,
    /// The value, and the results of the op, that each register has been given.
    values: FxHashMap<Register, usize>,
    results: FxHashMap<Register, Vec<usize>>,
    skeleton: Skeleton,
    /// The choices to make, after which each gets its first answer, and how many have been made.
    choices: Vec<Choice>,
    chosen: usize,
    /// The block that new ops go into.
    home: Option<usize>,
}

impl<'a> Reader<'a> {
    fn new(cx: &'a Context, rule: &'a Rule, survey: &'a Survey, tests: &[&'a Test], choices: Vec<Choice>) -> Self {
        let mut reader = Self {
            cx,
            rule,
            survey,
            parents: (0..rule.registers).collect(),
            demands: vec![Demands::default(); rule.registers as usize],
            values: FxHashMap::default(),
            results: FxHashMap::default(),
            skeleton: Skeleton::default(),
            choices,
            chosen: 0,
            home: None,
        };
        for test in tests {
            if let Test::Same(a, b)
            | Test::Copy { from: a, into: b }
            | Test::Defined { value: a, result: None, op: b, .. } = **test
            {
                let a = reader.leader(a);
                let b = reader.leader(b);
                reader.parents[a.max(b) as usize] = a.min(b);
            }
        }
        tests.iter().for_each(|test| reader.note(test));
        reader
    }

    /// A number below `count`. Each gets a skeleton.
    fn choose(&mut self, count: usize) -> usize {
        if self.chosen == self.choices.len() {
            self.choices.push((0, count));
        }
        self.chosen += 1;
        self.choices[self.chosen - 1].0
    }

    fn leader(&self, mut register: Register) -> Register {
        while self.parents[register as usize] != register {
            register = self.parents[register as usize];
        }
        register
    }

    fn of(&self, register: Register) -> &Demands<'a> {
        &self.demands[self.leader(register) as usize]
    }

    fn of_mut(&mut self, register: Register) -> &mut Demands<'a> {
        let leader = self.leader(register);
        &mut self.demands[leader as usize]
    }

    /// A test that is not noted here is left to the machine, which runs the whole pattern on each instance.
    fn note(&mut self, test: &'a Test) {
        match *test {
            Test::Defined { value, kind, result, op } => {
                self.of_mut(value).definition = Some((kind, result.unwrap_or(0), op));
            }
            Test::Operands { op, into, .. } => self.of_mut(op).operands = Some(into),
            Test::Literal(register, ref literal) => self.of_mut(register).literal = Some(literal),
            Test::Project { from, part: Part::Type { .. }, into } => self.of_mut(from).type_variable = Some(into),
            Test::Project { from, part: Part::Scalar, into } => self.of_mut(from).number = Some(into),
            Test::Project { from, part: Part::Attribute { key, .. }, into } => {
                self.of_mut(from).attrs.push((key, into))
            }
            Test::Elements { list, into } => self.of_mut(list).items = Some(into),
            Test::Is(op, ref selector) => self.of_mut(op).statement = selector.kind(),
            Test::Project { from, part: Part::Regions, into } => self.of_mut(from).regions = Some(into),
            Test::Project { from, part: ref part @ (Part::Statements | Part::Terminator), into } => {
                self.of_mut(from).statements = Some(into);
                self.of_mut(from).is_open = matches!(part, Part::Terminator);
            }
            _ => {}
        }
    }

    /// Adds an op and those below it, and gives its results. If the rule has a name for an op that this one feeds, then
    /// `is_reachable`: the result may use this op too.
    fn op(
        &mut self,
        kind: OpKind,
        register: Register,
        is_reachable: bool,
        depth: usize,
    ) -> Result<Vec<usize>, Obstacle> {
        let register = self.leader(register);
        if let Some(results) = self.results.get(&register) {
            return Ok(results.clone());
        }
        if depth + self.skeleton.ops.len() > MAX_OPS {
            return Err(format!("its pattern has more than {MAX_OPS} ops"));
        }
        let def = self.cx.op_def(kind).ok_or("it matches an unknown op")?;
        let counts = &def.compiled(self.cx).counts;
        let has_regions = counts.regions.1 > 0;
        if !def.can_evaluate() && !has_regions {
            return Err(format!("`{}` cannot be evaluated", def.name()));
        }
        let demands = self.of(register).clone();
        let is_fixed = counts.operands.0 == counts.operands.1;
        let operand_registers = match demands.operands {
            given if is_fixed => Elements::registers(given, counts.operands.0),
            Some(given) if given.rest.is_none() => Elements::registers(Some(given), 0),
            _ => return Err("it matches any number of operands".into()),
        };
        if counts.results.0 != counts.results.1 && !has_regions {
            return Err(format!("`{}` has any number of results", def.name()));
        }

        let is_named = self.rule.variables.iter().any(|variable| self.leader(variable.1) == register);
        let is_reachable = is_reachable || is_named;
        // The root goes away, so its name leads to the ops below only through its operands.
        let reaches_operands = is_reachable && (depth > 0 || self.survey.reuses_operands);
        let mut operands = Vec::new();
        for operand in operand_registers {
            operands.push(self.operand(kind, operand, reaches_operands, depth)?);
        }
        let named = Vec::from_iter(demands.attrs.iter().map(|&(key, held)| (key, self.of(held).literal)));
        let dictionaries = attributes::dictionaries(self.cx, self.rule, self.survey, def, &named, is_reachable)?;
        let (regions, result_count) = match has_regions {
            true => self.regions(def, register, is_reachable, depth)?,
            false => (Vec::new(), counts.results.0),
        };
        let only_result = Some(register).filter(|_| result_count == 1);
        let results = Vec::from_iter((0..result_count).map(|_| self.push(Origin::Result, only_result, kind)));
        let home = self.home;
        self.skeleton.ops.push(Op { kind, operands, results: results.clone(), dictionaries, home, regions });
        self.results.insert(register, results.clone());
        Ok(results)
    }

    fn operand(
        &mut self,
        user: OpKind,
        register: Option<Register>,
        is_reachable: bool,
        depth: usize,
    ) -> Result<usize, Obstacle> {
        let Some(register) = register.map(|register| self.leader(register)) else {
            return Ok(self.input(None, user));
        };
        if let Some(&value) = self.values.get(&register) {
            return Ok(value);
        }
        let Demands { definition, number, .. } = *self.of(register);
        let value = match (definition, number) {
            (Some((kind, _, op)), _) if self.is_any_constant(kind, op) => {
                self.push(Origin::Constant(register), Some(register), kind)
            }
            (Some((kind, result, op)), _) => {
                let results = self.op(kind, op, is_reachable, depth + 1)?;
                *results.get(result as usize).ok_or("it matches a result that an op does not have")?
            }
            (None, Some(number)) => self.push(Origin::Constant(self.leader(number)), Some(register), user),
            (None, None) => self.input(Some(register), user),
        };
        self.values.insert(register, value);
        Ok(value)
    }

    /// Whether the op in `register` is a constant whose value the pattern leaves open, as in `k @ arith.constant`.
    fn is_any_constant(&self, kind: OpKind, register: Register) -> bool {
        let Some(def) = self.cx.op_def(kind).filter(|def| def.has(Traits::CONSTANT)) else { return false };
        self.of(register).attrs.is_empty() && def.compiled(self.cx).attrs.iter().any(|attr| !attr.optional)
    }

    /// A value that may be anything. If the rule can ask whether it is a constant, it also is one in another skeleton.
    fn input(&mut self, register: Option<Register>, user: OpKind) -> usize {
        let is_constant = self.survey.asks_for_constants && self.choose(2) == 1;
        let unused_register = self.rule.registers + self.skeleton.values.len() as Register;
        self.push(if is_constant { Origin::Constant(unused_register) } else { Origin::Input }, register, user)
    }

    fn push(&mut self, origin: Origin, register: Option<Register>, user: OpKind) -> usize {
        let type_variable = register.and_then(|register| self.of(register).type_variable).map(|held| self.leader(held));
        let named_type = match type_variable.and_then(|held| self.of(held).literal) {
            Some(&Term::Type(ty)) => Some(ty),
            _ => None,
        };
        self.skeleton.values.push(Place { origin, type_variable, named_type, user });
        self.skeleton.values.len() - 1
    }
}
