//! Lists the types that a skeleton can have, out of a fixed set and those that the rule names.

use std::sync::Mutex;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declared;
use super::skeleton::{Op, Origin, Skeleton, Typing};
use super::survey::{Obstacle, Survey};
use crate::eval::is_lanewise;
use crate::num::FloatKind;
use crate::ops::{Bindings, Signature, TypeRule, TypeSet};
use crate::rules::Checker;
use crate::rules::check::{Instance, SINK};
use crate::{Attr, Body, Context, NewOp, OpKind, Point, Signedness, Type, TypeKind};

/// The widths of integers. A pattern whose values vary in width independently has too many typings with the first set,
/// and gets a later one. The verdict lists the types that were used.
const WIDTH_SETS: [&[u32]; 3] =
    [&[1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 128], &[1, 2, 3, 8, 16, 32, 64, 128], &[1, 8, 32, 64]];

/// The widths for signed and unsigned types, and for vectors if the rule cannot tell them from scalars. No op's meaning
/// depends on either, so these typings are there to show that the rule builds valid IR.
const FEW_WIDTHS: &[u32] = &[1, 8, 32, 64];

const FORMATS: [FloatKind; 4] = [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64];

/// The lengths of vectors, for a rule that can tell them apart.
const LENGTHS: [i64; 6] = [1, 2, 3, 4, 8, 16];

/// The greatest numbers in a rule that are taken for widths and for lengths.
const MAX_NAMED_WIDTH: i128 = 512;
const MAX_NAMED_LENGTH: i128 = 64;

/// The most typings with any set of widths but the last, and with that.
const USUAL_TYPINGS: usize = 3000;
const MAX_TYPINGS: usize = 20_000;

/// With more typings than this, constants whose widths vary on their own, as amounts of shifts do, get only a few.
const MANY_TYPINGS: usize = 1000;

/// With more combinations of attributes than this, vectors and tensors get only the first and the last.
const MAX_SHAPED_DICTIONARIES: usize = 10;

/// Which ops the verifier accepts, by their kind, dictionary, and types of operands and results.
#[derive(Default)]
pub(super) struct Validity(Mutex<FxHashMap<TypedOp, bool>>);

/// An op's kind, its attributes, and the types of its operands and results.
type TypedOp = (OpKind, Attr, Vec<Type>);

/// Every typing of `skeleton` whose ops are valid one by one, the smallest first.
pub(super) fn all(
    checker: &Checker,
    validity: &Validity,
    survey: &Survey,
    skeleton: &Skeleton,
) -> Result<Vec<Typing>, Obstacle> {
    let cx = &checker.rule_set().cx;
    let mut dictionary_sets = vec![Vec::new()];
    for op in &skeleton.ops {
        if dictionary_sets.len() * op.dictionaries.len() > MAX_TYPINGS {
            return Err("its ops have too many combinations of attributes".into());
        }
        let extended =
            |set: &Vec<Attr>| Vec::from_iter(op.dictionaries.iter().map(|&attrs| [&set[..], &[attrs]].concat()));
        dictionary_sets = dictionary_sets.iter().flat_map(extended).collect();
    }
    for (widths, limit) in WIDTH_SETS.into_iter().zip([USUAL_TYPINGS, USUAL_TYPINGS, MAX_TYPINGS]) {
        let mut search = Search {
            cx,
            checker,
            validity,
            skeleton,
            pool: Vec::new(),
            types: vec![None; skeleton.values.len()],
            found: FxHashSet::default(),
            limit: limit / dictionary_sets.len(),
        };
        for pool in pools(cx, survey, skeleton, widths) {
            search.pool = pool;
            search.op(0);
        }
        if search.found.len() > search.limit {
            continue;
        }
        let mut found = Vec::from_iter(search.found);
        if found.len() > MANY_TYPINGS {
            found.retain(|types| has_usual_constants(cx, skeleton, types));
        }
        found.sort_by_cached_key(|types| size(cx, types));
        let with_dictionaries = |types: &Vec<Type>| {
            let is_shaped = types.iter().any(|ty| ty.element(cx) != *ty);
            let count = dictionary_sets.len();
            let stride = if is_shaped && count > MAX_SHAPED_DICTIONARIES { count - 1 } else { 1 };
            let sets = dictionary_sets.iter().step_by(stride);
            Vec::from_iter(sets.map(|set| Typing { types: types.clone(), dictionaries: set.clone() }))
        };
        return Ok(found.iter().flat_map(with_dictionaries).collect());
    }
    Err("its ops have too many combinations of types and attributes".into())
}

