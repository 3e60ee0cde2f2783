//! Equality and arithmetic on terms.

use std::cmp::Ordering;

use crate::num::{Float, Int, Rounding, Sign};
use crate::rules::machine::Machine;
use crate::rules::prove;
use crate::rules::syntax::Operator;
use crate::rules::term::{Term, fit, read, wrap};
use crate::{AttrKind, Param};

impl Machine<'_> {
    /// Whether two terms stand for one thing. Floats are the same if their bits are.
    pub(crate) fn same(&mut self, a: &Term, b: &Term) -> bool {
        use Term::*;
        match (a, b) {
            (Value(a), Value(b)) => a == b,
            (Int(a), Int(b)) => a == b,
            (Int(int), Number(number)) | (Number(number), Int(int)) => fit(*number, int.width()).as_ref() == Some(int),
            (Type(a), Type(b)) => a == b,
            (Attr(attr), _) | (_, Attr(attr)) if crate::eval::is_placeholder(self.cx, *attr) => {
                crate::num::symbolic::give_up("it compares the attributes of constants")
            }
            (Attr(a), Attr(b)) => a == b,
            (Op(a), Op(b)) => a == b,
            (Edge(a), Edge(b)) => {
                let view = self.graph.view();
                view.target(*a) == view.target(*b) && view.edge_args(*a) == view.edge_args(*b)
            }
            (NewEdge(new, passed), Edge(old)) | (Edge(old), NewEdge(new, passed)) => {
                let view = self.graph.view();
                let old_passed = List(self.value_list(view.edge_args(*old)));
                view.target(*new) == view.target(*old) && self.same(&List(*passed), &old_passed)
            }
            (Region(a), Region(b)) => a == b,
            (OpName(a), OpName(b)) => a == b,
            (OpName(kind), Word(name)) | (Word(name), OpName(kind)) => {
                *kind == crate::OpKind::named(self.cx.str(*name))
            }
            (Converted(a, i), Converted(b, j)) => (a, i) == (b, j),
            (None, None) => true,
            (Bool(a), Bool(b)) => a == b,
            (Number(a), Number(b)) => a == b,
            (Real(a), Real(b)) => a.to_bits() == b.to_bits(),
            (Float(a), Float(b)) => a == b,
            (Word(a), Word(b)) => a == b,
            (Bool(bit), Int(int)) | (Int(int), Bool(bit)) => int.width() == 1 && int.is_one() == *bit,
            (Float(float), Real(real)) | (Real(real), Float(float)) => {
                *float == crate::num::Float::from_f64(float.kind(), *real) && float.to_f64().to_bits() == real.to_bits()
            }
            (Case(a, _), Case(b, _)) => a == b,
            (Case(case, _), Number(number)) | (Number(number), Case(case, _)) => i128::from(*case) == *number,
            (Case(case, cases), Word(word)) | (Word(word), Case(case, cases)) => {
                self.case_of(cases, *word) == Some(*case)
            }
            (List(a), List(b)) => {
                a.len == b.len
                    && self.spend(a.len as usize).is_some()
                    && self.nested(|machine| {
                        let same = |(a, b)| machine.same(&machine.item(a), &machine.item(b));
                        Some(a.range().zip(b.range()).all(same))
                    }) == Some(true)
            }
            (Attr(attr), Int(int)) | (Int(int), Attr(attr)) => {
                matches!(attr.kind(self.cx), AttrKind::Int(held, _) if held == int)
            }
            (Attr(attr), Bool(bit)) | (Bool(bit), Attr(attr)) => {
                *attr == if *bit { crate::Attr::TRUE } else { crate::Attr::FALSE }
            }
            (Attr(attr), other) | (other, Attr(attr)) => self.open(*attr).is_some_and(|inner| self.same(&inner, other)),
            (Op(_), Value(_)) => self.value_of(a).is_some_and(|a| self.same(&a, b)),
            (Value(_), Op(_)) => self.same(b, a),
            (NewOp(a), NewOp(b)) => a == b,
            (NewValue(a, i), NewValue(b, j)) => (a, i) == (b, j),
            (Symbolic(number), other) | (other, Symbolic(number)) => prove::equals(self, number, other),
            _ => false,
        }
    }

    pub(crate) fn unary(&mut self, operator: Operator, operand: &Term) -> Option<Term> {
        Some(match (operator, self.opened(operand)) {
            (Operator::Not, _) => Term::Bool(!self.truth(operand)?),
            (Operator::Negate, Term::Number(number)) => Term::Number(number.checked_neg()?),
            (Operator::Negate, Term::Int(int)) => Term::Int(int.wrapping_neg()),
            (Operator::Negate, Term::Real(real)) => Term::Real(-real),
            (Operator::Negate, Term::Float(float)) => Term::Float(float.negate()?),
            (Operator::Complement, Term::Number(number)) => Term::Number(!number),
            (Operator::Complement, Term::Int(int)) => Term::Int(int.not()),
            _ => return None,
        })
    }

    pub(crate) fn binary(&mut self, operator: Operator, a: &Term, b: &Term) -> Option<Term> {
        let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
        // The commonest case comes before the terms are opened, which copies them.
        if let (Term::Int(a), Term::Int(b), false) = (a, b, is_equality) {
            return ints(operator, a, b);
        }
        let (left, right) = (self.opened(a), self.opened(b));
        let is_float = |term: &Term| matches!(term, Term::Float(_) | Term::Real(_));
        if is_float(&left) || is_float(&right) {
            return floats(operator, &left, &right);
        }
        match (&left, &right) {
            _ if is_equality => Some(Term::Bool(self.same(a, b) == (operator == Operator::Eq))),
            (Term::Number(a), Term::Number(b)) => numbers(operator, *a, *b),
            (Term::Int(a), Term::Number(b)) if operator == Operator::Shl => Some(shift_left(a, (*b).try_into().ok()?)),
            (Term::Int(a), Term::Int(b)) => ints(operator, a, b),
            (Term::Int(a), Term::Number(b)) => ints(operator, a, &wrap(*b, a.width())),
            (Term::Number(a), Term::Int(b)) => ints(operator, &wrap(*a, b.width()), b),
            (Term::Bool(a), Term::Bool(b)) => Some(Term::Bool(bitwise(operator, *a, *b)?)),
            (Term::Case(_, cases), _) | (_, Term::Case(_, cases)) => {
                let bits = bitwise(operator, self.case_in(cases, &left)?, self.case_in(cases, &right)?)?;
                let mnemonic = [a, b].into_iter().find_map(|term| match term {
                    Term::Attr(attr) if let AttrKind::Dialect(held) = attr.kind(self.cx) => Some(held.mnemonic()),
                    _ => None,
                });
                let as_attr = |mnemonic| Term::Attr(self.cx.dialect_attr(mnemonic, &[Param::Int(bits)]));
                Some(mnemonic.map_or(Term::Case(bits, cases), as_attr))
            }
            _ => None,
        }
    }
}

