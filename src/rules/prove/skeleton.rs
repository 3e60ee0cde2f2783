//! The most general IR that a pattern matches, without its types: each variable is an input or a constant of its own.

use rustc_hash::FxHashMap;

use super::attributes;
use super::survey::{Obstacle, Survey};
use crate::analysis::Bits;
use crate::eval::{self, Datum};
use crate::num::Int;
use crate::rules::check::{Instance, SINK};
use crate::rules::parts;
use crate::rules::program::{Elements, Part, ROOT, Register, Rule, Test};
use crate::rules::term::Term;
use crate::{Attr, Body, Context, Name, NewOp, OpDef, OpKind, Point, Type, Value};

/// The most ways through a pattern's alternatives, and the most ops of one.
const MAX_ALTERNATIVES: usize = 256;
const MAX_OPS: usize = 64;

#[derive(Default)]
pub(super) struct Skeleton {
    pub values: Vec<Place>,
    /// Each op comes after those that give its operands, so the root is the last.
    pub ops: Vec<Op>,
}

/// A value of a skeleton.
pub(super) struct Place {
    pub origin: Origin,
    /// The variable that the pattern binds its type to, and the type if the pattern spells it out.
    pub type_variable: Option<Register>,
    pub named_type: Option<Type>,
    /// The first op that uses or gives it. A constant is of that op's dialect.
    pub user: OpKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Input,
    Result,
    /// A constant, with the variable that holds its number.
    Constant(Register),
}

/// An op, whose operands and results are indices of values.
pub(super) struct Op {
    pub kind: OpKind,
    pub operands: Vec<usize>,
    pub results: Vec<usize>,
    /// Each dictionary of attributes that it may have.
    pub dictionaries: Vec<Attr>,
}

/// A type for each value of a skeleton, and a dictionary for each op.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Typing {
    pub types: Vec<Type>,
    pub dictionaries: Vec<Attr>,
}

/// What gives a value that no op of the skeleton gives.
#[derive(Clone)]
pub(super) enum Source {
    Argument,
    Constant(Datum),
    /// An argument with these bits cleared and these set, so that an analysis knows them.
    Masked {
        zeros: Int,
        ones: Int,
    },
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
}

impl Skeleton {
    /// One skeleton for each way through the alternatives of the rule's pattern.
    pub(super) fn all(cx: &Context, rule: &Rule, survey: &Survey) -> Result<Vec<Self>, Obstacle> {
        let root = rule.root.kind().ok_or("it matches ops by their traits")?;
        let mut skeletons = Vec::new();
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
            if skeletons.len() == MAX_ALTERNATIVES {
                return Err(format!("its pattern has more than {MAX_ALTERNATIVES} alternatives"));
            }
            let mut reader = Reader::new(cx, rule, survey, &taken);
            reader.op(root, ROOT, false, 0)?;
            skeletons.push(reader.skeleton);
        }
        Ok(skeletons)
    }

    /// The IR, and its value for each of the skeleton's. `sources` has an entry for each too, which results ignore. The
    /// results of the root are used, but for those in `unused`. It is `None` if a dialect cannot spell a source.
    pub(super) fn build(
        &self,
        cx: &Context,
        typing: &Typing,
        sources: &[Source],
        unused: &[usize],
    ) -> Option<(Instance, Vec<Value>)> {
        let free = Vec::from_iter((0..self.values.len()).filter(|&index| self.values[index].origin != Origin::Result));
        let arguments = free.iter().filter(|&&index| !matches!(sources[index], Source::Constant(_)));
        let mut body = Body::new(cx);
        let block = body.append_block(body.root(), &Vec::from_iter(arguments.map(|&index| typing.types[index])));
        let mut arguments = body.args(block).to_vec().into_iter();
        let mut builder = Builder { cx, body, end: Point::End(block) };

        let mut values = vec![None; self.values.len()];
        for index in free {
            let user = self.values[index].user;
            values[index] = Some(match &sources[index] {
                Source::Argument => arguments.next()?,
                Source::Constant(datum) => builder.constant(user, datum, typing.types[index])?,
                Source::Masked { zeros, ones } => {
                    let cleared = builder.mask(user, Bits::And, arguments.next()?, zeros.not())?;
                    builder.mask(user, Bits::Or, cleared, ones.clone())?
                }
            });
        }
        let Builder { mut body, end, .. } = builder;
        let mut root = None;
        for (op, &attrs) in self.ops.iter().zip(&typing.dictionaries) {
            let operands: Vec<Value> = op.operands.iter().map(|&index| values[index]).collect::<Option<_>>()?;
            let types = Vec::from_iter(op.results.iter().map(|&index| typing.types[index]));
            let new = body.create(end, NewOp::new(op.kind).operands(&operands).attrs(attrs).results(&types));
            for (&index, result) in op.results.iter().zip(body.results(new)) {
                values[index] = Some(result);
            }
            root = Some(new);
        }
        let values: Vec<Value> = values.into_iter().collect::<Option<_>>()?;
        let used = self.ops.last()?.results.iter().filter(|index| !unused.contains(index));
        body.create(end, NewOp::new(cx.op_kind(SINK)).operands(&Vec::from_iter(used.map(|&index| values[index]))));
        Some((Instance { body, root: root? }, values))
    }
}

