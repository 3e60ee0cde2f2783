//! Turns syntax into programs, and checks it against the op definitions and the natives on the way.

mod expressions;
mod new_ops;
mod op_patterns;
mod patterns;
mod promises;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::num::FloatKind;
use crate::rules::deferred::NamedDef;
use crate::rules::groups::place_of;
use crate::rules::natives::Natives;
use crate::rules::parts::AttrSpec;
use crate::rules::program::{
    Constructor, Def, Expr, MatchStep, Qualifier, ROOT, Register, Rule, SourceFile, Test, Uses,
};
use crate::rules::selector::{OpClass, OpSelector};
use crate::rules::syntax::{
    AttrEntry, DefItem, DefName, Node, NodeKind, OpParts, Operator, Options, Parsed, RuleItem, Span,
};
use crate::rules::term::{Sort, Term};
use crate::{Context, Mnemonic, OpDef, OpKind, Signedness, Type, TypeKind};

/// The longest chain of defs that call each other.
const MAX_DEF_HEIGHT: usize = 100;

/// The widest integer type that MLIR has.
const MAX_WIDTH: u32 = (1 << 24) - 1;

/// What each operator builds when an operand is an IR value.
pub(super) type Operators = FxHashMap<Operator, Arc<Def>>;

/// The defs that have names.
pub(super) type Defs = FxHashMap<Arc<str>, NamedDef>;

/// What an item of a file can refer to.
pub(super) struct FileScope<'a> {
    pub cx: &'a Context,
    pub natives: &'a Natives,
    pub defs: &'a Defs,
    pub operators: &'a Operators,
    pub source: &'a Arc<SourceFile>,
}

