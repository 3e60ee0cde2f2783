//! What a reader of some format needs to make bodies quickly.

use std::ops::{Deref, DerefMut};

use crate::{Attr, Body, Context, Loc, OpId, OpKind, Point, Type, Value};

/// Makes bodies one after another, for a reader of a format. It derefs to the body that is being made.
///
/// A pass has no use for this: it builds a [`NewOp`](crate::NewOp) with its [`Rewriter`](crate::Rewriter).
pub struct BodyBuilder(Body);

impl BodyBuilder {
    /// A builder whose first body has no block yet.
    pub fn new(cx: &Context) -> Self {
        Self(Body::new(cx))
    }

    /// Adds an op without regions or successors, which is quicker than describing it first.
    #[inline(always)]
    pub fn add(
        &mut self,
        at: Point,
        kind: OpKind,
        operands: &[Value],
        results: &[Type],
        attrs: Attr,
        loc: Loc,
    ) -> OpId {
        self.0.create_plain(at, kind, operands, results, attrs, loc)
    }

    /// A value that nothing defines, to be used until [`Body::replace_uses`] puts the real one in its place.
    pub fn forward_reference(&mut self, ty: Type) -> Value {
        self.0.placeholder(ty)
    }

    /// Gives the body, with no room to spare, and starts the next in the memory that this one was made in.
    pub fn finish(&mut self) -> Body {
        self.0.take()
    }
}

impl Deref for BodyBuilder {
    type Target = Body;

    #[inline(always)]
    fn deref(&self) -> &Body {
        &self.0
    }
}

impl DerefMut for BodyBuilder {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.0
    }
}
