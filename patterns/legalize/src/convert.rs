//! Converts a value to another type that holds the same data.

use spirula::{Context, OpKind, Rewriter, Type, Value, View};
use spirula_spirv::{ArrayType, StorageClass, StructType, Version, build, logically_match, ops, types};

/// How many parts a copy member by member may have in all.
const MAX_PARTS: usize = 1 << 20;
/// How many operands fit in the 65,535 words of an `OpCompositeConstruct`.
const MAX_MEMBERS: usize = u16::MAX as usize - 3;
/// How deeply a copy member by member may nest, since building it recurses.
pub(crate) const MAX_DEPTH: usize = 300;

/// Builds `value` anew as a value of type `to`, at the rewriter's point; or says why that cannot be done.
///
/// Arrays and structs that differ only in layout and identity take one `OpCopyLogical` from SPIR-V 1.4 (see
/// [`Version::usable`]), and otherwise a copy member by member. Numbers of one size, and pointers that are addresses,
/// are bitcast, and a boolean is the integer 0 or 1. A refusal builds nothing.
pub fn convert_value(rw: &mut Rewriter, value: Value, to: Type) -> Result<Value, String> {
    let from = rw.ty(value);
    if from == to {
        return Ok(value);
    }
    let copier = Copier::new(rw.cx(), rw.view());
    copier.check(from, to)?;
    Ok(copier.build(rw, value, to))
}

/// Whether [`convert_value`] would succeed.
pub(crate) fn can_convert(view: View, from: Type, to: Type) -> bool {
    Copier::new(view.cx(), view).check(from, to).is_ok()
}

/// How the outermost level of a type is converted.
enum Method {
    Nothing,
    Op(OpKind),
    /// Each of so many members is converted in turn.
    Members(usize),
    ToBool,
    FromBool,
}

struct Copier<'a> {
    cx: &'a Context,
    has_copy_logical: bool,
    has_physical_addressing: bool,
}

impl<'a> Copier<'a> {
    fn new(cx: &'a Context, view: View) -> Self {
        Self {
            cx,
            has_copy_logical: Version::usable(view) >= Version::V1_4,
            has_physical_addressing: spirula_spirv::has_physical_addressing(view),
        }
    }

    fn method(&self, from: Type, to: Type) -> Result<Method, &'static str> {
        let cx = self.cx;
        if from == to {
            return Ok(Method::Nothing);
        }
        let are_structs = StructType::of(cx, from).is_some() && StructType::of(cx, to).is_some();
        let are_arrays = ArrayType::of(cx, from).is_some() && ArrayType::of(cx, to).is_some();
        if are_structs || are_arrays {
            return self.aggregate_method(from, to);
        }
        match (types::storage_class(cx, from), types::storage_class(cx, to)) {
            (Some(class), Some(other)) if class != other => Err("their storage classes differ"),
            (Some(class), Some(_)) if self.is_address(class) => Ok(Method::Op(ops::BITCAST)),
            (Some(_), Some(_)) => Err("a logical pointer cannot be cast"),
            _ => self.number_method(from, to),
        }
    }

    fn is_address(&self, class: StorageClass) -> bool {
        self.has_physical_addressing || class == StorageClass::PhysicalStorageBuffer
    }

    fn aggregate_method(&self, from: Type, to: Type) -> Result<Method, &'static str> {
        if self.has_copy_logical && logically_match(self.cx, from, to) {
            return Ok(Method::Op(ops::COPY_LOGICAL));
        }
        match (types::element_count(self.cx, from), types::element_count(self.cx, to)) {
            (Some(count), Some(other)) if count == other => Ok(Method::Members(count)),
            (None, None) => Err("an array sized by a specialization constant takes SPIR-V 1.4 to copy"),
            _ => Err("they have different numbers of parts"),
        }
    }

    fn number_method(&self, from: Type, to: Type) -> Result<Method, &'static str> {
        let cx = self.cx;
        let is_integer = |ty: Type| ty.element(cx).int_width(cx).is_some();
        if is_integer(from) && is_integer(to) && from.shape(cx) == to.shape(cx) {
            if to.element(cx) == Type::I1 {
                return Ok(Method::ToBool);
            }
            if from.element(cx) == Type::I1 {
                return Ok(Method::FromBool);
            }
        }
        match (self.bit_size(from), self.bit_size(to)) {
            (Some(size), Some(other)) if size == other => Ok(Method::Op(ops::BITCAST)),
            (Some(_), Some(_)) => Err("their sizes differ"),
            _ => Err("they are different kinds of types"),
        }
    }

    /// How many bits a number or a vector of numbers has. A boolean has no size.
    fn bit_size(&self, ty: Type) -> Option<u64> {
        let scalar = types::element(self.cx, ty, 0).filter(|_| ty.shape(self.cx).is_some()).unwrap_or(ty);
        if scalar == Type::I1 {
            return None;
        }
        let lanes = if scalar == ty { 1 } else { types::element_count(self.cx, ty)? };
        (lanes as u64).checked_mul(scalar.bit_width(self.cx)?.into())
    }

    fn member(&self, aggregate: Type, index: usize) -> Type {
        types::element(self.cx, aggregate, index).expect("an array or struct has each of its parts")
    }

    /// Checks that every level can be converted, and that the parts are neither too many nor too deep to build.
    fn check(&self, from: Type, to: Type) -> Result<(), String> {
        let refuse =
            |from, to, why| format!("cannot convert '{}' to '{}': {why}", self.cx.display(from), self.cx.display(to));
        let mut pending = vec![(from, to, 0)];
        let mut total = 0_usize;
        while let Some((inner_from, inner_to, depth)) = pending.pop() {
            let method = self.method(inner_from, inner_to).map_err(|why| refuse(inner_from, inner_to, why))?;
            let Method::Members(count) = method else { continue };
            total = total.saturating_add(count);
            if total > MAX_PARTS || count > MAX_MEMBERS || depth > MAX_DEPTH {
                return Err(refuse(from, to, "it is too large to copy member by member; SPIR-V 1.4 has OpCopyLogical"));
            }
            for index in 0..count {
                pending.push((self.member(inner_from, index), self.member(inner_to, index), depth + 1));
            }
        }
        Ok(())
    }

    fn build(&self, rw: &mut Rewriter, value: Value, to: Type) -> Value {
        let from = rw.ty(value);
        match self.method(from, to).expect("every level was checked") {
            Method::Nothing => value,
            Method::Op(kind) => rw.emit(kind, &[value], to),
            Method::ToBool => {
                let zero = build::int(rw, from, 0);
                rw.emit(ops::I_NOT_EQUAL, &[value, zero], to)
            }
            Method::FromBool => {
                let [one, zero] = [1, 0].map(|number| build::int(rw, to, number));
                build::select(rw, value, one, zero)
            }
            Method::Members(count) => {
                let copy_member = |index| {
                    let member = build::extract(rw, value, index);
                    self.build(rw, member, self.member(to, index))
                };
                let members: Vec<Value> = (0..count).map(copy_member).collect();
                build::construct(rw, to, &members)
            }
        }
    }
}
