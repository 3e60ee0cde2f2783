//! Assembly formats, compiled to steps that one reader and one printer follow.

mod compile;
mod parse;
mod print;

use super::Enum;
use crate::ops::{Group, Signature};
use crate::{Attr, Mnemonic, Name, Type};

pub(super) struct Format {
    steps: Vec<Step>,
    /// The attributes that `attr-dict` leaves out.
    shown: Vec<Name>,
    /// The groups whose types are written, and those whose types follow from the signature.
    typed: Vec<Part>,
    inferred: Vec<Part>,
}

struct Step {
    /// Whether a space is printed before the element.
    space: bool,
    element: Element,
}

enum Element {
    /// A token; an empty one is only there for its space.
    Literal(Box<str>),
    Newline,
    Operands(Part),
    Types(Part),
    FunctionalType(Part, Part),
    Attr(AttrElement),
    /// Operands, and the attribute whose dynamic entries they are.
    IndexList(Part, Name),
    /// A slot of the signature.
    Region(usize),
    Successor(usize),
    AttrDict {
        with_keyword: bool,
    },
    Optional {
        then: Vec<Step>,
        otherwise: Vec<Step>,
        anchor: usize,
    },
}

/// A group of the signature, or all on one side of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Operand(u8),
    Result(u8),
    AllOperands,
    AllResults,
}

impl Part {
    #[inline]
    fn group(self, signature: &Signature) -> Option<&Group> {
        match self {
            Self::Operand(index) => signature.operands.get(usize::from(index)),
            Self::Result(index) => signature.results.get(usize::from(index)),
            _ => None,
        }
    }
}

struct AttrElement {
    name: Name,
    style: Style,
    is_optional: bool,
}

enum Style {
    /// With the token that it starts with, if only one can.
    Full(Option<&'static str>),
    /// Its presence is that of the group that it anchors.
    Flag,
    Symbol,
    OfType(Type),
    IntArray(Type),
    /// Also holds the attribute of each case, in their order.
    Keyword(Type, &'static Enum, Vec<(i64, Attr)>),
    Stripped(Mnemonic),
}
