//! What a conversion pattern works with: the rewriter, and the record of which values stand for which.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::TypeConverter;
use super::casts::{Group, cast_back, cast_from};
use crate::{Context, OpId, Point, Refusal, Rewriter, Type, Value, builtin};

type Types = SmallVec<[Type; 4]>;

/// The one among `types`, which `ty` converts to.
pub(crate) fn only_type(cx: &Context, ty: Type, types: &[Type]) -> Result<Type, Refusal> {
    match *types {
        [only] => Ok(only),
        _ => Err(format!("'{}' converts to {} types, not to one", cx.display(ty), types.len()).into()),
    }
}

/// A [`Rewriter`], to which it derefs, that also knows what each value and type has become.
///
/// An op's operands are still the original values; [`converted`](Self::converted) gives the values that take their place.
pub struct Converter<'r, 'a> {
    pub(super) rw: &'r mut Rewriter<'a>,
    pub(super) types: &'r TypeConverter,
    type_cache: RefCell<FxHashMap<Type, Result<Types, Refusal>>>,
    /// The last type that converted to one, and that one.
    last_type: Cell<Option<(Type, Type)>>,
    /// By value: the range of `substitutes` that replaces it.
    replacements: Vec<Option<(u32, u32)>>,
    substitutes: Vec<Value>,
    /// The casts that were made of values that nothing replaces.
    casts: FxHashMap<Value, Group>,
    /// The ops that are replaced but not yet erased.
    replaced: Vec<OpId>,
}

impl<'a> Deref for Converter<'_, 'a> {
    type Target = Rewriter<'a>;

    #[inline(always)]
    fn deref(&self) -> &Rewriter<'a> {
        self.rw
    }
}

impl<'a> DerefMut for Converter<'_, 'a> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Rewriter<'a> {
        self.rw
    }
}

impl<'r, 'a> Converter<'r, 'a> {
    pub(super) fn new(rw: &'r mut Rewriter<'a>, types: &'r TypeConverter) -> Self {
        Self {
            rw,
            types,
            type_cache: RefCell::default(),
            last_type: Cell::default(),
            replacements: Vec::new(),
            substitutes: Vec::new(),
            casts: FxHashMap::default(),
            replaced: Vec::new(),
        }
    }

