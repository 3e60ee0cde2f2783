//! Checks one op against the signature in its definition.

use super::Level;
use crate::ops::{Bindings, Counts, Group, OPERAND_SEGMENTS, Signature, TypeRule};
use crate::{Attr, Error, OpDef, OpId, Result, Traits, Type, Value, View, ensure};

/// A short cut for an op of which the signature asks only the numbers of its parts.
#[inline(always)]
pub(super) fn plainly_fits(view: &View, op: OpId, def: &OpDef) -> bool {
    let (body, signature) = (view.body(), def.compiled(view.cx()));
    let regions = body.regions(op).len() + usize::from(body.has(op, Traits::ISOLATED));
    signature.is_untyped
        && !signature.requires_attrs
        && body.attrs(op) == Attr::EMPTY_DICT
        && def.parents.is_empty()
        && signature.counts[0].allow(body.operands(op).len())
        && signature.counts[1].allow(body.results(op).len())
        && signature.counts[2].allow(regions)
        && signature.counts[3].allow(body.edges(op).len())
}

#[inline(never)]
pub(super) fn verify(view: &View, op: OpId, def: &OpDef, level: Level) -> Result<()> {
    let signature = def.compiled(view.cx());
    let regions = view.regions(op).len() + usize::from(view.has(op, Traits::ISOLATED));
    let found = [view.operands(op).len(), view.results(op).len(), regions, view.edges(op).len()];
    let check_count = |part: usize| match signature.counts[part] {
        counts if counts.allow(found[part]) => Ok(()),
        counts => {
            Err(count_error(*view, op, ["operands", "results", "regions", "successors"][part], counts, found[part]))
        }
    };
    check_count(2)?;
    check_count(3)?;
    if signature.requires_attrs || view.attrs(op) != Attr::EMPTY_DICT {
        attrs(*view, op, signature)?;
    }
    if !def.parents.is_empty() {
        parent(*view, op, def)?;
    }
    if !signature.segmented {
        check_count(0)?;
    }
    check_count(1)?;
    if signature.is_untyped { Ok(()) } else { types(*view, op, signature, level) }
}

#[cold]
fn count_error(view: View, op: OpId, what: &str, Counts(least, most): Counts, found: usize) -> Error {
    let wanted = match most {
        usize::MAX => format!("{least} or more"),
        _ if most == least => least.to_string(),
        _ => format!("{least} to {most}"),
    };
    view.error(op, format_args!("expected {wanted} {what}, but found {found}"))
}

fn types(view: View, op: OpId, signature: &Signature, level: Level) -> Result<()> {
    let mut types = Types { view, op, signature, bindings: Bindings::default(), derived: false };
    if level == Level::WellFormed {
        return types.each(|_, _, _| Ok(()));
    }
    types.each(Types::bind)?;
    if types.derived { types.each(Types::check_derived) } else { Ok(()) }
}

fn attrs(view: View, op: OpId, signature: &Signature) -> Result<()> {
    let cx = view.cx();
    let entries = view.attrs(op).entries(cx);
    for decl in &signature.attrs {
        let Some(&(_, value)) = entries.iter().find(|entry| entry.0 == decl.name) else {
            ensure!(view, op, decl.optional, "requires attribute '{}'", cx.str(decl.name));
            continue;
        };
        let (holds, wanted) = (decl.rule.accepts(cx, value), decl.rule.description());
        ensure!(view, op, holds, "attribute '{}' failed to satisfy constraint: {wanted}", cx.str(decl.name));
    }
    Ok(())
}

fn parent(view: View, op: OpId, def: &OpDef) -> Result<()> {
    let fits = |(outer, parent): (View, OpId)| {
        def.parents.contains(&outer.kind(parent)) || outer.has(parent, Traits::UNREGISTERED)
    };
    if view.parent(op).is_some_and(fits) {
        return Ok(());
    }
    let names: Vec<&str> = def.parents.iter().filter_map(|&kind| view.cx().op_def(kind)).map(OpDef::name).collect();
    let one_of = if names.len() > 1 { "to be one of " } else { "" };
    Err(view.error(op, format_args!("expects parent op {one_of}'{}'", names.join(", "))))
}

