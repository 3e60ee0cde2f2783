//! The numbers of a plan that follow from the shapes of its inputs.

use serde::{Deserialize, Serialize};

use crate::{Error, Plan};

/// A number in a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Size {
    /// Known when the model is compiled.
    Fixed(i64),
    /// Known once the inputs are.
    Computed {
        /// A position in [`Plan::formulas`].
        formula: usize,
    },
}

/// One step in working out the sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Formula {
    /// A size of an input.
    Dimension {
        /// Which input.
        input: usize,
        /// Which of its sizes.
        axis: usize,
    },
    /// An operator on two signed 64-bit integers.
    Apply {
        /// The operator.
        op: Operator,
        /// Its operands.
        of: [Size; 2],
    },
}

/// An operator of a [`Formula`]. A comparison gives 0 or 1. An overflow is an error.
///
/// The operators from `Float` on work on the bits of `f64`s. Those with one operand ignore the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum Operator {
    Add,
    Sub,
    Mul,
    /// Rounds toward zero. A division by zero gives 0, since an empty tensor has no element to find.
    Div,
    /// `a - a / b * b`
    Rem,
    Min,
    Max,
    And,
    Or,
    Xor,
    Equal,
    Less,
    /// The float nearest to an integer.
    Float,
    /// The integer part of a float.
    Trunc,
    /// The nearest float that an `f32` holds.
    Single,
    Floor,
    Ceil,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FEqual,
    FLess,
}

impl Operator {
    /// The result, or `None` if it overflows.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        let [x, y] = [a, b].map(|bits| f64::from_bits(bits as u64));
        let float = |value: f64| Some(value.to_bits() as i64);
        match self {
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::Div if b == 0 => Some(0),
            Self::Div => a.checked_div(b),
            Self::Rem if b == 0 => Some(a),
            Self::Rem => a.checked_rem(b),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Xor => Some(a ^ b),
            Self::Equal => Some(i64::from(a == b)),
            Self::Less => Some(i64::from(a < b)),
            Self::Float => float(a as f64),
            Self::Trunc => (x.abs() < i64::MAX as f64).then_some(x as i64),
            Self::Single => float((x as f32).into()),
            Self::Floor => float(x.floor()),
            Self::Ceil => float(x.ceil()),
            Self::FAdd => float(x + y),
            Self::FSub => float(x - y),
            Self::FMul => float(x * y),
            Self::FDiv => float(x / y),
            Self::FEqual => Some(i64::from(x == y)),
            Self::FLess => Some(i64::from(x < y)),
        }
    }
}

/// The values of a plan's formulas, for inputs of some shapes.
#[derive(Clone, Debug)]
pub struct Sizes(Vec<i64>);

impl Sizes {
    /// Works out the formulas of a valid plan, and makes its checks.
    pub fn new(plan: &Plan, shapes: &[&[u64]]) -> Result<Self, Error> {
        check_shapes(plan, shapes)?;
        let too_large = || Error::Input("the inputs are so large that a size overflows".into());
        let mut sizes = Self(Vec::with_capacity(plan.formulas.len()));
        for formula in &plan.formulas {
            let value = match *formula {
                Formula::Dimension { input, axis } => i32::try_from(shapes[input][axis]).ok().map(i64::from),
                Formula::Apply { op, of: [a, b] } => op.apply(sizes.get(a), sizes.get(b)),
            };
            sizes.0.push(value.ok_or_else(too_large)?);
        }
        match plan.checks.iter().find(|check| sizes.get(check.condition) == 0) {
            Some(failed) => Err(Error::Assertion { place: failed.source.clone(), message: failed.message.clone() }),
            None => Ok(sizes),
        }
    }

    /// The value of a number of the plan.
    pub fn get(&self, size: Size) -> i64 {
        match size {
            Size::Fixed(value) => value,
            Size::Computed { formula } => self.0[formula],
        }
    }

    /// The value of a number that counts something.
    pub fn count(&self, size: Size) -> Result<u64, Error> {
        let value = self.get(size);
        let negative = |_| Error::Input(format!("with inputs of these shapes, a size in the model is {value}"));
        u64::try_from(value).map_err(negative)
    }
}

fn check_shapes(plan: &Plan, shapes: &[&[u64]]) -> Result<(), Error> {
    plan.check_input_count(shapes.len())?;
    for (number, (input, &shape)) in plan.inputs.iter().zip(shapes).enumerate() {
        let fits = |(wanted, &size): (&Option<u64>, &u64)| wanted.is_none_or(|wanted| wanted == size);
        if input.shape.len() != shape.len() || !input.shape.iter().zip(shape).all(fits) {
            let show = |size: &Option<u64>| size.map_or("?".into(), |size| size.to_string());
            let wanted = input.shape.iter().map(show).collect::<Vec<_>>().join(", ");
            return Err(Error::Input(format!(
                "input {number} has the shape {shape:?}, but the model takes [{wanted}]"
            )));
        }
    }
    Ok(())
}

impl Plan {
    /// An error unless the model takes this many inputs.
    pub fn check_input_count(&self, given: usize) -> Result<(), Error> {
        let wanted = self.inputs.len();
        if given == wanted {
            return Ok(());
        }
        let inputs = if wanted == 1 { "input" } else { "inputs" };
        Err(Error::Input(format!("the model takes {wanted} {inputs}, but is given {given}")))
    }
}
