//! A quick test of an op's shape, by which the index rules out most patterns that would not match it.
//! Invariant: a prefilter refuses only ops that its pattern would refuse.

use smallvec::SmallVec;

use crate::{Body, OpId, OpKind, Traits, Value};

/// What must define one of an op's operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Op(OpKind),
    Constant,
    /// An integer constant that is this number, read as signed or as unsigned.
    Number(i64),
}

/// One test of a prefilter. The numbers name registers, and the root op is in register 0.
#[derive(Clone, Copy)]
pub(crate) enum ShapeCheck {
    /// Puts the `count` operands of `op` into the registers from `first` on.
    Operands {
        op: u8,
        first: u8,
        count: u8,
        commutative: bool,
    },
    /// Puts the op that defines `value` into `op`, if it is of this kind.
    Defined {
        value: u8,
        kind: OpKind,
        op: u8,
    },
    Constant(u8),
    Same(u8, u8),
}

/// What an op must look like for a pattern to be worth trying. The default admits every op.
#[derive(Clone, Default)]
pub(crate) struct Prefilter {
    /// The pattern's path in the index: what must define one of the root's operands, one of that op's, and so on.
    pub(super) needs: SmallVec<[Need; 2]>,
    /// What is tested of each op that the path leads to.
    checks: Box<[ShapeCheck]>,
}

impl Prefilter {
    /// How many registers the checks may use.
    pub(crate) const REGISTERS: usize = 16;

    pub(crate) fn new(needs: SmallVec<[Need; 2]>, mut checks: Vec<ShapeCheck>) -> Self {
        // Reading operands that nothing goes on to test would hardly ever refuse.
        while let Some(ShapeCheck::Operands { .. }) = checks.last() {
            checks.pop();
        }
        Self { needs, checks: checks.into() }
    }

    #[inline(always)]
    pub(super) fn admits(&self, body: &Body, op: OpId) -> bool {
        match *self.checks {
            [] => true,
            // Most ops have a rule for twice the same operand, which the index cannot rule out.
            [ShapeCheck::Operands { first, count: 2, .. }, ShapeCheck::Same(a, b)] if a != b && a.min(b) == first => {
                matches!(body.operands(op), [left, right] if left == right)
            }
            _ => Registers { ops: [op; Self::REGISTERS], values: [None; Self::REGISTERS] }.pass(body, &self.checks),
        }
    }
}

struct Registers {
    ops: [OpId; Prefilter::REGISTERS],
    values: [Option<Value>; Prefilter::REGISTERS],
}

/// The index of a register, which needs no check of its bounds.
#[inline(always)]
fn place(register: u8) -> usize {
    usize::from(register) % Prefilter::REGISTERS
}

impl Registers {
    /// Recurses once for each commutative op, of which the registers hold few.
    fn pass(&mut self, body: &Body, mut checks: &[ShapeCheck]) -> bool {
        while let Some(&check) = checks.split_off_first() {
            let definition = |value: u8| body.defining_op(self.values[place(value)]?);
            match check {
                ShapeCheck::Operands { op, first, count, commutative } => {
                    match *body.operands(self.ops[place(op)]) {
                        ref operands if operands.len() != count as usize => return false,
                        [left, right] => {
                            [self.values[place(first)], self.values[place(first + 1)]] = [Some(left), Some(right)]
                        }
                        ref operands => {
                            self.values[place(first)..]
                                .iter_mut()
                                .zip(operands)
                                .for_each(|(place, &value)| *place = Some(value));
                        }
                    }
                    if commutative && count > 1 {
                        if self.pass(body, checks) {
                            return true;
                        }
                        self.values.swap(place(first), place(first + 1));
                    }
                }
                ShapeCheck::Defined { value, kind, op } => match definition(value) {
                    Some(def) if body.kind(def) == kind => self.ops[place(op)] = def,
                    _ => return false,
                },
                ShapeCheck::Constant(value) if definition(value).is_some_and(|def| body.has(def, Traits::CONSTANT)) => {
                }
                ShapeCheck::Same(a, b) if self.values[place(a)] == self.values[place(b)] => {}
                ShapeCheck::Constant(_) | ShapeCheck::Same(..) => return false,
            }
        }
        true
    }
}
