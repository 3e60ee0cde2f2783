//! Runs `rules/odd_integers.rules` on a function, and refuses the ops that they cannot mend.

use spirula::convert::{Conversion, Target, reconcile_casts};
use spirula::rules::RuleSet;
use spirula::{Body, Context, OpId, Pattern, Point, Rewriter, Type, Value, View, builtin};
use spirula_spirv::grammar::{self, Class};
use spirula_spirv::{PointerType, build, ops};

use super::{Widths, odd_width};
use crate::{Unsupported, repack_bits};

pub(super) fn rules(cx: &Context) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    rules
        .native("is_odd", |view: View, ty: Type| odd_width(view.cx(), ty).is_some())
        .native("original_type", |view: View, value: Value| view.ty(value))
        .native("is_composite_op", |view: View, op: OpId| class_of(&view, op) == Some(Class::Composite))
        .builder("repacked", repacked);
    rules
        .load_lazily("odd_integers.rules", include_str!("../../rules/odd_integers.rules"))
        .expect("the rules are valid");
    rules
}

pub(super) fn widen(rw: &mut Rewriter, widths: &Widths, patterns: &[Pattern]) -> Result<(), Unsupported> {
    let cx = rw.cx();
    let Some(entry) = rw.entry(rw.root()) else { return Ok(()) };
    if let Some(op) = rw.walk().find(|&op| grows_in_memory(rw, op, widths)) {
        return Err(Unsupported::new(op, "the widened integer takes more memory"));
    }
    let parameters = rw.args(entry).to_vec();
    let parameter_types = rw.types_of(&parameters);

    let types = widths.converter();
    let is_mended = |view: View, op| if needs_rule(&view, op) { Err("it is odd".into()) } else { Ok(()) };
    let conversion = Conversion::new(Target::default().others_legal_if(is_mended), types, patterns.iter().cloned());
    if conversion.partial(rw).is_err()
        && let Some(op) = rw.walk().find(|&op| needs_rule(rw, op))
    {
        let why = match rw.kind(op) {
            ops::BITCAST => "its types are not numbers of one size",
            _ => "what it computes depends on the width of its integers, which SPIR-V lacks",
        };
        return Err(Unsupported::new(op, why));
    }
    // Odd integers are left in control flow, in attributes and inside other types. Then the casts have nothing to do.
    widths.replacer(cx).apply(rw);
    reconcile_casts(rw);

    // A caller may pass anything in the high bits.
    for (parameter, ty) in parameters.into_iter().zip(parameter_types) {
        let Some(width) = odd_width(cx, ty) else { continue };
        let uses: Vec<_> = rw.uses(parameter).collect();
        let masked = build::low_bits(rw.at(Point::Start(entry)), parameter, width);
        uses.into_iter().for_each(|at| rw.set_use(at, masked));
    }
    Ok(())
}

fn class_of(body: &Body, op: OpId) -> Option<Class> {
    grammar::instruction(body.kind(op)).map(|row| row.class)
}

/// Whether an op has an odd operand or result, and does more than pass it on to a block or a caller.
fn needs_rule(body: &Body, op: OpId) -> bool {
    let passes_on = matches!(body.kind(op), builtin::CAST | ops::SELECTION | ops::LOOP | ops::MERGE)
        || class_of(body, op) == Some(Class::ControlFlow);
    let mut values = body.operands(op).iter().copied().chain(body.results(op));
    !passes_on && values.any(|value| odd_width(body.cx(), body.ty(value)).is_some())
}

/// Whether an op makes a pointer to an odd integer whose store would touch more bytes once it is widened.
fn grows_in_memory(body: &Body, op: OpId, widths: &Widths) -> bool {
    let cx = body.cx();
    if !matches!(body.kind(op), ops::BITCAST | ops::CONVERT_U_TO_PTR) {
        return false;
    }
    let Some(pointer) = PointerType::of(cx, body.ty(body.result(op, 0))) else { return false };
    let Some(widened) = widths.widen(cx, pointer.pointee()) else { return false };
    let bytes = |ty: Type| ty.bit_width(cx).map(|width| width.div_ceil(8));
    widened.shape(cx).is_some() || bytes(pointer.pointee()) != bytes(widened)
}

/// The bits of `value`, of which each lane holds `from_width`, in the lanes of `ty`, of which each holds `to_width`.
fn repacked(rw: &mut Rewriter, value: Value, from_width: u32, ty: Type, to_width: u32) -> Value {
    if from_width == to_width {
        return build::resize(rw, value, ty);
    }
    let cx = rw.cx();
    let lanes = build::lanes(rw, value);
    let repacked = repack_bits(rw, &lanes, from_width, ty.element(cx), to_width);
    if ty.shape(cx).is_some() { build::construct(rw, ty, &repacked) } else { repacked[0] }
}
