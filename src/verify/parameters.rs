//! Checks the parameters of the types and attributes in a body.
//!
//! The text reader has checked those that it read. This finds the wrong ones that a pass or a rule has built.

use rustc_hash::FxHashSet;

use crate::{AttrKind, Context, OpId, Param, Result, TypeKind, View};

pub(super) fn verify(view: View, ops: impl Iterator<Item = OpId>) -> Result<()> {
    let cx = view.cx();
    if !cx.has_params_to_verify() {
        return Ok(());
    }
    let mut seen = FxHashSet::default();
    for op in ops {
        let mut pending = mentioned_by(view, op);
        while let Some(item) = pending.pop() {
            if seen.insert(item) {
                check_params(cx, item)
                    .map_err(|why| view.error(op, format_args!("uses '{}': {why}", cx.display(item))))?;
                pending.extend(item.parts(cx));
            }
        }
    }
    Ok(())
}

/// The op's dictionary and the types of the values that it uses and defines.
fn mentioned_by(view: View, op: OpId) -> Vec<Param> {
    let blocks = view.regions(op).iter().flat_map(|&region| view.body().blocks(region));
    let args = blocks.flat_map(|block| view.body().args(block)).copied();
    let values = view.inputs(op).chain(view.results(op)).chain(args);
    values.map(|value| Param::Type(view.ty(value))).chain([Param::Attr(view.attrs(op))]).collect()
}

/// Runs the verifier of a dialect's type or attribute on its parameters.
pub(crate) fn check_params(cx: &Context, item: Param) -> Result<(), String> {
    let (def, parametric) = match item {
        Param::Type(ty) if let TypeKind::Dialect(parametric) = ty.kind(cx) => {
            (cx.type_def(parametric.mnemonic()), parametric)
        }
        Param::Attr(attr) if let AttrKind::Dialect(parametric) = attr.kind(cx) => {
            (cx.attr_def(parametric.mnemonic()), parametric)
        }
        _ => return Ok(()),
    };
    def.map_or(Ok(()), |def| def.check_params(cx, parametric.params()))
}
