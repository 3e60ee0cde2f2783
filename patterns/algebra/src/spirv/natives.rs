//! What the rule files ask that the standard natives cannot answer.

use spirula::num::Float;
use spirula::rules::RuleSet;
use spirula::{Attr, AttrKind, Context, OpId, Type, Value, View};
use spirula_spirv::{
    Capability, Decoration, FPFastMathMode, Version, attrs, constant, declares, has_invariant_output, keys, literals,
    ops, types,
};

/// The most inserts that an extract looks past.
const INSERT_RUN: usize = 256;

pub(super) fn rule_set(cx: &Context) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    rules
        .native("is_plain", is_plain)
        .native("is_number", |view: View, ty: Type| ty.element(view.cx()).bit_width(view.cx()).is_some())
        .native("is_normal", |_: View, value: Float| value.is_normal())
        .native("is_shader", is_shader)
        .native("is_argument", |view: View, value: Value| view.as_arg(value).is_some())
        .native("selects_composites", |view: View| Version::usable(view) >= Version::V1_4)
        .native("has_invariant_output", has_invariant_output)
        .native("loose", is_loose)
        .native("after_prefix", |_: View, path: Vec<u32>, prefix: Vec<u32>| {
            path.strip_prefix(&prefix[..]).map(<[u32]>::to_vec)
        })
        .native("word_at", |view: View, words: Attr, index: usize| {
            attrs::as_word(view.cx(), *words.as_array(view.cx())?.get(index)?)
        })
        .native("before_other_inserts", before_other_inserts)
        .native("locate_lane", locate_lane)
        .native("taken_from", taken_from)
        .native("is_made_of_numbers", is_made_of_numbers);
    rules
}

fn is_shader(view: View) -> bool {
    declares(view, &[Capability::Shader])
}

/// Whether the op has no decoration.
fn is_plain(view: View, op: OpId) -> bool {
    let cx = view.cx();
    view.attrs(op)
        .entries(cx)
        .iter()
        .map(|&(key, _)| cx.str(key))
        .all(|key| keys::DEBUG.contains(&key) || Decoration::from_key(key).is_none())
}

/// Whether Vulkan's default rules for floats hold for the op.
fn is_loose(view: View, op: OpId) -> bool {
    const CONTROLS: &[Capability] = &[
        Capability::Kernel,
        Capability::DenormPreserve,
        Capability::DenormFlushToZero,
        Capability::SignedZeroInfNanPreserve,
        Capability::RoundingModeRTE,
        Capability::RoundingModeRTZ,
    ];
    let cx = view.cx();
    let everything = FPFastMathMode::NotNaN
        | FPFastMathMode::NotInf
        | FPFastMathMode::NSZ
        | FPFastMathMode::AllowRecip
        | FPFastMathMode::AllowContract
        | FPFastMathMode::AllowReassoc
        | FPFastMathMode::AllowTransform;
    let mode_allows = match view.attr(op, Decoration::FPFastMathMode.key()) {
        Some(mode) => FPFastMathMode::of(cx, mode).is_some_and(|mode| mode.contains(everything)),
        // The entry point may set a default that allows less.
        None => !declares(view, &[Capability::FloatControls2]),
    };
    mode_allows && !Decoration::NoContraction.is_in(cx, view.attrs(op)) && is_shader(view) && !declares(view, CONTROLS)
}

/// The composite that a run of inserts beside `path` starts from. It skips them all at once, and none of a very long run,
/// so that reading each member of a large array takes linear time.
fn before_other_inserts(view: View, last: Value, path: Vec<u32>) -> Option<Value> {
    let is_beside = |&op: &OpId| {
        view.kind(op) == ops::COMPOSITE_INSERT && literals(&view, op, "indices").zip(&path).any(|(a, &b)| a != b)
    };
    let run =
        std::iter::successors(Some(last), |&whole| Some(view.operand(view.defining_op(whole).filter(is_beside)?, 1)));
    let (count, first) = run.take(INSERT_RUN + 1).enumerate().last()?;
    (1..INSERT_RUN).contains(&count).then_some(first)
}

/// Which of the scalars and vectors holds a lane of them all, followed by the lane within it if it is a vector.
fn locate_lane(view: View, parts: Vec<Value>, lane: i64) -> Option<Vec<usize>> {
    let mut lane = usize::try_from(lane).ok()?;
    for (index, &part) in parts.iter().enumerate() {
        match types::element_count(view.cx(), view.ty(part)) {
            None if lane == 0 => return Some(vec![index]),
            Some(size) if lane < size => return Some(vec![index, lane]),
            size => lane -= size.unwrap_or(1),
        }
    }
    None
}

/// The path to the member of type `ty`, of the composite that the first part is extracted from, whose members the parts
/// are, in order.
fn taken_from(view: View, parts: Vec<Value>, ty: Type) -> Option<Vec<u32>> {
    let extract = |part| view.defining_op(part).filter(|&op| view.kind(op) == ops::COMPOSITE_EXTRACT);
    let first = extract(*parts.first()?).filter(|_| types::element_count(view.cx(), ty) == Some(parts.len()))?;
    let whole = view.operand(first, 0);
    let mut path = literals(&view, first, "indices").collect::<Vec<_>>();
    path.pop()?;
    let is_member = |(&part, index)| {
        extract(part).is_some_and(|op| {
            view.operand(op, 0) == whole && literals(&view, op, "indices").eq(path.iter().copied().chain([index]))
        })
    };
    let taken = path.iter().try_fold(view.ty(whole), |ty, &index| types::element(view.cx(), ty, index as usize))?;
    (taken == ty && parts.iter().zip(0..).all(is_member)).then_some(path)
}

/// Whether a constant is small, and made of numbers alone.
fn is_made_of_numbers(view: View, value: Attr) -> bool {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value.kind(view.cx()) {
            AttrKind::Symbol(..) => return false,
            _ if value.params(view.cx(), constant::UNDEF).is_some() => return false,
            AttrKind::Array(parts) if parts.len() + pending.len() <= 256 => pending.extend(parts),
            AttrKind::Array(_) => return false,
            AttrKind::Dialect(parametric) => {
                pending.extend(parametric.params().iter().filter_map(|param| param.as_attr()))
            }
            _ => {}
        }
    }
    true
}
