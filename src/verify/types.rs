//! Checks the types of an op's operands and results against its signature.
//!
//! A first round binds the type variables and checks each type on its own. A second round checks what depends on other
//! types: functions, relations and the parameters of a dialect's types.

use std::fmt;

use smallvec::SmallVec;

use super::accepted::{Accepted, Remaining};
use crate::ir::OpKey;
use crate::ops::{Bindings, Group, Inference, Signature, TypeRule, TypeSet};
use crate::{Error, OpDef, OpId, Result, Type, View};

/// The interface that [`OpDef::any_types_if`] attaches.
struct AnyTypesIf(Box<dyn Fn(View, OpId) -> bool + Send + Sync>);

impl OpDef {
    /// Lets an op have types that its signature refuses, or a return those that its function does, wherever `is_exempt` holds, as it may for ops that are still
    /// outside their dialect's module. The op's own [verifier](Self::verify) still runs.
    pub fn any_types_if(self, is_exempt: impl Fn(View, OpId) -> bool + Send + Sync + 'static) -> Self {
        self.with(AnyTypesIf(Box::new(is_exempt)))
    }
}

pub(super) fn is_exempt(view: View, op: OpId) -> bool {
    view.def(op).interface::<AnyTypesIf>().is_some_and(|hook| hook.0(view, op))
}

/// Why an op's types pass.
#[derive(PartialEq, Eq)]
pub(super) enum Verdict {
    /// They would in any op with the same key.
    Accepted,
    Exempt,
}

/// The op has as many operands and results as its signature allows.
pub(super) fn verify(
    view: &View,
    op: OpId,
    signature: &Signature,
    key: Option<OpKey>,
    accepted: &Accepted,
) -> Result<Verdict> {
    let mut verdict = Verdict::Accepted;
    // Debug information gives each op attributes of its own.
    let key = key.filter(|_| !signature.types_depend_on_attrs).map(OpKey::with_any_attrs);
    if !signature.is_untyped && key.is_none_or(|key| accepted.get(view.cx(), key).is_none()) {
        match Checker::new(*view, op, signature).check() {
            Ok(()) => key.into_iter().for_each(|key| accepted.insert(view.cx(), key, Remaining::default())),
            Err(_) if is_exempt(*view, op) => verdict = Verdict::Exempt,
            Err(error) => return Err(error),
        }
    }
    if signature.checks_inference {
        check_inferred(*view, op)?;
    }
    Ok(verdict)
}

fn check_inferred(view: View, op: OpId) -> Result<()> {
    let Some(inference) = view.def(op).interface::<Inference>() else { return Ok(()) };
    let operands: SmallVec<[Type; 4]> = view.operands(op).iter().map(|&value| view.ty(value)).collect();
    let inferred = (inference.hook)(view.cx(), &operands, view.attrs(op)).map_err(|why| view.error(op, why))?;
    let count = view.results(op).len();
    if inferred.len() != count {
        return Err(view.error(op, format_args!("expected {} results, but found {count}", inferred.len())));
    }
    for (index, (result, wanted)) in view.results(op).zip(inferred).enumerate() {
        if view.ty(result) != wanted {
            let (wanted, ty) = (view.cx().display(wanted), view.cx().display(view.ty(result)));
            return Err(view.error(op, format_args!("result #{index} must be '{wanted}', but got '{ty}'")));
        }
    }
    Ok(())
}

/// An operand or a result.
#[derive(Clone, Copy)]
struct Place<'a> {
    side: &'static str,
    index: usize,
    group: &'a Group,
    ty: Type,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} #{}", self.side, self.index)
    }
}

struct Checker<'a> {
    view: View<'a>,
    op: OpId,
    signature: &'a Signature,
    places: SmallVec<[Place<'a>; 6]>,
    bindings: Bindings,
}

impl<'a> Checker<'a> {
    fn new(view: View<'a>, op: OpId, signature: &'a Signature) -> Self {
        let (operands, results) = (view.body().operands(op), view.results(op));
        let mut places = SmallVec::new();
        let operand_ranges = signature.operand_ranges(view.cx(), view.attrs(op), operands.len());
        for (group, range) in signature.operands.iter().zip(operand_ranges.unwrap_or_default()) {
            places.extend(range.map(|index| Place { side: "operand", index, group, ty: view.ty(operands[index]) }));
        }
        for (group, range) in signature.results.iter().zip(signature.result_ranges(results.len()).unwrap_or_default()) {
            places.extend(range.map(|index| Place {
                side: "result",
                index,
                group,
                ty: view.ty(view.result(op, index)),
            }));
        }
        Self { view, op, signature, places, bindings: Bindings::default() }
    }

