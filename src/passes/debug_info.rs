//! `--strip-debuginfo`, and the view of an op's attributes that leaves debug information out.

use rustc_hash::FxHashMap;

use crate::interfaces::DebugAttrs;
use crate::{Attr, Body, Context, Loc, Name, OpId};

/// Takes the [`DebugAttrs`] of all dialects out of dictionaries.
pub(super) struct Stripper {
    keys: Vec<Name>,
    stripped: FxHashMap<Attr, Attr>,
}

impl Stripper {
    pub(super) fn new(cx: &Context) -> Self {
        let keys = cx.dialects().iter().filter_map(|dialect| dialect.interface::<DebugAttrs>()).flat_map(|d| d.0);
        Self { keys: keys.map(|key| cx.name(key)).collect(), stripped: FxHashMap::default() }
    }

    #[inline(always)]
    pub(super) fn strip(&mut self, cx: &Context, dict: Attr) -> Attr {
        if dict == Attr::EMPTY_DICT { dict } else { self.strip_entries(cx, dict) }
    }

    fn strip_entries(&mut self, cx: &Context, dict: Attr) -> Attr {
        let is_debug = |entry: &(Name, Attr)| self.keys.contains(&entry.0);
        let entries = dict.entries(cx);
        if !entries.iter().any(is_debug) {
            return dict;
        }
        *self.stripped.entry(dict).or_insert_with(|| cx.dict_attr(entries.iter().copied().filter(|e| !is_debug(e))))
    }
}

/// Makes the location of `op` and of all inside it unknown, and erases the attributes that [`DebugAttrs`] names.
pub(crate) fn strip_debug_info(body: &mut Body, op: OpId) {
    let ops: Vec<OpId> = body.walk_op(op).collect();
    strip_ops(body, &ops, &mut Stripper::new(body.cx()));
}

/// Recurses once for each level of isolated ops, of which the verifier allows only so many.
fn strip_ops(body: &mut Body, ops: &[OpId], stripper: &mut Stripper) {
    for &op in ops {
        body.set_loc(op, Loc::UNKNOWN);
        body.set_attrs(op, stripper.strip(body.cx(), body.attrs(op)));
        if let Some(inner) = body.inner_mut(op) {
            for arg in inner.placed_blocks().flat_map(|(block, _)| inner.args(block)).copied().collect::<Vec<_>>() {
                inner.set_arg_loc(arg, Loc::UNKNOWN);
            }
            let ops: Vec<OpId> = inner.walk().collect();
            strip_ops(inner, &ops, stripper);
        }
    }
}
