//! Builds the terms of scalar ops, and folds them as it does.

use spirula::eval::{Datum, Inputs};
use spirula::num::{Float, Int};
use spirula::{Attr, OpKind, Type};
use spirula_arith::{self as arith, Predicate};

use super::{Node, Term, Terms};

const PREDICATE: &str = "predicate";

impl Terms {
    /// A constant integer, truth value or index.
    pub(crate) fn integer(&self, ty: Type, value: i64) -> Term {
        if ty == Type::INDEX { self.int(value) } else { self.make(Node::Constant(self.cx.int_attr(ty, value))) }
    }

    /// A constant of any type of number.
    pub(crate) fn number(&self, ty: Type, value: f64) -> Term {
        let Some(kind) = ty.float_kind(&self.cx) else { return self.integer(ty, value as i64) };
        self.constant(&Float::from_f64(kind, value).into(), ty).expect("a float is a constant")
    }

    pub(crate) fn truth(&self, value: bool) -> Term {
        self.integer(Type::I1, value.into())
    }

    /// The term of a number, and `None` for poison and the like.
    pub(crate) fn constant(&self, datum: &Datum, ty: Type) -> Option<Term> {
        match datum {
            Datum::Int(value) if ty == Type::INDEX => Some(self.int(value.to_i64()?)),
            Datum::Int(_) | Datum::Float(_) => Some(self.make(Node::Constant(datum.to_attr(&self.cx, ty)?))),
            _ => None,
        }
    }

    pub(crate) fn datum(&self, term: Term) -> Option<Datum> {
        match self.node(term) {
            &Node::Constant(value) => Datum::from_scalar_attr(&self.cx, value),
            Node::Sum(value, parts) if parts.is_empty() => Some(Int::new(64, *value).into()),
            _ => None,
        }
    }

    /// The operands of a term, if it is an op of this kind.
    pub(crate) fn as_op(&self, term: Term, wanted: OpKind) -> Option<&[Term]> {
        match self.node(term) {
            Node::Op { kind, operands, .. } if *kind == wanted => Some(operands),
            _ => None,
        }
    }

    /// An op without attributes, left as it is.
    pub(crate) fn plain(&self, kind: OpKind, ty: Type, operands: &[Term]) -> Term {
        self.make(Node::Op { kind, attrs: Attr::EMPTY_DICT, ty, operands: operands.into() })
    }

    /// An op without attributes whose result has the type of its last operand.
    pub(crate) fn apply(&self, kind: OpKind, operands: &[Term]) -> Term {
        self.op(kind, Attr::EMPTY_DICT, self.ty(operands[operands.len() - 1]), operands)
    }

    /// A cast by the op `kind`, or the term itself if it has that type.
    pub(crate) fn cast(&self, kind: OpKind, term: Term, ty: Type) -> Term {
        if self.ty(term) == ty { term } else { self.op(kind, Attr::EMPTY_DICT, ty, &[term]) }
    }

    pub(crate) fn compare(&self, predicate: Predicate, a: Term, b: Term) -> Term {
        let attrs = Attr::EMPTY_DICT.with(&self.cx, PREDICATE, self.cx.int_attr(Type::I64, predicate as i64));
        self.op(arith::CMPI, attrs, Type::I1, &[a, b])
    }

    /// `arith.cmpf` with the predicate of this name.
    pub(crate) fn compare_floats(&self, predicate: &str, a: Term, b: Term) -> Term {
        let attrs = Attr::EMPTY_DICT.with(&self.cx, PREDICATE, self.cx.keyword_attr(arith::CMPF, PREDICATE, predicate));
        self.op(arith::CMPF, attrs, Type::I1, &[a, b])
    }

    pub(crate) fn select(&self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.apply(arith::SELECT, &[condition, then, otherwise])
    }

    pub(crate) fn and(&self, a: Term, b: Term) -> Term {
        self.apply(arith::ANDI, &[a, b])
    }

    pub(crate) fn or(&self, a: Term, b: Term) -> Term {
        self.apply(arith::ORI, &[a, b])
    }

    pub(crate) fn not(&self, a: Term) -> Term {
        self.apply(arith::XORI, &[a, self.truth(true)])
    }

