//! What an op needs of a target because of its operands, which the grammar does not say.

use spirula::{Body, OpId, Type, Value};

use super::collect::Collector;
use crate::grammar::{self, Class, EnumKind, Instruction, OperandKind, Set, opcode};
use crate::ops::*;
use crate::{Capability as C, CooperativeMatrixType, Decoration, Dim, GroupOperation, ImageFormat, ImageType};
use crate::{PointerType, RuntimeArrayType, Scope, StorageClass, Version, attrs, keys, types};

/// The extended sets that come with an extension of the same name.
static AMD_SETS: [&str; 4] = [
    "SPV_AMD_gcn_shader",
    "SPV_AMD_shader_ballot",
    "SPV_AMD_shader_explicit_vertex_parameter",
    "SPV_AMD_shader_trinary_minmax",
];

/// For a variable pointer that stays in one storage buffer.
const ONE_BUFFER: &[C] = &[C::VariablePointersStorageBuffer, C::VariablePointers];
/// For one that may not. A module that declares only the second capability promises that it does.
const ANY_BUFFER: &[C] = &[C::VariablePointers, C::VariablePointersStorageBuffer];

impl Collector<'_> {
    pub(super) fn operands(&mut self, body: &Body, op: OpId, row: &Instruction) {
        let cx = self.cx;
        let result = body.results(op).next().map_or(Type::NONE, |value| body.ty(value));
        let operand = |index| body.operands(op).get(index).map_or(Type::NONE, |&value| body.ty(value));
        let only_moves = matches!(row.kind, LOAD | STORE | COPY_OBJECT | U_CONVERT | S_CONVERT | F_CONVERT);
        for ty in body.inputs(op).map(|value| body.ty(value)).chain([result]) {
            if !only_moves || self.is_kernel || ty.element(cx).bit_width(cx).is_none() {
                self.computes_with(ty);
            }
        }
        self.pointers(body, op, result);
        if row.class == Class::Image {
            self.texel_scopes(body, op);
        }
        match row.kind {
            SELECT
                if result.with_element(cx, Type::I1) != operand(0)
                    || types::element(cx, result.element(cx), 0).is_some() =>
            {
                self.version(Some(Version::V1_4), &[], "a choice between composites");
            }
            COPY_MEMORY | COPY_MEMORY_SIZED if body.attr(op, "source_memory_access").is_some() => {
                self.version(Some(Version::V1_4), &[], "a second memory access");
            }
            GROUP_NON_UNIFORM_BROADCAST | GROUP_NON_UNIFORM_QUAD_BROADCAST
                if !is_constant(body, body.operand(op, 1)) =>
            {
                self.version(Some(Version::V1_5), &[], "an id that is no constant");
            }
            BITCAST
                if [result, operand(0)].iter().any(|&ty| types::storage_class(cx, ty).is_some())
                    && [result, operand(0)].iter().any(|ty| ty.shape(cx).is_some()) =>
            {
                self.version(Some(Version::V1_5), &["SPV_KHR_physical_storage_buffer"], "a vector opposite a pointer");
            }
            CONTROL_BARRIER => self.control_barrier(),
            VARIABLE | GLOBAL_VARIABLE => self.variable(body, op, result),
            SPEC_CONSTANT_OP | SPEC_CONSTANT_OPERATION if !self.is_kernel && specializes_u_convert(body, op) => {
                self.version(Some(Version::V1_4), &["SPV_AMD_gpu_shader_int16"], "UConvert");
            }
            EXT_INST | GLOBAL_EXT_INST => self.extended_set(body, op),
            IMAGE_READ | IMAGE_SPARSE_READ | IMAGE_WRITE => self.image_access(row, operand(0)),
            S_DOT | U_DOT | SU_DOT | S_DOT_ACC_SAT | U_DOT_ACC_SAT | SU_DOT_ACC_SAT => {
                let capabilities: &[C] = match (operand(0).shape(cx), operand(0).element(cx).int_width(cx)) {
                    (None, _) => &[C::DotProductInput4x8BitPacked],
                    (Some([4]), Some(8)) => &[C::DotProductInput4x8Bit, C::DotProductInputAll],
                    _ => &[C::DotProductInputAll],
                };
                self.capability(capabilities, "these factors");
            }
            DOT if operand(0).element(cx) == Type::BF16 => {
                self.capability(&[C::BFloat16DotProductKHR], "factors of bf16")
            }
            _ if row.class == Class::Atomic => {
                self.atomic(row, PointerType::of(cx, operand(0)).map_or(result, PointerType::pointee))
            }
            _ if row.class == Class::NonUniform
                && row.operands.last().is_some_and(|last| last.name == "cluster_size") =>
            {
                let operation =
                    body.attr(op, "group_operation").and_then(|operation| GroupOperation::of(cx, operation));
                if operation.is_some_and(|operation| operation < GroupOperation::ClusteredReduce) {
                    self.capability(&[C::GroupNonUniformArithmetic], "");
                }
            }
            _ => {}
        }
        match CooperativeMatrixType::of(cx, result).and_then(|matrix| matrix.element().float_kind(cx)) {
            Some(kind) if kind.width() == 8 => {
                self.capability(&[C::Float8CooperativeMatrixEXT], "a matrix of 8-bit floats")
            }
            Some(spirula::num::FloatKind::BF16) => {
                self.capability(&[C::BFloat16CooperativeMatrixKHR], "a matrix of bf16")
            }
            _ => {}
        }
    }

    /// A logical pointer that is chosen, kept in memory, returned or stepped is a variable pointer.
    fn pointers(&mut self, body: &Body, op: OpId, result: Type) {
        match body.kind(op) {
            _ if self.has_addresses => {}
            SELECT | LOAD | SELECTION | LOOP => self.variable_pointer(result, ANY_BUFFER),
            CONSTANT | PTR_ACCESS_CHAIN | UNTYPED_PTR_ACCESS_CHAIN_KHR => self.variable_pointer(result, ONE_BUFFER),
            STORE | RETURN_VALUE | PTR_DIFF | PTR_EQUAL | PTR_NOT_EQUAL => {
                body.operands(op)
                    .last()
                    .into_iter()
                    .for_each(|&value| self.variable_pointer(body.ty(value), ONE_BUFFER));
            }
            FUNCTION_CALL => {
                for &argument in body.operands(op) {
                    let is_derived = body.defining_op(argument).is_some_and(|def| body.kind(def) != ADDRESS_OF);
                    let class = types::storage_class(self.cx, body.ty(argument));
                    if class == Some(StorageClass::StorageBuffer)
                        || class == Some(StorageClass::Workgroup) && is_derived
                    {
                        self.variable_pointer(body.ty(argument), ONE_BUFFER);
                    }
                }
            }
            _ => body
                .edges(op)
                .iter()
                .flat_map(|&edge| body.edge_args(edge))
                .for_each(|&value| self.variable_pointer(body.ty(value), ANY_BUFFER)),
        }
    }

    fn variable_pointer(&mut self, ty: Type, in_buffers: &'static [C]) {
        match types::storage_class(self.cx, ty) {
            Some(StorageClass::StorageBuffer) => self.capability(in_buffers, "a variable pointer"),
            None | Some(StorageClass::PhysicalStorageBuffer) => {}
            Some(_) => self.capability(&[C::VariablePointers], "a variable pointer"),
        }
    }

    fn variable(&mut self, body: &Body, op: OpId, result: Type) {
        use StorageClass as S;
        let cx = self.cx;
        let ty = body.attr(op, keys::TYPE).and_then(|ty| ty.as_type(cx)).unwrap_or(result);
        let Some(pointer) = PointerType::of(cx, ty) else { return };
        match pointer.storage_class() {
            S::Function | S::Private if Decoration::NonWritable.is_in(cx, body.attrs(op)) => {
                self.version(Some(Version::V1_4), &[], "NonWritable in this storage class");
            }
            S::Uniform | S::UniformConstant | S::StorageBuffer
                if RuntimeArrayType::of(cx, pointer.pointee()).is_some() =>
            {
                self.capability(&[C::RuntimeDescriptorArray], "a runtime array of descriptors");
            }
            _ => {}
        }
    }

    fn extended_set(&mut self, body: &Body, op: OpId) {
        let set = body.attr(op, "set").and_then(|set| set.as_str(self.cx)).unwrap_or_default();
        if grammar::is_non_semantic(set) {
            self.version(Some(Version::V1_6), &["SPV_KHR_non_semantic_info"], "a non-semantic set");
        } else if let Some(extension) = AMD_SETS.iter().find(|&&known| known == set) {
            self.version(None, std::slice::from_ref(extension), "its set");
        } else if Set::named(set).is_none() {
            self.found.has_unknown_parts = true;
        }
        if body.attr(op, "forward_refs").is_some() {
            self.instruction(opcode::ExtInstWithForwardRefsKHR);
        }
    }

    /// The scopes to which an image instruction makes texels available or visible are operands, not attributes.
    fn texel_scopes(&mut self, body: &Body, op: OpId) {
        const KIND: EnumKind = EnumKind::ImageOperands;
        let Some(mask) = body.attr(op, "image_operands").and_then(|mask| KIND.value(self.cx, mask)) else { return };
        for (bit, value) in grammar::mask_arguments(KIND, mask, body.operands(op)) {
            if bit.parameters[0].kind == OperandKind::EnumId(EnumKind::Scope) {
                let constant = body.defining_op(value).and_then(|def| body.attr(def, keys::VALUE));
                self.synchronization_scope(constant.and_then(|constant| Scope::of(self.cx, constant)));
            }
        }
    }

    fn image_access(&mut self, row: &Instruction, image: Type) {
        let Some(image) = ImageType::of(self.cx, image).map(ImageType::description) else { return };
        if image.format == ImageFormat::Unknown && image.dim != Dim::SubpassData && !self.is_kernel {
            let is_write = row.kind == IMAGE_WRITE;
            let capabilities: &[C] =
                if is_write { &[C::StorageImageWriteWithoutFormat] } else { &[C::StorageImageReadWithoutFormat] };
            self.capability(capabilities, "an image of unknown format");
        }
    }

    fn atomic(&mut self, row: &Instruction, ty: Type) {
        let capabilities: &[C] = match (row.kind, ty) {
            _ if ty.shape(self.cx).is_some() => &[C::AtomicFloat16VectorNV],
            _ if ty.int_width(self.cx) == Some(64) => &[C::Int64Atomics],
            (EXT_ATOMIC_F_ADD, Type::F16) => &[C::AtomicFloat16AddEXT],
            (EXT_ATOMIC_F_ADD, Type::F32) => &[C::AtomicFloat32AddEXT],
            (EXT_ATOMIC_F_ADD, Type::F64) => &[C::AtomicFloat64AddEXT],
            (ATOMIC_F_MIN_EXT | ATOMIC_F_MAX_EXT, Type::F16) => &[C::AtomicFloat16MinMaxEXT],
            (ATOMIC_F_MIN_EXT | ATOMIC_F_MAX_EXT, Type::F32) => &[C::AtomicFloat32MinMaxEXT],
            (ATOMIC_F_MIN_EXT | ATOMIC_F_MAX_EXT, Type::F64) => &[C::AtomicFloat64MinMaxEXT],
            _ => return,
        };
        self.capability(capabilities, "its type");
    }
}

/// Whether a value is written as a constant or specialization constant.
pub(crate) fn is_constant(body: &Body, value: Value) -> bool {
    let kind = body.defining_op(value).map(|def| body.kind(def));
    matches!(kind, Some(CONSTANT | EXT_CONSTANT_COMPOSITE_REPLICATE | REFERENCE_OF | SPEC_CONSTANT_OPERATION))
}

fn specializes_u_convert(body: &Body, op: OpId) -> bool {
    let number = body.attr(op, "opcode").and_then(|number| number.params(body.cx(), attrs::OPCODE)?.first()?.as_int());
    number == Some(opcode::UConvert.into()) || body.walk_op(op).any(|inner| body.kind(inner) == U_CONVERT)
}
