//! Takes types and attributes apart into their parameters, and puts new ones together.
//!
//! A shaped type has more than its sizes and its element: see [`Qualifier`]. A pattern that does not name a qualifier
//! needs it absent, and a new type that does not name one refuses to take the shape of a type that has it. So none is
//! lost unless the rule says so.

use smallvec::SmallVec;

use crate::rules::machine::Machine;
use crate::rules::parts::{AttrSpec, parameter};
use crate::rules::program::{Construction, Constructor, Qualifier};
use crate::rules::term::{List, Sort, Term};
use crate::{Attr, AttrKind, DYNAMIC, Param, Type, TypeKind};

impl<'a> Machine<'a> {
    /// The parameters of `subject`, if it is a type or an attribute of this kind.
    pub(super) fn parameters(&mut self, subject: &Term, constructor: Constructor) -> Option<List> {
        let cx = self.cx;
        let params = match constructor {
            Constructor::Attr(mnemonic) => {
                let Term::Attr(attr) = subject else { return None };
                attr.params(cx, mnemonic)?
            }
            Constructor::Type(mnemonic) => self.held_type(subject)?.params(cx, mnemonic)?,
            _ => return self.sizes_and_element(self.held_type(subject)?, constructor),
        };
        let read = |(index, &param)| parameter(cx, constructor, index).read(cx, param);
        Some(self.list(params.iter().enumerate().map(read)))
    }

    /// The type that `term` is, or that it holds as a type attribute.
    pub(super) fn held_type(&self, term: &Term) -> Option<Type> {
        match *term {
            Term::Type(ty) => Some(ty),
            Term::Attr(attr) => attr.as_type(self.cx),
            _ => None,
        }
    }

    fn sizes_and_element(&mut self, ty: Type, constructor: Constructor) -> Option<List> {
        let cx = self.cx;
        let found = match ty.kind(cx) {
            TypeKind::Vector { .. } => Constructor::Vector,
            TypeKind::Tensor { .. } => Constructor::Tensor,
            TypeKind::MemRef { .. } => Constructor::MemRef,
            _ => return None,
        };
        if found != constructor {
            return None;
        }
        let sizes = ty.shape(cx)?.iter().map(|&size| Term::Number(size.max(-1).into()));
        Some(self.list(sizes.chain([Term::Type(ty.element(cx))])))
    }

    /// The sizes of `ty`, with -1 for a dynamic one. A scalar has none, and an unranked type has no answer.
    pub(crate) fn shape(&mut self, ty: Type) -> Option<List> {
        let is_scalar = ty.element(self.cx) == ty;
        let sizes = if is_scalar { &[][..] } else { ty.shape(self.cx)? };
        self.remember_qualifiers(ty);
        Some(self.list(sizes.iter().map(|&size| Term::Number(size.max(-1).into()))))
    }

    /// Notes that new types may be modelled on `ty`, so that they must say what becomes of its qualifiers.
    pub(crate) fn remember_qualifiers(&mut self, ty: Type) {
        let is_qualified = Qualifier::ALL.iter().any(|&qualifier| !matches!(self.qualifier(ty, qualifier), Term::None));
        if is_qualified && !self.scratch.qualified_types.contains(&ty) {
            self.scratch.qualified_types.push(ty);
        }
    }

    /// What `ty` has for `qualifier`, or `none`.
    pub(super) fn qualifier(&mut self, ty: Type, qualifier: Qualifier) -> Term {
        let held = match (ty.kind(self.cx), qualifier) {
            (TypeKind::MemRef { layout, .. }, Qualifier::Layout) => *layout,
            (TypeKind::MemRef { space, .. }, Qualifier::Space) => *space,
            (TypeKind::Tensor { encoding, .. }, Qualifier::Encoding) => *encoding,
            (TypeKind::Vector { scalable, .. }, Qualifier::Scalable) if scalable.contains(&true) => {
                return Term::List(self.list(scalable.iter().copied().map(Term::Bool)));
            }
            _ => None,
        };
        held.map_or(Term::None, Term::Attr)
    }

    pub(super) fn construct(&mut self, construction: &'a Construction) -> Option<Term> {
        let items = self.elements(&construction.params, None)?;
        let made = match construction.constructor {
            Constructor::Type(mnemonic) => self
                .params(construction.constructor, items)
                .map(|params| Term::Type(self.cx.dialect_type(mnemonic, &params))),
            Constructor::Attr(mnemonic) => self
                .params(construction.constructor, items)
                .map(|params| Term::Attr(self.cx.dialect_attr(mnemonic, &params))),
            _ => self.shaped_type(construction, items).map(Term::Type),
        };
        made.or_else(|| self.refuse(|machine| format!("[{}] are not the right parameters", machine.show_all(items))))
    }

