//! What an op says about its `evaluate` hook, for the sake of checking and proving rules.

use crate::{Context, OpDef, Traits, Type};

/// An op's interface that says what it does to floats, and so which of its fast-math flags let it round differently.
/// Of an op without one, the rule checker believes every flag.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum FloatRole {
    /// `a + b`. Under `contract` it may be fused with a product.
    Add,
    /// `a - b`. Likewise.
    Subtract,
    /// `a * b`
    Multiply,
    /// `a / b`. Under `arcp` it may be `a * (1 / b)`.
    Divide,
    /// `a * b + c`, rounded once. Under `contract` it may be rounded twice.
    MultiplyAdd,
    /// A change of format. Under `contract` the rounding between two may be skipped.
    Convert,
    /// A function that `afn` allows to be approximated.
    Function,
    /// Anything else. Like the others, it may be regrouped under `reassoc`.
    Other,
}

/// An op's interface that promises one meaning whether `index` has 32 or 64 bits. A rule that matches such an op is wrong
/// unless it holds for both. Other ops are folded at 64 bits, and a rule about them may count on that.
#[derive(Clone, Copy, Debug)]
pub struct PortableIndex;

/// An op's interface that promises that poison in a lane of a composite operand does no more than make some lanes of the
/// results poison, and that several such lanes poison just what each would alone. If the op has many operands, that goes for
/// the scalar ones too. A proof then tries one poison lane at a time, in place of every set of them.
#[derive(Clone, Copy, Debug)]
pub struct SpreadsPoison;

/// The interface that [`OpDef::lanewise_if`] attaches.
struct LanewiseIf(fn(&Context, &[Type], &[Type]) -> bool);

impl OpDef {
    /// Says for which types of operands and results an op that is not [`Traits::ELEMENTWISE`] still evaluates each lane as
    /// it would a vector of one, with scalar operands standing for splats. Rules about it can then be proved one lane at
    /// a time.
    pub fn lanewise_if(self, holds: fn(&Context, &[Type], &[Type]) -> bool) -> Self {
        self.with(LanewiseIf(holds))
    }
}

pub(crate) fn is_lanewise(cx: &Context, def: &OpDef, operands: &[Type], results: &[Type]) -> bool {
    def.has(Traits::ELEMENTWISE) || def.interface().is_some_and(|LanewiseIf(holds)| holds(cx, operands, results))
}

/// Whether the op is lanewise at some types.
pub(crate) fn may_be_lanewise(def: &OpDef) -> bool {
    def.has(Traits::ELEMENTWISE) || def.interface::<LanewiseIf>().is_some()
}
