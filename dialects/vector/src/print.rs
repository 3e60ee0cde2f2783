//! `vector.print`, which in the interpreter prints what it does under MLIR's runner.

use spirula::eval::{Datum, Flow, Step, Stop};
use spirula::text::Enum;
use spirula::{Context, Mnemonic, OpId, ParametricDef, Result, Signedness, Traits, Type, TypeKind, View, ensure};

use crate::shape::{MAX_LANES, Shape, positions};

static PUNCTUATION: Enum = Enum::new(&[("no_punctuation", 0), ("newline", 1), ("comma", 2), ("open", 3), ("close", 4)]);
/// What each case of [`PUNCTUATION`] prints.
const MARKS: [&str; 5] = ["", "\n", ", ", "( ", " )"];

pub(crate) fn punctuation() -> ParametricDef {
    ParametricDef::new("vector.punctuation").template("<$enum>").cases(&PUNCTUATION)
}

spirula::ops! {
    pub(crate) fn print_ops;
    /// Prints a number, a vector or a string, for debugging.
    PRINT = "vector.print":
        signature(r##"(source: vector | any_int | index | float?)
                      {punctuation: #vector.punctuation = "#vector.punctuation<newline>", stringLiteral: string?}"##)
        .format("($source^ `:` type($source))? (`str` $stringLiteral^)? (`punctuation` $punctuation^)? attr-dict")
        .traits(Traits::WRITES).verify(verify).execute(execute);
}

fn verify(view: View, op: OpId) -> Result<()> {
    let is_plain = view.operands(op).is_empty() && view.attr(op, "punctuation").is_none();
    let is_right = is_plain || view.attr(op, "stringLiteral").is_none();
    ensure!(view, op, is_right, "failed to verify that `source` or `punctuation` are not set when printing strings");
    Ok(())
}

/// The text around the lanes that a `vector.print` prints: one piece before each lane, and one after the last. There is no
/// answer for a vector that is too large.
pub fn printed_text(view: View, op: OpId) -> Option<Vec<String>> {
    let cx = view.cx();
    let case = || view.attr(op, "punctuation")?.params(cx, Mnemonic::named("vector.punctuation"))?.first()?.as_int();
    let mark = MARKS.get(case().unwrap_or(1) as usize)?;
    let Some(&source) = view.operands(op).first() else {
        return Some(vec![view.string_attr(op, "stringLiteral").unwrap_or(mark).to_owned()]);
    };
    let Some(shape) = Shape::of(cx, view.ty(source)) else { return Some(vec![String::new(), mark.to_string()]) };
    if shape.lanes() > MAX_LANES {
        return None;
    }
    let depth = shape.rank().max(1);
    let before = |position: Vec<i64>| match position.iter().rev().take_while(|&&index| index == 0).count() {
        opened if opened == position.len() => "( ".repeat(depth),
        opened => format!("{}, {}", " )".repeat(opened), "( ".repeat(opened)),
    };
    Some(positions(shape.sizes).map(before).chain([" )".repeat(depth) + mark]).collect())
}

fn execute(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let mut pieces = printed_text(view, op).ok_or(Stop::Unknown)?;
    let end = pieces.pop().unwrap_or_default();
    for (lane, before) in pieces.into_iter().enumerate() {
        let source = view.operand(op, 0);
        let number = number(view.cx(), step.value(source).lane(lane), view.ty(source).element(view.cx()))?;
        step.print(&(before + &number))?;
    }
    step.print(&end).map(|()| Flow::Done(Vec::new()))
}

fn number(cx: &Context, lane: &Datum, ty: Type) -> Result<String, Stop> {
    let is_unsigned =
        matches!(ty.kind(cx), TypeKind::Index | TypeKind::Int(1, _) | TypeKind::Int(_, Signedness::Unsigned));
    Ok(match lane {
        Datum::Int(int) if is_unsigned => int.to_u128().ok_or(Stop::Unknown)?.to_string(),
        Datum::Int(int) => int.to_string(),
        Datum::Float(float) => six_digits(float.to_f64()),
        Datum::Poison => "poison".into(),
        _ => return Err(Stop::Unknown),
    })
}

/// A float as C's `%g` spells it.
fn six_digits(number: f64) -> String {
    let scientific = format!("{number:.5e}");
    let Some((digits, exponent)) = scientific.split_once('e') else { return scientific.to_lowercase() };
    let trimmed = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    match exponent.parse().unwrap_or(0) {
        exponent @ -4..6 => trimmed(&format!("{number:.*}", (5 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trimmed(digits)),
    }
}
