//! Rules as the machine runs them: steps that test and take apart what is in registers, and expression trees.

use std::sync::Arc;

use crate::rules::natives::Native;
use crate::rules::parts::AttrSpec;
use crate::rules::selector::OpSelector;
use crate::rules::syntax::{Operator, Options, Span};
use crate::rules::term::{Sort, Term};
use crate::{Context, Error, ErrorKind, Loc, LocKind, Mnemonic, Name, OpKind};

/// An index into the frame of a rule or a `def`. A rule's root op is in register 0.
pub(crate) type Register = u32;

pub(crate) const ROOT: Register = 0;

/// A rule file.
pub(crate) struct SourceFile {
    pub name: Box<str>,
    pub text: Box<str>,
}

impl SourceFile {
    /// The line and column of the byte at `offset`.
    fn position(&self, offset: u32) -> [u32; 2] {
        let before = &self.text[..offset as usize];
        let line = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
        [memchr::memchr_iter(b'\n', before.as_bytes()).count() as u32 + 1, line.len() as u32 + 1]
    }

    pub(crate) fn loc(&self, cx: &Context, span: Span) -> Loc {
        Loc::new(cx, LocKind::Range(cx.name(&self.name), self.position(span.start), self.position(span.end)))
    }

    pub(crate) fn error(&self, cx: &Context, span: Span, message: impl std::fmt::Display) -> Error {
        Error::at(cx, self.loc(cx, span), message).classify(ErrorKind::Definition)
    }

    pub(crate) fn fault(&self, cx: &Context, fault: &crate::rules::syntax::Fault) -> Error {
        self.error(cx, fault.span, &fault.message)
    }

    /// `file:line:column`
    pub(crate) fn place(&self, span: Span) -> String {
        let [line, column] = self.position(span.start);
        format!("{}:{line}:{column}", self.name)
    }
}

/// One direction of a rule.
pub(crate) struct Rule {
    pub name: String,
    pub source: Arc<SourceFile>,
    pub span: Span,
    pub options: Options,
    /// The op that matching starts from.
    pub root: OpSelector,
    /// If the pattern is a tuple of ops, their registers, in the order that they are written. Else it is empty.
    pub tuple: Box<[Register]>,
    /// The registers of the ops that the pattern and the guards match, the root first.
    pub matched_ops: Box<[Register]>,
    /// The pattern's steps, and from `first_guard` on those of the guards.
    pub steps: Box<[MatchStep]>,
    pub first_guard: usize,
    pub result: Expr,
    pub result_span: Span,
    pub registers: u32,
    pub variables: Box<[(Span, Register)]>,
    pub uses: Uses,
}

/// What a rule, a def or a native relies on, itself or through what it calls.
#[derive(Clone, Copy, Default)]
pub(crate) struct Uses {
    /// More than an e-graph has, such as regions, successors or builders.
    pub real_ir: bool,
    /// What defines a value, beyond what the pattern says of it.
    pub definitions: bool,
    /// The analysis of integers.
    pub facts: bool,
    /// The ops around the match, whose values need not be defined where the root is.
    pub neighbours: bool,
}

impl Uses {
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            real_ir: self.real_ir || other.real_ir,
            definitions: self.definitions || other.definitions,
            facts: self.facts || other.facts,
            neighbours: self.neighbours || other.neighbours,
        }
    }
}

/// A named expression. Its arguments are in the first registers.
pub(crate) struct Def {
    pub source: Arc<SourceFile>,
    pub span: Span,
    pub body: Expr,
    pub arity: usize,
    pub registers: u32,
    pub sort: Sort,
    pub uses: Uses,
    /// The length of the longest chain of defs that starts here.
    pub height: usize,
    pub promise: Option<Promise>,
}

/// What `def f(x, ..) keeps PATTERN` says: the pattern gives the same with the def's result in the place of `x`.
pub(crate) struct Promise {
    /// Builds the pattern from the def's arguments.
    pub pattern: Arc<Def>,
    /// Whether the pattern binds each parameter. The others are plain integers.
    pub is_bound: Box<[bool]>,
}

