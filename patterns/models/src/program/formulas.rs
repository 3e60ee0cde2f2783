//! Turns the terms of sizes into the formulas that a host evaluates.

use rustc_hash::FxHashMap;
use spirula::Type;
use spirula_arith::{self as arith, Predicate};
use spirula_program::Operator::{self, Add, And, Div, Equal, Less, Max, Min, Mul, Or, Rem, Sub, Xor};
use spirula_program::{Formula, Size};

use crate::terms::{Node, Term, Terms};

pub(super) struct Formulas<'t> {
    pub(super) terms: &'t Terms,
    list: Vec<Formula>,
    positions: FxHashMap<Formula, usize>,
    sizes: FxHashMap<Term, Size>,
}

pub(super) const ZERO: Size = Size::Fixed(0);
pub(super) const ONE: Size = Size::Fixed(1);

impl<'t> Formulas<'t> {
    pub(super) fn new(terms: &'t Terms) -> Self {
        Self { terms, list: Vec::new(), positions: FxHashMap::default(), sizes: FxHashMap::default() }
    }

    pub(super) fn finish(self) -> Vec<Formula> {
        self.list
    }

    fn add(&mut self, formula: Formula) -> Size {
        let position = *self.positions.entry(formula).or_insert(self.list.len());
        if position == self.list.len() {
            self.list.push(formula);
        }
        Size::Computed { formula: position }
    }

    pub(super) fn apply(&mut self, op: Operator, a: Size, b: Size) -> Size {
        match (op, a, b) {
            (_, Size::Fixed(a), Size::Fixed(b)) if let Some(value) = op.apply(a, b) => Size::Fixed(value),
            (Add, ZERO, other) | (Add | Sub | Xor, other, ZERO) | (Mul, ONE, other) | (Mul, other, ONE) => other,
            (Min | Max, ..) if a == b => a,
            _ => self.add(Formula::Apply { op, of: [a, b] }),
        }
    }

    /// The number for a term that depends only on the shapes of the inputs, or why there is none.
    pub(super) fn size(&mut self, root: Term) -> Result<Size, String> {
        let terms = self.terms;
        for term in terms.reachable_if(&[root], |term| !self.sizes.contains_key(&term)) {
            let size = self.translate(term).ok_or_else(|| {
                let name = match *terms.node(term) {
                    Node::Op { kind, .. } => terms.cx.op_def(kind).map_or("an unknown op", |def| def.name()),
                    _ => "a value",
                };
                format!("has a size that is computed with {name}, which a plan cannot compute")
            })?;
            self.sizes.insert(term, size);
        }
        Ok(self.sizes[&root])
    }

    fn translate(&mut self, term: Term) -> Option<Size> {
        let (terms, node) = (self.terms, self.terms.node(term));
        if let Some(value) = terms.as_int(term) {
            return Some(Size::Fixed(value));
        }
        let operands = Vec::from_iter(node.operands().iter().map(|operand| self.sizes[operand]));
        let is_float = |&term: &Term| terms.ty(term).float_kind(&terms.cx).is_some();
        Some(match (node, &operands[..]) {
            (&Node::Dim { input, axis }, _) => self.add(Formula::Dimension { input, axis }),
            (Node::Sum(constant, parts), _) => {
                parts.iter().zip(operands).fold(Size::Fixed(*constant), |sum, (&(_, factor), part)| {
                    let multiple = self.apply(Mul, part, Size::Fixed(factor));
                    self.apply(Add, sum, multiple)
                })
            }
            (Node::Product(_), _) => operands.into_iter().fold(ONE, |product, factor| self.apply(Mul, product, factor)),
            (Node::Div(..), &[a, b]) => self.apply(Div, a, b),
            (Node::Rem(..), &[a, b]) => self.apply(Rem, a, b),
            (&Node::Op { kind: arith::CMPI, attrs, ref operands, .. }, &[a, b]) => {
                let predicate = Predicate::from_number(attrs.get(&terms.cx, "predicate")?.as_int(&terms.cx)?)?;
                self.compare(predicate, a, b).filter(|_| {
                    terms.ty(operands[0]) != Type::I1 || matches!(predicate, Predicate::Eq | Predicate::Ne)
                })?
            }
            (Node::Op { kind: arith::SELECT, .. }, &[condition, then, otherwise]) => {
                let (mask, difference) = (self.apply(Sub, ZERO, condition), self.apply(Xor, then, otherwise));
                let flipped = self.apply(And, mask, difference);
                self.apply(Xor, otherwise, flipped)
            }
            _ if is_float(&term) || node.operands().iter().any(is_float) => self.translate_float(term, &operands)?,
            (&Node::Op { kind, ty, ref operands, .. }, &[a]) => {
                let keeps_value = match kind {
                    arith::INDEX_CAST | arith::EXTSI | arith::TRUNCI => terms.ty(operands[0]) != Type::I1,
                    arith::INDEX_CASTUI | arith::EXTUI => terms.range(operands[0]).low >= 0,
                    _ => false,
                };
                self.wrapped(keeps_value.then_some(a)?, ty)
            }
            (&Node::Op { kind, ty, ref operands, .. }, &[a, b]) => {
                let is_unsigned = matches!(kind, arith::DIVUI | arith::REMUI);
                if is_unsigned && operands.iter().any(|&operand| terms.range(operand).low < 0) {
                    return None;
                }
                let exact = self.binary(kind, a, b)?;
                self.wrapped(exact, ty)
            }
            _ => return None,
        })
    }