    pub(crate) fn all(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(self.truth(true), |all, condition| self.and(all, condition))
    }

    /// Any op, simplified.
    pub(crate) fn op(&self, kind: OpKind, attrs: Attr, ty: Type, operands: &[Term]) -> Term {
        let simpler = self.simplify(kind, attrs, ty, operands).or_else(|| {
            let values = operands.iter().map(|&operand| self.datum(operand)).collect::<Option<Vec<_>>>()?;
            self.constant(&self.evaluate(kind, attrs, ty, operands, &values)?, ty)
        });
        simpler.unwrap_or_else(|| self.make(Node::Op { kind, attrs, ty, operands: operands.into() }))
    }

    /// What an op gives for these values of its operands.
    pub(crate) fn evaluate(
        &self,
        kind: OpKind,
        attrs: Attr,
        ty: Type,
        operands: &[Term],
        values: &[Datum],
    ) -> Option<Datum> {
        let types: smallvec::SmallVec<[Type; 4]> = operands.iter().map(|&operand| self.ty(operand)).collect();
        Inputs::new(&self.cx, kind, attrs, &types, &[ty], values).with_index_width(64).evaluate().ok()?.pop()
    }

    /// The identities that keep index arithmetic in normal form, and conditions few.
    fn simplify(&self, kind: OpKind, attrs: Attr, ty: Type, operands: &[Term]) -> Option<Term> {
        let is_natural = |term| self.range(term).low >= 0;
        match (kind, operands) {
            (arith::ADDI, &[a, b]) if ty == Type::INDEX => Some(self.add(a, b)),
            (arith::SUBI, &[a, b]) if ty == Type::INDEX => Some(self.sub(a, b)),
            (arith::MULI, &[a, b]) if ty == Type::INDEX => Some(self.mul(a, b)),
            (arith::DIVUI, &[a, b]) if ty == Type::INDEX => Some(self.div(a, b)),
            (arith::REMUI, &[a, b]) if ty == Type::INDEX => Some(self.div_rem(a, b).1),
            (arith::DIVSI | arith::FLOORDIVSI | arith::REMSI, &[a, b]) if is_natural(a) && is_natural(b) => {
                let index = |term| if ty == Type::INDEX { Some(term) } else { self.narrow_index(term) };
                let (quotient, remainder) = self.div_rem(index(a)?, index(b)?);
                Some(self.cast(arith::INDEX_CAST, if kind == arith::REMSI { remainder } else { quotient }, ty))
            }
            (arith::INDEX_CAST, &[a]) if ty == Type::INDEX => {
                self.entry(a).as_index.or_else(|| self.select_of_indices(a))
            }
            (arith::INDEX_CAST, &[a]) => self
                .as_op(a, kind)
                .map(|inner| inner[0])
                .filter(|&inner| self.ty(inner) == ty && self.ty(a) == Type::INDEX),
            (arith::MINSI | arith::MAXSI, &[a, b]) if ty != Type::I1 => {
                let (lesser, greater) =
                    if self.is_at_most(a, b) { (a, b) } else { self.is_at_most(b, a).then_some((b, a))? };
                Some(if kind == arith::MINSI { lesser } else { greater })
            }
            (arith::CMPI, &[a, b]) => self.simplify_comparison(
                Predicate::from_number(attrs.get(&self.cx, PREDICATE)?.as_int(&self.cx)?)?,
                a,
                b,
            ),
            (arith::SELECT, &[condition, then, otherwise]) => match self.as_int(condition) {
                Some(value) => Some(if value == 0 { otherwise } else { then }),
                None => (then == otherwise || self.is_broadcast_index(condition, then, otherwise)).then_some(otherwise),
            },
            (arith::ANDI | arith::ORI, &[a, b]) if ty == Type::I1 => {
                let neutral = i64::from(kind == arith::ANDI);
                match (self.as_int(a), self.as_int(b)) {
                    (Some(value), _) => Some(if value == neutral { b } else { a }),
                    (_, Some(value)) => Some(if value == neutral { a } else { b }),
                    _ => (a == b).then_some(a),
                }
            }
            _ => None,
        }
    }