pub(crate) struct MatchStep {
    pub test: Test,
    pub span: Span,
}

pub(crate) enum Test {
    /// Finds an op of `kind` whose result `value` is: its only one, or the one given.
    Defined {
        value: Register,
        kind: OpKind,
        result: Option<u32>,
        op: Register,
    },
    /// The register holds an op that the selector admits.
    Is(Register, OpSelector),
    /// Finds a further root: an op that uses one of the `shared` values, all of which it must use.
    User {
        shared: Box<[Register]>,
        selector: OpSelector,
        op: Register,
    },
    /// Notes that the rule relies on what an op computes from memory, which must so be unchanged at the root.
    LooksThrough(Register),
    Operands {
        op: Register,
        into: Elements,
        commutative: bool,
    },
    Elements {
        list: Register,
        into: Elements,
    },
    Project {
        from: Register,
        part: Part,
        into: Register,
    },
    Same(Register, Register),
    Literal(Register, Term),
    /// The register holds a qualifier that the pattern does not name, which must so be absent.
    Unqualified(Register, Qualifier),
    Copy {
        from: Register,
        into: Register,
    },
    Let(Expr, Register),
    Check(Expr),
    /// Goes on, and if that fails, goes on from the given step instead.
    Fork(usize),
    Jump(usize),
}

/// Where the elements of a list go: `count` registers from `first`, of which the one at `rest` takes a list.
#[derive(Clone, Copy)]
pub(crate) struct Elements {
    pub first: Register,
    pub count: u32,
    pub rest: Option<u32>,
}

impl Elements {
    /// The register of each item of a list that should have about `count`, or none for one that the pattern leaves open.
    pub(crate) fn registers(pattern: Option<Self>, count: usize) -> Vec<Option<Register>> {
        let Some(given) = pattern else { return vec![None; count] };
        let mut registers = Vec::from_iter((given.first..given.first + given.count).map(Some));
        if let Some(rest) = given.rest.map(|rest| rest as usize) {
            registers.splice(rest..=rest, vec![None; (count + 1).saturating_sub(given.count as usize)]);
        }
        registers
    }
}

pub(crate) enum Part {
    /// The type of a value or an attribute. In a `convert` rule only the pattern sees the original.
    Type {
        original: bool,
    },
    ResultTypes,
    /// The operands that have this name.
    Operands(Name),
    Successors,
    /// The values that a successor passes.
    Passed,
    Regions,
    /// The arguments of a region's one block.
    Arguments,
    /// The ops of a region's one block that could not be erased if they were unused: those with effects, and the
    /// terminator. A region with no block has none.
    Statements,
    /// A list of a region's terminator alone, which is found without looking at the other ops.
    Terminator,
    /// The op whose only result a value is, or whose result with this index.
    DefiningOp(Option<u32>),
    OpName,
    /// The scalars in a constant, lane by lane.
    Lanes,
    /// The scalar in a constant or a splat.
    Scalar,
    Attribute {
        key: Name,
        spec: AttrSpec,
        optional: bool,
    },
    Parameters(Constructor),
    Qualifier(Qualifier),
    /// The op of this kind that a symbol names.
    Definition(OpKind),
}

/// A kind of type or attribute that has parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Constructor {
    Vector,
    Tensor,
    MemRef,
    Type(Mnemonic),
    Attr(Mnemonic),
}

impl Constructor {
    pub(crate) fn qualifiers(self) -> &'static [Qualifier] {
        match self {
            Self::Vector => &[Qualifier::Scalable],
            Self::Tensor => &[Qualifier::Encoding],
            Self::MemRef => &[Qualifier::Layout, Qualifier::Space],
            Self::Type(_) | Self::Attr(_) => &[],
        }
    }
}

/// What a shaped type may have beside its sizes and its element type. A rule names it last: `memref<n, t, space: s>`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Qualifier {
    Layout,
    Space,
    Encoding,
    Scalable,
}

