//! The syntax tree of a rule file. Patterns and expressions share one tree, since a two-way rule reads each side as both.

mod expressions;
mod items;
pub(crate) mod lexer;
mod ops;
pub(super) mod outline;

pub(super) use items::{UnreadRule, expand, parse};

/// The most bytes that a rule file may have.
pub(super) const MAX_FILE_SIZE: usize = 64 << 20;

/// Starts an item that is written like a rule, and that answers a question about an op, a type or an attribute. No file
/// can spell this word; a dialect file's declarations are made into such items.
pub(crate) const QUERY: &str = "<query>";

/// A range of bytes in a rule file.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(crate) fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }

    pub(crate) fn to(self, last: Span) -> Span {
        Span { start: self.start.min(last.start), end: self.end.max(last.end) }
    }

    /// The span of `name`, which this one starts with.
    pub(super) fn start_of(self, name: &str) -> Span {
        Span { end: self.end.min(self.start + name.len() as u32), ..self }
    }

    pub(crate) fn fault<T>(self, message: impl Into<String>) -> Parsed<T> {
        Err(Box::new(Fault { span: self, message: message.into() }))
    }
}

/// What is wrong with a rule file, and where.
#[derive(Debug)]
pub(crate) struct Fault {
    pub span: Span,
    pub message: String,
}

pub(crate) type Parsed<T> = Result<T, Box<Fault>>;