    fn check(mut self) -> Result<()> {
        for index in 0..self.places.len() {
            self.bind(self.places[index])?;
        }
        if self.signature.has_derived_vars {
            self.signature.unpack(self.view.cx(), &mut self.bindings);
        }
        self.places.iter().try_for_each(|&place| self.check_dependent(place))
    }

    /// The first round.
    fn bind(&mut self, place: Place<'a>) -> Result<()> {
        let set = match &place.group.rule {
            TypeRule::Fixed(wanted) => return self.require(place, *wanted),
            TypeRule::In(set) => set,
            TypeRule::Var(var) => match self.bindings[*var].replace(place.ty) {
                Some(wanted) => return self.require(place, wanted),
                None => &self.signature.vars[*var].set,
            },
            TypeRule::Of(..) | TypeRule::OfAttr(_) => return Ok(()),
        };
        if set.contains(self.view.cx(), place.ty) { Ok(()) } else { Err(self.mismatch(place, &set.description())) }
    }

    /// The second round.
    fn check_dependent(&self, place: Place<'a>) -> Result<()> {
        let view = self.view;
        let cx = self.view.cx();
        let rule = &place.group.rule;
        let set = match rule {
            TypeRule::Fixed(_) => return Ok(()),
            TypeRule::In(set) => set,
            TypeRule::Var(var) => &self.signature.vars[*var].set,
            TypeRule::Of(..) | TypeRule::OfAttr(_) => {
                return match (self.signature.resolve(cx, rule, &self.bindings, view.attrs(self.op)), rule) {
                    (Some(wanted), _) => self.require(place, wanted),
                    (None, TypeRule::Of(_, var)) if let Some(source) = self.bindings[*var] => {
                        let name = &place.group.name;
                        let source = cx.display(source);
                        Err(view.error(self.op, format_args!("cannot derive the type of '{name}' from '{source}'")))
                    }
                    _ => Ok(()),
                };
            }
        };
        match self.unmet_condition(set, place.ty) {
            Some(wanted) => Err(self.mismatch(place, &wanted)),
            None => Ok(()),
        }
    }

    /// Describes a relation or a parameter of `set` that `ty` does not meet, if there is one.
    fn unmet_condition(&self, set: &TypeSet, ty: Type) -> Option<String> {
        let cx = self.view.cx();
        for (relation, var) in &set.relations {
            let Some(other) = self.bindings[*var] else { continue };
            if !(relation.check)(cx, ty, other) {
                let own = set.description();
                let holder = self.holder(*var);
                let wanted = format!("{own} {} {holder}, '{}'", relation.description, cx.display(other));
                return Some(wanted.trim_start().into());
            }
        }
        let pattern = set.pattern.as_ref()?;
        let params = ty.params(cx, pattern.mnemonic)?;
        if params.len() != pattern.params.len() {
            return Some(format!("{} with {} parameters", set.description(), pattern.params.len()));
        }
        for (index, (var, param)) in pattern.params.iter().zip(params).enumerate() {
            let Some(var) = *var else { continue };
            let inner = &self.signature.vars[var].set;
            let wanted = match (param.as_type(), self.bindings[var]) {
                (None, _) => Some("a type".into()),
                (Some(param), Some(bound)) if param != bound => Some(format!("'{}'", cx.display(bound))),
                (Some(param), _) if !inner.contains(cx, param) => Some(inner.description()),
                (Some(param), _) => self.unmet_condition(inner, param),
            };
            if let Some(wanted) = wanted {
                return Some(format!("{} whose parameter #{index} is {wanted}", set.description()));
            }
        }
        None
    }

    /// Names the first operand or result that has the type of a variable, or else the variable.
    fn holder(&self, var: usize) -> String {
        match self.places.iter().find(|place| matches!(place.group.rule, TypeRule::Var(own) if own == var)) {
            Some(place) => place.to_string(),
            None => self.signature.vars[var].name.to_string(),
        }
    }

    fn require(&self, place: Place, wanted: Type) -> Result<()> {
        if place.ty == wanted {
            return Ok(());
        }
        Err(self.mismatch(place, &format!("'{}'", self.view.cx().display(wanted))))
    }

    #[cold]
    fn mismatch(&self, place: Place, wanted: &str) -> Error {
        let ty = self.view.cx().display(place.ty);
        self.view.error(self.op, format_args!("{place} must be {wanted}, but got '{ty}'"))
    }
}
