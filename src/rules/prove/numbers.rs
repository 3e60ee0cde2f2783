//! The machine's operators and natives, where they meet a plain integer that depends on a symbolic constant.
//!
//! Such a [`Term::Symbolic`] is a signed [`Int`] that is just wide enough not to wrap. Like any plain integer it has at
//! most 128 bits, and an operation whose result needs more has no answer.
//!
//! The machine calls the `pub(crate)` functions here, and only during a proof. Where they return two levels of `Option`,
//! an outer `None` leaves the matter to the machine, and an inner one is a refusal.

use super::facts;
use crate::eval;
use crate::num::Sign::{Signed, Unsigned};
use crate::num::symbolic::{decide, give_up, settle};
use crate::num::{Float, FloatKind, Int, Rounding, Sign};
use crate::rules::machine::Machine;
use crate::rules::natives::{Code, Native};
use crate::rules::syntax::Operator;
use crate::rules::term::{List, Term, read, wrap};

const PLAIN_WIDTH: u32 = 128;

/// The greatest amount by which a plain integer may be shifted left.
const MAX_SHIFT: u32 = 126;

fn exactly(number: i128) -> Int {
    let sign_bits = if number < 0 { number.leading_ones() } else { number.leading_zeros() };
    wrap(number, PLAIN_WIDTH + 1 - sign_bits)
}

/// The plain integer that is the signed reading of `int`, if there is one.
fn plain(int: &Int) -> Option<Term> {
    if !int.is_symbolic() {
        return read(int, Signed).map(Term::Number);
    }
    Some(Term::Symbolic(if int.width() > PLAIN_WIDTH { int.checked_resize(PLAIN_WIDTH, Signed)? } else { int.clone() }))
}

pub(super) fn reading(int: &Int, sign: Sign) -> Option<Term> {
    plain(&int.resize(int.width() + u32::from(sign == Unsigned), sign))
}

/// A plain integer, or an attribute that holds one.
fn as_plain(machine: &mut Machine, term: &Term) -> Option<Int> {
    match term {
        Term::Symbolic(number) => Some(number.clone()),
        _ if let Term::Number(number) = machine.opened(term) => Some(exactly(number)),
        _ => None,
    }
}

/// What [`Machine::number`] accepts: also a constant that is the same whether it is read as signed or as unsigned.
fn as_number(machine: &mut Machine, term: &Term) -> Option<Int> {
    match term {
        Term::Int(int) if int.is_negative() => None,
        Term::Int(int) => as_plain(machine, &plain(int)?),
        Term::Symbolic(number) => Some(number.clone()),
        _ => machine.number(term).map(exactly),
    }
}

fn is_symbolic(term: &Term) -> bool {
    match term {
        Term::Symbolic(_) => true,
        Term::Int(int) => int.is_symbolic(),
        Term::Float(float) => float.is_symbolic(),
        _ => false,
    }
}

/// Two plain integers at one width, with `spare` more bits than either needs.
fn aligned(a: &Int, b: &Int, spare: u32) -> (Int, Int) {
    let width = a.width().max(b.width()) + spare;
    (a.resize(width, Signed), b.resize(width, Signed))
}

fn is_less(a: &Int, b: &Int) -> bool {
    let (a, b) = aligned(a, b, 0);
    if a.is_symbolic() || b.is_symbolic() { decide(a.is_below(&b, Signed)) } else { a.compare(&b, Signed).is_lt() }
}

/// Whether `0 <= number <= greatest`.
fn is_within(number: &Int, greatest: u32) -> bool {
    let can_exceed = u64::from(greatest).unbounded_shr(number.width() - 1) == 0;
    let is_outside = number.is_negative() || can_exceed && is_less(&exactly(greatest.into()), number);
    !is_outside
}

/// `term` with a value in place of anything symbolic, for where it becomes part of a type or an attribute.
pub(crate) fn settled(machine: &Machine, term: &Term) -> Term {
    match term {
        Term::Symbolic(number) => {
            Term::Number(read(&settle(number.formula()), Signed).expect("it has at most 128 bits"))
        }
        Term::Int(int) if int.is_symbolic() => Term::Int(settle(int.formula())),
        Term::Float(float) => Term::Float(Float::from_bits(float.kind(), float.bits())),
        Term::Attr(attr) if eval::is_placeholder(machine.cx, *attr) => {
            give_up("it computes with a constant's attribute")
        }
        _ => term.clone(),
    }
}

