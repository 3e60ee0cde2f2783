//! Assembly formats, compiled to steps that one reader and one printer follow.

mod compile;
mod parse;
mod print;

use std::borrow::Cow;
use std::sync::Arc;

use super::{Enum, Parser, Printer};
use crate::ops::{Arity, Text};
use crate::{Attr, Dialect, Mnemonic, Name, OpDef, Result, Type};

/// A dialect's own way to spell attributes, which its formats call as `custom<Name>($attribute)`.
///
/// The methods get the name of the attribute. The op's definition is [`Parser::op_def`] or `def`.
pub trait AttrDirective: Send + Sync + 'static {
    /// Whether the attribute is next. This is asked only of optional attributes, and at the start of optional groups.
    fn is_next(&self, p: &Parser<'_>) -> bool;

    /// Reads the attribute.
    fn parse(&self, p: &mut Parser<'_>, name: &str) -> Result<Attr>;

    /// Writes the attribute. `None` has the op printed in generic form instead.
    fn print(&self, p: &mut Printer<'_>, def: &OpDef, name: &str, value: Attr) -> Option<()>;
}

/// The interface that holds a dialect's directives.
#[derive(Clone, Default)]
struct Directives(Vec<(Text, Arc<dyn AttrDirective>)>);

impl Dialect {
    /// Lets this dialect's [formats](OpDef::format) spell an attribute with `custom<name>($attribute)`.
    pub fn attr_directive(self, name: impl Into<Cow<'static, str>>, directive: impl AttrDirective) -> Self {
        let mut directives = self.interface::<Directives>().cloned().unwrap_or_default();
        directives.0.push((name.into(), Arc::new(directive)));
        self.with(directives)
    }
}

#[derive(Default)]
pub(super) struct Format {
    steps: Vec<Step>,
    /// The attributes that `attr-dict` leaves out.
    shown: Vec<Name>,
    /// The groups of operands and then those of results, each with where its types come from.
    groups: Vec<(Part, TypeSource)>,
    /// The groups whose written types bind a type variable, each with that variable.
    binders: Vec<(Part, usize)>,
    /// The optional operands that the format does not mention, and so cannot spell.
    omitted: Vec<Part>,
    /// Whether `operands` or `results` stands for several groups.
    spreads: bool,
    has_short_types: bool,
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
    /// Steps that show some types. Where the others do not follow, the op's whole function type stands in their place.
    ShortTypes(Vec<Step>),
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

    /// All the operands or all the results.
    fn all(is_result: bool) -> Self {
        let id = if is_result { Self::ALL_RESULTS } else { Self::ALL_OPERANDS };
        Self { id, is_result, arity: Arity::Variadic, place: Place::From(0) }
    }

    /// Whether one of `ids` stands for this part.
    fn is_among(self, ids: &[u16]) -> bool {
        ids.contains(&self.id) || ids.contains(&Self::all(self.is_result).id)
    }
}

/// Where the values of a part are among the op's operands or results.
#[derive(Clone, Copy)]
enum Place {
    At(u16),
    From(u16),
    /// It depends on the op, in which this group of that side must be found.
    Shared(u16),
}

/// How a reader learns the types of a group.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TypeSource {
    Written,
    /// They follow from the written types by the signature.
    Signature,
    /// They are results, which the op's inference hook gives.
    Hook,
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
    Directive(Arc<dyn AttrDirective>),
}
