//! What the ops compute and what else they do, after the specifications of SPIR-V, GLSL.std.450 and OpenCL.std.
//!
//! Where a specification leaves the result undefined, it is poison, and the op is not folded. A device may flush
//! subnormal numbers to zero, so arithmetic that takes or gives one has no known result.

mod composites;
mod constants;
mod conversions;
mod effects;
mod execute;
mod floats;
mod geometry;
mod integers;
mod memory;
mod opencl;
mod subgroups;

use spirula::eval::{Datum, Inputs, SpreadsPoison, Stop};
use spirula::{Dialect, OpDef, Traits, Type};

use crate::grammar::Instruction;
use crate::{ops, types, verify};

type Outcome = Result<Vec<Datum>, Stop>;
type Evaluate = fn(&Inputs<'_>) -> Outcome;

pub(crate) fn attach(def: OpDef, row: &Instruction) -> OpDef {
    let kind = opencl::exact_counterpart(row.kind);
    let def = memory::attach(execute::attach(effects::attach(verify::attach(def, row), row)));
    let def = subgroups::attach(def);
    let tables = [integers::lanewise, floats::lanewise, conversions::lanewise, opencl::lanewise];
    if let Some(evaluate) = tables.into_iter().find_map(|table| table(kind)) {
        return def.traits(Traits::ELEMENTWISE).evaluate(opencl::on_fitting_types(row.kind, evaluate));
    }
    let tables = [integers::other, conversions::other, composites::evaluator, geometry::evaluator, opencl::other];
    match tables.into_iter().find_map(|table| table(kind)) {
        Some(evaluate) => with_lanes(def).with(SpreadsPoison).evaluate(opencl::on_fitting_types(row.kind, evaluate)),
        None if kind == ops::CONSTANT => def.constant(constants::read),
        None => def,
    }
}

/// Marks the ops that work lane by lane although their operands may differ in shape.
fn with_lanes(def: OpDef) -> OpDef {
    match def.kind() {
        ops::SELECT
        | ops::COPY_OBJECT
        | ops::EXPECT_KHR
        | ops::VECTOR_TIMES_SCALAR
        | ops::BIT_FIELD_INSERT
        | ops::BIT_FIELD_S_EXTRACT
        | ops::BIT_FIELD_U_EXTRACT => def.lanewise_if(|_, _, _| true),
        ops::BITCAST | ops::CL_SELECT => {
            def.lanewise_if(|cx, operands, results| operands[0].shape(cx) == results[0].shape(cx))
        }
        _ => def,
    }
}

pub(crate) fn attach_dialect(dialect: Dialect) -> Dialect {
    dialect.constants(constants::build).undeclared_attrs(conversions::decoration_values)
}

/// How many components a vector has; a scalar has one.
fn lane_count(inputs: &Inputs<'_>, ty: Type) -> Result<usize, Stop> {
    let count = if ty.bit_width(inputs.cx()).is_some() { Some(1) } else { types::element_count(inputs.cx(), ty) };
    count.filter(|&count| (1..=constants::MAX_PARTS).contains(&count)).ok_or(Stop::Unknown)
}

/// The components of an operand that is a scalar or a vector.
fn lanes<'a>(inputs: &Inputs<'a>, operand: usize) -> Result<impl ExactSizeIterator<Item = &'a Datum> + use<'a>, Stop> {
    let (datum, &ty) = inputs.operands().get(operand).zip(inputs.operand_types().get(operand)).ok_or(Stop::Unknown)?;
    if matches!(datum, Datum::Opaque(_)) { Err(Stop::Unknown) } else { Ok(datum.lanes(lane_count(inputs, ty)?)) }
}

/// A result that is a struct of two members.
fn pair(first: Outcome, second: Outcome) -> Outcome {
    Ok(vec![Datum::list([first?, second?].concat())])
}
