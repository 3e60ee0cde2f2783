//! Lists what a module needs of a target: what the grammar says of each instruction and enumerant in it, and what the
//! specification adds for some types and operands.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::num::FloatKind;
use spirula::{Attr, AttrKind, Body, Context, Loc, OpId, OpKind, Param, Type, TypeKind};

use crate::grammar::{self, Availability, EnumKind, Instruction, Set, opcode};
use crate::ops::declare;
use crate::{
    BuiltIn, Capability as C, Decoration, Dim, ExecutionModel, ImageType, MemoryModel, MemorySemantics, Scope,
};
use crate::{PointerType, StorageClass, StructType, Version, constant, keys, ops, types};

/// One thing that a module needs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Need {
    /// The first version that has it without an extension. With neither this nor extensions, every version has it.
    pub version: Option<Version>,
    pub last_version: Option<Version>,
    /// Any one of these provides it before `version`.
    pub extensions: &'static [&'static str],
    /// Any one of these enables it; the first is preferred.
    pub capabilities: &'static [C],
    /// Whether it is met only where the module meets it already.
    pub is_optional: bool,
}

impl Need {
    const NOTHING: Self =
        Self { version: None, last_version: None, extensions: &[], capabilities: &[], is_optional: false };

    pub(super) fn of(availability: &'static Availability) -> Self {
        let &Availability { version, last_version, capabilities, extensions } = availability;
        // What came into a version along with its capability comes earlier with that capability's extension.
        let comes_along = |&capability| {
            let own = Self::to_declare(capability);
            !own.extensions.is_empty() && own.version.is_none_or(|own| Some(own) == version)
        };
        let version = version.filter(|_| !extensions.is_empty() || !capabilities.iter().any(comes_along));
        Self { version, last_version, extensions, capabilities, is_optional: false }
    }

    /// What declaring a capability takes.
    pub(super) fn to_declare(capability: C) -> Self {
        EnumKind::Capability.table().get(capability.0).map_or(Self::NOTHING, |row| Self {
            version: row.availability.version,
            extensions: row.availability.extensions,
            ..Self::NOTHING
        })
    }
}

/// The first op that has a need, and the part of it that does.
#[derive(Clone)]
pub(super) struct Origin {
    pub kind: OpKind,
    pub loc: Loc,
    /// Empty for the op itself.
    pub part: Cow<'static, str>,
}

bitflags::bitflags! {
    /// The numbers of fewer than 32 bits that a type holds. Storing them takes less than computing with them.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Narrow: u8 {
        const INT8 = 1;
        const INT16 = 2;
        const FLOAT16 = 4;
    }
}

pub(super) struct Collector<'a> {
    pub cx: &'a Context,
    pub is_kernel: bool,
    pub has_addresses: bool,
    has_vulkan_memory: bool,
    has_vertex_stage: bool,
    /// In the order of the module, each once.
    needs: Vec<(Need, Origin)>,
    known: FxHashSet<Need>,
    seen_types: FxHashSet<Type>,
    seen_attrs: FxHashSet<Attr>,
    seen_ops: FxHashSet<(OpKind, Attr)>,
    narrow: FxHashMap<Type, Narrow>,
    current: (OpKind, Loc),
}

