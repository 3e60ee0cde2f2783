//! Builds, queries, composes and inverts affine maps.

use super::AffineExpr::{self, Binary, Constant, Dim, Symbol};
use super::{AffineMap, AffineOp, MAX_OPERATORS};
use crate::{Attr, AttrKind, Context};

impl Context {
    /// `affine_map<...>`
    pub fn map_attr(&self, map: AffineMap) -> Attr {
        self.attr(AttrKind::AffineMap(map))
    }
}

impl Attr {
    /// The map of an `affine_map<...>`.
    pub fn as_map(self, cx: &Context) -> Option<&AffineMap> {
        if let AttrKind::AffineMap(map) = self.kind(cx) { Some(map) } else { None }
    }
}

impl AffineMap {
    /// The map from so many dimensions and symbols to these results.
    pub fn new(dims: usize, symbols: usize, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { dims: dims as u32, symbols: symbols as u32, results: results.into_iter().collect() }
    }

    /// `(d0, d1, ...) -> (d0, d1, ...)`
    pub fn identity(dims: usize) -> Self {
        Self::projection(dims, 0..dims)
    }

    /// The map that gives the last `results` of its dimensions.
    pub fn minor_identity(dims: usize, results: usize) -> Self {
        Self::projection(dims, dims - results..dims)
    }

    /// The map whose result `i` is the dimension `order[i]`.
    pub fn permutation(order: &[usize]) -> Self {
        Self::projection(order.len(), order.iter().copied())
    }

    /// The map that gives the `chosen` ones of its dimensions.
    pub fn projection(dims: usize, chosen: impl IntoIterator<Item = usize>) -> Self {
        Self::new(dims, 0, chosen.into_iter().map(|index| Dim(index as u32)))
    }

    /// `() -> (value)`
    pub fn constant(value: i64) -> Self {
        Self::new(0, 0, [Constant(value)])
    }

