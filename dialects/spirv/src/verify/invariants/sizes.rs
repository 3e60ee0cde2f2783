//! The rules on sizes: no workgroup or array is empty, and nothing in a buffer overlaps.
//!
//! A size that depends on a specialization constant is unknown, and breaks no rule.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::num::Sign;
use spirula::{Attr, AttrKind, Body, Context, OpId, Param, Result, Signedness, Type, TypeKind};

use crate::types::{ArrayType, CooperativeMatrixType, MatrixType, Member, PointerType, RuntimeArrayType, StructType};
use crate::{BuiltIn, Decoration, ExecutionMode, MAX_DEPTH, constant, keys, ops, types};

pub(super) const RULE: &str = "sizes";

/// Measures types, each once.
pub(super) struct Sizes<'a> {
    cx: &'a Context,
    module: &'a Body,
    seen: FxHashSet<Type>,
    /// The bytes from the start of each struct to the end of its last member.
    struct_sizes: FxHashMap<Type, u64>,
}

impl<'a> Sizes<'a> {
    pub(super) fn new(module: &'a Body) -> Self {
        Self { cx: module.cx(), module, seen: FxHashSet::default(), struct_sizes: FxHashMap::default() }
    }

    /// Checks the workgroup sizes, and the types of the variables and constants of the module.
    pub(super) fn check_globals(&mut self) -> Result<()> {
        let module = self.module;
        for op in module.walk().filter(|&op| module.kind(op) != ops::FUNC) {
            if self.workgroup_size(op).into_iter().any(|size| self.integer(size) == Some(0)) {
                return Err(module.error(op, "gives a workgroup a size of 0"));
            }
            if let Some(ty) = module.attr(op, keys::TYPE).and_then(|ty| ty.as_type(self.cx)) {
                self.check_type(ty).map_err(|fault| module.error(op, fault))?;
            }
        }
        Ok(())
    }

