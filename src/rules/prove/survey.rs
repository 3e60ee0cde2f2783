//! Reads a rule's guards, result and defs for what they name, and for what the prover does not model.

use rustc_hash::FxHashSet;

use crate::interfaces::RegionBranch;
use crate::rules::natives::{Code, Native};
use crate::rules::program::{Def, Element, Expr, MatchStep, NewKind, OpExpr, Part, Rule, Test};
use crate::rules::term::{Sort, Term};
use crate::{Context, Name, OpKind, Traits, Type};

/// The standard natives whose answers depend on the shape of a type.
const READS_SHAPES: &[&str] = &["lanes", "shape", "is_vector", "is_scalar", "is_shaped", "convert", "convert_all"];

/// The standard natives that edit the IR around a match.
const EDITS: &[&str] = &["replace_uses", "retype", "drop_argument", "add_argument"];

/// Why a rule cannot be proved.
pub(super) type Obstacle = String;

#[derive(Default)]
pub(super) struct Survey {
    pub numbers: Vec<i128>,
    pub words: Vec<Name>,
    pub types: Vec<Type>,
    /// Whether the rule may treat types differently by their shape, or by a length or a width among its numbers.
    pub reads_shapes: bool,
    pub reads_lengths: bool,
    pub reads_widths: bool,
    /// Whether the pattern has alternatives that bind variables, so that one op may match in ways that differ.
    pub has_binding_alternatives: bool,
    /// Whether a guard or the result tests if some value is a constant.
    pub asks_for_constants: bool,
    /// Whether it may take operands from a matched op, and so use values that the pattern gives no name.
    pub reuses_operands: bool,
    /// Whether it calls a def that has `keeps`.
    pub relies_on_promise: bool,
    /// The ops with regions that it builds.
    built: Vec<OpKind>,
    visited: FxHashSet<*const Def>,
}

impl Survey {
    pub(super) fn of(cx: &Context, rule: &Rule) -> Result<Self, Obstacle> {
        if rule.options.inexact {
            return Err("it is marked `inexact`".into());
        }
        if !rule.tuple.is_empty() {
            return Err("it has several roots".into());
        }
        let mut survey = Self { reads_shapes: rule.options.converts, ..Self::default() };
        let (pattern, guards) = rule.steps.split_at(rule.first_guard);
        let has = |is_wanted: fn(&Test) -> bool| pattern.iter().any(|step| is_wanted(&step.test));
        survey.has_binding_alternatives =
            has(|test| matches!(test, Test::Fork(_))) && has(|test| matches!(test, Test::Copy { .. }));
        for step in pattern {
            match &step.test {
                // The skeleton is built to pass these.
                Test::Defined { .. } | Test::Same(..) | Test::Project { part: Part::Scalar, .. } => {}
                Test::Operands { .. } => {}
                Test::Project { part: Part::Regions | Part::Statements | Part::Terminator, .. } => {}
                Test::Is(_, selector) if selector.kind().is_some() => {}
                test => survey.test(test)?,
            }
        }
        survey.steps(guards)?;
        survey.expr(&rule.result)?;
        for def in survey.built.iter().filter_map(|&kind| cx.op_def(kind)) {
            if def.has(Traits::LOOP) || def.interface::<RegionBranch>().is_none() {
                return Err(format!("it builds `{}`, which is a loop or does not say how its regions run", def.name()));
            }
        }
        Ok(survey)
    }

    fn steps(&mut self, steps: &[MatchStep]) -> Result<(), Obstacle> {
        steps.iter().try_for_each(|step| self.test(&step.test))
    }

    fn test(&mut self, test: &Test) -> Result<(), Obstacle> {
        match test {
            Test::Elements { .. } | Test::Unqualified(..) | Test::LooksThrough(_) => {}
            Test::Copy { .. } | Test::Fork(_) | Test::Jump(_) => {}
            Test::Literal(_, literal) => self.literal(literal),
            Test::Project { part, .. } => self.part(part)?,
            Test::Let(expr, _) | Test::Check(expr) => self.expr(expr)?,
            // These would fail on an input of the skeleton, but pass on some value that it stands for.
            Test::Defined { .. } => return Err("a condition looks at what defines a value".into()),
            Test::Same(..) => return Err("a condition repeats a variable in a pattern".into()),
            _ => return Err("it matches ops by their traits or their users".into()),
        }
        Ok(())
    }

    fn part(&mut self, part: &Part) -> Result<(), Obstacle> {
        match part {
            Part::Type { .. } | Part::ResultTypes | Part::Attribute { .. } | Part::OpName => {}
            Part::Parameters(_) | Part::Qualifier(_) => self.note_lengths(),
            Part::Scalar => self.asks_for_constants = true,
            Part::DefiningOp(_) => return Err("a condition looks at what defines a value".into()),
            Part::Operands(_) => return Err("it matches operands by their name".into()),
            Part::Lanes => return Err("it takes a constant apart into lanes".into()),
            _ => return Err("it matches successors, symbols or the arguments of regions".into()),
        }
        Ok(())
    }