pub(super) enum Item<'s> {
    Rule(RuleItem<'s>),
    Query(RuleItem<'s>),
    Def(DefItem<'s>),
    Use(UseItem<'s>),
    /// `convert type PATTERN if GUARDS => TYPES`
    TypeRule(RuleItem<'s>),
    /// `convert types in OPS`
    ConvertTypesIn(Vec<Node<'s>>),
    Legality(LegalityItem<'s>),
}

/// `legal OPS if GUARDS` or `illegal OPS if GUARDS`
pub(super) struct LegalityItem<'s> {
    pub is_legal: bool,
    /// Each is a dialect's name, an op pattern or `_`.
    pub subjects: Vec<Node<'s>>,
    pub guards: Vec<Node<'s>>,
}

/// `use "name"` or `pub use "name"`
pub(super) struct UseItem<'s> {
    pub name: &'s str,
    pub span: Span,
    /// Whether files that use this one get the operators of that one too.
    pub is_public: bool,
}

pub(super) struct RuleItem<'s> {
    /// The name, with the family entries in brackets.
    pub name: String,
    pub span: Span,
    pub options: Options,
    pub left: Node<'s>,
    pub guards: Vec<Node<'s>>,
    pub right: Node<'s>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub benefit: u32,
    pub converts: bool,
    pub two_way: bool,
    pub greedy: bool,
    pub saturates: bool,
    /// Its float results may differ as fast-math flags would allow.
    pub inexact: bool,
    /// Its author vouches for its effects, so it may look across writes and move ops that may trap.
    pub trusted: bool,
    /// How many times the usual steps the solver gets for it, or 0 if that is not stated.
    pub effort: u32,
}

pub(super) struct DefItem<'s> {
    pub name: DefName<'s>,
    pub span: Span,
    pub params: Vec<&'s str>,
    /// The pattern after `keeps`.
    pub keeps: Option<Node<'s>>,
    pub body: Node<'s>,
}

#[derive(Clone, Copy)]
pub(super) enum DefName<'s> {
    Word(&'s str),
    Operator(Operator),
}

pub(super) struct Node<'s> {
    pub kind: NodeKind<'s>,
    pub span: Span,
}

type Child<'s> = Box<Node<'s>>;

pub(super) enum NodeKind<'s> {
    /// A variable, a builtin type, or a word such as `none`.
    Word(&'s str),
    Int(i128),
    Float(f64),
    Text(&'s str),
    /// `f(a, b)`
    Call(&'s str, Vec<Node<'s>>),
    /// `dialect.op(a) [b] {c: d}`. With no part, it may also be `op.attribute`.
    Op(&'s str, Box<OpParts<'s>>),
    /// `?name<traits>(a) {b: c}`: an op whose name is a variable.
    AnyOp(AnyOp<'s>, Box<OpParts<'s>>),
    /// `|a, b| { statements; terminator }`
    Region {
        params: Option<Vec<Node<'s>>>,
        statements: Vec<Node<'s>>,
    },
    /// `vector<n, t>` or `dialect.type<a>`
    Type(&'s str, Vec<Node<'s>>),
    /// `#dialect.attr<a>`
    Attr(&'s str, Vec<Node<'s>>),
    /// `[a, b]` or `(a, b)`
    List(Vec<Node<'s>>),
    /// `xs...` or `...`
    Spread(Option<Child<'s>>),
    /// `name @ pattern`
    Bind(&'s str, Child<'s>),
    /// `@dialect.op`
    Symbol(Child<'s>),
    /// `a : t`
    Typed(Child<'s>, Child<'s>),
    /// `op#1`
    Result(Child<'s>, u32),
    /// `xs[i]`
    Index(Child<'s>, Child<'s>),
    /// `op with (a) {b: c}`
    With(Child<'s>, Box<OpParts<'s>>),
    Unary(Operator, Child<'s>),
    Binary(Operator, Child<'s>, Child<'s>),
    /// `let pattern = value`
    Let(Child<'s>, Child<'s>),
    /// `if guards then a else b`
    If(Vec<Node<'s>>, Child<'s>, Child<'s>),
    /// `{ statements; result }`
    Block(Vec<Node<'s>>, Child<'s>),
    /// `[item for pattern in list if filter]`, or a `fold`
    Map {
        item: Child<'s>,
        pattern: Child<'s>,
        list: Child<'s>,
        filter: Vec<Node<'s>>,
        /// In `fold(pattern = start, item for ...)`, the pattern and the start.
        accumulator: Option<Box<[Node<'s>; 2]>>,
    },
}

pub(super) struct AnyOp<'s> {
    pub variable: &'s str,
    pub span: Span,
    /// The traits, interfaces or dialect that the op must have.
    pub class: Vec<(&'s str, Span)>,
}

impl<'s> Node<'s> {
    /// The first answer that `visit` has for this node or for an expression inside it.
    pub(super) fn find<T>(&self, visit: &impl Fn(&Node<'s>) -> Option<T>) -> Option<T> {
        let mut children: Vec<&Node> = Vec::new();
        match &self.kind {
            NodeKind::Call(_, items) | NodeKind::List(items) | NodeKind::Region { statements: items, .. } => {
                children.extend(items);
            }
            NodeKind::Op(_, parts) | NodeKind::AnyOp(_, parts) | NodeKind::With(_, parts) => {
                children.extend(parts.operands.iter().chain(&parts.successors).flatten().chain(&parts.regions));
                children.extend(parts.named.iter().map(|entry| &entry.value));
            }
            NodeKind::Spread(Some(inner))
            | NodeKind::Typed(inner, _)
            | NodeKind::Result(inner, _)
            | NodeKind::Index(inner, _)
            | NodeKind::Unary(_, inner)
            | NodeKind::Let(_, inner) => children.push(inner),
            NodeKind::Binary(_, first, second) => children.extend([&**first, second]),
            NodeKind::Map { item, list, filter, accumulator, .. } => {
                children.extend([&**item, list].into_iter().chain(filter));
                children.extend(accumulator.as_deref().map(|[_, start]| start));
            }
            NodeKind::If(guards, yes, no) => children.extend(guards.iter().chain([&**yes, no])),
            NodeKind::Block(statements, result) => children.extend(statements.iter().chain([&**result])),
            _ => {}
        }
        visit(self).or_else(|| children.into_iter().find_map(|child| child.find(visit)))
    }
}

#[derive(Default)]
pub(super) struct OpParts<'s> {
    pub operands: Option<Vec<Node<'s>>>,
    /// The operands that are written `name = ...`, after the others.
    pub named: Vec<AttrEntry<'s>>,
    pub successors: Option<Vec<Node<'s>>>,
    pub attrs: Vec<AttrEntry<'s>>,
    /// `..op`
    pub base: Option<Node<'s>>,
    pub regions: Vec<Node<'s>>,
}

impl OpParts<'_> {
    pub(super) fn is_empty(&self) -> bool {
        self.operands.is_none()
            && self.successors.is_none()
            && self.attrs.is_empty()
            && self.base.is_none()
            && self.regions.is_empty()
    }
}

pub(super) struct AttrEntry<'s> {
    pub key: &'s str,
    pub span: Span,
    pub optional: bool,
    pub value: Node<'s>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Operator {
    Negate,
    Not,
    Complement,
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    Shl,
    Shr,
    BitAnd,
    BitXor,
    BitOr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
}

impl Operator {
    /// Each operator's spelling and how tightly it binds; unary ones have 0.
    #[rustfmt::skip]
    const ALL: [(Operator, &'static str, u8); 21] = [
        (Self::Negate, "-", 0), (Self::Not, "!", 0), (Self::Complement, "~", 0),
        (Self::Mul, "*", 9), (Self::Div, "/", 9), (Self::Rem, "%", 9), (Self::Add, "+", 8), (Self::Sub, "-", 8),
        (Self::Shl, "<<", 7), (Self::Shr, ">>", 7), (Self::BitAnd, "&", 6), (Self::BitXor, "^", 5), (Self::BitOr, "|", 4),
        (Self::Eq, "==", 3), (Self::Ne, "!=", 3), (Self::Lt, "<", 3), (Self::Le, "<=", 3), (Self::Gt, ">", 3),
        (Self::Ge, ">=", 3), (Self::And, "&&", 2), (Self::Or, "||", 1),
    ];

    fn binary(text: &str) -> Option<(Operator, u8)> {
        if matches!(text, "," | ")" | ";" | "=>") {
            return None;
        }
        Self::ALL[3..].iter().find(|entry| entry.1 == text).map(|entry| (entry.0, entry.2))
    }

    fn unary(text: &str) -> Option<Operator> {
        Self::ALL[..3].iter().find(|entry| entry.1 == text).map(|entry| entry.0)
    }

    /// Whether the result depends on reading an integer as signed or unsigned.
    pub(crate) fn needs_sign(self) -> bool {
        matches!(self, Self::Div | Self::Rem | Self::Shr) || self.orders()
    }

    pub(crate) fn orders(self) -> bool {
        matches!(self, Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    pub(crate) fn gives_bool(self) -> bool {
        self.orders() || matches!(self, Self::Eq | Self::Ne | Self::And | Self::Or | Self::Not)
    }
}

impl std::fmt::Display for Operator {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(Self::ALL[*self as usize].1)
    }
}
