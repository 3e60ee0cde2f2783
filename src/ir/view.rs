//! A body together with the bodies around it, which is what finding a symbol takes.

use std::any::Any;
use std::ops::Deref;

use crate::context::TypeMap;
use crate::{Attr, AttrKind, Body, Context, Name, OpId, Traits};

/// A [`Body`] to read, which knows the op that owns it and the bodies around that. It derefs to the body.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) body: &'a Body,
    pub(super) outer: Option<(&'a View<'a>, OpId)>,
    pub(super) settings: Option<&'a Settings<'a>>,
}

/// Values by their type, which hide those further out.
#[derive(Default)]
pub(crate) struct Settings<'a> {
    pub(crate) values: TypeMap,
    pub(super) outer: Option<&'a Settings<'a>>,
}

impl<'a> Settings<'a> {
    pub(crate) fn within(outer: &'a Settings<'a>) -> Self {
        Self { values: TypeMap::default(), outer: Some(outer) }
    }

    pub(super) fn get<T: Any>(&self) -> Option<&T> {
        std::iter::successors(Some(self), |settings| settings.outer).find_map(|settings| settings.values.get())
    }
}

impl Deref for View<'_> {
    type Target = Body;

    #[inline(always)]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl<'a> View<'a> {
    /// A view of a body with nothing around it.
    pub fn new(body: &'a Body) -> Self {
        Self { body, outer: None, settings: None }
    }

    /// The body, for as long as it is borrowed.
    #[inline(always)]
    pub fn body(&self) -> &'a Body {
        self.body
    }

    /// The context, for as long as the body is borrowed.
    #[inline(always)]
    pub fn cx(&self) -> &'a Context {
        self.body.cx()
    }

    /// The value of type `T` that [`Pipeline::set`](crate::Pipeline::set) gave for this run.
    pub fn setting<T: Any>(&self) -> Option<&'a T> {
        self.settings?.get()
    }

    /// The data of `dense_resource<key>`, if the file gave any.
    pub fn resource(&self, key: Name) -> Option<&'a [u8]> {
        let outermost = std::iter::successors(Some(*self), |view| Some(view.owner()?.0)).last()?;
        outermost.body.resources.as_ref()?.blob(self.cx().str(key))
    }

    /// The little-endian elements of a `dense` or `dense_resource` attribute. A `dense` splat holds only one.
    pub fn elements(&self, attr: Attr) -> Option<&'a [u8]> {
        match attr.kind(self.cx()) {
            AttrKind::Dense(_, bytes) => Some(bytes),
            AttrKind::DenseResource(_, key) => self.resource(*key),
            _ => None,
        }
    }

    /// The isolated op whose body this is, and the view that holds it.
    #[inline]
    pub fn owner(&self) -> Option<(View<'a>, OpId)> {
        self.outer.map(|(view, op)| (*view, op))
    }

    /// The op directly around `op`, in this body or as its owner.
    #[inline]
    pub fn parent(&self, op: OpId) -> Option<(View<'a>, OpId)> {
        self.parent_op(op).map(|parent| (*self, parent)).or_else(|| self.owner())
    }

    /// The ops around `op`, from the nearest outward.
    pub fn ancestors(&self, op: OpId) -> impl Iterator<Item = (View<'a>, OpId)> + use<'a> {
        std::iter::successors(self.parent(op), |(view, op)| view.parent(*op))
    }

    /// The view inside an isolated op.
    pub fn enter(&self, op: OpId) -> Option<View<'_>> {
        Some(View { body: self.body.inner(op)?, outer: Some((self, op)), ..*self })
    }

    /// The body of the nearest symbol table, which may be this body.
    #[inline]
    pub fn symbol_table(&self) -> View<'a> {
        let mut view = *self;
        while let Some((outer, _)) = view.owner().filter(|(outer, op)| !outer.has(*op, Traits::SYMBOL_TABLE)) {
            view = outer;
        }
        view
    }

    /// The op that defines a symbol in the nearest symbol table, and the view that holds it.
    #[inline]
    pub fn lookup(&self, name: Name) -> Option<(View<'a>, OpId)> {
        let table = self.symbol_table();
        Some((table, table.symbol(name)?))
    }

    /// The op that a reference such as `@a` or `@a::@b` names, and the body that holds it.
    pub fn resolve(&self, reference: Attr) -> Option<(&'a Body, OpId)> {
        let AttrKind::Symbol(root, nested) = reference.kind(self.cx()) else { return None };
        let (table, op) = self.lookup(*root)?;
        nested.iter().try_fold((table.body, op), |(body, op), &name| {
            let inner = body.inner(op)?;
            Some((inner, inner.symbol(name)?))
        })
    }
}