/// Whether all types are narrow, or each constant has 8 or 32 bits, or as many as a value that is no constant.
fn has_usual_constants(cx: &Context, skeleton: &Skeleton, types: &[Type]) -> bool {
    let widths = |of_constants: bool| {
        let typed = skeleton.values.iter().zip(types);
        let wanted = typed.filter(move |(place, _)| matches!(place.origin, Origin::Constant(_)) == of_constants);
        wanted.map(|(_, &ty)| element_width(cx, ty))
    };
    let is_usual = |width| matches!(width, 8 | 32) || widths(false).any(|other| other == width);
    types.iter().all(|&ty| element_width(cx, ty) <= 8) || widths(true).all(is_usual)
}

/// Whether a type is among those that a rule need not name to be proved for.
pub(super) fn is_always_tried(cx: &Context, ty: Type) -> bool {
    let element = ty.element(cx);
    let is_usual = match element.float_kind(cx) {
        Some(kind) => FORMATS.contains(&kind),
        None => element == Type::INDEX || element.int_width(cx).is_some_and(|width| WIDTH_SETS[0].contains(&width)),
    };
    is_usual && (ty == element || ty == cx.vector_type(&[2], element))
}

/// The width of a type's elements, or of its widest part. That of `index` is taken as 64.
pub(super) fn element_width(cx: &Context, ty: Type) -> u32 {
    let width = |ty: Type| ty.element(cx).bit_width(cx).unwrap_or(64);
    declared::parts(cx, ty).and_then(|parts| parts.into_iter().map(width).max()).unwrap_or_else(|| width(ty))
}

/// An order in which the first counterexample is the easiest to read, and the hardest queries come last.
fn size(cx: &Context, types: &[Type]) -> (u32, i64, u32, Vec<String>) {
    let widths = || types.iter().map(|&ty| element_width(cx, ty));
    let lanes = types.iter().flat_map(|ty| ty.shape(cx).unwrap_or_default()).sum();
    let names = types.iter().map(|&ty| cx.display(ty).to_string()).collect();
    (widths().max().unwrap_or(0), lanes, widths().sum(), names)
}

