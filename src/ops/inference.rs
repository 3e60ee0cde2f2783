//! Works out the types of an op that are not given, from those that are.
//!
//! The known types bind type variables first. [`Signature::complete`] then binds the variables that follow from those,
//! and [`Signature::infer`] gives the type of each remaining operand or result. Builders, rules and formats share this.

use smallvec::SmallVec;

use super::{Arity, Bindings, Group, MAX_TYPE_VARS, Signature, TypeRule, TypeSet};
use crate::{Attr, Context, Name, OpDef, Type};

pub(crate) type ResultTypes = SmallVec<[Type; 2]>;

type InferHook = dyn Fn(&Context, &[Type], Attr) -> Result<ResultTypes, String> + Send + Sync;

/// The interface that [`OpDef::infer_result`] and its siblings attach.
pub(crate) struct Inference {
    pub hook: Box<InferHook>,
    /// Whether the verifier requires the results to have the inferred types.
    pub is_exact: bool,
}

const NO_ANSWER: &str = "the type of the result does not follow from those of the operands";

impl OpDef {
    /// Gives the type of the op's one result from its operands' types and its dictionary, where the signature does not
    /// settle it. Builders, rules and the format may then leave that type out.
    ///
    /// The verifier requires the result to have the type that `infer` gives, and refuses an op for which it gives none.
    pub fn infer_result(self, infer: impl Fn(&Context, &[Type], Attr) -> Option<Type> + Send + Sync + 'static) -> Self {
        self.try_infer_result(move |cx, operands, attrs| infer(cx, operands, attrs).ok_or_else(|| NO_ANSWER.into()))
    }

    /// Like [`infer_result`](Self::infer_result), for a function that says why there is no type.
    pub fn try_infer_result(
        self,
        infer: impl Fn(&Context, &[Type], Attr) -> Result<Type, String> + Send + Sync + 'static,
    ) -> Self {
        let hook =
            move |cx: &Context, operands: &[Type], attrs| Ok(ResultTypes::from_elem(infer(cx, operands, attrs)?, 1));
        self.with(Inference { hook: Box::new(hook), is_exact: true })
    }

    /// Like [`infer_result`](Self::infer_result), for an op whose result may also be given another type.
    pub fn default_result(
        self,
        infer: impl Fn(&Context, &[Type], Attr) -> Option<Type> + Send + Sync + 'static,
    ) -> Self {
        let hook = move |cx: &Context, operands: &[Type], attrs| match infer(cx, operands, attrs) {
            Some(ty) => Ok(ResultTypes::from_elem(ty, 1)),
            None => Err(NO_ANSWER.into()),
        };
        self.with(Inference { hook: Box::new(hook), is_exact: false })
    }

    /// The result types that follow from these operand types and attributes, by the signature or else by the hook.
    pub(crate) fn infer_results(&self, cx: &Context, operands: &[Type], attrs: Attr) -> Option<ResultTypes> {
        let signature = self.compiled(cx);
        let ranges = signature.operand_ranges(cx, attrs, operands.len())?;
        let mut bindings = Bindings::default();
        for (group, range) in signature.operands.iter().zip(ranges) {
            if let (TypeRule::Var(var), Some(&ty)) = (&group.rule, operands[range].first()) {
                bindings[*var].get_or_insert(ty);
            }
        }
        let entries = attrs.entries(cx);
        signature.complete(cx, &mut bindings, entries);
        let infer = |group: &Group| match group.arity {
            Arity::One => signature.infer(cx, &group.rule, &bindings, entries),
            _ => None,
        };
        let by_signature: Option<ResultTypes> = signature.results.iter().map(infer).collect();
        by_signature.or_else(|| (self.interface::<Inference>()?.hook)(cx, operands, attrs).ok())
    }

    /// Whether [`infer_results`](Self::infer_results) has an answer for valid operands.
    pub(crate) fn can_infer_results(&self, cx: &Context) -> bool {
        let signature = self.compiled(cx);
        let known = signature.known_vars(&signature.operands);
        let follows = |group: &Group| group.arity == Arity::One && signature.can_infer(&group.rule, &known);
        self.interface::<Inference>().is_some() || signature.results.iter().all(follows)
    }
}

