//! Affine expressions, maps and integer sets: how to build, compose, invert, evaluate and simplify them.
//!
//! The operators give the normal form that MLIR gives an expression as it reads it, so equal text is an equal value.
//!
//! ```
//! use spirula::affine::{AffineExpr::Dim, AffineMap};
//!
//! let linearize = AffineMap::new(2, 0, [Dim(0) * 8 + Dim(1)]);
//! let delinearize = AffineMap::new(1, 0, [Dim(0).floor_div(8), Dim(0) % 8]);
//! assert_eq!(delinearize.evaluate(&[19]), Some(vec![2, 3]));
//! assert!(linearize.compose(&delinearize).simplify().is_identity());
//! ```

mod expr;
mod flatten;
mod map;
pub(crate) mod normal;
mod set;

pub use set::IntegerSet;

/// The most operands in one expression of the text, which bounds the depth of every walk over it.
pub(crate) const MAX_OPERATORS: usize = 500;

/// An expression over the dimensions and symbols of a map or set.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum AffineExpr {
    /// `d0`, `d1`, ...
    Dim(u32),
    /// `s0`, `s1`, ...
    Symbol(u32),
    /// An integer.
    Constant(i64),
    /// An operator and its two operands.
    Binary(AffineOp, Box<[AffineExpr; 2]>),
}

/// An operator of an [`AffineExpr`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineOp {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`
    Mod,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
}

/// `(dims)[symbols] -> (results)`
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineMap {
    /// How many dimensions the map takes.
    pub dims: u32,
    /// How many symbols the map takes.
    pub symbols: u32,
    /// What it gives.
    pub results: Box<[AffineExpr]>,
}
