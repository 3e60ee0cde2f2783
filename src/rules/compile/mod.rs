//! Turns syntax into programs, and checks it against the op definitions and the natives on the way.

mod expressions;
mod patterns;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::num::FloatKind;
use crate::rules::natives::Natives;
use crate::rules::parts::AttrSpec;
use crate::rules::program::{Constructor, Def, MatchStep, Qualifier, ROOT, Register, Rule, SourceFile, Test};
use crate::rules::syntax::{DefItem, DefName, Node, NodeKind, Operator, Options, Parsed, RuleItem, Span};
use crate::rules::term::{Sort, Term};
use crate::{Context, Mnemonic, OpDef, OpKind, Signedness, Type, TypeKind};

/// The longest chain of defs that call each other.
const MAX_DEF_HEIGHT: usize = 100;

/// The widest integer type that MLIR has.
const MAX_WIDTH: u32 = (1 << 24) - 1;

/// What each operator builds when an operand is an IR value.
pub(super) type Operators = FxHashMap<Operator, Arc<Def>>;

/// What an item of a file can refer to.
pub(super) struct FileScope<'a> {
    pub cx: &'a Context,
    pub natives: &'a Natives,
    pub defs: &'a FxHashMap<Box<str>, Arc<Def>>,
    pub operators: &'a Operators,
    pub source: &'a Arc<SourceFile>,
}

impl FileScope<'_> {
    pub(super) fn def(&self, item: &DefItem) -> Parsed<Def> {
        if let DefName::Word(name) = item.name
            && (name == "const" || self.natives.get(name).is_some())
        {
            return item.span.fault(format!("`{name}` is already the name of a native"));
        }
        let own = if let DefName::Word(name) = item.name { Some((name, item.params.len())) } else { None };
        let mut compiler = Compiler::new(self, own);
        for &name in &item.params {
            if compiler.variable(name).is_some() || compiler.constant_word(name).is_some() {
                return item.span.fault(format!("`{name}` already has a meaning, so it cannot name a parameter"));
            }
            let register = compiler.register(Sort::Any);
            compiler.bind(name, register, item.span);
        }
        let (body, sort) = compiler.expression(&item.body, true)?;
        if compiler.height > MAX_DEF_HEIGHT {
            return item.span.fault(format!("defs call each other more than {MAX_DEF_HEIGHT} deep"));
        }
        let Compiler { needs_ir, inspects_values, height, .. } = compiler;
        let (arity, registers) = (item.params.len(), compiler.sorts.len() as u32);
        Ok(Def { body, arity, registers, sort, needs_ir, inspects_values, height: height + 1 })
    }

    /// The rule from left to right, and for a two-way rule also the one from right to left.
    pub(super) fn rules(&self, item: &RuleItem) -> Parsed<Vec<Rule>> {
        let mut rules = vec![self.rule(item, false)?];
        if item.options.two_way {
            rules.push(self.rule(item, true)?);
        }
        Ok(rules)
    }

    fn rule(&self, item: &RuleItem, reversed: bool) -> Parsed<Rule> {
        let (left, right) = if reversed { (&item.right, &item.left) } else { (&item.left, &item.right) };
        let options = Options { greedy: item.options.greedy && !reversed, ..item.options };
        let mut compiler = Compiler::new(self, None);
        let mut steps = Vec::with_capacity(8);
        let root = compiler.root_pattern(left, &mut steps)?;
        let first_guard = steps.len();
        compiler.guards(&item.guards, &mut steps)?;
        let (result, sort) = compiler.expression(right, true)?;
        if !Sort::Value.admits(sort) && !Sort::LIST.admits(sort) {
            return right.span.fault(format!("a rule's result must be a value, not {sort}"));
        }
        Ok(Rule {
            name: if reversed { format!("{}[reversed]", item.name) } else { item.name.clone() },
            source: self.source.clone(),
            span: item.span,
            options,
            root: root.kind(),
            steps: steps.into(),
            first_guard,
            result,
            result_span: right.span,
            registers: compiler.sorts.len() as u32,
            variables: compiler.variables.iter().map(|variable| (variable.span, variable.register)).collect(),
            needs_ir: compiler.needs_ir,
            inspects_values: compiler.inspects_values,
        })
    }
}

#[derive(Clone, Copy)]
struct Variable<'s> {
    name: &'s str,
    register: Register,
    span: Span,
}