fn bitwise<T>(operator: Operator, a: T, b: T) -> Option<T>
where
    T: std::ops::BitAnd<Output = T> + std::ops::BitOr<Output = T> + std::ops::BitXor<Output = T>,
{
    match operator {
        Operator::BitAnd => Some(a & b),
        Operator::BitOr => Some(a | b),
        Operator::BitXor => Some(a ^ b),
        _ => None,
    }
}

/// What a comparison gives for operands in this order; `None` is the order of a NaN.
fn compare(operator: Operator, order: Option<Ordering>) -> Option<Term> {
    let holds = match operator {
        Operator::Eq => Ordering::is_eq,
        Operator::Ne => return Some(Term::Bool(order != Some(Ordering::Equal))),
        Operator::Lt => Ordering::is_lt,
        Operator::Le => Ordering::is_le,
        Operator::Gt => Ordering::is_gt,
        Operator::Ge => Ordering::is_ge,
        _ => return None,
    };
    Some(Term::Bool(order.is_some_and(holds)))
}

fn numbers(operator: Operator, a: i128, b: i128) -> Option<Term> {
    Some(Term::Number(match operator {
        Operator::Add => a.checked_add(b)?,
        Operator::Sub => a.checked_sub(b)?,
        Operator::Mul => a.checked_mul(b)?,
        Operator::Div => a.checked_div(b)?,
        Operator::Rem => a.checked_rem(b)?,
        Operator::Shl => a.checked_mul(2_i128.checked_pow(b.try_into().ok()?)?)?,
        Operator::Shr => a >> u32::try_from(b).ok()?.min(127),
        _ if operator.orders() => return compare(operator, Some(a.cmp(&b))),
        _ => bitwise(operator, a, b)?,
    }))
}

fn shift_left(int: &Int, amount: u32) -> Term {
    Term::Int(if amount < int.width() { int.shift_left(amount) } else { Int::zero(int.width()) })
}

fn ints(operator: Operator, a: &Int, b: &Int) -> Option<Term> {
    let function = match operator {
        Operator::Shl => return Some(shift_left(a, read(b, Sign::Unsigned)?.try_into().unwrap_or(u32::MAX))),
        _ if a.width() != b.width() => return None,
        Operator::Add => Int::wrapping_add,
        Operator::Sub => Int::wrapping_sub,
        Operator::Mul => Int::wrapping_mul,
        Operator::BitAnd => Int::and,
        Operator::BitOr => Int::or,
        Operator::BitXor => Int::xor,
        _ => return None,
    };
    Some(Term::Int(function(a, b)))
}

/// Arithmetic in the format of the operand that has one, else in `f64`.
fn floats(operator: Operator, a: &Term, b: &Term) -> Option<Term> {
    let format =
        [a, b].into_iter().find_map(|term| if let Term::Float(float) = term { Some(float.kind()) } else { None });
    let kind = format.unwrap_or(crate::num::FloatKind::F64);
    let convert = |term: &Term| match *term {
        Term::Float(float) if float.kind() == kind => Some(float),
        Term::Real(real) => Some(Float::from_f64(kind, real)),
        Term::Number(number) => Some(Float::from_f64(kind, number as f64)),
        _ => None,
    };
    let Some((a, b)) = convert(a).zip(convert(b)) else {
        return if operator.orders() { None } else { compare(operator, None) };
    };
    let result = match operator {
        Operator::Add => a.add(b, Rounding::default()),
        Operator::Sub => a.sub(b, Rounding::default()),
        Operator::Mul => a.mul(b, Rounding::default()),
        Operator::Div => a.div(b, Rounding::default()),
        Operator::Rem => a.remainder(b),
        _ => return compare(operator, a.compare(b)),
    }?;
    Some(if format.is_some() { Term::Float(result) } else { Term::Real(result.to_f64()) })
}
