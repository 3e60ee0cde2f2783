//! A quick test of a rule's shape on the IR itself, which spares most attempts that would fail the whole machine.
//! Invariant: it refuses only what the rule's own steps would.

use crate::rules::compile::program::{Part, ROOT, Register, Step, Test};
use crate::{Body, OpId, OpKind, Traits, Value};

/// Steps on higher registers are left to the machine.
const REGISTERS: usize = 16;

#[derive(Clone, Copy)]
enum Check {
    Operands { op: u8, first: u8, count: u8, commutative: bool },
    Defined { value: u8, kind: OpKind, op: u8 },
    Constant(u8),
    Same(u8, u8),
}

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Unknown,
    Op,
    Value,
}

pub(crate) struct Screen(Box<[Check]>);

struct Registers {
    ops: [OpId; REGISTERS],
    values: [Option<Value>; REGISTERS],
}

impl Screen {
    /// The screen for the steps that every match takes.
    pub(crate) fn new<'a>(steps: impl Iterator<Item = &'a Step>) -> Self {
        let mut holds = [Holds::Unknown; REGISTERS];
        holds[ROOT as usize] = Holds::Op;
        let mut check = |step: &Step| {
            let known = holds;
            let of =
                |register: Register, wanted| (known.get(register as usize) == Some(&wanted)).then_some(register as u8);
            Some(match step.test {
                Test::Operands { op, into, commutative } if into.rest.is_none() => {
                    let op = of(op, Holds::Op)?;
                    holds.get_mut(into.first as usize..(into.first + into.count) as usize)?.fill(Holds::Value);
                    Check::Operands { op, first: into.first as u8, count: into.count as u8, commutative }
                }
                Test::Defined { value, kind, op, .. } => {
                    let value = of(value, Holds::Value)?;
                    *holds.get_mut(op as usize)? = Holds::Op;
                    Check::Defined { value, kind, op: op as u8 }
                }
                Test::Project { from, part: Part::Scalar, .. } => Check::Constant(of(from, Holds::Value)?),
                Test::Same(a, b) => Check::Same(of(a, Holds::Value)?, of(b, Holds::Value)?),
                _ => return None,
            })
        };
        let mut checks: Vec<Check> = steps.filter_map(&mut check).collect();
        while let Some(Check::Operands { .. }) = checks.last() {
            checks.pop();
        }
        Self(checks.into())
    }

    #[inline]
    pub(crate) fn admits(&self, body: &Body, op: OpId) -> bool {
        Registers { ops: [op; REGISTERS], values: [None; REGISTERS] }.pass(body, &self.0)
    }
}

impl Registers {
    /// Recurses once for each commutative op, of which the registers hold few.
    fn pass(&mut self, body: &Body, mut checks: &[Check]) -> bool {
        while let Some(&check) = checks.split_off_first() {
            let definition = |value: u8| body.defining_op(self.values[value as usize]?);
            match check {
                Check::Operands { op, first, count, commutative } => {
                    let (operands, first) = (body.operands(self.ops[op as usize]), first as usize);
                    if operands.len() != count as usize {
                        return false;
                    }
                    self.values[first..].iter_mut().zip(operands).for_each(|(place, &value)| *place = Some(value));
                    if commutative && count > 1 {
                        if self.pass(body, checks) {
                            return true;
                        }
                        self.values.swap(first, first + 1);
                    }
                }
                Check::Defined { value, kind, op } => match definition(value) {
                    Some(def) if body.kind(def) == kind => self.ops[op as usize] = def,
                    _ => return false,
                },
                Check::Constant(value) if definition(value).is_some_and(|def| body.has(def, Traits::CONSTANT)) => {}
                Check::Same(a, b) if self.values[a as usize] == self.values[b as usize] => {}
                Check::Constant(_) | Check::Same(..) => return false,
            }
        }
        true
    }
}