/// What a `spirv.module` needs.
pub(super) fn collect(outer: &Body, module: OpId) -> Vec<(Need, Origin)> {
    let cx = outer.cx();
    let memory_model = outer.attr(module, "memory_model").and_then(|model| MemoryModel::of(cx, model));
    let mut collector = Collector {
        cx,
        is_kernel: memory_model == Some(MemoryModel::OpenCL),
        has_addresses: super::is_physical(cx, outer.attr(module, "addressing_model")),
        has_vulkan_memory: memory_model == Some(MemoryModel::Vulkan),
        has_vertex_stage: false,
        needs: Vec::new(),
        known: FxHashSet::default(),
        seen_types: FxHashSet::default(),
        seen_attrs: FxHashSet::default(),
        seen_ops: FxHashSet::default(),
        narrow: FxHashMap::default(),
        current: (ops::MODULE, outer.loc(module)),
    };
    ["memory_model", "addressing_model"]
        .into_iter()
        .filter_map(|key| outer.attr(module, key))
        .for_each(|model| collector.attr(model));
    collector.capability(if collector.is_kernel { &[C::Kernel] } else { &[C::Shader] }, "its memory model");
    if let Some(body) = outer.inner(module) {
        let model = |op| ExecutionModel::of(cx, body.attr(op, "execution_model")?);
        let mut models = body.walk().filter_map(model);
        collector.has_vertex_stage =
            models.any(|model| matches!(model, ExecutionModel::Vertex | ExecutionModel::TessellationEvaluation));
        body.walk().for_each(|op| collector.op(body, op));
    }
    collector.needs
}

