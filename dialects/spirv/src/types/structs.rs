//! Struct types and their members.

use spirula::{Attr, Context, Mnemonic, Name, Param, Type};

use crate::{Decoration, attrs, keys};

/// One member of a struct.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct Member {
    /// Its type.
    pub ty: Type,
    /// The dictionary of its decorations and name.
    pub decorations: Attr,
}

impl Member {
    /// A member with no decorations.
    pub fn new(ty: Type) -> Self {
        Self { ty, decorations: Attr::EMPTY_DICT }
    }

    /// This member with a decoration set, or with `None` removed.
    pub fn with(self, cx: &Context, decoration: Decoration, value: impl Into<Option<Attr>>) -> Self {
        Self { decorations: self.decorations.with(cx, decoration.key(), value), ..self }
    }

    /// This member at an `Offset`.
    pub fn at(self, cx: &Context, offset: u32) -> Self {
        self.with(cx, Decoration::Offset, attrs::word(cx, offset))
    }

    /// This member with a name.
    pub fn named(self, cx: &Context, name: &str) -> Self {
        Self { decorations: self.decorations.with(cx, keys::NAME, cx.string_attr(name)), ..self }
    }

    /// Its `Offset`.
    pub fn offset(self, cx: &Context) -> Option<u32> {
        Decoration::Offset.word_in(cx, self.decorations)
    }

    /// Its `OpMemberName`.
    pub fn name(self, cx: &Context) -> Option<&str> {
        self.decorations.get(cx, keys::NAME)?.as_str(cx)
    }
}

/// `!spirv.struct<Identifier, (members), Block>`
///
/// Two structs are one type if their identifiers, members and decorations are equal. Within a module, an identifier
/// should stand for one struct, so that the text reads back.
#[derive(Clone, Copy, Debug)]
pub struct StructType<'a> {
    identifier: Name,
    decorations: Attr,
    members: &'a [[Param; 2]],
}

impl<'a> StructType<'a> {
    /// `spirv.struct`
    pub const MNEMONIC: Mnemonic = Mnemonic::named("spirv.struct");

    /// The struct of these members. The identifier is empty for a literal struct; `decorations` is a dictionary.
    pub fn get(cx: &Context, identifier: &str, members: &[Member], decorations: Attr) -> Type {
        cx.dialect_type(Self::MNEMONIC, &Self::params(cx, identifier, members, decorations))
    }

    /// The literal struct of these types, with no decorations.
    pub fn literal(cx: &Context, members: &[Type]) -> Type {
        Self::get(cx, "", &members.iter().copied().map(Member::new).collect::<Vec<_>>(), Attr::EMPTY_DICT)
    }

    /// A new struct whose members, which may point to it, are given later by [`Self::define`].
    pub fn declare(cx: &Context) -> Type {
        cx.declare_type(Self::MNEMONIC)
    }

    /// Completes a struct that [`Self::declare`] made. Returns false if it is complete already.
    pub fn define(cx: &Context, declared: Type, identifier: &str, members: &[Member], decorations: Attr) -> bool {
        cx.define_type(declared, &Self::params(cx, identifier, members, decorations))
    }

    fn params(cx: &Context, identifier: &str, members: &[Member], decorations: Attr) -> Vec<Param> {
        let members = members.iter().flat_map(|member| [member.ty.into(), member.decorations.into()]);
        [cx.name(identifier).into(), decorations.into()].into_iter().chain(members).collect()
    }

    /// The handle of `ty`, if it is a complete struct.
    #[inline]
    pub fn of(cx: &'a Context, ty: Type) -> Option<Self> {
        let &[Param::Name(identifier), Param::Attr(decorations), ref members @ ..] = ty.params(cx, Self::MNEMONIC)?
        else {
            return None;
        };
        Some(Self { identifier, decorations, members: members.as_chunks().0 })
    }

    /// What tells it from structs with the same members; empty for a literal struct.
    pub fn identifier(self, cx: &Context) -> &str {
        cx.str(self.identifier)
    }

    /// Its `OpName`.
    pub fn name(self, cx: &Context) -> Option<&str> {
        match self.decorations.get(cx, keys::NAME) {
            Some(name) => name.as_str(cx),
            None => Some(self.identifier(cx)).filter(|identifier| !keys::is_anonymous(identifier)),
        }
    }

    /// The dictionary of its own decorations.
    pub fn decorations(self) -> Attr {
        self.decorations
    }

    /// Whether it is a `Block` or a `BufferBlock`.
    pub fn is_block(self, cx: &Context) -> bool {
        Decoration::Block.is_in(cx, self.decorations) || Decoration::BufferBlock.is_in(cx, self.decorations)
    }

    /// Its members, in order.
    pub fn members(self) -> impl ExactSizeIterator<Item = Member> + DoubleEndedIterator + Clone + 'a {
        self.members.iter().map(|[ty, decorations]| Member {
            ty: ty.as_type().unwrap_or(Type::NONE),
            decorations: decorations.as_attr().unwrap_or(Attr::EMPTY_DICT),
        })
    }

    /// One of its members.
    pub fn member(self, index: usize) -> Option<Member> {
        Self { members: self.members.get(index..)?, ..self }.members().next()
    }
}
