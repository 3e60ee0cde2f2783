//! The symbolic value of an IR value: like a [`Datum`], but each scalar is poison under some condition.

use crate::eval::Datum;
use crate::num::symbolic::{Formula, decide, give_up};
use crate::num::{Float, Int};

/// As with a [`Datum`], a scalar at a composite type stands for its splat.
#[derive(Clone)]
pub(super) enum Lanes {
    Scalar(Scalar),
    List(Vec<Lanes>),
}

#[derive(Clone)]
pub(super) struct Scalar {
    pub poison: Formula,
    /// The integer or float where it is not poison. It is [`Datum::Poison`] if it always is.
    pub number: Datum,
}

/// The term of an integer or a float.
fn formula(number: &Datum) -> Option<Formula> {
    match number {
        Datum::Int(int) => Some(int.formula()),
        Datum::Float(float) => Some(float.formula()),
        Datum::Poison => None,
        _ => give_up("a value is not made of numbers"),
    }
}

impl Lanes {
    pub(super) fn of(datum: &Datum) -> Self {
        Self::merge(&[(Formula::truth(true), datum)])
    }

    /// The value that is each datum under its condition. No two conditions hold together, and where none does the value
    /// does not matter. Recurses as deep as composites nest.
    pub(super) fn merge(cases: &[(Formula, &Datum)]) -> Self {
        let length = cases.iter().find_map(|case| if let Datum::List(list) = case.1 { Some(list.len()) } else { None });
        if let Some(length) = length {
            let lane = |index| Self::merge(&Vec::from_iter(cases.iter().map(|case| (case.0, case.1.lane(index)))));
            return Self::List((0..length).map(lane).collect());
        }
        let mut poison = Vec::new();
        let mut numbers: Vec<(Formula, Vec<Formula>)> = Vec::new();
        for &(condition, datum) in cases {
            match formula(datum) {
                None => poison.push(condition),
                Some(term) if let Some(same) = numbers.iter_mut().find(|entry| entry.0 == term) => {
                    same.1.push(condition)
                }
                Some(term) => numbers.push((term, vec![condition])),
            }
        }
        // What holds wherever there is a number, such as that no operand is poison, need not choose among them.
        let mut conditions = numbers.iter().flat_map(|entry| &entry.1);
        let mut given = conditions.next().map(|first| first.conjuncts()).unwrap_or_default();
        for others in conditions.map(|condition| condition.conjuncts()) {
            given.retain(|conjunct| others.contains(conjunct));
        }
        let deciding =
            |condition: Formula| Formula::all(condition.conjuncts().into_iter().filter(|one| !given.contains(one)));
        let Some((mut term, _)) = numbers.pop() else {
            return Self::Scalar(Scalar { poison: Formula::truth(true), number: Datum::Poison });
        };
        let format = cases.iter().find_map(|case| case.1.as_float()).map(Float::kind);
        for (other, conditions) in numbers {
            let condition = Formula::any(conditions.into_iter().map(deciding));
            term = match format {
                Some(kind) => condition.select_float(other, term, kind),
                None => condition.select(other, term),
            };
        }
        let number = match format {
            Some(kind) => Float::from_formula(kind, term).into(),
            None => Int::from_formula(term).into(),
        };
        Self::Scalar(Scalar { poison: Formula::any(poison), number })
    }

    /// The datum for an `evaluate` hook. Each choice of the lanes that are poison gets its own run.
    pub(super) fn decided(&self) -> Datum {
        match self {
            Self::Scalar(scalar) if decide(scalar.poison) => Datum::Poison,
            Self::Scalar(Scalar { number: Datum::Float(float), .. }) => float.computable().into(),
            Self::Scalar(scalar) => scalar.number.clone(),
            Self::List(lanes) => Datum::list(lanes.iter().map(Self::decided).collect()),
        }
    }

    pub(super) fn length(&self) -> Option<usize> {
        if let Self::List(lanes) = self { Some(lanes.len()) } else { None }
    }

    pub(super) fn lane(&self, index: usize) -> &Self {
        match self {
            Self::List(lanes) => lanes.get(index).unwrap_or_else(|| give_up("two values differ in their lanes")),
            splat => splat,
        }
    }

    pub(super) fn scalars(&self) -> Vec<&Scalar> {
        match self {
            Self::Scalar(scalar) => vec![scalar],
            Self::List(lanes) => lanes.iter().flat_map(Self::scalars).collect(),
        }
    }

    /// Combines the scalars that are at the same place in each of `values`.
    pub(super) fn zip(values: &[&Self], combine: &mut dyn FnMut(&[&Scalar]) -> Scalar) -> Self {
        let Some(length) = values.iter().find_map(|value| value.length()) else {
            return Self::Scalar(combine(&Vec::from_iter(values.iter().flat_map(|value| value.scalars()))));
        };
        let lane = |index| Self::zip(&Vec::from_iter(values.iter().map(|value| value.lane(index))), combine);
        Self::List((0..length).map(lane).collect())
    }

    /// This where `condition` holds, and else `other`.
    pub(super) fn select(&self, condition: Formula, other: &Self) -> Self {
        Self::zip(&[self, other], &mut |scalars| {
            let [yes, no] = [scalars[0], scalars[1]];
            let merged = Self::merge(&[(condition, &yes.number), (!condition, &no.number)]);
            let poison = (condition & yes.poison) | (!condition & no.poison);
            Scalar { poison, number: merged.scalars()[0].number.clone() }
        })
    }

    /// The condition that this may take the place of `old`. See [`Datum::refines`].
    pub(super) fn refines(&self, old: &Self) -> Formula {
        Formula::all(self.refinements(old))
    }

    /// The same for each scalar.
    pub(super) fn refinements(&self, old: &Self) -> Vec<Formula> {
        let (Self::Scalar(new), Self::Scalar(old)) = (self, old) else {
            let length = self.length().max(old.length()).unwrap_or(0);
            return (0..length).flat_map(|index| self.lane(index).refinements(old.lane(index))).collect();
        };
        let is_same = match (formula(&new.number), formula(&old.number)) {
            (Some(new), Some(old)) if new.sort() == old.sort() => new.equals(old),
            _ => Formula::truth(false),
        };
        vec![if new.poison == old.poison { old.poison | is_same } else { old.poison | (!new.poison & is_same) }]
    }
}
