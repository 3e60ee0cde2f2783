//! The ops that give lane numbers and the scale, and the one that prints.

use spirula::eval::{Datum, Flow, Inputs, Stop};
use spirula::num::Int;
use spirula::text::Enum;
use spirula::{OpId, ParametricDef, Result, Traits, View, ensure};

use crate::shape::{Shape, check_lanes};

static PUNCTUATION: Enum = Enum::new(&[("no_punctuation", 0), ("newline", 1), ("comma", 2), ("open", 3), ("close", 4)]);

pub(crate) fn punctuation() -> ParametricDef {
    ParametricDef::new("vector.punctuation").template("<$enum>").cases(&PUNCTUATION)
}

spirula::ops! {
    pub(crate) fn misc_ops;
    /// Prints a number, a vector or a string, for debugging.
    PRINT = "vector.print":
        signature(r##"(source: vector | any_int | index | float?)
                      {punctuation: #vector.punctuation = "#vector.punctuation<newline>", stringLiteral: string?}"##)
        .format("($source^ `:` type($source))? (`str` $stringLiteral^)? (`punctuation` $punctuation^)? attr-dict")
        .traits(Traits::WRITES).verify(verify_print).execute(|_| Ok(Flow::Done(Vec::new())));
    /// The vector 0, 1, 2, ...
    STEP = "vector.step": signature("-> (result: index_vector)").format("attr-dict `:` type($result)")
        .traits(Traits::PURE).evaluate(step);
    /// The factor by which the target multiplies each scalable dimension. In the interpreter it is one.
    VSCALE = "vector.vscale": signature("-> (res: index)").format("attr-dict").traits(Traits::PURE)
        .result_names(|_, _, _, name| name.push_str("vscale"))
        .evaluate(|inputs| Ok(vec![Int::new(inputs.index_width().ok_or(Stop::Unknown)?, 1).into()]));
}

fn verify_print(view: View, op: OpId) -> Result<()> {
    let is_plain = view.operands(op).is_empty() && view.attr(op, "punctuation").is_none();
    let is_right = is_plain || view.attr(op, "stringLiteral").is_none();
    ensure!(view, op, is_right, "failed to verify that `source` or `punctuation` are not set when printing strings");
    Ok(())
}

fn step(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    check_lanes(inputs)?;
    let (lanes, width) = (Shape::or_scalar(inputs.cx(), inputs.result_type(0)).lanes(), inputs.result_width()?);
    Ok(vec![Datum::list((0..lanes).map(|lane| Int::new(width, lane).into()).collect())])
}