/// A plain integer in `width` bits, if they hold it as a signed or as an unsigned number.
pub(crate) fn constant_of_width(number: &Int, width: u32) -> Option<Int> {
    let fits = width >= number.width().min(PLAIN_WIDTH - 1)
        || number.checked_resize(width, Signed).is_some()
        || !number.is_negative() && number.checked_resize(width, Unsigned).is_some();
    fits.then(|| number.resize(width, Signed))
}

/// Whether a plain integer and another term stand for one thing.
pub(crate) fn equals(machine: &mut Machine, number: &Int, other: &Term) -> bool {
    let other = match *other {
        Term::Int(ref int) => return constant_of_width(number, int.width()).is_some_and(|fitted| fitted == *int),
        Term::Case(case, _) => Some(exactly(case.into())),
        _ => as_plain(machine, other),
    };
    other.is_some_and(|other| {
        let (number, other) = aligned(number, &other, 0);
        number == other
    })
}

pub(crate) fn operate(
    machine: &mut Machine,
    operator: Operator,
    first: &Term,
    second: Option<&Term>,
) -> Option<Option<Term>> {
    let Some(second) = second else {
        let Term::Symbolic(number) = first else { return None };
        return match operator {
            Operator::Negate => Some(plain(&number.resize(number.width() + 1, Signed).wrapping_neg())),
            Operator::Complement => Some(plain(&number.not())),
            _ => None,
        };
    };
    if matches!(operator, Operator::Eq | Operator::Ne) {
        let is_float = |term: &Term| matches!(term, Term::Float(_) | Term::Real(_));
        let is_plain = |term: &Term| matches!(term, Term::Symbolic(_));
        let is_same = match facts::are_same_values(machine, first, second) {
            Some(is_same) => is_same,
            None if is_float(first) || is_float(second) => return None,
            None if is_plain(first) || is_plain(second) => machine.same(first, second),
            None => return None,
        };
        return Some(Some(Term::Bool(is_same == (operator == Operator::Eq))));
    }
    match (first, second) {
        (Term::Int(int), Term::Int(amount)) if operator == Operator::Shl && amount.is_symbolic() => {
            Some(reading(amount, Unsigned).map(|_| Term::Int(int.symbolic_shift_left(amount))))
        }
        (Term::Int(int), Term::Symbolic(amount)) if operator == Operator::Shl => {
            Some(is_within(amount, u32::MAX).then(|| Term::Int(int.symbolic_shift_left(amount))))
        }
        (Term::Int(int), Term::Symbolic(number)) => {
            Some(machine.binary(operator, first, &Term::Int(number.resize(int.width(), Signed))))
        }
        (_, Term::Int(int)) if is_symbolic(first) || is_symbolic(second) => {
            let wrapped = Term::Int(as_plain(machine, first)?.resize(int.width(), Signed));
            Some(
                operate(machine, operator, &wrapped, Some(second))
                    .unwrap_or_else(|| machine.binary(operator, &wrapped, second)),
            )
        }
        (Term::Symbolic(_), _) | (_, Term::Symbolic(_)) if !matches!(operator, Operator::And | Operator::Or) => {
            let a = as_plain(machine, first)?;
            let b = as_plain(machine, second)?;
            Some(arithmetic(operator, &a, &b))
        }
        _ => None,
    }
}

fn arithmetic(operator: Operator, a: &Int, b: &Int) -> Option<Term> {
    let at_width = |spare: u32, operation: fn(&Int, &Int) -> Int| {
        let (a, b) = aligned(a, b, spare);
        plain(&operation(&a, &b))
    };
    match operator {
        Operator::Add => at_width(1, Int::wrapping_add),
        Operator::Sub => at_width(1, Int::wrapping_sub),
        Operator::Mul => at_width(a.width().min(b.width()), Int::wrapping_mul),
        Operator::BitAnd => at_width(0, Int::and),
        Operator::BitOr => at_width(0, Int::or),
        Operator::BitXor => at_width(0, Int::xor),
        Operator::Div | Operator::Rem => {
            let (a, b) = aligned(a, b, 1);
            let quotient = plain(&a.checked_div(&b, Signed)?)?;
            if operator == Operator::Div { Some(quotient) } else { plain(&a.checked_rem(&b, Signed)?) }
        }
        Operator::Shl if is_within(b, MAX_SHIFT) => {
            let greatest = match b.is_symbolic() {
                true => 1_u32.checked_shl(b.width() - 1).map_or(MAX_SHIFT, |bound| bound.min(MAX_SHIFT)),
                false => b.to_shift_amount(MAX_SHIFT + 1)?,
            };
            plain(&a.resize(a.width() + greatest, Signed).symbolic_shift_left(b))
        }
        Operator::Shr if is_within(b, u32::MAX) => plain(&a.symbolic_shift_right(b, Signed)),
        Operator::Shl | Operator::Shr => None,
        Operator::Lt => Some(Term::Bool(is_less(a, b))),
        Operator::Gt => Some(Term::Bool(is_less(b, a))),
        Operator::Le => Some(Term::Bool(!is_less(b, a))),
        Operator::Ge => Some(Term::Bool(!is_less(a, b))),
        _ => give_up(format!("`{operator}` is applied to a symbolic number")),
    }
}