    /// The conversion's type converter.
    pub fn types(&self) -> &'r TypeConverter {
        self.types
    }

    /// The types that stand for `ty`.
    pub(crate) fn converted_types(&self, ty: Type) -> Result<Types, Refusal> {
        if let Some((_, converted)) = self.last_type.get().filter(|last| last.0 == ty) {
            return Ok(Types::from_slice(&[converted]));
        }
        let convert = || self.types.convert(self.rw.cx(), &[ty]).map(SmallVec::from_iter);
        let types = self.type_cache.borrow_mut().entry(ty).or_insert_with(convert).clone()?;
        if let [converted] = *types {
            self.last_type.set(Some((ty, converted)));
        }
        Ok(types)
    }

    /// The one type that stands for `ty`.
    #[inline]
    pub fn converted_type(&self, ty: Type) -> Result<Type, Refusal> {
        match self.last_type.get() {
            Some((last, converted)) if last == ty => Ok(converted),
            _ => only_type(self.rw.cx(), ty, &self.converted_types(ty)?),
        }
    }

    /// The type of what [`converted`](Self::converted) would give, without making a cast.
    pub(crate) fn converted_type_of(&self, value: Value) -> Result<Type, Refusal> {
        if let Some(ready) = self.ready(value) {
            return Ok(self.rw.ty(ready));
        }
        only_type(self.rw.cx(), self.rw.ty(value), &self.converted_types_of(value)?)
    }

    /// The types of what [`converted_all`](Self::converted_all) would give for one value.
    pub(crate) fn converted_types_of(&self, value: Value) -> Result<Types, Refusal> {
        let ty = self.rw.ty(value);
        match *self.latest(value) {
            [only] if self.rw.ty(only) == ty => self.converted_types(ty),
            ref group => Ok(group.iter().map(|&part| self.rw.ty(part)).collect()),
        }
    }

    /// The one value that stands for `value`.
    pub fn converted(&mut self, value: Value) -> Result<Value, Refusal> {
        if let Some(ready) = self.ready(value) {
            return Ok(ready);
        }
        match *self.group(value)? {
            [converted] => Ok(converted),
            ref group => Err(format!("an operand converts to {} values, not to one", group.len()).into()),
        }
    }

    /// The values that stand for these, in order. One whose definition is not converted gets a cast, which goes again
    /// if it ends up unused; so a pattern may ask and still refuse.
    pub fn converted_all(&mut self, values: &[Value]) -> Result<Vec<Value>, Refusal> {
        values.iter().try_fold(Vec::with_capacity(values.len()), |mut all, &value| {
            all.extend(self.group(value)?);
            Ok(all)
        })
    }

    /// The converted value in the usual case: one value, at most one step away, that needs no cast.
    #[inline]
    fn ready(&self, value: Value) -> Option<Value> {
        let latest = match self.replacement(value) {
            None => value,
            Some(&[only]) if self.replacement(only).is_none() => only,
            Some(_) => return None,
        };
        let ty = self.rw.ty(value);
        (self.rw.ty(latest) != ty || self.last_type.get() == Some((ty, ty))).then_some(latest)
    }

    fn group(&mut self, value: Value) -> Result<Group, Refusal> {
        let ty = self.rw.ty(value);
        let latest = self.latest(value);
        // If a pattern gave the value other types, those count, and not what the type converter says.
        let [only] = *latest else { return Ok(latest) };
        if self.rw.ty(only) != ty || *self.converted_types(ty)? == [ty] {
            return Ok(latest);
        }
        if let Some(group) = self.casts.get(&only) {
            return Ok(group.clone());
        }
        let types = self.converted_types(ty)?;
        let group = cast_from(self.rw, only, &types);
        self.casts.insert(only, group.clone());
        Ok(group)
    }

    #[inline]
    fn replacement(&self, value: Value) -> Option<&[Value]> {
        let (start, end) = (*self.replacements.get(value.index())?)?;
        Some(&self.substitutes[start as usize..end as usize])
    }

    /// Follows replacements, and theirs, to the end.
    fn latest(&self, value: Value) -> Group {
        let mut pending = Group::from_slice(&[value]);
        let mut found = Group::new();
        while let Some(value) = pending.pop() {
            match self.replacement(value) {
                Some(values) => pending.extend(values.iter().rev().copied()),
                None => found.push(value),
            }
        }
        found
    }

    /// Records one converted value for each of the op's results; their types may differ. Unlike
    /// [`Body::replace`](crate::Body::replace), it leaves the op for the patterns of its users to see. The op is erased
    /// when its body is done.
    pub fn substitute(&mut self, op: OpId, values: &[Value]) {
        self.substitute_groups(op, values.chunks(1));
    }

    /// Does the same with any number of values for each result.
    pub fn substitute_groups<'v>(&mut self, op: OpId, groups: impl ExactSizeIterator<Item = &'v [Value]>) {
        assert_eq!(
            self.rw.results(op).len(),
            groups.len(),
            "each result of `{}` needs a group",
            self.rw.def(op).name()
        );
        self.make_room();
        for (result, group) in self.rw.results(op).zip(groups) {
            let start = self.substitutes.len() as u32;
            for &value in group {
                if value != result && self.replacement(value).is_none() {
                    self.substitutes.push(value);
                    continue;
                }
                for mut latest in self.latest(value) {
                    // Unreachable code may define a value by itself, and then any will do.
                    if latest == result {
                        let ty = self.rw.ty(result);
                        latest = self.rw.before(op).emit(builtin::CAST, &[], ty);
                    }
                    self.substitutes.push(latest);
                }
            }
            self.replacements[result.index()] = Some((start, self.substitutes.len() as u32));
        }
        if self.rw.results(op).len() == 0 {
            return self.rw.erase(op);
        }
        self.replaced.push(op);
        for index in 0..self.rw.regions(op).len() {
            while let Some(block) = self.rw.entry(self.rw.regions(op)[index]) {
                self.rw.erase_block(block);
            }
        }
    }

    /// Grows the table of replacements to twice the number of values, so that growing is rare.
    fn make_room(&mut self) {
        if self.replacements.len() < self.rw.value_bound() {
            self.replacements.resize(2 * self.rw.value_bound(), None);
        }
    }

    /// Notes that a pattern put `new` in place of `old` at once. If `old` is gone, it can no longer serve as a substitute.
    pub(super) fn forward(&mut self, old: Value, new: Value) {
        let is_gone = self.rw.defining_block(old).and_then(|block| self.rw.block_region(block)).is_none();
        if is_gone && self.replacement(old).is_none() && !self.latest(new).contains(&old) {
            self.make_room();
            self.replacements[old.index()] = Some((self.substitutes.len() as u32, self.substitutes.len() as u32 + 1));
            self.substitutes.push(new);
        }
    }

    /// Whether the op is erased, or will be.
    pub(super) fn is_gone(&self, op: OpId) -> bool {
        self.rw.is_erased(op) || self.rw.results(op).next().is_some_and(|value| self.replacement(value).is_some())
    }

    /// Erases the replaced ops, and gives their remaining users the substitutes, through casts if need be.
    pub(super) fn finish(mut self) {
        let mut replaced = std::mem::take(&mut self.replaced);
        replaced.retain(|&op| !self.rw.is_erased(op));
        replaced.iter().for_each(|&op| self.rw.set_operands(op, &[]));
        for &op in &replaced {
            for result in self.rw.results(op) {
                if self.rw.has_uses(result) {
                    let latest = self.latest(result);
                    let at = self.cast_point(op, &latest);
                    cast_back(self.rw, result, &latest, at);
                }
            }
            self.rw.erase(op);
        }
    }

    /// A place that the substitutes dominate, and that dominates the users of the op.
    fn cast_point(&self, op: OpId, substitutes: &[Value]) -> Point {
        let body = &**self.rw;
        let defs = substitutes.iter().filter_map(|&value| body.defining_op(value));
        let is_later =
            |last: OpId, def: OpId| body.parent_block(def) == body.parent_block(last) && body.is_before(last, def);
        Point::After(defs.fold(op, |last, def| if is_later(last, def) { def } else { last }))
    }
}
