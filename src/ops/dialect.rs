//! A dialect: the ops, types, attributes and constraints under one name.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use super::{AttrCheck, Constraint, Text, TypeCheck, TypeFunction, TypeRelation};
use crate::context::TypeMap;
use crate::dialect_file::RuleFile;
use crate::{Attr, Context, OpDef, OpKind, ParametricDef, Type};

type Extension = Box<dyn FnOnce(OpDef) -> OpDef + Send + Sync>;

/// A set of ops, types and attributes, to be given to [`Context::new`].
pub struct Dialect {
    name: Text,
    interfaces: TypeMap,
    pub(crate) partial: bool,
    pub(super) is_lazy: bool,
    pub(crate) ops: Vec<OpDef>,
    pub(crate) extensions: Vec<(OpKind, Extension)>,
    pub(crate) rule_files: Vec<RuleFile>,
    pub(crate) types: Vec<ParametricDef>,
    pub(crate) attrs: Vec<ParametricDef>,
    pub(super) type_constraints: Vec<Constraint<TypeCheck>>,
    pub(super) attr_constraints: Vec<Constraint<AttrCheck>>,
    pub(super) type_functions: Vec<(Text, TypeFunction)>,
    pub(super) type_relations: Vec<Constraint<TypeRelation>>,
}

impl Dialect {
    /// An empty dialect.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self {
            name: name.into(),
            interfaces: TypeMap::default(),
            partial: false,
            is_lazy: false,
            ops: Vec::new(),
            extensions: Vec::new(),
            rule_files: Vec::new(),
            types: Vec::new(),
            attrs: Vec::new(),
            type_constraints: Vec::new(),
            attr_constraints: Vec::new(),
            type_functions: Vec::new(),
            type_relations: Vec::new(),
        }
    }

    /// The part of its ops' names before the first dot.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds ops.
    pub fn ops(mut self, ops: impl IntoIterator<Item = OpDef>) -> Self {
        self.ops.extend(ops);
        self
    }

    /// Adds interfaces or traits to an op of another dialect. Nothing happens if the context lacks that op.
    pub fn extend(mut self, op: OpKind, extend: impl FnOnce(OpDef) -> OpDef + Send + Sync + 'static) -> Self {
        self.extensions.push((op, Box::new(extend)));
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

    /// Has each signature and format compiled on its first use, which keeps start-up short for a large dialect.
    ///
    /// A mistake in one then panics, so a test should call [`Context::check_definitions`].
    pub fn lazy(self) -> Self {
        Self { is_lazy: true, ..self }
    }

    /// Names a set of types for this dialect's signatures. Errors say "must be" and then `description`.
    pub fn type_constraint(
        mut self,
        name: impl Into<Cow<'static, str>>,
        description: impl Into<Cow<'static, str>>,
        check: impl Fn(&Context, Type) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.type_constraints.push(Constraint {
            name: name.into(),
            description: description.into(),
            check: Arc::new(check),
        });
        self
    }

    /// Names a set of attributes for this dialect's signatures.
    pub fn attr_constraint(
        mut self,
        name: impl Into<Cow<'static, str>>,
        description: impl Into<Cow<'static, str>>,
        check: impl Fn(&Context, Attr) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.attr_constraints.push(Constraint {
            name: name.into(),
            description: description.into(),
            check: Arc::new(check),
        });
        self
    }

    /// Names a relation between types for this dialect's signatures, such as `same_rank(T)`.
    ///
    /// `check` takes the type that is being checked and then `T`. In errors, `description` stands before the operand or
    /// result that has the type `T`, as "of the rank of" does.
    pub fn type_relation(
        mut self,
        name: impl Into<Cow<'static, str>>,
        description: impl Into<Cow<'static, str>>,
        check: impl Fn(&Context, Type, Type) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.type_relations.push(Constraint {
            name: name.into(),
            description: description.into(),
            check: Arc::new(check),
        });
        self
    }

    /// Names a function from types to types for this dialect's signatures, such as `pointee(T)`.
    pub fn type_function(
        mut self,
        name: impl Into<Cow<'static, str>>,
        function: impl Fn(&Context, Type) -> Option<Type> + Send + Sync + 'static,
    ) -> Self {
        self.type_functions.push((name.into(), Arc::new(function)));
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