impl Qualifier {
    pub(crate) const ALL: [Self; 4] = [Self::Layout, Self::Space, Self::Encoding, Self::Scalable];

    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Layout => "layout",
            Self::Space => "space",
            Self::Encoding => "encoding",
            Self::Scalable => "scalable",
        }
    }
}

/// A new type or attribute.
pub(crate) struct Construction {
    pub constructor: Constructor,
    pub params: Box<[Element]>,
    pub qualifiers: Box<[(Qualifier, Expr)]>,
}

pub(crate) enum Expr {
    Literal(Term),
    Register(Register),
    /// In a case of a [`Promise`], a parameter that its pattern does not bind. Outside a proof it is this number.
    AnyNumber(i128),
    /// In such a case, the promise's pattern with these arguments.
    Kept(Arc<Def>, Box<[Expr]>),
    List(Box<[Element]>),
    Construct(Box<Construction>),
    /// An operator, its operands, and what it builds from IR values.
    Operator(Operator, Box<[Expr]>, Option<Arc<Def>>),
    Native(Arc<Native>, Box<[Expr]>),
    /// A call of a def; with none, of the def that holds the call.
    Call(Option<Arc<Def>>, Box<[Expr]>),
    /// The steps and the first expression; if the steps fail, the second, or a refusal if there is none.
    Guarded(Box<[MatchStep]>, Box<Expr>, Option<Box<Expr>>),
    Map(Box<Map>),
    Index(Box<[Expr; 2]>),
    /// One result of an op.
    Result(Box<Expr>, u32),
    Part(Register, Part),
    /// The successor in the register, with other arguments.
    Successor(Register, Box<[Element]>),
    Region(Box<RegionExpr>),
    /// Runs a region on these arguments in place, and gives what it yields.
    Inline(Box<Expr>, Box<[Element]>),
    /// An expression and its type or types.
    Typed(Box<[Expr; 2]>),
    Build(Box<OpExpr>),
    /// Changes the root op in place, and gives it.
    Update(Box<OpExpr>, Option<Box<Expr>>),
}

pub(crate) struct Element {
    pub expr: Expr,
    pub spread: bool,
}

/// `[item for pattern in list]`, where `steps` match the pattern against the register `element`.
pub(crate) struct Map {
    pub list: Expr,
    pub element: Register,
    pub steps: Box<[MatchStep]>,
    /// An element that fails these is left out, whereas one that fails `steps` refuses the match.
    pub filter: Box<[MatchStep]>,
    pub item: Expr,
    pub accumulator: Option<Accumulator>,
}

/// What a `fold` carries from one element to the next: `start`, and then each item in turn. The last is its value.
pub(crate) struct Accumulator {
    pub start: Expr,
    pub register: Register,
    /// Match the accumulator's pattern against the register.
    pub steps: Box<[MatchStep]>,
}

/// The kind of a new op.
#[derive(Clone, Copy)]
pub(crate) enum NewKind {
    Fixed(OpKind),
    /// That of the op or the name in this register.
    In(Register),
}

pub(crate) struct OpExpr {
    pub kind: NewKind,
    pub operands: Option<Box<[Element]>>,
    /// The operands that are given by name.
    pub named: Box<[(Name, Expr)]>,
    pub successors: Option<Box<[Element]>>,
    pub base: Option<Expr>,
    pub attrs: Box<[(Name, AttrSpec, Expr)]>,
    pub regions: Box<[Element]>,
}

/// A new region of one block, or of none if it has neither parameters nor steps.
pub(crate) struct RegionExpr {
    pub params: Box<[RegionParam]>,
    pub steps: Box<[MatchStep]>,
}

/// A variable for one argument of a new region, or for several.
pub(crate) struct RegionParam {
    pub register: Register,
    pub types: ParamTypes,
    /// Whether it is a list even of one.
    pub is_list: bool,
}

pub(crate) enum ParamTypes {
    Given(Expr),
    /// That of an argument of the region in this register. A list takes those after it too.
    Like {
        region: Register,
        index: usize,
    },
}
