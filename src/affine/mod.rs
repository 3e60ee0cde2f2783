//! Affine maps and integer sets, as attributes hold them.

pub(crate) mod simplify;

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