    fn params(&mut self, constructor: Constructor, items: List) -> Option<SmallVec<[Param; 4]>> {
        let param = |(index, place)| self.param(&self.item(place), parameter(self.cx, constructor, index));
        items.range().enumerate().map(param).collect()
    }

    fn shaped_type(&mut self, construction: &'a Construction, items: List) -> Option<Type> {
        let mut places = items.range();
        let element = self.as_type(&self.item(places.next_back()?))?;
        let size = |place| match (self.number(&self.item(place))?, construction.constructor) {
            (..=0, Constructor::Vector) | (..-1, _) => None,
            (-1, _) => Some(DYNAMIC),
            (size, _) => size.try_into().ok(),
        };
        let shape: Box<[i64]> = places.map(size).collect::<Option<_>>()?;
        let kind = match construction.constructor {
            Constructor::Vector => {
                let scalable = self.scalable_flags(construction, shape.len())?;
                TypeKind::Vector { shape, scalable, element }
            }
            Constructor::Tensor => {
                let encoding = self.qualifier_attr(construction, Qualifier::Encoding)?;
                TypeKind::Tensor { shape: Some(shape), element, encoding }
            }
            _ => {
                let layout = self.qualifier_attr(construction, Qualifier::Layout)?;
                if let Some(layout) = layout {
                    self.check_layout(layout, shape.len())?;
                }
                // Space 0 is the default, which a type leaves out.
                let space = self.qualifier_attr(construction, Qualifier::Space)?;
                let space = space.filter(|space| space.as_int(self.cx) != Some(0));
                TypeKind::MemRef { shape: Some(shape), element, layout, space }
            }
        };
        Some(self.cx.ty(kind))
    }

    /// What `construction` gives for `qualifier`. It refuses if it gives nothing, and so would drop one.
    fn given_qualifier(&mut self, construction: &'a Construction, qualifier: Qualifier) -> Option<Term> {
        if let Some((_, expr)) = construction.qualifiers.iter().find(|given| given.0 == qualifier) {
            return self.evaluate(expr, None);
        }
        for index in 0..self.scratch.qualified_types.len() {
            let model = self.scratch.qualified_types[index];
            if !matches!(self.qualifier(model, qualifier), Term::None) {
                let (key, model) = (qualifier.key(), self.cx.display(model));
                return self.refuse(|_| format!("the new type would drop the `{key}` of {model}; give `{key}: ...`"));
            }
        }
        Some(Term::None)
    }

    /// The outer `None` is a refusal, and the inner one an absent qualifier.
    fn qualifier_attr(&mut self, construction: &'a Construction, qualifier: Qualifier) -> Option<Option<Attr>> {
        match self.given_qualifier(construction, qualifier)? {
            Term::None => Some(None),
            // In MLIR's text a bare number is an `i64`.
            number @ (Term::Number(_) | Term::Symbolic(_)) => self.constant(&number, Type::I64).map(Some),
            other => self.attribute(&other, AttrSpec::FREE).map(Some),
        }
    }

    fn scalable_flags(&mut self, construction: &'a Construction, rank: usize) -> Option<Box<[bool]>> {
        let given = self.given_qualifier(construction, Qualifier::Scalable)?;
        if matches!(given, Term::None) {
            return Some(vec![false; rank].into());
        }
        let flags = self.coerce(&given, Sort::List(&Sort::Bool))?;
        let flags = self.as_list(&flags).filter(|flags| flags.len as usize == rank)?;
        flags.range().map(|place| self.truth(&self.item(place))).collect()
    }

    fn check_layout(&mut self, layout: Attr, rank: usize) -> Option<()> {
        let fits = match layout.kind(self.cx) {
            AttrKind::AffineMap(map) => map.dims as usize == rank,
            AttrKind::Strided(strides, _) => strides.len() == rank,
            kind => matches!(kind, AttrKind::Dialect(_) | AttrKind::Opaque(..)),
        };
        if !fits {
            return self.refuse(|machine| format!("{} is no layout for rank {rank}", machine.cx.display(layout)));
        }
        Some(())
    }
}
