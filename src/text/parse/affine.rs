//! Reads affine maps and integer sets.

use rustc_hash::FxHashMap;

use super::Parser;
use crate::affine::MAX_OPERATORS;
use crate::affine::normal::{binary, is_symbolic, negate};
use crate::{AffineExpr, AffineMap, AffineOp, Attr, AttrKind, Result};

/// The dimensions and symbols of the map that is being read.
#[derive(Default)]
struct Inputs<'a> {
    by_name: FxHashMap<&'a str, AffineExpr>,
    dims: u32,
    symbols: u32,
    operators: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn affine_map_attr(&mut self) -> Result<Attr> {
        let mut inputs = self.affine_inputs()?;
        self.expect("->")?;
        let results = self.list("(", ")", |p| p.affine_result(&mut inputs))?;
        self.expect(">")?;
        Ok(self.cx.attr(AttrKind::AffineMap(AffineMap {
            dims: inputs.dims,
            symbols: inputs.symbols,
            results: results.into(),
        })))
    }

    pub(super) fn affine_set_attr(&mut self) -> Result<Attr> {
        let mut inputs = self.affine_inputs()?;
        self.expect(":")?;
        let mut constraints = self.list("(", ")", |p| p.affine_constraint(&mut inputs))?;
        self.expect(">")?;
        if constraints.is_empty() {
            constraints.push((AffineExpr::Constant(0), true));
        }
        let (results, equalities): (Vec<_>, Vec<_>) = constraints.into_iter().unzip();
        let map = AffineMap { dims: inputs.dims, symbols: inputs.symbols, results: results.into() };
        Ok(self.cx.attr(AttrKind::IntegerSet(map, equalities.into())))
    }

    fn affine_inputs(&mut self) -> Result<Inputs<'a>> {
        let mut inputs = Inputs::default();
        let mut declare = |p: &mut Self, count: &mut u32, input: fn(u32) -> AffineExpr| {
            let (start, name) = (p.pos, p.keyword()?);
            *count += 1;
            match inputs.by_name.insert(name, input(*count - 1)) {
                Some(_) => Err(p.error_at(start, format_args!("redefinition of identifier '{name}'"))),
                None => Ok(()),
            }
        };
        self.expect("<")?;
        self.delimited("(", ")", |p| declare(p, &mut inputs.dims, AffineExpr::Dim))?;
        if self.at("[") {
            self.delimited("[", "]", |p| declare(p, &mut inputs.symbols, AffineExpr::Symbol))?;
        }
        Ok(inputs)
    }

    fn affine_constraint(&mut self, inputs: &mut Inputs<'a>) -> Result<(AffineExpr, bool)> {
        let lhs = self.affine_result(inputs)?;
        let relation = [">", "<", "="].into_iter().find(|relation| self.eat(relation)).filter(|_| self.eat("="));
        let relation = relation.ok_or_else(|| self.expected("'==', '>=' or '<=' in affine constraint"))?;
        let rhs = self.affine_sum(inputs)?;
        let (greater, lesser) = if relation == "<" { (rhs, lhs) } else { (lhs, rhs) };
        Ok((binary(AffineOp::Add, greater, negate(lesser)), relation == "="))
    }

    fn affine_result(&mut self, inputs: &mut Inputs<'a>) -> Result<AffineExpr> {
        inputs.operators = 0;
        self.affine_sum(inputs)
    }

    fn affine_sum(&mut self, inputs: &mut Inputs<'a>) -> Result<AffineExpr> {
        let mut sum = self.affine_product(inputs)?;
        while let Some(sign) = ["+", "-"].into_iter().find(|sign| self.eat(sign)) {
            let term = self.affine_product(inputs)?;
            sum = binary(AffineOp::Add, sum, if sign == "-" { negate(term) } else { term });
        }
        Ok(sum)
    }

    fn affine_product(&mut self, inputs: &mut Inputs<'a>) -> Result<AffineExpr> {
        const OPERATORS: [(&str, AffineOp); 4] = [
            ("*", AffineOp::Mul),
            ("mod", AffineOp::Mod),
            ("floordiv", AffineOp::FloorDiv),
            ("ceildiv", AffineOp::CeilDiv),
        ];
        let mut product = self.affine_operand(inputs)?;
        loop {
            let start = self.pos;
            let Some((token, op)) = OPERATORS.into_iter().find(|(token, _)| self.eat(token)) else {
                return Ok(product);
            };
            let operand = self.affine_operand(inputs)?;
            if !(is_symbolic(&operand) || (op == AffineOp::Mul && is_symbolic(&product))) {
                let message = format!("non-affine expression: '{token}' needs an operand that is constant or symbolic");
                return Err(self.error_at(start, message));
            }
            product = binary(op, product, operand);
        }
    }

    fn affine_operand(&mut self, inputs: &mut Inputs<'a>) -> Result<AffineExpr> {
        let start = self.pos;
        inputs.operators += 1;
        if inputs.operators > MAX_OPERATORS {
            Err(self.past_limit(
                self.pos,
                format_args!("this affine expression has more than the limit of {MAX_OPERATORS} operators"),
            ))
        } else if self.eat("(") {
            let inner = self.nested(|p| p.affine_sum(inputs))?;
            self.expect(")").map(|()| inner)
        } else if self.eat("-") {
            self.nested(|p| p.affine_operand(inputs)).map(negate)
        } else if self.at_integer() {
            self.integer().map(AffineExpr::Constant)
        } else {
            let name = self.try_keyword().ok_or_else(|| self.expected("affine expression"))?;
            let input = inputs.by_name.get(name).cloned();
            input.ok_or_else(|| self.error_at(start, format_args!("use of undeclared identifier '{name}'")))
        }
    }
}