    fn note_lengths(&mut self) {
        self.reads_shapes = true;
        self.reads_lengths = true;
    }

    fn literal(&mut self, literal: &Term) {
        match *literal {
            Term::Number(number) => self.numbers.push(number),
            Term::Word(word) => self.words.push(word),
            Term::Type(ty) => self.types.push(ty),
            _ => {}
        }
    }

    /// Recurses as deep as expressions and defs nest, which loading limits.
    fn expr(&mut self, expr: &Expr) -> Result<(), Obstacle> {
        match expr {
            Expr::Register(_) | Expr::AnyNumber(_) => {}
            Expr::Kept(_, arguments) => self.operand(&arguments[0])?,
            Expr::Call(Some(def), _) if def.promise.is_some() => {
                return Err("it uses the result of a def with `keeps` as more than an operand".into());
            }
            Expr::Literal(literal) => self.literal(literal),
            Expr::List(elements) => self.elements(elements)?,
            Expr::Construct(construction) => {
                self.note_lengths();
                self.elements(&construction.params)?;
                construction.qualifiers.iter().try_for_each(|qualifier| self.expr(&qualifier.1))?;
            }
            Expr::Operator(_, arguments, def) | Expr::Call(def, arguments) => {
                self.exprs(arguments)?;
                if let Some(def) = def.as_deref().filter(|&def| self.visited.insert(def)) {
                    self.expr(&def.body)?;
                }
            }
            Expr::Native(native, arguments) => {
                self.native(native)?;
                self.exprs(arguments)?;
            }
            Expr::Guarded(steps, yes, no) => {
                self.steps(steps)?;
                self.expr(yes)?;
                no.iter().try_for_each(|no| self.expr(no))?;
            }
            Expr::Map(map) => {
                self.expr(&map.list)?;
                self.steps(&map.steps)?;
                self.steps(&map.filter)?;
                if let Some(accumulator) = &map.accumulator {
                    self.expr(&accumulator.start)?;
                    self.steps(&accumulator.steps)?;
                }
                self.expr(&map.item)?;
            }
            Expr::Index(parts) | Expr::Typed(parts) => self.exprs(&parts[..])?,
            Expr::Result(op, _) => self.expr(op)?,
            Expr::Part(_, part) => self.part(part)?,
            Expr::Build(op) => self.op(op)?,
            Expr::Update(op, types) => {
                self.reuses_operands = true;
                self.op(op)?;
                types.iter().try_for_each(|types| self.expr(types))?;
            }
            Expr::Region(region) if region.params.is_empty() => self.steps(&region.steps)?,
            Expr::Inline(region, arguments) => {
                self.expr(region)?;
                self.elements(arguments)?;
            }
            _ => return Err("it builds successors, or regions with arguments".into()),
        }
        Ok(())
    }

    /// An expression whose value is only passed to an op, so that the promise of a def says enough of it.
    fn operand(&mut self, expr: &Expr) -> Result<(), Obstacle> {
        match expr {
            Expr::Call(Some(def), arguments) if def.promise.is_some() => {
                self.relies_on_promise = true;
                self.exprs(arguments)
            }
            Expr::Typed(parts) => self.operand(&parts[0]).and_then(|()| self.expr(&parts[1])),
            _ => self.expr(expr),
        }
    }

    fn exprs(&mut self, exprs: &[Expr]) -> Result<(), Obstacle> {
        exprs.iter().try_for_each(|expr| self.expr(expr))
    }

    fn elements(&mut self, elements: &[Element]) -> Result<(), Obstacle> {
        elements.iter().try_for_each(|element| self.expr(&element.expr))
    }

    fn op(&mut self, op: &OpExpr) -> Result<(), Obstacle> {
        if op.successors.as_ref().is_some_and(|successors| !successors.is_empty()) {
            return Err("it builds successors".into());
        }
        if !op.named.is_empty() {
            return Err("it gives operands by their name".into());
        }
        if let (NewKind::Fixed(kind), [_, ..]) = (op.kind, &op.regions[..]) {
            self.built.push(kind);
        }
        self.elements(&op.regions)?;
        op.operands.iter().flatten().try_for_each(|operand| self.operand(&operand.expr))?;
        op.base.iter().try_for_each(|base| self.expr(base))?;
        op.attrs.iter().try_for_each(|attr| self.expr(&attr.2))
    }

    fn native(&mut self, native: &Native) -> Result<(), Obstacle> {
        match native.code {
            Code::Builder(_) => return Err(format!("`{}` builds ops in Rust", native.name)),
            Code::Standard(_) if EDITS.contains(&native.name) => {
                return Err(format!("`{}` changes ops that the pattern does not match", native.name));
            }
            Code::Standard(_) => {
                self.reuses_operands |= matches!(native.name, "operands" | "operand");
                self.reads_shapes |= READS_SHAPES.contains(&native.name);
                self.reads_lengths |= matches!(native.name, "lanes" | "shape");
                self.reads_widths |= matches!(native.name, "width" | "int");
            }
            Code::Function(_) => self.reads_shapes |= native.params.contains(&Sort::Type),
        }
        Ok(())
    }
}