impl FileScope<'_> {
    pub(super) fn def(&self, item: &DefItem) -> Parsed<Def> {
        let def = self.def_with_body(item, &item.body)?;
        match &item.keeps {
            Some(pattern) => self.with_promise(def, item, pattern),
            None => Ok(def),
        }
    }

    fn def_with_body(&self, item: &DefItem, body: &Node) -> Parsed<Def> {
        if let DefName::Word(name) = item.name
            && (name == "const" || self.natives.get(name).is_some_and(|native| native.is_reserved))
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
        let (body, sort) = compiler.expression(body, true)?;
        if compiler.height > MAX_DEF_HEIGHT {
            return item.span.fault(format!("defs call each other more than {MAX_DEF_HEIGHT} deep"));
        }
        let Compiler { uses, height, .. } = compiler;
        let arity = item.params.len();
        let registers = compiler.sorts.len() as u32;
        let source = self.source.clone();
        Ok(Def { source, span: item.span, body, arity, registers, sort, uses, height: height + 1, promise: None })
    }

    /// The programs for one rule: one from left to right, one more for each further root that matching can start from,
    /// and for a two-way rule one from right to left.
    pub(super) fn rules(&self, item: &RuleItem) -> Parsed<Vec<Rule>> {
        let mut rules = vec![self.rule(item, &item.left, &item.right, 0)?];
        if let NodeKind::List(roots) = &item.left.kind {
            // A driver visits only the op that changed, which may be any of the roots.
            for start in 1..roots.len() {
                let Ok(rule) = self.rule(item, &item.left, &item.right, start) else { continue };
                rules.push(Rule { name: format!("{}[from root {}]", item.name, start + 1), ..rule });
            }
        }
        if item.options.two_way {
            let rule = self.rule(item, &item.right, &item.left, 0)?;
            let options = Options { greedy: false, ..item.options };
            rules.push(Rule { name: format!("{}[reversed]", item.name), options, ..rule });
        }
        Ok(rules)
    }

    /// If `left` is a tuple, matching starts from its op number `start`.
    fn rule(&self, item: &RuleItem, left: &Node, right: &Node, start: usize) -> Parsed<Rule> {
        let mut compiler = Compiler::new(self, None);
        compiler.may_convert = item.options.converts;
        let mut steps = Vec::with_capacity(8);
        let root = match &left.kind {
            NodeKind::List(_) if item.options.converts => return left.span.fault("a `convert` rule has only one root"),
            NodeKind::List(roots) if roots.len() > 1 => compiler.tuple_pattern(roots, start, &mut steps)?,
            _ => compiler.root_pattern(left, &mut steps)?,
        };
        let first_guard = steps.len();
        compiler.guards(&item.guards, &mut steps)?;
        let matched_ops = std::mem::take(&mut compiler.matched_ops).into();
        let (result, sort) = compiler.expression(right, true)?;
        if !Sort::Value.admits(sort) && !Sort::LIST.admits(sort) {
            return right.span.fault(format!("a rule's result must be a value, not {sort}"));
        }
        let rule = compiler.finish(&item.name, item.span, root, steps, first_guard);
        Ok(Rule { options: item.options, matched_ops, result, result_span: right.span, ..rule })
    }

    /// A rule whose subject is a type, and whose result is a type or a list of them.
    pub(super) fn type_rule(&self, item: &RuleItem) -> Parsed<Rule> {
        let mut compiler = Compiler::new(self, None);
        let mut steps = Vec::new();
        let subject = compiler.register(Sort::Type);
        compiler.pattern(&item.left, subject, &mut steps)?;
        let first_guard = steps.len();
        compiler.guards(&item.guards, &mut steps)?;
        let (result, sort) = compiler.expression(&item.right, false)?;
        if !Sort::Type.admits(sort) && !Sort::LIST.admits(sort) {
            return item.right.span.fault(format!("a type converts to a type or a list of them, not to {sort}"));
        }
        let rule = compiler.finish(&item.name, item.span, OpSelector::Class(OpClass::default()), steps, first_guard);
        Ok(Rule { options: item.options, result, result_span: item.right.span, ..rule })
    }

    /// A rule whose subject is an op, a type or an attribute, and whose result is a type or a list of them.
    pub(super) fn query(&self, item: &RuleItem) -> Parsed<Rule> {
        let mut compiler = Compiler::new(self, None);
        let mut steps = Vec::new();
        let root = if let NodeKind::Bind(..) = item.left.kind {
            compiler.root_pattern(&item.left, &mut steps)?
        } else {
            let subject = compiler.register(Sort::Any);
            compiler.pattern(&item.left, subject, &mut steps)?;
            OpSelector::Class(OpClass::default())
        };
        let first_guard = steps.len();
        compiler.guards(&item.guards, &mut steps)?;
        let (result, sort) = compiler.expression(&item.right, false)?;
        if !Sort::Type.admits(sort) && !Sort::LIST.admits(sort) {
            return item.right.span.fault(format!("expected a type or a list of them, found {sort}"));
        }
        let rule = compiler.finish(&item.name, item.span, root, steps, first_guard);
        Ok(Rule { result, result_span: item.right.span, ..rule })
    }

    /// A rule with no result, which only tells whether an op matches. A bare word is a dialect, and `_` any op.
    pub(super) fn op_test(&self, subject: &Node, guards: &[Node]) -> Parsed<Rule> {
        let mut compiler = Compiler::new(self, None);
        let mut steps = Vec::new();
        let root = if let NodeKind::Word(dialect) = subject.kind {
            let mut class = OpClass::default();
            let dialects = || self.cx.dialects().iter().map(|dialect| -> &str { dialect.name() });
            if dialect != "_" && !dialects().any(|known| known == dialect) {
                return subject.span.fault(format!("unknown dialect `{dialect}`{}", suggestion(dialect, dialects())));
            }
            class.require(self.cx, dialect);
            compiler.register(Sort::Op);
            OpSelector::Class(class)
        } else {
            compiler.root_pattern(subject, &mut steps)?
        };
        let first_guard = steps.len();
        compiler.guards(guards, &mut steps)?;
        Ok(compiler.finish("legal", subject.span, root, steps, first_guard))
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
    /// The op that the pattern starts with, if it has only one root.
    root: Option<OpSelector>,
    /// Whether this may run in a conversion, where a value may be a list.
    may_convert: bool,
    tuple: Vec<Register>,
    matched_ops: Vec<Register>,
    /// Whether this is the rule's own pattern, which in a `convert` rule sees the original types.
    in_pattern: bool,
    variables: Vec<Variable<'s>>,
    /// The first variable that a pattern compares with; it hides earlier ones of the same name.
    scope: usize,
    /// What each register holds.
    sorts: Vec<Sort>,
    /// The attribute that each of these registers holds.
    specs: Vec<(Register, AttrSpec)>,
    /// The op that each of these registers holds, if its name is known.
    ops: Vec<(Register, Option<&'a OpDef>)>,
    uses: Uses,
    height: usize,
}

impl<'a, 's> Compiler<'a, 's> {
    fn new(file: &'a FileScope<'a>, own: Option<(&'s str, usize)>) -> Self {
        Self {
            file,
            cx: file.cx,
            own,
            root: None,
            may_convert: true,
            tuple: Vec::new(),
            matched_ops: Vec::new(),
            in_pattern: false,
            variables: Vec::with_capacity(8),
            scope: 0,
            sorts: Vec::with_capacity(16),
            specs: Vec::new(),
            ops: Vec::new(),
            uses: Uses::default(),
            height: 0,
        }
    }

    /// A rule with these steps, which as yet has no options and no result.
    fn finish(self, name: &str, span: Span, root: OpSelector, steps: Vec<MatchStep>, first_guard: usize) -> Rule {
        Rule {
            name: name.into(),
            source: self.file.source.clone(),
            span,
            options: Options::default(),
            root,
            tuple: self.tuple.into(),
            matched_ops: Box::default(),
            steps: steps.into(),
            first_guard,
            result: Expr::Literal(Term::None),
            result_span: span,
            registers: self.sorts.len() as u32,
            variables: self.variables.iter().map(|variable| (variable.span, variable.register)).collect(),
            uses: self.uses,
        }
    }

    /// Whether something of sort `found` can serve as `wanted`.
    fn admits(&self, wanted: Sort, found: Sort) -> bool {
        match (wanted, found) {
            (Sort::List(_), Sort::Value) => self.may_convert,
            // A list is the lanes of a constant, or the values that one converts to.
            (Sort::Value, Sort::List(_)) => true,
            _ => wanted.admits(found),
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
fn check_arity(cx: &Context, def: &OpDef, parts: &OpParts, span: Span) -> Parsed<()> {
    let operands = parts.operands.as_deref().unwrap_or_default();
    let found = operands.iter().filter(|operand| !is_spread(operand)).count();
    if !parts.named.is_empty() {
        let place = |entry: &AttrEntry| place_of(cx, def, entry.key, found).or_else(|why| entry.span.fault(why));
        return parts.named.iter().try_for_each(|entry| place(entry).map(drop));
    }
    let (least, most) = crate::rules::parts::counts(&def.compiled(cx).operands);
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

/// Checks that `def` can have these regions.
fn check_region_count(cx: &Context, def: &OpDef, regions: &[Node], span: Span) -> Parsed<()> {
    let name = def.name();
    if def.has(crate::Traits::ISOLATED) {
        return span.fault(format!("`{name}` is isolated, so its region is out of a rule's reach"));
    }
    let allowed = def.compiled(cx).counts.regions;
    if regions.iter().any(is_spread) || allowed.allow(regions.len()) {
        return Ok(());
    }
    let at_least = if allowed.1 > allowed.0 { "at least " } else { "" };
    span.fault(format!("`{name}` has {at_least}{}, not {}", count(allowed.0, "region"), regions.len()))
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