impl Collector<'_> {
    pub(super) fn add(&mut self, need: Need, part: impl Into<Cow<'static, str>>) {
        if self.known.insert(need.clone()) {
            self.needs.push((need, Origin { kind: self.current.0, loc: self.current.1, part: part.into() }));
        }
    }

    /// Needs one of these capabilities.
    pub(super) fn capability(&mut self, capabilities: &'static [C], part: &'static str) {
        self.add(Need { capabilities, ..Need::NOTHING }, part);
    }

    pub(super) fn version(
        &mut self,
        version: Option<Version>,
        extensions: &'static [&'static str],
        part: &'static str,
    ) {
        self.add(Need { version, extensions, ..Need::NOTHING }, part);
    }

    pub(super) fn instruction(&mut self, number: u16) {
        Set::Core
            .instruction(number.into())
            .into_iter()
            .for_each(|row| self.add(Need::of(row.availability), row.khronos_name));
    }

    fn op(&mut self, body: &Body, op: OpId) {
        let (kind, attrs) = (body.kind(op), body.attrs(op));
        self.current = (kind, body.loc(op));
        if let Some(row) = grammar::instruction(kind) {
            if self.seen_ops.insert((kind, attrs)) {
                self.add(Need::of(row.availability), "");
                self.attributes(row, attrs);
            }
            body.results(op).for_each(|value| self.ty(body.ty(value)));
            self.operands(body, op, row);
        }
        if let Some(inner) = body.inner(op).filter(|_| kind != ops::MODULE) {
            inner.walk().for_each(|op| self.op(inner, op));
        }
    }

    fn attributes(&mut self, row: &Instruction, attrs: Attr) {
        let cx = self.cx;
        for &(key, value) in attrs.entries(cx) {
            match cx.str(key) {
                keys::ARG_ATTRS => {
                    value.as_array(cx).into_iter().flatten().for_each(|&dict| self.decorations(dict, false))
                }
                keys::ARGUMENTS | "default_value" | "initializer" | "constituents" | "values" => self.references(value),
                key if declare::has_attribute(row, key) || Decoration::from_key(key).is_none() => self.attr(value),
                key => self.decoration(key, value, false),
            }
        }
    }

    fn references(&mut self, value: Attr) {
        for &item in value.as_array(self.cx).unwrap_or(&[value]) {
            self.attr(item);
            if let Some((_, ty)) = constant::dereference(self.cx, item) {
                self.ty(ty);
                self.computes_with(ty);
            }
        }
    }

    fn decorations(&mut self, dict: Attr, is_member: bool) {
        dict.entries(self.cx).iter().for_each(|&(key, value)| self.decoration(self.cx.str(key), value, is_member));
    }

    fn decoration(&mut self, key: &str, value: Attr, is_member: bool) {
        let Some(decoration) = Decoration::from_key(key) else { return self.attr(value) };
        self.enumerant(EnumKind::Decoration, decoration.0, false);
        match BuiltIn::of_decoration(self.cx, value).filter(|_| decoration == Decoration::BuiltIn) {
            // Compilers list these in `gl_PerVertex` whether or not they are used.
            Some(built_in) => {
                let is_optional = is_member && matches!(built_in, BuiltIn::ClipDistance | BuiltIn::CullDistance);
                self.enumerant(EnumKind::BuiltIn, built_in.0, is_optional);
                let before_geometry: &[C] = match built_in {
                    BuiltIn::Layer if self.has_vertex_stage => &[C::ShaderViewportIndexLayerEXT, C::ShaderLayer],
                    BuiltIn::ViewportIndex if self.has_vertex_stage => {
                        &[C::ShaderViewportIndexLayerEXT, C::ShaderViewportIndex]
                    }
                    _ => &[],
                };
                self.capability(before_geometry, "this built-in in a vertex stage");
            }
            None => self.attr(value),
        }
    }

    fn enumerant(&mut self, kind: EnumKind, value: u32, is_optional: bool) {
        for case in kind.table().parts(value).filter(|_| kind != EnumKind::Capability) {
            // Compilers set this bit in every barrier, whether or not there are atomic counters.
            let is_optional = is_optional
                || kind == EnumKind::MemorySemantics && case.value == MemorySemantics::AtomicCounterMemory.0;
            self.add(
                Need { is_optional, ..Need::of(case.availability) },
                format!("the {} {}", kind.table().name, case.spelling),
            );
            match kind {
                _ if !crate::binary::write::takes_ids(case.parameters) => {}
                EnumKind::Decoration => self.instruction(opcode::DecorateId),
                EnumKind::ExecutionMode => self.instruction(opcode::ExecutionModeId),
                _ => {}
            }
        }
        if self.has_vulkan_memory && kind == EnumKind::Scope && value == Scope::Device.0 {
            self.capability(&[C::VulkanMemoryModelDeviceScope], "the Scope Device");
        }
    }

    fn attr(&mut self, attr: Attr) {
        self.walk(attr.into());
    }

    pub(super) fn ty(&mut self, ty: Type) {
        if !matches!(ty, Type::I1 | Type::I32 | Type::F32) && !self.seen_types.contains(&ty) {
            self.walk(ty.into());
        }
    }

    fn walk(&mut self, root: Param) {
        let (cx, mut pending) = (self.cx, vec![root]);
        while let Some(part) = pending.pop() {
            match part {
                Param::Type(ty) if self.seen_types.insert(ty) => self.visit_type(ty, &mut pending),
                Param::Attr(attr) if self.seen_attrs.insert(attr) => match attr.kind(cx) {
                    &AttrKind::Type(ty) => pending.push(ty.into()),
                    AttrKind::Array(items) => pending.extend(items.iter().map(|&item| Param::Attr(item))),
                    AttrKind::Dialect(parametric) => match (parametric.mnemonic(), parametric.params()) {
                        (mnemonic, &[Param::Int(value)]) if let Some(kind) = EnumKind::of_mnemonic(mnemonic) => {
                            self.enumerant(kind, value as u32, false);
                        }
                        (constant::REPLICATE, params) => {
                            self.instruction(opcode::ConstantCompositeReplicateEXT);
                            pending.extend(params);
                        }
                        (constant::TYPED | crate::attrs::LINKAGE_ATTRIBUTES, params) => pending.extend(params),
                        _ => {}
                    },
                    _ => {}
                },
                _ => {}
            }
        }
    }

    fn visit_type(&mut self, ty: Type, pending: &mut Vec<Param>) {
        let cx = self.cx;
        match ty.kind(cx) {
            TypeKind::Int(..) | TypeKind::Float(_) => self.number(ty),
            TypeKind::Vector { shape, element, .. } => {
                match shape[..] {
                    [2..=4] => {}
                    [8 | 16] => {
                        self.capability(&[C::Vector16, C::LongVectorEXT, C::VectorAnyINTEL], "a vector of 8 or 16")
                    }
                    _ => self.capability(&[C::LongVectorEXT, C::VectorAnyINTEL], "a vector of this length"),
                }
                pending.push((*element).into());
            }
            TypeKind::Function(inputs, results) => {
                inputs.iter().chain(results).for_each(|&ty| self.computes_with(ty));
                pending.extend(inputs.iter().chain(results).map(|&ty| Param::Type(ty)));
            }
            TypeKind::Dialect(parametric) => {
                match grammar::type_instruction(parametric.mnemonic()) {
                    Some(row) => self.instruction(row.opcode),
                    None if parametric.mnemonic() == types::TENSOR => self.instruction(opcode::TypeTensorARM),
                    None => {}
                }
                self.decorations(types::decorations(cx, ty), false);
                let members = StructType::of(cx, ty).into_iter().flat_map(StructType::members);
                members.for_each(|member| self.decorations(member.decorations, true));
                pending.extend(parametric.params());
                ImageType::of(cx, ty).into_iter().for_each(|image| self.image(image));
                PointerType::of(cx, ty).into_iter().for_each(|pointer| self.pointer(pointer));
            }
            _ => {}
        }
    }

    fn number(&mut self, ty: Type) {
        let (capabilities, part): (&[C], _) = match *ty.kind(self.cx) {
            TypeKind::Int(8, _) => (
                &[
                    C::Int8,
                    C::StorageBuffer8BitAccess,
                    C::StoragePushConstant8,
                    C::WorkgroupMemoryExplicitLayout8BitAccessKHR,
                ],
                "an 8-bit integer",
            ),
            TypeKind::Int(16, _) => (
                &[
                    C::Int16,
                    C::StorageBuffer16BitAccess,
                    C::StoragePushConstant16,
                    C::StorageInputOutput16,
                    C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
                ],
                "a 16-bit integer",
            ),
            TypeKind::Float(FloatKind::F16) => (
                &[
                    C::Float16,
                    C::Float16Buffer,
                    C::StorageBuffer16BitAccess,
                    C::StoragePushConstant16,
                    C::StorageInputOutput16,
                    C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
                ],
                "a 16-bit float",
            ),
            TypeKind::Int(64, _) => (&[C::Int64], "a 64-bit integer"),
            TypeKind::Float(FloatKind::F64) => (&[C::Float64], "a 64-bit float"),
            TypeKind::Float(FloatKind::BF16) => (&[C::BFloat16TypeKHR], "the type bf16"),
            TypeKind::Float(kind) if kind.width() == 8 => (&[C::Float8EXT], "an 8-bit float"),
            TypeKind::Int(width, _) if width != 32 && ty != Type::I1 => {
                // Any other such integer is the business of `--spirv-legalize-types`.
                let capabilities = &[C::ArbitraryPrecisionIntegersINTEL, C::Int4TypeINTEL];
                return self.add(Need { capabilities, is_optional: true, ..Need::NOTHING }, "an integer of this width");
            }
            _ => return,
        };
        self.capability(capabilities, part);
    }

    fn image(&mut self, image: ImageType) {
        let image = image.description();
        let is_storage = image.sampled == Some(false);
        let capabilities: &[C] = match (image.dim, is_storage) {
            (Dim::Dim1D, true) => &[C::Image1D],
            (Dim::Rect, true) => &[C::ImageRect],
            (Dim::Buffer, true) => &[C::ImageBuffer],
            (Dim::Cube, true) if image.arrayed => &[C::ImageCubeArray],
            (Dim::Cube, false) if image.arrayed => &[C::SampledCubeArray],
            _ => &[],
        };
        self.capability(capabilities, "an image of this dimensionality");
        if is_storage && image.multisampled && !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT) {
            self.capability(&[C::StorageImageMultisample], "a multisampled storage image");
            self.capability(
                if image.arrayed { &[C::ImageMSArray] } else { &[] },
                "a multisampled storage image with layers",
            );
        }
        if image.sampled_type.int_width(self.cx) == Some(64) {
            self.capability(&[C::Int64ImageEXT], "an image of 64-bit integers");
        }
    }

    /// What keeping narrow numbers in a storage class takes.
    fn pointer(&mut self, pointer: PointerType) {
        use StorageClass as S;
        let (narrow, pointee) = (self.narrow(pointer.pointee()), pointer.pointee());
        let is = |decoration: Decoration| decoration.is_in(self.cx, types::decorations(self.cx, pointee));
        let (bytes, halves): (&[C], &[C]) = match pointer.storage_class() {
            S::StorageBuffer | S::PhysicalStorageBuffer => {
                (&[C::StorageBuffer8BitAccess], &[C::StorageBuffer16BitAccess])
            }
            S::Uniform if is(Decoration::Block) => {
                (&[C::UniformAndStorageBuffer8BitAccess], &[C::UniformAndStorageBuffer16BitAccess])
            }
            S::Uniform => (&[C::UniformAndStorageBuffer8BitAccess], &[C::StorageBuffer16BitAccess]),
            S::PushConstant => (&[C::StoragePushConstant8], &[C::StoragePushConstant16]),
            S::Input | S::Output => (&[C::Int8], &[C::StorageInputOutput16]),
            S::Workgroup if is(Decoration::Block) && !self.is_kernel => {
                self.capability(&[C::WorkgroupMemoryExplicitLayoutKHR], "a Block in Workgroup memory");
                (&[C::WorkgroupMemoryExplicitLayout8BitAccessKHR], &[C::WorkgroupMemoryExplicitLayout16BitAccessKHR])
            }
            _ if self.is_kernel => return self.compute(narrow - Narrow::FLOAT16),
            _ => return self.compute(narrow),
        };
        if narrow.contains(Narrow::INT8) {
            self.capability(bytes, "8-bit data in this storage class");
        }
        if narrow.intersects(Narrow::INT16 | Narrow::FLOAT16) {
            self.capability(halves, "16-bit data in this storage class");
        }
    }

    /// Notes a value that is more than loaded, stored or converted.
    #[inline]
    pub(super) fn computes_with(&mut self, ty: Type) {
        if !matches!(ty, Type::I1 | Type::I32 | Type::F32) {
            let narrow = self.narrow(ty);
            self.compute(narrow);
        }
    }

    fn compute(&mut self, narrow: Narrow) {
        for each in narrow {
            match each {
                Narrow::INT8 => self.capability(&[C::Int8], "an 8-bit integer"),
                Narrow::INT16 => self.capability(&[C::Int16], "a 16-bit integer"),
                _ => self.capability(&[C::Float16], "a 16-bit float"),
            }
        }
    }

    /// What a type holds, apart from what it points to.
    fn narrow(&mut self, root: Type) -> Narrow {
        if let Some(&known) = self.narrow.get(&root) {
            return known;
        }
        let cx = self.cx;
        let mut pending = vec![(root, false)];
        while let Some((ty, are_parts_known)) = pending.pop() {
            let count = StructType::of(cx, ty).map_or(1, |structure| structure.members().len());
            let parts = (0..count).filter_map(|index| types::element(cx, ty, index));
            if are_parts_known {
                let own = match ty.kind(cx) {
                    TypeKind::Int(8, _) => Narrow::INT8,
                    TypeKind::Int(16, _) => Narrow::INT16,
                    _ if ty == Type::F16 => Narrow::FLOAT16,
                    _ => Narrow::empty(),
                };
                self.narrow.insert(ty, parts.fold(own, |all, part| all | self.narrow[&part]));
            } else if let std::collections::hash_map::Entry::Vacant(entry) = self.narrow.entry(ty) {
                entry.insert(Narrow::empty());
                pending.push((ty, true));
                pending.extend(parts.map(|part| (part, false)));
            }
        }
        self.narrow[&root]
    }
}