/// Sets of types that may meet in one typing. The integers of a set have one signedness, and its vectors one shape.
fn pools(cx: &Context, survey: &Survey, skeleton: &Skeleton, widths: &[u32]) -> Vec<Vec<Type>> {
    // A comparison with a number changes its answer between that number and the next.
    let named =
        |greatest: i128| survey.numbers.iter().filter(move |&&n| (1..=greatest).contains(&n)).flat_map(|&n| [n, n + 1]);
    let named_widths = Vec::from_iter(named(MAX_NAMED_WIDTH).filter(|_| survey.reads_widths).map(|width| width as u32));
    let scalars = |widths: &[u32], named_widths: &[u32], signedness| {
        let int = |&width: &u32| if width == 1 { Type::I1 } else { cx.ty(TypeKind::Int(width, signedness)) };
        let mut scalars = Vec::from_iter(widths.iter().chain(named_widths).map(int));
        scalars.push(Type::INDEX);
        scalars.extend(FORMATS.map(|kind| cx.ty(TypeKind::Float(kind))));
        scalars.extend(survey.types.iter().map(|ty| ty.element(cx)));
        scalars
    };
    let pool = |scalars: &[Type], shapes: &[Type]| {
        let shaped = shapes.iter().flat_map(|shape| scalars.iter().map(|&element| shape.with_element(cx, element)));
        let mut seen = FxHashSet::default();
        Vec::from_iter(scalars.iter().copied().chain(shaped).filter(|&ty| seen.insert(ty)))
    };

    let vector = |length: i64| cx.vector_type(&[length], Type::I1);
    let mixes_lanes = |op: &Op| {
        let scalars = vec![Type::I1; op.operands.len()];
        let vectors = vec![vector(2); op.results.len()];
        !scalars.is_empty()
            && op.regions.is_empty()
            && cx.op_def(op.kind).is_some_and(|def| !is_lanewise(cx, def, &scalars, &vectors))
    };
    let few = scalars(FEW_WIDTHS, &[], Signedness::Signless);
    if skeleton.is_variant {
        return vec![pool(&few, &[])];
    }
    let signless = scalars(widths, &named_widths, Signedness::Signless);
    let mut ints = Vec::from_iter(widths.iter().map(|&width| i64::from(width)).chain([0]));
    ints.extend(named(MAX_NAMED_WIDTH).map(|number| number as i64));
    let declared = declared::types(cx, skeleton, &signless, &ints);
    let mut pools = vec![pool(&[&signless[..], &declared].concat(), &[])];
    for signedness in [Signedness::Signless, Signedness::Signed, Signedness::Unsigned] {
        pools.push(pool(&scalars(FEW_WIDTHS, &[], signedness), &[vector(2)]));
    }
    let mut shapes = Vec::from_iter(survey.types.iter().copied().filter(|ty| ty.element(cx) != *ty));
    if survey.reads_shapes {
        shapes.extend(LENGTHS.map(vector));
        shapes.extend(named(MAX_NAMED_LENGTH).filter(|_| survey.reads_lengths).map(|length| vector(length as i64)));
        shapes.push(cx.vector_type(&[2, 2], Type::I1));
        shapes.push(cx.ty(TypeKind::Tensor { shape: Some([2].into()), element: Type::I1, encoding: None }));
    }
    let mut seen = FxHashSet::default();
    let elements = |shape: Type| if shape == vector(2) { &signless } else { &few };
    pools.extend(shapes.into_iter().filter(|&shape| seen.insert(shape)).map(|shape| pool(elements(shape), &[shape])));

    // An op that moves numbers between lanes may do so differently for each pair of lengths.
    if skeleton.ops.iter().any(mixes_lanes) {
        pools.push(pool(&signless, &[2, 3, 4].map(vector)));
    }
    pools
}

/// A depth-first search that gives a type to one operand or result after another.
struct Search<'a> {
    cx: &'a Context,
    checker: &'a Checker,
    validity: &'a Validity,
    skeleton: &'a Skeleton,
    pool: Vec<Type>,
    types: Vec<Option<Type>>,
    found: FxHashSet<Vec<Type>>,
    /// The search stops once it has found more than this many.
    limit: usize,
}

impl<'a> Search<'a> {
    fn op(&mut self, index: usize) {
        let Some(op) = self.skeleton.ops.get(index) else {
            self.found.insert(self.types.iter().flatten().copied().collect());
            return;
        };
        let Some(def) = self.cx.op_def(op.kind) else { return };
        let signature = def.compiled(self.cx);
        let Some(ranges) = signature.operand_ranges(self.cx, op.dictionaries[0], op.operands.len()) else { return };
        let operand_groups = signature.operands.iter().zip(ranges).flat_map(|(group, range)| range.map(move |_| group));
        let results = signature.results.iter().filter(|_| op.regions.is_empty());
        let rules = operand_groups.chain(results).map(|group| &group.rule);
        let places = Vec::from_iter(op.operands.iter().chain(&op.results).copied().zip(rules));
        self.places(index, signature, &places, Bindings::default());
    }

    /// Tries each type for the first of `places`, which are the values of one op that are left, with their rules.
    fn places(&mut self, index: usize, signature: &Signature, places: &[(usize, &TypeRule)], bindings: Bindings) {
        let op = &self.skeleton.ops[index];
        let Some((&(value, rule), rest)) = places.split_first() else {
            if !op.regions.is_empty() {
                self.yielded(index, 0);
            } else if op.dictionaries.iter().any(|&attrs| self.is_valid(op, attrs)) {
                self.op(index + 1);
            }
            return;
        };
        let earlier = self.types[value];
        for ty in self.candidates(op, value, signature, rule, &bindings) {
            if self.found.len() > self.limit {
                break;
            }
            let mut bindings = bindings;
            if let TypeRule::Var(var) = *rule {
                bindings[var] = Some(ty);
            }
            self.types[value] = Some(ty);
            self.places(index, signature, rest, bindings);
        }
        self.types[value] = earlier;
    }