    /// The dimensions of the workgroup, if the op states them.
    fn workgroup_size(&self, op: OpId) -> Vec<Attr> {
        let cx = self.cx;
        let attr = |key| self.module.attr(op, key);
        let items = |key| attr(key).and_then(|array| array.as_array(cx)).unwrap_or_default().to_vec();
        let mode = || ExecutionMode::of(cx, attr("execution_mode")?);
        let built_in = || BuiltIn::of_decoration(cx, attr(Decoration::BuiltIn.key())?);
        match self.module.kind(op) {
            ops::EXECUTION_MODE if matches!(mode(), Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId)) => {
                items("values")
            }
            ops::SPEC_CONSTANT_COMPOSITE if built_in() == Some(BuiltIn::WorkgroupSize) => items("constituents"),
            ops::GLOBAL_CONSTANT if built_in() == Some(BuiltIn::WorkgroupSize) => {
                let dimension =
                    |index| constant::element(cx, attr(keys::VALUE)?, attr(keys::TYPE)?.as_type(cx)?, index);
                (0..3).filter_map(dimension).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The value of an integer, or of the symbol of a constant that cannot be specialized.
    pub(super) fn integer(&self, reference: Attr) -> Option<i64> {
        let cx = self.cx;
        let value = match reference.as_symbol(cx) {
            Some(name) => self.module.attr(self.module.symbol(name)?, keys::VALUE)?,
            None => constant::dereference(cx, reference).map_or(reference, |(value, _)| value),
        };
        let AttrKind::Int(bits, ty) = value.kind(cx) else { return value.params(cx, constant::NULL).map(|_| 0) };
        match ty.kind(cx) {
            TypeKind::Int(_, Signedness::Signed) => Some(bits.resize(64, Sign::Signed).to_u64()? as i64),
            _ => bits.to_u64()?.try_into().ok(),
        }
    }

    pub(super) fn array_length(&self, array: Type) -> Option<i64> {
        self.parameter(*array.params(self.cx, ArrayType::MNEMONIC)?.get(1)?)
    }

    /// The value of a type's parameter, if it is a number that cannot be specialized.
    fn parameter(&self, parameter: Param) -> Option<i64> {
        match parameter {
            Param::Attr(reference) => self.integer(reference),
            number => number.as_int(),
        }
    }

    /// Checks a type and all that it holds or points to.
    pub(super) fn check_type(&mut self, root: Type) -> Result<(), String> {
        let cx = self.cx;
        if self.seen.contains(&root) {
            return Ok(());
        }
        let mut pending = vec![root];
        while let Some(ty) = pending.pop() {
            if !self.seen.insert(ty) {
                continue;
            }
            if let Some(length) = self.array_length(ty).filter(|&length| length < 1) {
                return Err(format!("has an array of length {length}, in {}", cx.display(ty)));
            }
            if let Some(&[_, _, rows, columns, ..]) = ty.params(cx, CooperativeMatrixType::MNEMONIC)
                && let Some(size) =
                    [rows, columns].into_iter().filter_map(|size| self.parameter(size)).find(|&size| size < 1)
            {
                return Err(format!("has a cooperative matrix with {size} rows or columns, in {}", cx.display(ty)));
            }
            if StructType::of(cx, ty).is_some() {
                self.size(Member::new(ty), 0)?;
            }
            if let TypeKind::Dialect(parametric) = ty.kind(cx) {
                pending.extend(parametric.params().iter().filter_map(|param| param.as_type()));
            }
        }
        Ok(())
    }

    /// The least number of bytes that a member takes, without padding at its end. What has no layout counts as empty.
    fn size(&mut self, member: Member, depth: u32) -> Result<u64, String> {
        let cx = self.cx;
        let ty = member.ty;
        if depth > MAX_DEPTH {
            Ok(0)
        } else if let Some(structure) = StructType::of(cx, ty) {
            self.struct_size(ty, structure, depth)
        } else if ArrayType::of(cx, ty).is_some() || RuntimeArrayType::of(cx, ty).is_some() {
            self.array_size(member, depth)
        } else if let Some(matrix) = MatrixType::of(cx, ty) {
            let is_row_major = Decoration::RowMajor.is_in(cx, member.decorations);
            let (vectors, components) =
                if is_row_major { (matrix.rows(), matrix.columns()) } else { (matrix.columns(), matrix.rows()) };
            let stride = Decoration::MatrixStride.word_in(cx, member.decorations).unwrap_or(0);
            let last_vector = u64::from(components) * scalar_size(cx, matrix.column());
            Ok(u64::from(vectors.saturating_sub(1)) * u64::from(stride) + last_vector)
        } else if let Some(pointer) = PointerType::of(cx, ty) {
            Ok(if pointer.storage_class() == crate::StorageClass::PhysicalStorageBuffer { 8 } else { 0 })
        } else {
            Ok(scalar_size(cx, ty).saturating_mul(types::element_count(cx, ty).unwrap_or(1) as u64))
        }
    }

    fn array_size(&mut self, array: Member, depth: u32) -> Result<u64, String> {
        let cx = self.cx;
        let Some(stride) = types::stride(cx, array.ty).map(u64::from) else { return Ok(0) };
        // The member's decorations describe the matrices inside its arrays too.
        let element = Member { ty: types::element(cx, array.ty, 0).unwrap_or(Type::NONE), ..array };
        let element_size = self.size(element, depth + 1)?;
        let length = self.array_length(array.ty);
        if element_size > stride && length != Some(1) {
            let array = cx.display(array.ty);
            return Err(format!(
                "has elements of {element_size} bytes that overlap at a stride of {stride}, in {array}"
            ));
        }
        let before_last = length.map_or(0, |length| length.max(1) as u64 - 1);
        Ok(before_last.saturating_mul(stride).saturating_add(element_size))
    }

    fn struct_size(&mut self, ty: Type, structure: StructType, depth: u32) -> Result<u64, String> {
        let cx = self.cx;
        if let Some(&size) = self.struct_sizes.get(&ty) {
            return Ok(size);
        }
        let mut placed: Vec<(u32, usize, Member)> = Vec::new();
        for (index, member) in structure.members().enumerate() {
            placed.extend(member.offset(cx).map(|offset| (offset, index, member)));
        }
        placed.sort_by_key(|&(offset, ..)| offset);
        let mut end = 0;
        let mut previous = 0;
        for (offset, index, member) in placed {
            if u64::from(offset) < end {
                let label = |index| member_label(cx, structure, index);
                return Err(format!(
                    "has members that overlap: {} ends at byte {end}, but {} starts at byte {offset}",
                    label(previous),
                    label(index)
                ));
            }
            end = self.size(member, depth + 1)?.saturating_add(offset.into());
            previous = index;
        }
        self.struct_sizes.insert(ty, end);
        Ok(end)
    }
}

/// The bytes of a number, or of one component of a vector.
fn scalar_size(cx: &Context, ty: Type) -> u64 {
    ty.element(cx).bit_width(cx).map_or(0, |bits| u64::from(bits / 8))
}

fn member_label(cx: &Context, structure: StructType, index: usize) -> String {
    match structure.member(index).and_then(|member| member.name(cx)) {
        Some(name) => format!("'{name}'"),
        None => format!("member {index}"),
    }
}
