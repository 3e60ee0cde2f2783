//! The types that a signature allows for an operand, a result or a type variable.

use super::{Bindings, Constraint, TypeCheck, TypeRelation, TypeRule};
use crate::{Context, Mnemonic, Type};

/// One alternative among the types of a [`TypeSet`].
pub(crate) enum TypeChoice {
    Fixed(&'static str, Type),
    Named(Constraint<TypeCheck>),
    /// Any type of a dialect with this name, such as `!spirv.image`.
    Dialect(Box<str>, Mnemonic),
}

impl TypeChoice {
    fn contains(&self, cx: &Context, ty: Type) -> bool {
        match self {
            Self::Fixed(_, fixed) => *fixed == ty,
            Self::Named(constraint) => (constraint.check)(cx, ty),
            Self::Dialect(_, mnemonic) => ty.params(cx, *mnemonic).is_some(),
        }
    }

    fn description(&self) -> &str {
        match self {
            Self::Fixed(name, _) => name,
            Self::Named(constraint) => &constraint.description,
            Self::Dialect(name, _) => name,
        }
    }
}

/// A dialect's type whose parameters are type variables, such as `!sig.pair<A, _>`.
pub(crate) struct TypePattern {
    pub mnemonic: Mnemonic,
    /// The variable of each parameter, or `None` for `_`.
    pub params: Vec<Option<usize>>,
}

impl TypePattern {
    /// Binds the unbound variables to the parameters of `ty`, and tells whether there were any.
    pub(super) fn unpack(&self, cx: &Context, ty: Type, bindings: &mut Bindings) -> bool {
        let mut has_bound = false;
        for (var, param) in self.params.iter().zip(ty.params(cx, self.mnemonic).unwrap_or_default()) {
            if let (Some(var), Some(ty)) = (*var, param.as_type())
                && bindings[var].is_none()
            {
                bindings[var] = Some(ty);
                has_bound = true;
            }
        }
        has_bound
    }

    /// The type that the pattern stands for, if all its parameters are bound.
    pub(crate) fn build(&self, cx: &Context, bindings: &Bindings) -> Option<Type> {
        let params: Option<Vec<_>> = self.params.iter().map(|&var| Some(bindings[var?]?.into())).collect();
        Some(cx.dialect_type(self.mnemonic, &params?))
    }
}

/// The conditions on a type, all of which must hold. Without any, every type is allowed.
#[derive(Default)]
pub(crate) struct TypeSet {
    /// The conditions on the type alone. Each lists alternatives, of which one must hold.
    pub conditions: Vec<Vec<TypeChoice>>,
    /// The conditions that compare the type with that of a variable.
    pub relations: Vec<(Constraint<TypeRelation>, usize)>,
    pub pattern: Option<TypePattern>,
    /// The type that is assumed where none is given. Any other type of the set is valid too.
    pub default: Option<Box<TypeRule>>,
}

impl TypeSet {
    pub(crate) fn is_any(&self) -> bool {
        self.conditions.is_empty() && self.relations.is_empty()
    }

    /// Whether `ty` meets the conditions that involve no other type.
    #[inline]
    pub(crate) fn contains(&self, cx: &Context, ty: Type) -> bool {
        self.conditions.iter().all(|choices| choices.iter().any(|choice| choice.contains(cx, ty)))
    }

    /// Every alternative of every condition.
    pub(crate) fn choices(&self) -> impl Iterator<Item = &TypeChoice> {
        self.conditions.iter().flatten()
    }

    /// Describes the conditions that involve no other type. The text completes "must be".
    pub(crate) fn description(&self) -> String {
        let describe = |choices: &Vec<_>| Vec::from_iter(choices.iter().map(TypeChoice::description)).join(" or ");
        Vec::from_iter(self.conditions.iter().map(describe)).join(" and ")
    }
}
