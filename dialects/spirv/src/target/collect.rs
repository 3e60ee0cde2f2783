//! Lists what a module needs of a target: what the grammar says of each instruction and enumerant in it, and what the
//! specification adds for some types and operands.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::num::FloatKind;
use spirula::{Attr, AttrKind, Body, Context, Loc, OpId, OpKind, Param, Type, TypeKind};

use super::env::is_physical;
use super::need::{Need, Origin};
use crate::grammar::{self, Class, EnumKind, Instruction, Set, opcode};
use crate::ops::declare;
use crate::{BuiltIn, Capability as C, Decoration, Dim, ExecutionModel, ImageType, MemoryModel, MemorySemantics};
use crate::{PointerType, SampledImageType, Scope, StorageClass, StructType, UntypedPointerType, Version};
use crate::{constant, keys, ops, types};

/// What a module needs of a target.
pub(super) struct Needs {
    /// In the order of the module, each once.
    pub needs: Vec<(Need, Origin)>,
    /// In a newer version the module would mean something else, or be invalid.
    pub newest_safe_version: Version,
    /// Whether it holds enumerants or instructions that are newer than the grammar, whose needs are unknown.
    pub has_unknown_parts: bool,
}

/// Vulkan allows the scope `Subgroup` in barriers and memory accesses only with one of these.
const SUBGROUP_SCOPE: &[C] = &[C::GroupNonUniform, C::SubgroupBallotKHR, C::SubgroupVoteKHR];

/// What an untyped pointer may need, for the data that it leads to.
const UNTYPED_ACCESS: &[C] = &[
    C::StorageBuffer8BitAccess,
    C::UniformAndStorageBuffer8BitAccess,
    C::StoragePushConstant8,
    C::StorageBuffer16BitAccess,
    C::UniformAndStorageBuffer16BitAccess,
    C::StoragePushConstant16,
    C::RuntimeDescriptorArray,
];

bitflags::bitflags! {
    /// What a type holds, at any depth, that bears on where it may be kept. Storing numbers of fewer than 32 bits takes
    /// less than computing with them.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Contents: u8 {
        const INT8 = 1;
        const INT16 = 2;
        const FLOAT16 = 4;
        const EXPLICIT_LAYOUT = 8;
    }
}

pub(super) struct Collector<'a> {
    pub cx: &'a Context,
    pub is_kernel: bool,
    pub has_addresses: bool,
    has_vulkan_memory: bool,
    pub has_helper_invocation: bool,
    pub declared_version: Version,
    /// The execution models of the entry points, each once.
    pub stages: Vec<ExecutionModel>,
    pub found: Needs,
    known: FxHashSet<Need>,
    seen_types: FxHashSet<Type>,
    seen_attrs: FxHashSet<Attr>,
    seen_ops: FxHashSet<(OpKind, Attr)>,
    contents: FxHashMap<Type, Contents>,
    current: (OpKind, Loc),
}

/// What a `spirv.module` needs.
pub(super) fn collect(outer: &Body, module: OpId, declared_version: Version) -> Needs {
    let cx = outer.cx();
    let memory_model = outer.attr(module, "memory_model").and_then(|model| MemoryModel::of(cx, model));
    let mut collector = Collector {
        cx,
        is_kernel: memory_model == Some(MemoryModel::OpenCL),
        has_addresses: is_physical(cx, outer.attr(module, "addressing_model")),
        has_vulkan_memory: memory_model == Some(MemoryModel::Vulkan),
        has_helper_invocation: false,
        declared_version,
        stages: Vec::new(),
        found: Needs { needs: Vec::new(), newest_safe_version: Version::V1_6, has_unknown_parts: false },
        known: FxHashSet::default(),
        seen_types: FxHashSet::default(),
        seen_attrs: FxHashSet::default(),
        seen_ops: FxHashSet::default(),
        contents: FxHashMap::default(),
        current: (ops::MODULE, outer.loc(module)),
    };
    for key in ["memory_model", "addressing_model"] {
        collector.attr(outer.attr(module, key).unwrap_or(Attr::UNIT));
    }
    collector.capability(if collector.is_kernel { &[C::Kernel] } else { &[C::Shader] }, "its memory model");
    if let Some(body) = outer.inner(module) {
        let model = |op| ExecutionModel::of(cx, body.attr(op, "execution_model")?);
        collector.stages = body.walk().filter_map(model).collect();
        collector.stages.sort_unstable();
        collector.stages.dedup();
        body.walk().for_each(|op| collector.op(body, op));
    }
    collector.respect_version_1_6();
    collector.found
}

