//! What a rule's variables hold, and the sorts by which loading checks their uses.

use std::fmt;

use crate::num::{Float, Int, Sign};
use crate::text::Enum;
use crate::{Attr, Edge, Name, OpId, OpKind, Param, RegionId, Type, Value};

/// A run of terms in the machine's list memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct List {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl List {
    pub(crate) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// The value of a variable or an expression.
#[derive(Clone, Default)]
pub enum Term {
    #[default]
    None,
    Bool(bool),
    /// A plain integer, which has no width.
    Number(i128),
    /// During a proof, a plain integer that depends on symbolic constants: the signed reading of this.
    Symbolic(Int),
    /// A float literal, which has no format yet.
    Real(f64),
    Int(Int),
    Float(Float),
    /// A keyword or a string.
    Word(Name),
    /// A number that has keywords.
    Case(i64, &'static Enum),
    Type(Type),
    Attr(Attr),
    List(List),
    Value(Value),
    Op(OpId),
    Edge(Edge),
    Region(RegionId),
    /// What `?name` binds.
    OpName(OpKind),
    /// One of the values that a matched value converts to, where that is not exactly one.
    Converted(Value, u32),
    /// The op that a symbol names, which lives in another body: its kind and its attributes.
    Definition(OpKind, Attr),
    /// An action of the plan.
    NewOp(u32),
    /// One result of an action of the plan.
    NewValue(u32, u32),
    /// A successor that leads where a matched one does, with these arguments.
    NewEdge(Edge, List),
    /// A region of the plan: the actions that open and close it.
    NewRegion {
        open: u32,
        close: u32,
    },
}

impl Term {
    /// A clone, which for the commonest terms takes no call.
    #[inline(always)]
    pub(crate) fn copied(&self) -> Self {
        match *self {
            Self::Value(value) => Self::Value(value),
            Self::Op(op) => Self::Op(op),
            _ => self.clone(),
        }
    }

    /// Whether this stands for an IR value, old or new.
    pub(crate) fn is_ir(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Op(_) | Self::Converted(..) | Self::NewOp(_) | Self::NewValue(..))
    }
}

impl From<Param> for Term {
    fn from(param: Param) -> Self {
        match param {
            Param::Type(ty) => Self::Type(ty),
            Param::Attr(attr) => Self::Attr(attr),
            Param::Int(number) => Self::Number(number.into()),
            Param::Name(name) => Self::Word(name),
        }
    }
}

/// `number`, wrapped to `width` bits.
pub(crate) fn wrap(number: i128, width: u32) -> Int {
    match i64::try_from(number) {
        Ok(small) => Int::new(width, small),
        Err(_) => Int::from_u128(128, number as u128).resize(width, Sign::Signed),
    }
}

/// `number` in `width` bits, if they hold it as a signed or as an unsigned number.
pub(crate) fn fit(number: i128, width: u32) -> Option<Int> {
    let fits = number == 0 || width >= 127 || width > 0 && (-(1 << (width - 1))..1 << width).contains(&number);
    fits.then(|| wrap(number, width))
}

/// The plain integer that `int` stands for, if there is one.
pub(crate) fn read(int: &Int, sign: Sign) -> Option<i128> {
    match sign {
        Sign::Unsigned => int.to_u128()?.try_into().ok(),
        Sign::Signed => {
            int.to_i64().map(i128::from).or_else(|| Some(int.checked_resize(128, sign)?.to_u128()? as i128))
        }
    }
}

/// What is known of a term on loading, or what a native wants of an argument.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Sort {
    Any,
    Bool,
    /// A plain integer from `i64::MIN` or 0, up to the given bound.
    Bounded {
        signed: bool,
        max: u64,
    },
    Number,
    Real,
    Int,
    Float,
    /// An integer or a float out of a constant.
    Constant,
    Word,
    Type,
    Attr,
    Value,
    /// A value, or a plain integer that an index list can hold.
    Index,
    Op,
    Edge,
    Region,
    OpName,
    List(&'static Sort),
    Optional(&'static Sort),
}

impl Sort {
    pub(crate) const LIST: Sort = Sort::List(&Sort::Any);

    pub(crate) fn is_ir(self) -> bool {
        matches!(self, Self::Value | Self::Op)
    }

    pub(crate) fn is_numeric(self) -> bool {
        matches!(self, Self::Bounded { .. } | Self::Number | Self::Real | Self::Int | Self::Float | Self::Constant)
    }

    /// Whether `term` is plainly of this sort, so that there is nothing to coerce.
    #[inline(always)]
    pub(crate) fn is_form_of(self, term: &Term) -> bool {
        matches!(
            (self, term),
            (Self::Value, Term::Value(_))
                | (Self::Op, Term::Op(_))
                | (Self::Int, Term::Int(_))
                | (Self::Type, Term::Type(_))
        )
    }

    /// Whether a native that takes this reads the IR.
    pub(crate) fn holds_ir(self) -> bool {
        match self {
            Self::List(item) | Self::Optional(item) => item.holds_ir(),
            _ => self.is_ir() || self == Self::Index,
        }
    }

    /// Whether some term of sort `found` can serve as this.
    pub(crate) fn admits(self, found: Sort) -> bool {
        use Sort::*;
        match (self, found) {
            (Any, _) | (_, Any | Index) => true,
            (_, Optional(inner)) => self.admits(*inner),
            (Optional(inner), _) => inner.admits(found),
            (Op | Edge | Region, Attr) => false,
            (_, Attr) => true,
            (Value, _) => found.is_ir() || found.is_numeric() || found == Bool,
            (Index, _) => found.is_ir() || found.is_numeric(),
            (Op, _) => found.is_ir(),
            (Type, _) => found.is_ir() || matches!(found, Type | Int | Float | Constant),
            (Attr, _) => !found.is_ir() && !matches!(found, Edge | Region),
            (Bool, _) => matches!(found, Bool | Int | Constant),
            (Bounded { .. } | Number, _) => matches!(found, Bounded { .. } | Number | Int | Constant),
            (Real, _) => found.is_numeric() && found != Int,
            (Int | Float, _) => found == self || found == Constant,
            (Constant, _) => found.is_numeric(),
            (List(_), _) => matches!(found, List(_) | Op),
            (Word, _) => matches!(found, Word | OpName),
            (OpName, _) => matches!(found, Word | OpName | Op),
            (Edge | Region, _) => found == self,
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "anything",
            Self::Bool => "a condition",
            Self::Bounded { .. } | Self::Number => "a plain integer",
            Self::Real => "a float",
            Self::Int => "an integer constant",
            Self::Float => "a float constant",
            Self::Constant => "a number",
            Self::Word => "a keyword",
            Self::Type => "a type",
            Self::Attr => "an attribute",
            Self::Value => "a value",
            Self::Index => "a value or a plain integer",
            Self::Op => "an op",
            Self::Edge => "a successor",
            Self::Region => "a region",
            Self::OpName => "an op's name",
            Self::List(_) => "a list",
            Self::Optional(inner) => return write!(f, "{inner} or `none`"),
        })
    }
}
