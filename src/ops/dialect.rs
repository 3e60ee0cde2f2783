//! A dialect: the ops, types, attributes and constraints under one name.

use std::any::Any;

use super::{AttrCheck, Constraint, TypeCheck, TypeFunction};
use crate::context::TypeMap;
use crate::text::Spelling;
use crate::{Attr, Context, OpDef, Type};

/// A set of ops, types and attributes, to be given to [`Context::new`].
pub struct Dialect {
    name: &'static str,
    interfaces: TypeMap,
    pub(crate) partial: bool,
    pub(crate) ops: Vec<OpDef>,
    pub(crate) types: Vec<ParametricDef>,
    pub(crate) attrs: Vec<ParametricDef>,
    pub(super) type_constraints: Vec<Constraint<TypeCheck>>,
    pub(super) attr_constraints: Vec<Constraint<AttrCheck>>,
    pub(super) type_functions: Vec<(&'static str, TypeFunction)>,
}

impl Dialect {
    /// An empty dialect.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            interfaces: TypeMap::default(),
            partial: false,
            ops: Vec::new(),
            types: Vec::new(),
            attrs: Vec::new(),
            type_constraints: Vec::new(),
            attr_constraints: Vec::new(),
            type_functions: Vec::new(),
        }
    }

    /// The part of its ops' names before the first dot.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Adds ops.
    pub fn ops(mut self, ops: impl IntoIterator<Item = OpDef>) -> Self {
        self.ops.extend(ops);
        self
    }

    /// Adds types.
    pub fn types(mut self, types: impl IntoIterator<Item = ParametricDef>) -> Self {
        self.types.extend(types);
        self
    }

    /// Adds attributes.
    pub fn attrs(mut self, attrs: impl IntoIterator<Item = ParametricDef>) -> Self {
        self.attrs.extend(attrs);
        self
    }

    /// Says that this is part of a larger dialect, whose other ops, types and attributes count as unregistered.
    pub fn partial(self) -> Self {
        Self { partial: true, ..self }
    }

    /// Names a set of types for this dialect's signatures. Errors say "must be" and then `description`.
    pub fn type_constraint(
        mut self,
        name: &'static str,
        description: &'static str,
        check: fn(&Context, Type) -> bool,
    ) -> Self {
        self.type_constraints.push(Constraint { name, description, check });
        self
    }

    /// Names a set of attributes for this dialect's signatures.
    pub fn attr_constraint(
        mut self,
        name: &'static str,
        description: &'static str,
        check: fn(&Context, Attr) -> bool,
    ) -> Self {
        self.attr_constraints.push(Constraint { name, description, check });
        self
    }

    /// Names a function from types to types for this dialect's signatures, such as `pointee(T)`.
    pub fn type_function(mut self, name: &'static str, function: fn(&Context, Type) -> Option<Type>) -> Self {
        self.type_functions.push((name, function));
        self
    }

    /// Adds an interface, which is found by its type.
    pub(crate) fn with<I: Any + Send + Sync>(mut self, interface: I) -> Self {
        self.interfaces.insert(interface);
        self
    }

    /// The dialect's interface of type `I`.
    #[inline]
    pub(crate) fn interface<I: Any>(&self) -> Option<&I> {
        self.interfaces.get()
    }
}

/// The declaration of a dialect's type or attribute.
pub struct ParametricDef {
    name: &'static str,
    interfaces: TypeMap,
    pub(crate) spelling: Spelling,
}

impl ParametricDef {
    /// A type or attribute with this full name, without its sigil: `"spirv.ptr"`.
    pub fn new(name: &'static str) -> Self {
        Self { name, interfaces: TypeMap::default(), spelling: Spelling::default() }
    }

    /// The full name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Adds an interface, which is found by its type.
    pub(crate) fn with<I: Any + Send + Sync>(mut self, interface: I) -> Self {
        self.interfaces.insert(interface);
        self
    }

    /// The interface of type `I`.
    pub(crate) fn interface<I: Any>(&self) -> Option<&I> {
        self.interfaces.get()
    }
}