impl Collector<'_> {
    pub(super) fn add(&mut self, need: Need, part: impl Into<Cow<'static, str>>) {
        if self.known.insert(need.clone()) {
            let (kind, loc) = self.current;
            self.found.needs.push((need, Origin { kind, loc, part: part.into() }));
        }
    }

    /// Needs one of these capabilities.
    pub(super) fn capability(&mut self, capabilities: &'static [C], part: &'static str) {
        self.add(Need { capabilities, ..Need::NOTHING }, part);
    }

    /// May need one of these capabilities, so keeps one that is declared.
    fn keep_capability(&mut self, capabilities: &'static [C], part: &'static str) {
        self.add(Need { capabilities, is_uncertain: true, ..Need::NOTHING }, part);
    }

    /// Needs this version, or one of these extensions.
    pub(super) fn version(
        &mut self,
        version: Option<Version>,
        extensions: &'static [&'static str],
        part: &'static str,
    ) {
        self.add(Need { version, extensions, ..Need::NOTHING }, part);
    }

    pub(super) fn instruction(&mut self, number: u16) {
        if let Some(row) = Set::Core.instruction(number.into()) {
            self.add(Need::of(row.availability), row.khronos_name);
        }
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
                "execution_scope" if row.class != Class::Barrier => self.attr(value),
                key if key.ends_with("_scope") && !key.ends_with("alias_scope") => {
                    self.attr(value);
                    self.synchronization_scope(Scope::of(cx, value));
                }
                key if declare::has_attribute(row, key) || Decoration::from_key(key).is_none() => self.attr(value),
                key => self.decoration(key, value, false),
            }
        }
    }

    /// Notes the scope of a barrier or memory access. `None` is a scope that is computed or specialized.
    pub(super) fn synchronization_scope(&mut self, scope: Option<Scope>) {
        match scope {
            _ if self.is_kernel => {}
            Some(Scope::Subgroup) => self.capability(SUBGROUP_SCOPE, "the Scope Subgroup"),
            Some(scope) => self.enumerant(EnumKind::Scope, scope.0, false),
            None => {
                self.keep_capability(SUBGROUP_SCOPE, "its scope");
                self.keep_capability(&[C::VulkanMemoryModelDeviceScope], "its scope");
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
            Some(built_in) => self.built_in(built_in, is_member),
            None => self.attr(value),
        }
    }

    fn built_in(&mut self, built_in: BuiltIn, is_member: bool) {
        const PART: &str = "this built-in in a vertex stage";
        // Compilers list these in `gl_PerVertex` whether or not they are used.
        let is_uncertain = is_member && matches!(built_in, BuiltIn::ClipDistance | BuiltIn::CullDistance);
        self.enumerant(EnumKind::BuiltIn, built_in.0, is_uncertain);
        let vertex_stages = [ExecutionModel::Vertex, ExecutionModel::TessellationEvaluation];
        let has_vertex_stage = self.stages.iter().any(|stage| vertex_stages.contains(stage));
        match built_in {
            BuiltIn::Layer if has_vertex_stage => {
                self.capability(&[C::ShaderViewportIndexLayerEXT, C::ShaderLayer], PART);
            }
            BuiltIn::ViewportIndex if has_vertex_stage => {
                self.capability(&[C::ShaderViewportIndexLayerEXT, C::ShaderViewportIndex], PART);
            }
            BuiltIn::HelperInvocation => self.has_helper_invocation = true,
            _ => {}
        }
    }

    fn enumerant(&mut self, kind: EnumKind, value: u32, is_uncertain: bool) {
        let known_bits = kind.table().parts(value).fold(0, |bits, case| bits | case.value);
        self.found.has_unknown_parts |= known_bits != value;
        for case in kind.table().parts(value).filter(|_| kind != EnumKind::Capability) {
            // Compilers set this bit in every barrier, whether or not there are atomic counters.
            let is_uncertain = is_uncertain
                || kind == EnumKind::MemorySemantics && case.value == MemorySemantics::AtomicCounterMemory.0;
            self.add(
                Need { is_uncertain, ..Need::of(case.availability) },
                format!("the {} {}", kind.table().name, case.spelling),
            );
            match kind {
                _ if !grammar::takes_ids(case.parameters) => {}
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
                self.dialect_type(ty);
            }
            _ => {}
        }
    }

    fn dialect_type(&mut self, ty: Type) {
        let cx = self.cx;
        if let Some(image) = ImageType::of(cx, ty) {
            self.image(image);
        } else if let Some(pointer) = PointerType::of(cx, ty) {
            self.pointer(pointer);
        } else if UntypedPointerType::of(cx, ty).is_some() {
            for capability in UNTYPED_ACCESS {
                self.keep_capability(std::slice::from_ref(capability), "an untyped pointer");
            }
        } else if let Some(image) = SampledImageType::of(cx, ty).and_then(|sampled| ImageType::of(cx, sampled.image()))
            && image.description().dim == Dim::Buffer
        {
            self.add(Need { last_version: Some(Version::V1_5), ..Need::NOTHING }, "a buffer with a sampler");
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
            TypeKind::Float(FloatKind::F8E8M0FNU) => (&[C::Float8UnsignedE8M0EXT], "the type f8E8M0FNU"),
            TypeKind::Float(kind) if kind.width() == 4 => (&[C::Float4EXT], "a 4-bit float"),
            TypeKind::Float(kind) if kind.width() == 6 => (&[C::Float6EXT], "a 6-bit float"),
            TypeKind::Float(kind) if kind.width() == 8 => (&[C::Float8EXT], "an 8-bit float"),
            TypeKind::Int(width, _) if width != 32 && ty != Type::I1 => {
                // Any other such integer is the business of `--spirv-legalize-types`.
                let capabilities = &[C::ArbitraryPrecisionIntegersINTEL, C::Int4TypeINTEL];
                return self.keep_capability(capabilities, "an integer of this width");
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
        let pointee = pointer.pointee();
        let contents = self.contents(pointee);
        // Vulkan tolerates a layout in these storage classes only up to SPIR-V 1.4.
        if contents.contains(Contents::EXPLICIT_LAYOUT) && matches!(pointer.storage_class(), S::Function | S::Private) {
            self.avoid_newer_than(Version::V1_4);
        }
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
            _ if self.is_kernel => return self.compute(contents - Contents::FLOAT16),
            _ => return self.compute(contents),
        };
        if contents.contains(Contents::INT8) {
            self.capability(bytes, "8-bit data in this storage class");
        }
        if contents.intersects(Contents::INT16 | Contents::FLOAT16) {
            self.capability(halves, "16-bit data in this storage class");
        }
    }

    /// Notes a value that is more than loaded, stored or converted.
    #[inline]
    pub(super) fn computes_with(&mut self, ty: Type) {
        if !matches!(ty, Type::I1 | Type::I32 | Type::F32) {
            let contents = self.contents(ty);
            self.compute(contents);
        }
    }

    fn compute(&mut self, contents: Contents) {
        for each in contents {
            match each {
                Contents::INT8 => self.capability(&[C::Int8], "an 8-bit integer"),
                Contents::INT16 => self.capability(&[C::Int16], "a 16-bit integer"),
                Contents::FLOAT16 => self.capability(&[C::Float16], "a 16-bit float"),
                _ => {}
            }
        }
    }

    /// What a type holds, apart from what it points to.
    fn contents(&mut self, root: Type) -> Contents {
        if let Some(&known) = self.contents.get(&root) {
            return known;
        }
        let cx = self.cx;
        let mut pending = vec![(root, false)];
        while let Some((ty, are_parts_known)) = pending.pop() {
            let count = StructType::of(cx, ty).map_or(1, |structure| structure.members().len());
            let parts = (0..count).filter_map(|index| types::element(cx, ty, index));
            if are_parts_known {
                let own = match ty.kind(cx) {
                    TypeKind::Int(8, _) => Contents::INT8,
                    TypeKind::Int(16, _) => Contents::INT16,
                    _ if ty == Type::F16 => Contents::FLOAT16,
                    _ if has_own_layout(cx, ty) => Contents::EXPLICIT_LAYOUT,
                    _ => Contents::empty(),
                };
                self.contents.insert(ty, parts.fold(own, |all, part| all | self.contents[&part]));
            } else if let std::collections::hash_map::Entry::Vacant(entry) = self.contents.entry(ty) {
                entry.insert(Contents::empty());
                pending.push((ty, true));
                pending.extend(parts.map(|part| (part, false)));
            }
        }
        self.contents[&root]
    }
}

/// Whether a type is a struct with offsets, or an array with a stride.
fn has_own_layout(cx: &Context, ty: Type) -> bool {
    match StructType::of(cx, ty) {
        Some(structure) => structure.is_block(cx) || structure.members().any(|member| member.offset(cx).is_some()),
        None => types::stride(cx, ty).is_some() && types::storage_class(cx, ty).is_none(),
    }
}
