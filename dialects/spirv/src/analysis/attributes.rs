//! Reads attributes that several ops have.

use spirula::{Body, OpId, View};

use crate::{attrs, keys};

/// The literals of an op, such as its `indices`.
pub fn literals<'a>(body: &'a Body, op: OpId, key: &str) -> impl Iterator<Item = u32> + use<'a> {
    let list = body.attr(op, key).and_then(|list| list.as_array(body.cx())).unwrap_or_default();
    list.iter().filter_map(|&word| attrs::as_word(body.cx(), word))
}

/// Whether the function belongs to a module with an `Invariant` output. Only a pass that
/// [optimizes](spirula::Pass::optimizes) can tell.
pub fn has_invariant_output(view: View) -> bool {
    view.owner().is_some_and(|(module, function)| module.attr(function, keys::FEEDS_INVARIANT).is_some())
}