/// A native that is not handled here runs as it is, on symbolic constants, and with a value for each plain integer.
pub(crate) fn call_native(machine: &mut Machine, native: &Native, given: List) -> Option<Option<Term>> {
    let arguments = machine.scratch.items(given).to_vec();
    if let Some(answer) = facts::call_native(machine, native, &arguments) {
        return Some(answer);
    }
    if !matches!(native.code, Code::Standard(_)) || !arguments.iter().any(is_symbolic) {
        return None;
    }
    Some(match (native.name, &arguments[..]) {
        ("signed", [Term::Int(int)]) => reading(int, Signed),
        ("unsigned", [Term::Int(int)]) => reading(int, Unsigned),
        ("wrap", [number, ty]) => wrapped(machine, number, ty).map(Term::Int),
        ("exact_log2", [number]) => bits(number).and_then(|bits| bits.exact_log2()).map(|log| Term::Number(log.into())),
        ("popcount", [number]) => bits(number).and_then(|bits| reading(&bits.symbolic_count_ones(), Unsigned)),
        ("trailing_zeros", [number]) => {
            bits(number).and_then(|bits| reading(&bits.symbolic_trailing_zeros(), Unsigned))
        }
        ("leading_zeros", [Term::Int(int)]) => reading(&int.symbolic_leading_zeros(), Unsigned),
        ("min", [a, b]) => extreme(machine, a, b, is_less),
        ("max", [a, b]) => extreme(machine, a, b, |a, b| is_less(b, a)),
        ("abs", [Term::Symbolic(number)]) => plain(&number.resize(number.width() + 1, Signed).wrapping_abs()),
        ("to_bits", [Term::Float(float)]) => Some(Term::Int(float.to_bit_pattern())),
        ("from_bits", [number, ty]) => {
            let bits = format(machine, ty).zip(wrapped(machine, number, ty));
            bits.map(|(kind, bits)| Term::Float(Float::from_bit_pattern(kind, &bits)))
        }
        ("float", [Term::Float(float), ty]) => {
            let double = float.convert(FloatKind::F64, Rounding::NearestEven);
            let converted =
                double.zip(format(machine, ty)).map(|(double, kind)| double.convert(kind, Rounding::NearestEven));
            converted.flatten().map(Term::Float)
        }
        _ => return None,
    })
}

fn format(machine: &mut Machine, ty: &Term) -> Option<FloatKind> {
    machine.as_type(ty)?.element(machine.cx).float_kind(machine.cx)
}

/// The bits of a symbolic constant, or of a symbolic plain integer that is not negative.
fn bits(term: &Term) -> Option<Int> {
    match term {
        Term::Int(int) => Some(int.clone()),
        Term::Symbolic(number) if !number.is_negative() => Some(number.resize(PLAIN_WIDTH, Signed)),
        _ => None,
    }
}

fn wrapped(machine: &mut Machine, term: &Term, ty: &Term) -> Option<Int> {
    let ty = machine.as_type(ty)?;
    let width = machine.width(ty)?;
    match term {
        Term::Int(int) if int.width() >= width => Some(int.resize(width, Unsigned)),
        _ => Some(as_number(machine, term)?.resize(width, Signed)),
    }
}

fn extreme(machine: &mut Machine, a: &Term, b: &Term, is_better: fn(&Int, &Int) -> bool) -> Option<Term> {
    let a = as_number(machine, a)?;
    let b = as_number(machine, b)?;
    plain(if is_better(&a, &b) { &a } else { &b })
}