    /// torch-mlir broadcasts a dynamic size by `size == 1 ? 0 : index`, which is `index` if that is below `size`.
    fn is_broadcast_index(&self, condition: Term, then: Term, index: Term) -> bool {
        let Some(&[size, one]) = self.as_op(condition, arith::CMPI) else { return false };
        let is_form = then == self.int(0) && one == self.int(1) && condition == self.equal(size, one);
        is_form && self.range(index).low >= 0 && self.is_below(index, size)
    }

    fn is_at_most(&self, a: Term, b: Term) -> bool {
        if a == b || self.range(a).high <= self.range(b).low {
            return true;
        }
        self.ty(a) == Type::INDEX && (self.range(self.sub(b, a)).low >= 0 || self.is_below(a, self.offset(b, 1)))
    }

    fn simplify_comparison(&self, predicate: Predicate, a: Term, b: Term) -> Option<Term> {
        if self.ty(a) == Type::I1 {
            return None;
        }
        if self.ty(a) == Type::I64 {
            // Indices take 32 bits on a device, and so compare at less cost.
            if let (Some(a), Some(b)) = (self.narrow_index(a), self.narrow_index(b)) {
                return Some(self.compare(predicate, a, b));
            }
        }
        let is_less = |a, b| match self.ty(a) {
            Type::INDEX => self.is_at_most(self.offset(a, 1), b),
            _ => self.range(a).high < self.range(b).low,
        };
        let decide = |holds: bool, fails: bool| (holds || fails).then(|| self.truth(holds));
        match predicate {
            Predicate::Eq => decide(a == b, is_less(a, b) || is_less(b, a)),
            Predicate::Ne => decide(is_less(a, b) || is_less(b, a), a == b),
            Predicate::Slt => decide(is_less(a, b), self.is_at_most(b, a)),
            Predicate::Sle => decide(self.is_at_most(a, b), is_less(b, a)),
            Predicate::Sgt => decide(is_less(b, a), self.is_at_most(a, b)),
            Predicate::Sge => decide(self.is_at_most(b, a), is_less(a, b)),
            _ => None,
        }
    }

    /// The index that an `i64` equals, if a kernel's 32 bits hold it.
    fn narrow_index(&self, term: Term) -> Option<Term> {
        self.entry(term).as_index.filter(|&index| self.range(index).fits_32_bits())
    }

    /// The indices that two `i64`s equal, if an op on them is exact: in a kernel's 32 bits, or on the host.
    fn exact_indices(&self, a: Term, b: Term) -> Option<[Term; 2]> {
        let both = [self.entry(a).as_index?, self.entry(b).as_index?];
        let is_narrow = both.iter().all(|&index| self.range(index).fits_32_bits());
        (is_narrow || both.iter().all(|&index| self.is_size(index))).then_some(both)
    }

    /// The index of a choice between two `i64`s that are indices, as when a negative index counts from the end.
    fn select_of_indices(&self, term: Term) -> Option<Term> {
        let &[condition, then, otherwise] = self.as_op(term, arith::SELECT)? else { return None };
        let [then, otherwise] = self.exact_indices(then, otherwise)?;
        self.exact(self.select(condition, then, otherwise))
    }

    fn exact(&self, index: Term) -> Option<Term> {
        (self.is_size(index) || self.range(index).fits_32_bits()).then_some(index)
    }

    /// The index that a new `i64` node equals.
    pub(super) fn index_of(&self, node: &Node) -> Option<Term> {
        use arith::{ADDI, DIVSI, FLOORDIVSI, MAXSI, MINSI, MULI, REMSI, SUBI};
        match *node {
            Node::Constant(value) => Some(self.int(value.as_int(&self.cx)?)),
            Node::Op { kind: arith::INDEX_CAST, ref operands, .. } => Some(operands[0]),
            Node::Op {
                kind: kind @ (ADDI | SUBI | MULI | MINSI | MAXSI | DIVSI | FLOORDIVSI | REMSI),
                ref operands,
                ..
            } => self.exact(self.apply(kind, &self.exact_indices(operands[0], operands[1])?)),
            _ => None,
        }
    }
}
