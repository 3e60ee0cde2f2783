//! The patterns of `linalg` that look at indexing maps or tiles, and the natives of `linalg.rules`.

mod fills;
mod packs;
mod structured;

use spirula::eval::scalar_constant;
use spirula::rules::RuleSet;
use spirula::{OpId, Pattern, PatternRoot, Rewriter, Value, View};
use spirula_linalg::{self as linalg, Structured};
use spirula_tensor as tensor;

pub(crate) fn patterns() -> Vec<Pattern> {
    let any = || PatternRoot::matching(|def| linalg::STRUCTURED.contains(&def.kind()));
    let movers =
        PatternRoot::matching(|def| matches!(def.kind(), linalg::GENERIC | linalg::BROADCAST | linalg::TRANSPOSE));
    let packs = || PatternRoot::matching(|def| matches!(def.kind(), linalg::PACK | linalg::UNPACK));
    vec![
        Pattern::new("identity_loops", movers, structured::identity),
        Pattern::new("loops_on_buffers", any(), structured::on_buffers),
        Pattern::new("static_loops", any(), structured::static_shapes),
        Pattern::new("cast_of_loops", tensor::CAST, structured::cast_of_result),
        Pattern::new("static_softmax", linalg::SOFTMAX, structured::static_softmax),
        Pattern::new("transpose_of_broadcast", linalg::TRANSPOSE, structured::transpose_of_broadcast),
        Pattern::new("pad_of_fill", tensor::PAD, fills::pad_of_fill),
        Pattern::new("concat_of_fills", tensor::CONCAT, fills::concat_of_fills),
        Pattern::new("insert_pad_into_fill", tensor::INSERT_SLICE, fills::insert_pad_into_fill),
        Pattern::new("needless_padding", linalg::PACK, packs::needless_padding),
        Pattern::new("static_packing", packs(), packs::static_shapes),
        Pattern::new("slice_of_unpack", tensor::EXTRACT_SLICE, packs::slice_of_unpack),
    ]
}

pub(crate) fn add_natives(rules: &mut RuleSet) {
    crate::tensor::add_natives(rules);
    rules.builder("fill", |rw: &mut Rewriter, value: Value, init: Value| linalg::build::fill(rw, value, init));
    rules.native("is_in_unit_loop", is_in_unit_loop);
    rules.native("both_broadcasts", both_broadcasts);
    rules.native("pads_only_with", pads_only_with);
    rules.native("undoes", packs::undoes);
}

fn is_in_unit_loop(view: View, index: OpId) -> Option<bool> {
    let sizes = Structured::of(&view, view.parent_op(index)?)?.static_sizes(&view);
    Some(*sizes.get(view.int_attr(index, "dim")? as usize)? == 1)
}

/// The dimensions of a result of this rank that one broadcast adds, or the one that gave its input did.
fn both_broadcasts(_: View, inner: Vec<usize>, outer: Vec<usize>, rank: usize) -> Vec<usize> {
    let mut of_input = 0..;
    (0..rank).filter(|dim| outer.contains(dim) || of_input.next().is_some_and(|dim| inner.contains(&dim))).collect()
}

/// Whether a pack has no padding, or pads with `value`, which may also be a constant splat.
fn pads_only_with(view: View, pack: OpId, value: Value) -> bool {
    let is_same_constant =
        |padding| scalar_constant(&view, padding).is_some_and(|own| Some(own) == scalar_constant(&view, value));
    view.operand_group(pack, "padding_value").iter().all(|&padding| padding == value || is_same_constant(padding))
}