    /// The value that an integer of a narrower type has when it holds the low bits of this one.
    fn wrapped(&mut self, value: Size, ty: Type) -> Size {
        let Some(width @ 1..64) = ty.int_width(&self.terms.cx) else { return value };
        // A truth value is 0 or 1, and has no sign.
        let sign = Size::Fixed(if width == 1 { 0 } else { 1 << (width - 1) });
        let low = self.apply(And, value, Size::Fixed((1 << width) - 1));
        let flipped = self.apply(Xor, low, sign);
        self.apply(Sub, flipped, sign)
    }

    fn compare(&mut self, predicate: Predicate, a: Size, b: Size) -> Option<Size> {
        let (op, a, b, is_negated) = match predicate {
            Predicate::Eq | Predicate::Ne => (Equal, a, b, predicate == Predicate::Ne),
            Predicate::Slt | Predicate::Sge => (Less, a, b, predicate == Predicate::Sge),
            Predicate::Sgt | Predicate::Sle => (Less, b, a, predicate == Predicate::Sle),
            // Flipping the sign bits puts unsigned numbers in signed order.
            _ => {
                let [a, b] = [a, b].map(|side| self.apply(Xor, side, Size::Fixed(i64::MIN)));
                return self.compare(
                    Predicate::from_number(predicate as i64 - (Predicate::Ult as i64 - Predicate::Slt as i64))?,
                    a,
                    b,
                );
            }
        };
        let result = self.apply(op, a, b);
        Some(if is_negated { self.apply(Xor, result, ONE) } else { result })
    }

    fn binary(&mut self, kind: spirula::OpKind, a: Size, b: Size) -> Option<Size> {
        let op = match kind {
            arith::ADDI => Add,
            arith::SUBI => Sub,
            arith::MULI => Mul,
            arith::DIVSI | arith::DIVUI => Div,
            arith::REMSI | arith::REMUI => Rem,
            arith::MINSI => Min,
            arith::MAXSI => Max,
            arith::ANDI => And,
            arith::ORI => Or,
            arith::XORI => Xor,
            arith::FLOORDIVSI | arith::CEILDIVSI => {
                // The exact quotient is below the truncated one if the remainder's sign differs from the divisor's.
                let (quotient, remainder) = (self.apply(Div, a, b), self.apply(Rem, a, b));
                let signs = self.apply(Mul, remainder, b);
                let (step, low, high) = if kind == arith::FLOORDIVSI { (Sub, signs, ZERO) } else { (Add, ZERO, signs) };
                let is_rounded = self.apply(Less, low, high);
                return Some(self.apply(step, quotient, is_rounded));
            }
            _ => return None,
        };
        Some(self.apply(op, a, b))
    }
}