    /// Gives one type to result `nth` of an op with regions and to what each yields for it, and so on for the later ones.
    fn yielded(&mut self, index: usize, nth: usize) {
        let Skeleton { ops, blocks, values, .. } = self.skeleton;
        let op = &ops[index];
        let Some(&result) = op.results.get(nth) else { return self.op(index + 1) };
        let yields = op.regions.iter().flatten().filter_map(|&block| blocks[block].yields.get(nth));
        let tied = Vec::from_iter(yields.copied().chain([result]));
        let earlier = Vec::from_iter(tied.iter().map(|&value| self.types[value]));
        let given = Vec::from_iter(tied.iter().filter_map(|&value| self.types[value].or(values[value].named_type)));
        let candidates = match given[..] {
            [] => self.pool.clone(),
            [first, ..] => Vec::from_iter(Some(first).filter(|_| given.iter().all(|&other| other == first))),
        };
        for ty in candidates {
            if self.found.len() <= self.limit {
                tied.iter().for_each(|&value| self.types[value] = Some(ty));
                self.yielded(index, nth + 1);
            }
        }
        tied.into_iter().zip(earlier).for_each(|(value, ty)| self.types[value] = ty);
    }

    /// The types that the pattern and the signature leave for a value. The verifier has the last word.
    fn candidates(
        &self,
        op: &Op,
        value: usize,
        signature: &Signature,
        rule: &TypeRule,
        bindings: &Bindings,
    ) -> Vec<Type> {
        let cx = self.cx;
        let place = &self.skeleton.values[value];
        let of_same_variable = || {
            let mut typed = self.skeleton.values.iter().zip(&self.types);
            typed.find_map(|(other, &ty)| {
                ty.filter(|_| place.type_variable.is_some() && other.type_variable == place.type_variable)
            })
        };
        let given = self.types[value].or(place.named_type).or_else(of_same_variable);
        let required = match rule {
            TypeRule::OfAttr(_) => None,
            _ => signature.resolve(cx, rule, bindings, Attr::EMPTY_DICT),
        };
        let mut candidates = match (given, required) {
            (Some(given), Some(required)) if given != required => return Vec::new(),
            (Some(ty), _) | (_, Some(ty)) => vec![ty],
            (None, None) => self.pool.iter().copied().chain(self.inferred(op, value)).collect(),
        };
        let meets = |set: &TypeSet, ty: Type| {
            let mut relations = set.relations.iter();
            set.contains(cx, ty)
                && relations.all(|(relation, var)| bindings[*var].is_none_or(|other| (relation.check)(cx, ty, other)))
        };
        match rule {
            TypeRule::In(set) => candidates.retain(|&ty| meets(set, ty)),
            TypeRule::Var(var) => candidates.retain(|&ty| meets(&signature.vars[*var].set, ty)),
            _ => {}
        }
        candidates
    }

    /// The type that the op would infer for its result `value`, if that is not in the pool, as a struct is not.
    fn inferred(&self, op: &Op, value: usize) -> Option<Type> {
        let position = op.results.iter().position(|&result| result == value)?;
        let operands: Vec<Type> = op.operands.iter().map(|&operand| self.types[operand]).collect::<Option<_>>()?;
        let results = self.cx.op_def(op.kind)?.infer_results(self.cx, &operands, op.dictionaries[0])?;
        results.get(position).copied().filter(|ty| !self.pool.contains(ty))
    }

    fn is_valid(&self, op: &Op, attrs: Attr) -> bool {
        let types = op.operands.iter().chain(&op.results).filter_map(|&value| self.types[value]);
        let key = (op.kind, attrs, Vec::from_iter(types));
        let known = || self.validity.0.lock().expect("nothing panics under the lock");
        if let Some(&is_valid) = known().get(&key) {
            return is_valid;
        }
        let (operand_types, result_types) = key.2.split_at(op.operands.len());
        let mut body = Body::new(self.cx);
        let block = body.append_block(body.root(), operand_types);
        let new = NewOp::new(op.kind).operands(body.args(block)).attrs(attrs).results(result_types);
        let root = body.create(Point::End(block), new);
        body.create(Point::End(block), NewOp::new(self.cx.op_kind(SINK)));
        let is_valid = self.checker.is_valid(&mut Instance { body, root });
        known().insert(key, is_valid);
        is_valid
    }
}
