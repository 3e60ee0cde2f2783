//! Checks the types of an op's operands and results against its signature.
//!
//! A first round binds the type variables and checks each type on its own. A second round checks what depends on other
//! types: functions, relations and the parameters of a dialect's types.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use crate::ops::{Bindings, Group, Inference, Signature, TypeRule, TypeSet};
use crate::{Body, Error, OpDef, OpId, Result, Type, View};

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

/// The op has as many operands and results as its signature allows.
#[inline(always)]
pub(super) fn verify(view: &View, op: OpId, signature: &Signature) -> Result<()> {
    if !signature.is_untyped {
        let is_cacheable = !signature.types_depend_on_attrs && view.cx().shortcuts();
        let key = if is_cacheable { AcceptedTypes::key(view, op) } else { None };
        if key.is_none_or(|key| !signature.accepted.contains(key)) {
            check_and_remember(*view, op, signature, key)?;
        }
    }
    if signature.checks_inference { check_inferred(*view, op) } else { Ok(()) }
}

#[inline(never)]
fn check_and_remember(view: View, op: OpId, signature: &Signature, key: Option<u64>) -> Result<()> {
    let outcome = Checker::new(view, op, signature).check();
    match (&outcome, key) {
        (Ok(()), Some(key)) => signature.accepted.insert(key),
        (Err(_), _) if is_exempt(view, op) => return Ok(()),
        _ => {}
    }
    outcome
}

#[inline(never)]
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

/// A cache of the lists of types that one signature has accepted. A program uses each op with few types, so this
/// shortcut spares most ops all calls of constraints. Each entry is a whole key, so a hit is never wrong.
#[derive(Default)]
pub(crate) struct AcceptedTypes([AtomicU64; 32]);

impl AcceptedTypes {
    /// The most operands and results that a key holds, and the bits that it has for the index of each one's type.
    const TYPES: usize = 4;
    const TYPE_BITS: u32 = 14;

    /// Packs a leading one, the number of operands and the types into a word, if they fit.
    #[inline(always)]
    fn key(body: &Body, op: OpId) -> Option<u64> {
        let (operands, results) = (body.operands(op), body.results(op));
        if operands.len() + results.len() > Self::TYPES {
            return None;
        }
        let mut key = 0b1000 | operands.len() as u64;
        let mut all_bits = 0;
        let mut push = |value| {
            let index = body.ty(value).0;
            all_bits |= index;
            key = key << Self::TYPE_BITS | u64::from(index);
        };
        operands.iter().copied().for_each(&mut push);
        results.for_each(&mut push);
        (all_bits >> Self::TYPE_BITS == 0).then_some(key)
    }

    /// The entry that may hold `key`, found by Fibonacci hashing.
    #[inline(always)]
    fn entry(&self, key: u64) -> &AtomicU64 {
        &self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - self.0.len().ilog2())) as usize]
    }

    #[inline(always)]
    fn contains(&self, key: u64) -> bool {
        self.entry(key).load(Ordering::Relaxed) == key
    }

    fn insert(&self, key: u64) {
        self.entry(key).store(key, Ordering::Relaxed);
    }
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
