//! A compiled signature, which the verifier, the assembly formats and the rules all read.

use std::ops::Range;

use smallvec::SmallVec;

use super::{AttrCheck, Constraint, TypeFunction, TypeSet};
use crate::{Attr, Context, Mnemonic, Name, Type};

/// The attribute that counts the operands in each group, where more than one group varies.
pub(crate) const OPERAND_SEGMENTS: &str = "operandSegmentSizes";

pub(crate) const MAX_TYPE_VARS: usize = 8;

/// What each type variable stands for in one op.
pub(crate) type Bindings = [Option<Type>; MAX_TYPE_VARS];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Arity {
    One,
    Optional,
    Variadic,
}

/// What a signature says of the type of an operand or a result.
pub(crate) enum TypeRule {
    Fixed(Type),
    Var(usize),
    /// A function of a variable.
    Of(TypeFunction, usize),
    /// The type of the attribute with this index in the signature.
    OfAttr(usize),
    In(TypeSet),
}

/// One declared operand or result, which may stand for several values.
pub(crate) struct Group {
    pub name: Box<str>,
    pub arity: Arity,
    pub rule: TypeRule,
}

pub(crate) enum AttrRule {
    Named(Constraint<AttrCheck>),
    Dialect(Box<str>, Mnemonic),
}

impl AttrRule {
    #[inline]
    pub(crate) fn accepts(&self, cx: &Context, attr: Attr) -> bool {
        match self {
            Self::Named(constraint) => (constraint.check)(cx, attr),
            Self::Dialect(_, mnemonic) => attr.params(cx, *mnemonic).is_some(),
        }
    }

    pub(crate) fn description(&self) -> &str {
        match self {
            Self::Named(constraint) => &constraint.description,
            Self::Dialect(name, _) => name,
        }
    }
}

/// An inherent attribute: what MLIR calls a property.
pub(crate) struct AttrDecl {
    pub name: Name,
    pub rule: AttrRule,
    /// Also true of one with a default.
    pub optional: bool,
    pub default: Option<Attr>,
    /// Whether an op may hold the default, so that generic form tells the two apart.
    pub keeps_default: bool,
}

/// A declared region or successor.
pub(crate) struct Slot {
    pub name: Box<str>,
    pub arity: Arity,
}

pub(crate) struct TypeVar {
    pub name: Box<str>,
    pub set: TypeSet,
}

#[derive(Default)]
pub(crate) struct Signature {
    pub operands: Vec<Group>,
    pub attrs: Vec<AttrDecl>,
    pub results: Vec<Group>,
    pub regions: Vec<Slot>,
    pub successors: Vec<Slot>,
    pub vars: Vec<TypeVar>,
    /// Whether the op needs [`OPERAND_SEGMENTS`].
    pub segmented: bool,
    pub counts: PartCounts,
    /// Whether operands and results may have any types, and only their numbers are to be checked.
    pub is_untyped: bool,
    pub requires_attrs: bool,
    /// Whether some variable has a pattern or a default, and so may follow from others or give them their types.
    pub has_derived_vars: bool,
    /// Whether the same types may be right with some attributes and wrong with others.
    pub types_depend_on_attrs: bool,
    /// Whether the results must have the types that the op's [`Inference`](super::Inference) gives.
    pub checks_inference: bool,
    pub is_call_or_return: bool,
}

/// How many of each part an op may have.
#[derive(Default)]
pub(crate) struct PartCounts {
    pub operands: Counts,
    pub results: Counts,
    pub regions: Counts,
    pub successors: Counts,
}

/// The least and the greatest number of things that some declarations stand for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts(pub usize, pub usize);

impl Counts {
    pub(crate) fn of(arities: impl Iterator<Item = Arity>) -> Self {
        arities.fold(Self(0, 0), |Self(least, most), arity| match arity {
            Arity::One => Self(least + 1, most.saturating_add(1)),
            Arity::Optional => Self(least, most.saturating_add(1)),
            Arity::Variadic => Self(least, usize::MAX),
        })
    }

    #[inline]
    pub(crate) fn allow(self, count: usize) -> bool {
        (self.0..=self.1).contains(&count)
    }
}

/// Which values each group stands for.
pub(crate) type Ranges = SmallVec<[Range<usize>; 4]>;

/// Shares `count` things among declarations; the first that varies takes what the fixed ones leave.
pub(crate) fn share_out(arities: impl ExactSizeIterator<Item = Arity> + Clone, count: usize) -> Option<Ranges> {
    let mut spare = count.checked_sub(arities.clone().filter(|&arity| arity == Arity::One).count())?;
    let mut ranges = Ranges::new();
    let mut start = 0;
    for arity in arities {
        let size = match arity {
            Arity::One => 1,
            Arity::Optional => spare.min(1),
            Arity::Variadic => spare,
        };
        spare -= if arity == Arity::One { 0 } else { size };
        ranges.push(start..start + size);
        start += size;
    }
    (spare == 0).then_some(ranges)
}

impl Signature {
    /// The groups of operands, and then those of results.
    pub(crate) fn groups(&self) -> impl Iterator<Item = &Group> {
        self.operands.iter().chain(&self.results)
    }

    /// The operands of each group, or `None` if `count` operands do not fit the signature.
    pub(crate) fn operand_ranges(&self, cx: &Context, attrs: Attr, count: usize) -> Option<Ranges> {
        if !self.segmented {
            return share_out(self.operands.iter().map(|group| group.arity), count);
        }
        let sizes = attrs.get(cx, OPERAND_SEGMENTS)?.as_int_array(cx).filter(|s| s.len() == self.operands.len())?;
        let mut ranges = Ranges::new();
        let mut start = 0usize;
        for (group, size) in self.operands.iter().zip(sizes) {
            let fits = group.arity == Arity::Variadic || size == 1 || (size == 0 && group.arity == Arity::Optional);
            let end = start.checked_add(usize::try_from(size).ok().filter(|_| fits)?)?;
            ranges.push(start..end);
            start = end;
        }
        (start == count).then_some(ranges)
    }

    /// The results of each group, or `None` if `count` results do not fit the signature.
    pub(crate) fn result_ranges(&self, count: usize) -> Option<Ranges> {
        share_out(self.results.iter().map(|group| group.arity), count)
    }
}
