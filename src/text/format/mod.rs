//! Assembly formats, compiled to steps that one reader and one printer follow.

mod compile;
mod parse;
mod print;

use super::Enum;
use crate::ops::{Arity, TypeFunction};
use crate::{Attr, Mnemonic, Name, Type};

pub(super) struct Format {
    steps: Vec<Step>,
    /// The attributes that `attr-dict` leaves out.
    shown: Vec<Name>,
    /// The groups of operands and then those of results, each with where its types come from.
    groups: Vec<(Part, Source)>,
    /// Whether `operands` or `results` stands for several groups.
    spreads: bool,
}

struct Step {
    /// Whether a space is printed before the element.
    space: bool,
    element: Element,
}

enum Element {
    /// A token; an empty one is only there for its space.
    Literal(Box<str>),
    Punctuation(u8),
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
        /// Whether leaving the group out may lose more than its anchor.
        is_lossy: bool,
    },
}

/// A group of the signature's operands or results, or all of them.
#[derive(Clone, Copy)]
struct Part {
    /// An index into [`Format::groups`], or else [`Part::ALL_OPERANDS`] or [`Part::ALL_RESULTS`].
    id: u16,
    is_result: bool,
    arity: Arity,
    place: Place,
}

impl Part {
    const ALL_OPERANDS: u16 = u16::MAX;
    const ALL_RESULTS: u16 = u16::MAX - 1;
}

/// Where the values of a part are among the op's operands or results.
#[derive(Clone, Copy)]
enum Place {
    At(u16),
    From(u16),
    /// It depends on the op, in which this group of that side must be found.
    Shared(u16),
}

#[derive(Clone, Copy)]
enum Source {
    Written,
    Fixed(Type),
    Same(Part),
    Of(TypeFunction, Part),
    OfAttr(Name),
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
