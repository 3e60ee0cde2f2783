//! Writes affine maps and integer sets.

use super::Printer;
use crate::affine::normal::by_constant;
use crate::{AffineExpr, AffineMap, AffineOp, Value};

/// The values to write for the dimensions and for the symbols, if not `d0` and `s0`.
type Names<'a> = Option<(&'a [Value], &'a [Value])>;

impl Printer<'_> {
    /// Writes `(d0)[s0] -> (d0 + s0)`, without `affine_map<>` around it.
    pub fn affine_map(&mut self, map: &AffineMap) -> &mut Self {
        self.affine_inputs(map).text(" -> (");
        self.separated(&map.results, |p, result| _ = p.affine_expr(result, false, None)).text(")")
    }

    /// Writes the results of a map with commas between them, and with `operands` in place of its dimensions and
    /// symbols: `%i + 1, symbol(%n)`.
    ///
    /// # Panics
    /// If there are fewer operands than the map has inputs.
    pub fn affine_values(&mut self, map: &AffineMap, operands: &[Value]) -> &mut Self {
        let names = Some(operands.split_at(map.dims as usize));
        self.separated(&map.results, |p, result| _ = p.affine_expr(result, false, names))
    }

    pub(super) fn affine_set(&mut self, map: &AffineMap, equalities: &[bool]) {
        self.text("affine_set<").affine_inputs(map).text(" : (");
        self.separated(map.results.iter().zip(equalities), |p, (constraint, &is_equality)| {
            p.affine_expr(constraint, false, None).text(if is_equality { " == 0" } else { " >= 0" });
        });
        self.text(")>");
    }

    fn affine_inputs(&mut self, map: &AffineMap) -> &mut Self {
        self.text("(").separated(0..map.dims, |p, index| _ = p.text("d").integer(index)).text(")");
        if map.symbols > 0 {
            self.text("[").separated(0..map.symbols, |p, index| _ = p.text("s").integer(index)).text("]");
        }
        self
    }

    /// `is_bound` says that an operator around `expr` binds tightly, so that any of its own needs parentheses.
    fn affine_expr(&mut self, expr: &AffineExpr, is_bound: bool, names: Names) -> &mut Self {
        let (op, [lhs, rhs]) = match expr {
            AffineExpr::Dim(index) if let Some((dims, _)) = names => return self.value(dims[*index as usize]),
            AffineExpr::Symbol(index) if let Some((_, symbols)) = names => {
                return self.text("symbol(").value(symbols[*index as usize]).text(")");
            }
            AffineExpr::Dim(index) => return self.text("d").integer(*index),
            AffineExpr::Symbol(index) => return self.text("s").integer(*index),
            // The sign is read as an operator, and the digits alone would be out of range.
            AffineExpr::Constant(i64::MIN) => return self.text("(").integer(-i64::MAX).text(" - 1)"),
            AffineExpr::Constant(value) => return self.integer(*value),
            AffineExpr::Binary(..) if is_bound => return self.text("(").affine_expr(expr, false, names).text(")"),
            AffineExpr::Binary(op, operands) => (*op, &**operands),
        };
        let operator = match op {
            AffineOp::Add => return self.affine_expr(lhs, false, names).affine_term(rhs, names),
            AffineOp::Mul if *rhs == AffineExpr::Constant(-1) => return self.text("-").affine_expr(lhs, true, names),
            AffineOp::Mul => " * ",
            AffineOp::Mod => " mod ",
            AffineOp::FloorDiv => " floordiv ",
            AffineOp::CeilDiv => " ceildiv ",
        };
        self.affine_expr(lhs, true, names).text(operator).affine_expr(rhs, true, names)
    }

    /// Writes the second term of a sum, as a subtraction if it is negative.
    fn affine_term(&mut self, term: &AffineExpr, names: Names) -> &mut Self {
        match (term, by_constant(term, AffineOp::Mul)) {
            (AffineExpr::Constant(i64::MIN), _) | (_, Some((_, i64::MIN))) => {
                self.text(" + ").affine_expr(term, false, names)
            }
            (AffineExpr::Constant(value @ ..0), _) => self.text(" - ").integer(value.unsigned_abs()),
            (_, Some((base, -1))) => {
                self.text(" - ").affine_expr(base, matches!(base, AffineExpr::Binary(AffineOp::Add, _)), names)
            }
            (_, Some((base, scale @ ..0))) => {
                self.text(" - ").affine_expr(base, true, names).text(" * ").integer(scale.unsigned_abs())
            }
            _ => self.text(" + ").affine_expr(term, false, names),
        }
    }
}