/// Which type variables have a type.
pub(crate) type KnownVars = [bool; MAX_TYPE_VARS];

impl Signature {
    /// The one type that `rule` allows, if the bindings and attributes settle it.
    pub(crate) fn resolve(&self, cx: &Context, rule: &TypeRule, bindings: &Bindings, attrs: Attr) -> Option<Type> {
        match rule {
            TypeRule::In(_) => None,
            _ => self.infer(cx, rule, bindings, attrs.entries(cx)),
        }
    }

    /// The type that `rule` requires, or else its default.
    #[inline]
    pub(crate) fn infer(
        &self,
        cx: &Context,
        rule: &TypeRule,
        bindings: &Bindings,
        attrs: &[(Name, Attr)],
    ) -> Option<Type> {
        match rule {
            TypeRule::Fixed(ty) => Some(*ty),
            TypeRule::Var(var) => bindings[*var],
            TypeRule::Of(function, var) => function(cx, bindings[*var]?),
            TypeRule::OfAttr(index) => attrs.iter().find(|entry| entry.0 == self.attrs[*index].name)?.1.ty(cx),
            TypeRule::In(set) => self.infer_in(cx, set, bindings, attrs),
        }
    }

    fn infer_in(&self, cx: &Context, set: &TypeSet, bindings: &Bindings, attrs: &[(Name, Attr)]) -> Option<Type> {
        let built = set.pattern.as_ref().and_then(|pattern| pattern.build(cx, bindings));
        built.or_else(|| self.infer(cx, set.default.as_ref()?, bindings, attrs))
    }

    /// Binds the variables that are parameters of bound ones.
    pub(crate) fn unpack(&self, cx: &Context, bindings: &mut Bindings) {
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for (index, var) in self.vars.iter().enumerate() {
                if let (Some(pattern), Some(ty)) = (&var.set.pattern, bindings[index]) {
                    has_changed |= pattern.unpack(cx, ty, bindings);
                }
            }
        }
    }

    /// Binds every variable that follows from the bound ones, by a pattern or by a default.
    #[inline]
    pub(crate) fn complete(&self, cx: &Context, bindings: &mut Bindings, attrs: &[(Name, Attr)]) {
        if !self.has_derived_vars {
            return;
        }
        loop {
            self.unpack(cx, bindings);
            let mut unbound = self.vars.iter().enumerate().filter(|(index, _)| bindings[*index].is_none());
            let next = unbound.find_map(|(index, var)| Some((index, self.infer_in(cx, &var.set, bindings, attrs)?)));
            let Some((index, ty)) = next else { return };
            bindings[index] = Some(ty);
        }
    }

    /// The variables that [`complete`](Self::complete) binds, given the types of `groups`.
    pub(crate) fn known_vars<'a>(&self, groups: impl IntoIterator<Item = &'a Group>) -> KnownVars {
        let mut known = KnownVars::default();
        for group in groups {
            if let TypeRule::Var(var) = group.rule {
                known[var] = true;
            }
        }
        // Each round but the last finds at least one more.
        for _ in 0..self.vars.len() {
            for (index, var) in self.vars.iter().enumerate() {
                known[index] = known[index] || self.can_infer_in(&var.set, &known);
                if let Some(pattern) = var.set.pattern.as_ref().filter(|_| known[index]) {
                    pattern.params.iter().flatten().for_each(|&param| known[param] = true);
                }
            }
        }
        known
    }

    /// Whether [`infer`](Self::infer) has an answer once these variables are bound.
    pub(crate) fn can_infer(&self, rule: &TypeRule, known: &KnownVars) -> bool {
        match rule {
            TypeRule::Fixed(_) | TypeRule::OfAttr(_) => true,
            TypeRule::Var(var) | TypeRule::Of(_, var) => known[*var],
            TypeRule::In(set) => self.can_infer_in(set, known),
        }
    }

    fn can_infer_in(&self, set: &TypeSet, known: &KnownVars) -> bool {
        let is_known = |param: &Option<usize>| param.is_some_and(|var| known[var]);
        set.pattern.as_ref().is_some_and(|pattern| pattern.params.iter().all(is_known))
            || set.default.as_ref().is_some_and(|default| self.can_infer(default, known))
    }
}
