//! Converts a value to another type that holds the same data.

use spirula::{Context, NewOp, Rewriter, Type, Value};

use crate::verify::{bit_size, logically_match};
use crate::{ArrayType, StorageClass, StructType, Version, attrs, constant, keys, ops, target, types};

/// How many parts a copy member by member may have.
const MAX_PARTS: usize = 1 << 20;

/// Builds `value` anew as a value of type `to`, at the rewriter's point; or says why that cannot be done.
///
/// Arrays and structs that differ only in layout and identity take one `OpCopyLogical` from SPIR-V 1.4 (see
/// [`Version::usable`]), and otherwise a copy member by member. Numbers of one size, and pointers that are addresses,
/// are bitcast, and a truth value is the integer 0 or 1. A refusal builds nothing.
pub fn convert_value(rw: &mut Rewriter, value: Value, to: Type) -> Result<Value, String> {
    let from = rw.ty(value);
    if from == to {
        return Ok(value);
    }
    let copier = Copier {
        cx: rw.cx(),
        copies_logically: Version::usable(rw.view()) >= Version::V1_4,
        casts_pointers: target::has_physical_addressing(rw.view()),
    };
    copier.check(from, to)?;
    Ok(copier.build(rw, value, to))
}

/// Builds the constant of an integer type, or of a vector of one, that has this number in each lane.
pub(super) fn splat(rw: &mut Rewriter, ty: Type, number: u64) -> Value {
    let cx = rw.cx();
    let scalar = cx.int_attr(ty.element(cx), number as i64);
    let value = types::element_count(cx, ty).map_or(scalar, |count| constant::composite(cx, ty, &vec![scalar; count]));
    rw.value(NewOp::new(ops::CONSTANT).attr(keys::VALUE, value).result(ty))
}

/// One step from a type to another.
enum Step {
    Nothing,
    Op(spirula::OpKind),
    Members(usize),
    ToBool,
    FromBool,
}

struct Copier<'a> {
    cx: &'a Context,
    copies_logically: bool,
    casts_pointers: bool,
}

impl Copier<'_> {
    fn step(&self, from: Type, to: Type) -> Result<Step, &'static str> {
        let cx = self.cx;
        let both = |test: &dyn Fn(Type) -> bool| test(from) && test(to);
        if from == to {
            Ok(Step::Nothing)
        } else if both(&|ty| StructType::of(cx, ty).is_some()) || both(&|ty| ArrayType::of(cx, ty).is_some()) {
            match [from, to].map(|ty| types::element_count(cx, ty)) {
                _ if self.copies_logically && logically_match(cx, from, to) => Ok(Step::Op(ops::COPY_LOGICAL)),
                [Some(count), Some(other)] if count == other => Ok(Step::Members(count)),
                [None, None] => Err("an array sized by a specialization constant takes SPIR-V 1.4 to copy"),
                _ => Err("they have different numbers of parts"),
            }
        } else if let [Some(class), Some(other)] = [from, to].map(|ty| types::storage_class(cx, ty)) {
            match class {
                _ if class != other => Err("their storage classes differ"),
                _ if self.casts_pointers || class == StorageClass::PhysicalStorageBuffer => Ok(Step::Op(ops::BITCAST)),
                _ => Err("a logical pointer cannot be cast"),
            }
        } else if both(&|ty| ty.element(cx).int_width(cx).is_some() && ty.shape(cx) == to.shape(cx))
            && !both(&|ty| ty.element(cx) != Type::I1)
        {
            Ok(if to.element(cx) == Type::I1 { Step::ToBool } else { Step::FromBool })
        } else {
            match [from, to].map(|ty| bit_size(cx, ty)) {
                [Some(size), Some(other)] if size == other => Ok(Step::Op(ops::BITCAST)),
                [Some(_), Some(_)] => Err("their sizes differ"),
                _ => Err("they are different kinds of types"),
            }
        }
    }

    fn parts(&self, from: Type, to: Type, index: usize) -> [Type; 2] {
        [from, to].map(|ty| types::element(self.cx, ty, index).expect("an array or struct has each of its parts"))
    }

    /// Checks that every step can be taken, and that they are neither too many nor too deep for [`Self::build`].
    fn check(&self, from: Type, to: Type) -> Result<(), String> {
        let refuse =
            |from, to, why| format!("cannot convert '{}' to '{}': {why}", self.cx.display(from), self.cx.display(to));
        let (mut pending, mut total) = (vec![([from, to], 0)], 0_usize);
        while let Some(([inner_from, inner_to], depth)) = pending.pop() {
            let step = self.step(inner_from, inner_to).map_err(|why| refuse(inner_from, inner_to, why))?;
            let Step::Members(count) = step else { continue };
            total = total.saturating_add(count);
            if total > MAX_PARTS || count > usize::from(u16::MAX) - 3 || depth > crate::MAX_DEPTH {
                return Err(refuse(from, to, "it is too large to copy member by member; SPIR-V 1.4 has OpCopyLogical"));
            }
            pending.extend((0..count).map(|index| (self.parts(inner_from, inner_to, index), depth + 1)));
        }
        Ok(())
    }

    fn build(&self, rw: &mut Rewriter, value: Value, to: Type) -> Value {
        let from = rw.ty(value);
        match self.step(from, to).expect("every step was checked") {
            Step::Nothing => value,
            Step::Op(kind) => rw.emit(kind, &[value], to),
            Step::ToBool => {
                let zero = splat(rw, from, 0);
                rw.emit(ops::I_NOT_EQUAL, &[value, zero], to)
            }
            Step::FromBool => {
                let [one, zero] = [1, 0].map(|number| splat(rw, to, number));
                rw.emit(ops::SELECT, &[value, one, zero], to)
            }
            Step::Members(count) => {
                let copy = |index| {
                    let [from, to] = self.parts(from, to, index);
                    let extract = NewOp::new(ops::COMPOSITE_EXTRACT).operands(&[value]).result(from);
                    let part = rw.value(extract.attr("indices", attrs::words(self.cx, &[index as u32])));
                    self.build(rw, part, to)
                };
                let members: Vec<Value> = (0..count).map(copy).collect();
                rw.emit(ops::COMPOSITE_CONSTRUCT, &members, to)
            }
        }
    }
}