/// An operand or a result, as an error names it.
#[derive(Clone, Copy)]
struct Place<'a> {
    what: &'static str,
    index: usize,
    group: &'a Group,
}

struct Types<'a> {
    view: View<'a>,
    op: OpId,
    signature: &'a Signature,
    bindings: Bindings,
    /// Whether some type is a function of a variable or an attribute, and so waits for all the bindings.
    derived: bool,
}

impl<'a> Types<'a> {
    /// Calls `check` on each operand and result, whose numbers are known to be allowed.
    #[inline]
    fn each(&mut self, check: impl Fn(&mut Self, Place<'a>, Value) -> Result<()>) -> Result<()> {
        let Self { view, op, signature, .. } = *self;
        let operands = view.body().operands(op);
        let results = view.results(op);
        let [Counts(fixed_operands, _), Counts(fixed_results, _), ..] = signature.counts;
        let all_single = signature.operands.len() == fixed_operands && signature.results.len() == fixed_results;
        if all_single {
            for (index, (group, &value)) in signature.operands.iter().zip(operands).enumerate() {
                check(self, Place { what: "operand", index, group }, value)?;
            }
            for (index, (group, value)) in signature.results.iter().zip(results).enumerate() {
                check(self, Place { what: "result", index, group }, value)?;
            }
            return Ok(());
        }
        let Some(ranges) = signature.operand_ranges(view.cx(), view.attrs(op), operands.len()) else {
            let (groups, count) = (signature.operands.len(), operands.len());
            let message = format!("needs '{OPERAND_SEGMENTS}' to share {count} operands among {groups} groups");
            return Err(view.error(op, message));
        };
        for (group, range) in signature.operands.iter().zip(ranges) {
            range
                .into_iter()
                .try_for_each(|index| check(self, Place { what: "operand", index, group }, operands[index]))?;
        }
        for (group, range) in signature.results.iter().zip(signature.result_ranges(results.len()).unwrap_or_default()) {
            range
                .into_iter()
                .try_for_each(|index| check(self, Place { what: "result", index, group }, view.result(op, index)))?;
        }
        Ok(())
    }

    #[inline]
    fn bind(&mut self, place: Place<'a>, value: Value) -> Result<()> {
        let (cx, ty) = (self.view.cx(), self.view.ty(value));
        let set = match &place.group.rule {
            TypeRule::Fixed(wanted) => return self.require(place, ty, *wanted),
            TypeRule::In(set) => set,
            TypeRule::Var(var) => match self.bindings[*var].replace(ty) {
                Some(wanted) => return self.require(place, ty, wanted),
                None => &self.signature.vars[*var].set,
            },
            TypeRule::Of(..) | TypeRule::OfAttr(_) => {
                self.derived = true;
                return Ok(());
            }
        };
        if set.contains(cx, ty) { Ok(()) } else { Err(self.mismatch(place, ty, &set.description())) }
    }

    fn check_derived(&mut self, place: Place<'a>, value: Value) -> Result<()> {
        let (view, rule) = (self.view, &place.group.rule);
        match (rule, self.signature.resolve(view.cx(), rule, &self.bindings, view.attrs(self.op))) {
            (_, Some(wanted)) => self.require(place, view.ty(value), wanted),
            (TypeRule::Of(_, var), None) if let Some(source) = self.bindings[*var] => {
                let (name, source) = (&place.group.name, view.cx().display(source));
                Err(view.error(self.op, format_args!("cannot derive the type of '{name}' from '{source}'")))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn require(&self, place: Place, ty: Type, wanted: Type) -> Result<()> {
        if ty == wanted {
            Ok(())
        } else {
            Err(self.mismatch(place, ty, &format!("'{}'", self.view.cx().display(wanted))))
        }
    }

    #[cold]
    fn mismatch(&self, Place { what, index, .. }: Place, ty: Type, wanted: &str) -> Error {
        let ty = self.view.cx().display(ty);
        self.view.error(self.op, format_args!("{what} #{index} must be {wanted}, but got '{ty}'"))
    }
}
