//! Integer sets: the points at which affine constraints hold.

use super::AffineMap;
use crate::{Attr, AttrKind, Context};

/// `(dims)[symbols] : (constraints)`
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct IntegerSet {
    /// Each result is the left side of a constraint.
    pub map: AffineMap,
    /// For each constraint, whether it is `== 0`. If not, it is `>= 0`.
    pub equalities: Box<[bool]>,
}

impl IntegerSet {
    /// Whether a point is in the set. It is `None` where [`AffineMap::evaluate`] is.
    pub fn contains(&self, inputs: &[i64]) -> Option<bool> {
        let holds = |(&value, &is_equality): (&i64, &bool)| if is_equality { value == 0 } else { value >= 0 };
        Some(self.map.evaluate(inputs)?.iter().zip(&self.equalities).all(holds))
    }
}

impl Context {
    /// `affine_set<...>`
    pub fn set_attr(&self, set: IntegerSet) -> Attr {
        self.attr(AttrKind::IntegerSet(set.map, set.equalities))
    }
}

impl Attr {
    /// The set of an `affine_set<...>`.
    pub fn as_set(self, cx: &Context) -> Option<IntegerSet> {
        let AttrKind::IntegerSet(map, equalities) = self.kind(cx) else { return None };
        Some(IntegerSet { map: map.clone(), equalities: equalities.clone() })
    }
}
