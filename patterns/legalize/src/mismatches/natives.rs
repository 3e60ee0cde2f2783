//! What the rules for mismatches ask of Rust: mostly the types that ops need.

use spirula::rules::RuleSet;
use spirula::{Context, OpId, Point, Rewriter, Type, Value, View};
use spirula_spirv::{PointerType, StructType, build, keys, ops, types};

use crate::convert::{MAX_DEPTH, can_convert};

/// An empty rule set with the natives that the rules for mismatches call.
pub fn rule_set(cx: &Context) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    rules
        .native("chain_type", |view: View, base: Value, indices: Vec<Value>, stated: Type| {
            chain_type(view, base, &indices, stated)
        })
        .native("part", |view: View, whole: Type, path: Vec<usize>| {
            path.into_iter().try_fold(whole, |ty, index| types::element(view.cx(), ty, index))
        })
        .native("parts", |view: View, whole: Type| parts(view.cx(), whole))
        .native("inputs", |view: View, function: Type| Some(function.as_function(view.cx())?.0.to_vec()))
        .native("outputs", |view: View, function: Type| Some(function.as_function(view.cx())?.1.to_vec()))
        .native("own_signature", |view: View| {
            let (module, function) = view.owner()?;
            module.type_attr(function, keys::FUNCTION_TYPE)
        })
        .native("differ", |view: View, values: Vec<Value>, wanted: Vec<Type>| {
            values.len() == wanted.len() && values.into_iter().map(|value| view.ty(value)).ne(wanted)
        })
        .native("passes_other_types", |view: View, branch: OpId| {
            view.passed_values(branch).any(|(passed, argument)| view.ty(passed) != view.ty(argument))
        })
        .native("merged_types", |view: View, construct: OpId| {
            let merge = view.terminator(view.blocks(view.regions(construct)[0]).last()?)?;
            (view.kind(merge) == ops::MERGE).then(|| view.types_of(view.operands(merge)))
        })
        .native("can_convert", |view: View, from: Type, to: Type| can_convert(view, from, to))
        .native("depth_of_start", |view: View, whole: Type, part: Type| depth_of_start(view.cx(), whole, part))
        .builder("keep_merge_next_to", keep_merge_next_to);
    rules
}

/// The type that an access chain should have. It keeps the stride of the type that is `stated`.
fn chain_type(view: View, base: Value, indices: &[Value], stated: Type) -> Option<Type> {
    let cx = view.cx();
    let pointee = build::indexed_type(view, base, indices)?;
    let class = types::storage_class(cx, view.ty(base))?;
    match PointerType::of(cx, stated).filter(|stated| stated.storage_class() == class) {
        Some(pointer) if pointer.pointee() == pointee => Some(stated),
        Some(_) => Some(types::with_element(cx, stated, pointee)),
        None => Some(types::with_stride(cx, PointerType::get(cx, pointee, class), types::stride(cx, stated))),
    }
}

/// The type of each member of a struct or element of an array.
fn parts(cx: &Context, whole: Type) -> Option<Vec<Type>> {
    // A vector may be made of shorter vectors, so its operands have no fixed types.
    if whole.shape(cx).is_some() {
        return None;
    }
    (0..types::element_count(cx, whole)?).map(|index| types::element(cx, whole, index)).collect()
}

/// How many indices of 0 lead from a `whole` to a `part` that lies at its start.
fn depth_of_start(cx: &Context, whole: Type, part: Type) -> Option<usize> {
    let first_part = |&ty: &Type| {
        let Some(structure) = StructType::of(cx, ty) else { return types::element(cx, ty, 0) };
        let member = structure.member(0)?;
        (member.offset(cx).unwrap_or(0) == 0).then_some(member.ty)
    };
    std::iter::successors(Some(whole), first_part).take(MAX_DEPTH).position(|ty| ty == part)
}

/// A merge instruction must stay next to its branch, so this moves it past the ops that a rule has put between them.
fn keep_merge_next_to(rw: &mut Rewriter, branch: OpId) {
    let mut earlier = std::iter::successors(rw.prev_op(branch), |&op| rw.prev_op(op));
    if let Some(merge) = earlier.find(|&op| matches!(rw.kind(op), ops::SELECTION_MERGE | ops::LOOP_MERGE)) {
        rw.move_op(merge, Point::Before(branch));
    }
}
