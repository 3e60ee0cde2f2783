//! Reads affine maps and integer sets.

use rustc_hash::FxHashMap;

use super::Parser;
use crate::affine::MAX_OPERATORS;
use crate::affine::normal::{binary, is_symbolic, negate};
use crate::{AffineExpr, AffineMap, AffineOp, Attr, AttrKind, Result, Type, Value};

/// The dimensions and symbols of the map that is being read.
#[derive(Default)]
struct Inputs<'a> {
    by_name: FxHashMap<&'a str, AffineExpr>,
    dims: u32,
    symbols: u32,
    operators: usize,
    /// In a map that is written with values, such as `[%i + 1]`, the input that each value stands for.
    by_value: Option<FxHashMap<Value, AffineExpr>>,
}

impl Inputs<'_> {
    fn map(&self, results: Vec<AffineExpr>) -> AffineMap {
        AffineMap { dims: self.dims, symbols: self.symbols, results: results.into() }
    }

    /// The values of the dimensions, and then those of the symbols.
    fn values(self) -> Vec<Value> {
        let mut values: Vec<_> = self.by_value.into_iter().flatten().collect();
        values.sort_unstable_by_key(|(_, input)| match *input {
            AffineExpr::Symbol(index) => (self.dims + index) as usize,
            _ => input.as_dim().unwrap_or_default(),
        });
        values.into_iter().map(|(value, _)| value).collect()
    }
}

impl<'a> Parser<'a> {
    pub(super) fn affine_map_attr(&mut self) -> Result<Attr> {
        self.expect("<")?;
        let map = self.affine_map()?;
        self.expect(">")?;
        Ok(self.cx.map_attr(map))
    }

    /// Reads `(d0)[s0] -> (d0 + s0)`, without `affine_map<>` around it.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let mut inputs = self.affine_inputs()?;
        self.expect("->")?;
        let results = self.list("(", ")", |p| p.affine_result(&mut inputs))?;
        Ok(inputs.map(results))
    }

    /// Reads a list of expressions over values, such as `[%i + 1, symbol(%n)]`. Gives it as a map, and the values for
    /// the map's dimensions and symbols.
    pub fn affine_values(&mut self, open: &str, close: &str) -> Result<(AffineMap, Vec<Value>)> {
        let mut inputs = Inputs { by_value: Some(FxHashMap::default()), ..Inputs::default() };
        let results = self.list(open, close, |p| p.affine_result(&mut inputs))?;
        Ok((inputs.map(results), inputs.values()))
    }

    /// Like [`affine_values`](Self::affine_values), for one expression with nothing around it.
    pub fn affine_value(&mut self) -> Result<(AffineMap, Vec<Value>)> {
        let mut inputs = Inputs { by_value: Some(FxHashMap::default()), ..Inputs::default() };
        let result = self.affine_result(&mut inputs)?;
        Ok((inputs.map(vec![result]), inputs.values()))
    }

    pub(super) fn affine_set_attr(&mut self) -> Result<Attr> {
        self.expect("<")?;
        let mut inputs = self.affine_inputs()?;
        self.expect(":")?;
        let mut constraints = self.list("(", ")", |p| p.affine_constraint(&mut inputs))?;
        self.expect(">")?;
        if constraints.is_empty() {
            constraints.push((AffineExpr::Constant(0), true));
        }
        let (results, equalities): (Vec<_>, Vec<_>) = constraints.into_iter().unzip();
        Ok(self.cx.attr(AttrKind::IntegerSet(inputs.map(results), equalities.into())))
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
        } else if let Some(by_value) = &mut inputs.by_value {
            let is_symbol = self.eat("symbol");
            let operand = if is_symbol {
                self.expect("(")?;
                let operand = self.operand()?;
                self.expect(")").map(|()| operand)?
            } else {
                self.operand()?
            };
            // A value keeps the role that it has where it first occurs.
            let (count, input): (_, fn(u32) -> AffineExpr) =
                if is_symbol { (&mut inputs.symbols, AffineExpr::Symbol) } else { (&mut inputs.dims, AffineExpr::Dim) };
            let new_input = || {
                *count += 1;
                input(*count - 1)
            };
            Ok(by_value.entry(self.resolve(operand, Type::INDEX)?).or_insert_with(new_input).clone())
        } else {
            let name = self.try_keyword().ok_or_else(|| self.expected("affine expression"))?;
            let input = inputs.by_name.get(name).cloned();
            input.ok_or_else(|| self.error_at(start, format_args!("use of undeclared identifier '{name}'")))
        }
    }
}