    /// A map with the same inputs and other results.
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { results: results.into_iter().collect(), ..*self }
    }

    /// How many dimensions and symbols the map takes together.
    pub fn inputs(&self) -> usize {
        self.dims as usize + self.symbols as usize
    }

    /// The value, if the one result is a constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let [result] = &*self.results { result.as_constant() } else { None }
    }

    /// The dimension that each result is, if each is a dimension alone.
    pub fn result_dims(&self) -> Option<Vec<usize>> {
        self.results.iter().map(AffineExpr::as_dim).collect()
    }

    /// Whether the results are the dimensions, in order.
    pub fn is_identity(&self) -> bool {
        self.results.iter().map(AffineExpr::as_dim).eq((0..self.dims as usize).map(Some))
    }

    /// Whether the results are all the dimensions, each once, and there is no symbol.
    pub fn is_permutation(&self) -> bool {
        self.results.len() == self.dims as usize && self.is_projected_permutation()
    }

    /// Whether the results are dimensions, none of them twice, and there is no symbol.
    pub fn is_projected_permutation(&self) -> bool {
        !self.results.contains(&Constant(0)) && self.is_projected_permutation_with_zeros()
    }

    /// Like [`is_projected_permutation`](Self::is_projected_permutation), but results may also be the constant 0.
    pub fn is_projected_permutation_with_zeros(&self) -> bool {
        let mut seen = vec![false; self.dims as usize];
        let mut is_new = |index: usize| !std::mem::replace(&mut seen[index], true);
        self.symbols == 0
            && self.results.iter().all(|expr| *expr == Constant(0) || expr.as_dim().is_some_and(&mut is_new))
    }

    /// Whether the dimension at `index` occurs in a result.
    pub fn uses_dim(&self, index: usize) -> bool {
        self.results.iter().any(|result| result.uses_dim(index))
    }

    /// Whether each dimension, and after those each symbol, occurs in a result.
    pub fn used_inputs(&self) -> Vec<bool> {
        let mut used = vec![false; self.inputs()];
        for expr in self.results.iter().flat_map(AffineExpr::walk) {
            match *expr {
                Dim(index) => used[index as usize] = true,
                Symbol(index) => used[(self.dims + index) as usize] = true,
                _ => {}
            }
        }
        used
    }

    /// Whether the text of the map can be read back: no product or divisor depends on dimensions where only a symbol
    /// may, and no result is past the limit on size. A pass that composes maps over and over asks this.
    pub fn is_well_formed(&self) -> bool {
        let is_affine = |expr: &AffineExpr| match expr {
            Binary(AffineOp::Mul, operands) => operands.iter().rev().any(AffineExpr::is_symbolic),
            Binary(op, operands) => *op == AffineOp::Add || operands[1].is_symbolic(),
            _ => true,
        };
        // The reader counts a sign and a pair of parentheses as an operand each.
        let is_small = |result: &AffineExpr| result.walk().nth(MAX_OPERATORS / 2).is_none();
        self.results.iter().all(|result| is_small(result) && result.walk().all(is_affine))
    }

    /// The map without the results for whose position `is_dropped` holds.
    pub fn drop_results(&self, mut is_dropped: impl FnMut(usize) -> bool) -> Self {
        let kept = self.results.iter().enumerate().filter(|&(index, _)| !is_dropped(index));
        self.with_results(kept.map(|(_, result)| result.clone()))
    }

    /// The map without the dimensions for whose position `is_dropped` holds. Where they occur, they become 0.
    pub fn drop_dims(&self, mut is_dropped: impl FnMut(usize) -> bool) -> Self {
        let mut count = 0;
        let renumber = |index| {
            if is_dropped(index) {
                return Constant(0);
            }
            count += 1;
            Dim(count - 1)
        };
        let dims: Vec<AffineExpr> = (0..self.dims as usize).map(renumber).collect();
        self.substitute(&dims, &[], count as usize, self.symbols as usize)
    }

    /// [`AffineExpr::substitute`] on each result. The new map takes `dim_count` dimensions and `symbol_count` symbols.
    pub fn substitute(
        &self,
        dims: &[AffineExpr],
        symbols: &[AffineExpr],
        dim_count: usize,
        symbol_count: usize,
    ) -> Self {
        Self::new(dim_count, symbol_count, self.results.iter().map(|result| result.substitute(dims, symbols)))
    }

    /// The map `x -> self(inner(x))`. Its symbols are those of `self`, and then those of `inner`.
    ///
    /// # Panics
    /// If `inner` does not have one result for each dimension of `self`.
    pub fn compose(&self, inner: &Self) -> Self {
        assert_eq!(self.dims as usize, inner.results.len(), "the inner map has a result for each outer dimension");
        let shifted: Vec<AffineExpr> = (0..inner.symbols).map(|index| Symbol(self.symbols + index)).collect();
        let dims: Vec<AffineExpr> = inner.results.iter().map(|result| result.substitute(&[], &shifted)).collect();
        self.substitute(&dims, &[], inner.dims as usize, (self.symbols + inner.symbols) as usize)
    }

    /// The map from the results back to the dimensions, each from the first result that is that dimension alone.
    /// It is `None` if some dimension is no result.
    ///
    /// ```
    /// use spirula::AffineMap;
    ///
    /// assert_eq!(AffineMap::permutation(&[1, 2, 0]).invert(), Some(AffineMap::permutation(&[2, 0, 1])));
    /// assert_eq!(AffineMap::projection(2, [1]).invert(), None);
    /// ```
    pub fn invert(&self) -> Option<Self> {
        Some(self.invert_with_zeros()).filter(|inverse| !inverse.results.contains(&Constant(0)))
    }

    /// Like [`invert`](Self::invert), but a dimension that is no result is given as 0.
    fn invert_with_zeros(&self) -> Self {
        let mut results = vec![Constant(0); self.dims as usize];
        for (position, result) in self.results.iter().enumerate().rev() {
            if let Some(dim) = result.as_dim() {
                results[dim] = Dim(position as u32);
            }
        }
        Self::new(self.results.len(), 0, results)
    }

    /// The results at a point, which lists the dimensions and then the symbols. See [`AffineExpr::evaluate`].
    pub fn evaluate(&self, inputs: &[i64]) -> Option<Vec<i64>> {
        let (dims, symbols) = inputs.split_at_checked(self.dims as usize)?;
        self.results.iter().map(|result| result.evaluate(dims, symbols)).collect()
    }

    /// [`AffineExpr::simplify`] on each result.
    pub fn simplify(&self) -> Self {
        self.with_results(self.results.iter().map(AffineExpr::simplify))
    }
}