struct Builder<'a> {
    cx: &'a Context,
    body: Body,
    end: Point,
}

impl Builder<'_> {
    fn constant(&mut self, user: OpKind, datum: &Datum, ty: Type) -> Option<Value> {
        let (kind, attrs) = parts::constant_op(self.cx, user, user, datum, ty)?;
        let op = self.body.create(self.end, NewOp::new(kind).attrs(attrs).result(ty));
        Some(self.body.result(op, 0))
    }

    /// Combines a value with a constant, by an op of the user's dialect that has this effect on bits.
    fn mask(&mut self, user: OpKind, effect: Bits, value: Value, mask: Int) -> Option<Value> {
        let cx = self.cx;
        let ty = self.body.ty(value);
        let dialect = |def: &OpDef| def.dialect(cx).map(|dialect| dialect.name());
        let wanted = dialect(cx.op_def(user)?);
        let def = cx.op_defs().iter().find(|def| def.interface() == Some(&effect) && dialect(def) == wanted)?;
        let mask = self.constant(user, &eval::Datum::Int(mask), ty)?;
        let op = self.body.create(self.end, NewOp::new(def.kind()).operands(&[value, mask]).result(ty));
        Some(self.body.result(op, 0))
    }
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
}

impl<'a> Reader<'a> {
    fn new(cx: &'a Context, rule: &'a Rule, survey: &'a Survey, tests: &[&'a Test]) -> Self {
        let mut reader = Self {
            cx,
            rule,
            survey,
            parents: (0..rule.registers).collect(),
            demands: vec![Demands::default(); rule.registers as usize],
            values: FxHashMap::default(),
            results: FxHashMap::default(),
            skeleton: Skeleton::default(),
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
        if !def.can_evaluate() {
            return Err(format!("`{}` cannot be evaluated", def.name()));
        }
        let counts = &def.compiled(self.cx).counts;
        let demands = self.of(register).clone();
        let operand_registers: Vec<Option<Register>> = match demands.operands {
            Some(given) => (given.first..given.first + given.count).map(Some).collect(),
            None if counts.operands.0 == counts.operands.1 => vec![None; counts.operands.0],
            None => return Err("it matches any number of operands".into()),
        };
        if counts.results.0 != counts.results.1 {
            return Err(format!("`{}` has any number of results", def.name()));
        }

        let is_named = self.rule.variables.iter().any(|variable| self.leader(variable.1) == register);
        let is_reachable = is_reachable || is_named;
        let mut operands = Vec::new();
        for operand in operand_registers {
            operands.push(self.operand(kind, operand, is_reachable, depth)?);
        }
        let named = Vec::from_iter(demands.attrs.iter().map(|&(key, held)| (key, self.of(held).literal)));
        let dictionaries = attributes::dictionaries(self.cx, self.rule, self.survey, def, &named, is_reachable)?;
        let only_result = Some(register).filter(|_| counts.results.0 == 1);
        let results = Vec::from_iter((0..counts.results.0).map(|_| self.push(Origin::Result, only_result, kind)));
        self.skeleton.ops.push(Op { kind, operands, results: results.clone(), dictionaries });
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
            return Ok(self.push(Origin::Input, None, user));
        };
        if let Some(&value) = self.values.get(&register) {
            return Ok(value);
        }
        let Demands { definition, number, .. } = *self.of(register);
        let value = match (definition, number) {
            (Some((kind, result, op)), _) => {
                let results = self.op(kind, op, is_reachable, depth + 1)?;
                *results.get(result as usize).ok_or("it matches a result that an op does not have")?
            }
            (None, Some(number)) => self.push(Origin::Constant(self.leader(number)), Some(register), user),
            (None, None) => self.push(Origin::Input, Some(register), user),
        };
        self.values.insert(register, value);
        Ok(value)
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
