//! The ways in which reductions, contractions and scans combine two lanes.

use spirula::eval::Datum;
use spirula::num::{Float, Int, Sign};
use spirula::text::Enum;
use spirula::{Attr, Body, Context, Mnemonic, OpId, OpKind, Param, Type, TypeKind};
use spirula_arith as arith;

const MNEMONIC: Mnemonic = Mnemonic::named("vector.kind");

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $number:literal, $keyword:literal, $int:expr, $float:expr;)*) => {
        /// `#vector.kind<...>`: how two lanes are combined.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        #[non_exhaustive]
        pub enum CombiningKind {
            $($(#[$doc])* $kind = $number),*
        }

        pub(super) static KEYWORDS: Enum = Enum::new(&[$(($keyword, $number)),*]);

        /// Each kind, by its number, with its op on integers and its op on floats.
        const KINDS: &[(CombiningKind, Option<OpKind>, Option<OpKind>)] = &[$((CombiningKind::$kind, $int, $float)),*];
    };
}

kinds! {
    /// The sum.
    Add = 0, "add", Some(arith::ADDI), Some(arith::ADDF);
    /// The product.
    Mul = 1, "mul", Some(arith::MULI), Some(arith::MULF);
    /// The lesser unsigned integer.
    MinUi = 2, "minui", Some(arith::MINUI), None;
    /// The lesser signed integer.
    MinSi = 3, "minsi", Some(arith::MINSI), None;
    /// The lesser float, or the other if one is a NaN.
    MinNumF = 4, "minnumf", None, Some(arith::MINNUMF);
    /// The greater unsigned integer.
    MaxUi = 5, "maxui", Some(arith::MAXUI), None;
    /// The greater signed integer.
    MaxSi = 6, "maxsi", Some(arith::MAXSI), None;
    /// The greater float, or the other if one is a NaN.
    MaxNumF = 7, "maxnumf", None, Some(arith::MAXNUMF);
    /// Bitwise and.
    And = 8, "and", Some(arith::ANDI), None;
    /// Bitwise or.
    Or = 9, "or", Some(arith::ORI), None;
    /// Bitwise exclusive or.
    Xor = 10, "xor", Some(arith::XORI), None;
    /// The lesser float, or a NaN if either is one.
    MinimumF = 11, "minimumf", None, Some(arith::MINIMUMF);
    /// The greater float, or a NaN if either is one.
    MaximumF = 12, "maximumf", None, Some(arith::MAXIMUMF);
}

impl CombiningKind {
    /// The kind of a reduction, a contraction, an outer product or a scan.
    pub fn of(body: &Body, op: OpId) -> Self {
        Self::from_attr(body.cx(), body.attr(op, "kind"))
    }

    /// An attribute that is left out is at its default.
    pub(crate) fn from_attr(cx: &Context, attr: Option<Attr>) -> Self {
        let row = || KINDS.get(usize::try_from(attr?.params(cx, MNEMONIC)?.first()?.as_int()?).ok()?);
        row().map_or(Self::Add, |row| row.0)
    }

    /// The kind that combines as this op of `arith` does.
    pub fn from_op(op: OpKind) -> Option<Self> {
        KINDS.iter().find(|row| row.1 == Some(op) || row.2 == Some(op)).map(|row| row.0)
    }

    /// The attribute.
    pub fn attr(self, cx: &Context) -> Attr {
        cx.dialect_attr(MNEMONIC, &[Param::Int(self as i64)])
    }

    pub(crate) fn keyword(self) -> &'static str {
        KEYWORDS.keyword(self as i64).unwrap_or_default()
    }

    /// The op of `arith` that combines lanes of this type, if the kind applies to them.
    pub fn op(self, cx: &Context, element: Type) -> Option<OpKind> {
        let (_, int, float) = KINDS[self as usize];
        match element.kind(cx) {
            TypeKind::Int(..) | TypeKind::Index => int,
            TypeKind::Float(_) => float,
            _ => None,
        }
    }

    /// What a reduction gives when it has no accumulator and its mask leaves no lane, as a number like `model`.
    pub fn neutral(self, model: &Datum) -> Option<Datum> {
        if let Some(width) = model.as_int().map(Int::width) {
            return Some(Datum::Int(match self {
                Self::Mul => Int::new(width, 1),
                Self::And | Self::MinUi => Int::new(width, -1),
                Self::MinSi => Int::max_value(width, Sign::Signed),
                Self::MaxSi => Int::min_value(width, Sign::Signed),
                _ => Int::zero(width),
            }));
        }
        let format = model.as_float()?.kind();
        let greatest =
            if format.has_infinity() { Float::from_f64(format, f64::INFINITY) } else { Float::largest(format) };
        Some(Datum::Float(match self {
            Self::Mul => Float::from_f64(format, 1.0),
            Self::MinNumF | Self::MaxNumF if format.has_nan() => Float::nan(format)?,
            Self::MinNumF | Self::MinimumF => greatest,
            Self::MaxNumF | Self::MaximumF => greatest.negate()?,
            _ => Float::from_f64(format, -0.0),
        }))
    }
}