/// Compiles one rule or def.
struct Compiler<'a, 's> {
    file: &'a FileScope<'a>,
    cx: &'a Context,
    /// The name and arity of the def being compiled.
    own: Option<(&'s str, usize)>,
    root: Option<&'a OpDef>,
    /// Whether this is the rule's own pattern, which in a `convert` rule sees the original types.
    in_pattern: bool,
    variables: Vec<Variable<'s>>,
    /// The first variable that a pattern compares with; it hides earlier ones of the same name.
    scope: usize,
    /// What each register holds.
    sorts: Vec<Sort>,
    /// The attribute that each of these registers holds.
    specs: Vec<(Register, AttrSpec)>,
    /// The op that each of these registers holds.
    ops: Vec<(Register, &'a OpDef)>,
    needs_ir: bool,
    inspects_values: bool,
    height: usize,
}

impl<'a, 's> Compiler<'a, 's> {
    fn new(file: &'a FileScope<'a>, own: Option<(&'s str, usize)>) -> Self {
        Self {
            file,
            cx: file.cx,
            own,
            root: None,
            in_pattern: false,
            variables: Vec::with_capacity(8),
            scope: 0,
            sorts: Vec::with_capacity(16),
            specs: Vec::new(),
            ops: Vec::new(),
            needs_ir: false,
            inspects_values: false,
            height: 0,
        }
    }

    fn register(&mut self, sort: Sort) -> Register {
        self.sorts.push(sort);
        self.sorts.len() as Register - 1
    }

    fn sort(&self, register: Register) -> Sort {
        self.sorts[register as usize]
    }

    fn bind(&mut self, name: &'s str, register: Register, span: Span) {
        self.variables.push(Variable { name, register, span });
    }

    fn variable(&self, name: &str) -> Option<Register> {
        self.variables.iter().rfind(|variable| variable.name == name).map(|variable| variable.register)
    }

    fn spec_of(&self, register: Register) -> Option<AttrSpec> {
        self.specs.iter().find(|entry| entry.0 == register).map(|entry| entry.1)
    }

    fn is_root(&self, node: &Node) -> bool {
        self.root.is_some() && matches!(node.kind, NodeKind::Word(name) if self.variable(name) == Some(ROOT))
    }

    fn guards(&mut self, guards: &[Node<'s>], steps: &mut Vec<MatchStep>) -> Parsed<()> {
        for guard in guards {
            if let NodeKind::Let(..) = guard.kind {
                self.statement(guard, steps)?;
            } else {
                let condition = self.expression_of(guard, Sort::Bool)?;
                steps.push(MatchStep { test: Test::Check(condition), span: guard.span });
            }
        }
        Ok(())
    }

    /// A `let`, or an expression that is there for the op that it builds.
    fn statement(&mut self, statement: &Node<'s>, steps: &mut Vec<MatchStep>) -> Parsed<()> {
        let (pattern, value) = match &statement.kind {
            NodeKind::Let(pattern, value) => (Some(pattern), &**value),
            _ => (None, statement),
        };
        let (expr, sort) = self.expression(value, false)?;
        if pattern.is_none() && !Sort::Op.admits(sort) && !Sort::LIST.admits(sort) {
            return value
                .span
                .fault(format!("this is {sort}, which does nothing here; a statement is a `let` or builds an op"));
        }
        let register = self.register(sort);
        steps.push(MatchStep { test: Test::Let(expr, register), span: statement.span });
        pattern.map_or(Ok(()), |pattern| self.fresh_pattern(pattern, register, steps))
    }

    /// A pattern whose variables are new, as in Rust's `let`.
    fn fresh_pattern(&mut self, pattern: &Node<'s>, subject: Register, steps: &mut Vec<MatchStep>) -> Parsed<()> {
        let outer = std::mem::replace(&mut self.scope, self.variables.len());
        self.pattern(pattern, subject, steps)?;
        self.scope = outer;
        Ok(())
    }

    /// The meaning of a word that is no variable: `none`, `true`, `false` or a builtin type.
    fn constant_word(&self, word: &str) -> Option<(Term, Sort)> {
        let int = |digits: &str, signedness| {
            let width = digits.parse().ok().filter(|&width| width <= MAX_WIDTH)?;
            Some(self.cx.ty(TypeKind::Int(width, signedness)))
        };
        let ty = match word.as_bytes() {
            b"none" => return Some((Term::None, Sort::Any)),
            b"true" | b"false" => return Some((Term::Bool(word == "true"), Sort::Bool)),
            b"index" => Type::INDEX,
            [b'i', b'0'..=b'9', ..] => int(&word[1..], Signedness::Signless)?,
            [b's', b'i', b'0'..=b'9', ..] => int(&word[2..], Signedness::Signed)?,
            [b'u', b'i', b'0'..=b'9', ..] => int(&word[2..], Signedness::Unsigned)?,
            [_, _, _, ..] => self.cx.ty(TypeKind::Float(FloatKind::from_name(word)?)),
            _ => return None,
        };
        Some((Term::Type(ty), Sort::Type))
    }

    /// The term that `node` spells, if it is a literal.
    fn literal(&self, node: &Node) -> Option<(Term, Sort)> {
        match node.kind {
            NodeKind::Int(number) => Some((Term::Number(number), Sort::Number)),
            NodeKind::Float(real) => Some((Term::Real(real), Sort::Real)),
            NodeKind::Text(text) => Some((Term::Word(self.cx.name(text)), Sort::Word)),
            NodeKind::Word(word) => self.constant_word(word),
            _ => None,
        }
    }

    /// Checks that `node`, if it is a string, is one of the spec's keywords.
    fn check_keyword(&self, node: &Node, spec: Option<AttrSpec>) -> Parsed<()> {
        match (&node.kind, spec.and_then(AttrSpec::cases)) {
            (NodeKind::Text(keyword), Some(cases)) if cases.value(keyword).is_none() => {
                node.span.fault(format!("unknown keyword \"{keyword}\"{}", suggestion(keyword, cases.keywords())))
            }
            _ => Ok(()),
        }
    }

    fn op_def(&self, name: &str, span: Span) -> Parsed<&'a OpDef> {
        match self.cx.op_def(OpKind::named(name)) {
            Some(def) => Ok(def),
            None => span
                .fault(format!("unknown op `{name}`{}", suggestion(name, self.cx.op_defs().iter().map(OpDef::name)))),
        }
    }

    fn constructor(&self, node: &Node) -> Parsed<Constructor> {
        match node.kind {
            NodeKind::Type("vector", _) => Ok(Constructor::Vector),
            NodeKind::Type("tensor", _) => Ok(Constructor::Tensor),
            NodeKind::Type("memref", _) => Ok(Constructor::MemRef),
            NodeKind::Type(name, _) if self.cx.type_def(Mnemonic::named(name)).is_some() => {
                Ok(Constructor::Type(Mnemonic::named(name)))
            }
            NodeKind::Attr(name, _) if self.cx.attr_def(Mnemonic::named(name)).is_some() => {
                Ok(Constructor::Attr(Mnemonic::named(name)))
            }
            NodeKind::Type(name, _) => node.span.fault(format!("unknown type `{name}`")),
            NodeKind::Attr(name, _) => node.span.fault(format!("unknown attribute `#{name}`")),
            _ => unreachable!("only types and attributes have constructors"),
        }
    }
}

/// The qualifiers that a shaped type names, each with its pattern or expression.
type Qualifiers<'n, 's> = Vec<(Qualifier, &'n Node<'s>)>;

/// Splits `n, t, space: s` into the parameters and the qualifiers after them.
fn split_qualifiers<'n, 's>(
    constructor: Constructor,
    mut params: &'n [Node<'s>],
) -> Parsed<(&'n [Node<'s>], Qualifiers<'n, 's>)> {
    let allowed = constructor.qualifiers();
    let mut given = Qualifiers::new();
    while !allowed.is_empty()
        && let [before @ .., last] = params
        && let NodeKind::Typed(key, value) = &last.kind
        && let NodeKind::Word(key) = key.kind
    {
        let Some(&qualifier) = allowed.iter().find(|qualifier| qualifier.key() == key) else {
            let keys = allowed.iter().map(|qualifier| qualifier.key());
            return last.span.fault(format!("this type has no `{key}`{}", suggestion(key, keys)));
        };
        if given.iter().any(|other| other.0 == qualifier) {
            return last.span.fault(format!("`{key}` is given twice"));
        }
        given.insert(0, (qualifier, value));
        params = before;
    }
    Ok((params, given))
}

fn is_spread(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Spread(_))
}

/// Checks that `def` can have these operands.
fn check_arity(cx: &Context, def: &OpDef, operands: &[Node], span: Span) -> Parsed<()> {
    let (least, most) = crate::rules::parts::counts(&def.compiled(cx).operands);
    let found = operands.iter().filter(|operand| !is_spread(operand)).count();
    if most.is_none_or(|most| found <= most) && (found >= least || found < operands.len()) {
        return Ok(());
    }
    let expected = match most {
        Some(most) if most == least => count(least, "operand"),
        Some(most) => format!("{least} to {most} operands"),
        None => format!("at least {}", count(least, "operand")),
    };
    span.fault(format!("`{}` takes {expected}, not {found}", def.name()))
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "; did you mean ...?", if one of `known` is near `name`.
pub(super) fn suggestion<'n>(name: &str, known: impl Iterator<Item = &'n str>) -> String {
    let mut known: Vec<&str> = known.collect();
    known.sort_unstable();
    crate::nearest_name(name, known).map_or_else(String::new, |nearest| format!("; did you mean `{nearest}`?"))
}
