//! What a host must know of a module to make a pipeline for it and to fill its buffers.
//!
//! ```
//! use spirula_layout::reflect::{DescriptorType, reflect};
//!
//! let cx = spirula::Context::new([spirula_spirv::dialect()]);
//! let text = "spirv.module Logical GLSL450 {
//!     spirv.GlobalVariable @samplers bind(0, 3) : !spirv.ptr<!spirv.array<4 x !spirv.sampler>, UniformConstant>
//! }";
//! let module = spirula::text::parse(&cx, text, "in.mlir", &Default::default())?;
//! let binding = &reflect(&module)?.bindings[0];
//! assert_eq!((binding.binding, binding.descriptor_type), (3, Some(DescriptorType::Sampler)));
//! assert_eq!(binding.count.value, Some(4));
//! # Ok::<(), spirula::Error>(())
//! ```

mod bindings;
mod buffers;
mod entry_points;
mod specialization;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, Context, Error, Module, OpId, Result, Type};
use spirula_spirv::{PointerType, StorageClass, keys, ops, types};

pub use self::bindings::{Access, Binding, DescriptorType, Image, PushConstants};
pub use self::buffers::{Array, Buffer, Element, Layout, Member, Numbers, Scalar, Struct};
pub use self::entry_points::{EntryPoint, Stages, Variable};
use self::specialization::Specialization;
pub use self::specialization::{Length, SpecConstant, SpecValue};
use crate::measure::MAX_DEPTH;

/// Nested structs are spelled out at each use, so a small module could ask for more than any host wants.
const MAX_MEMBERS: usize = 1 << 18;

/// All that a module asks of its host. Each list is in the order of the module.
#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
pub struct Reflection {
    /// The variables that a host fills, with where each member is.
    pub buffers: Vec<Buffer>,
    /// What the PhysicalStorageBuffer pointers point to.
    pub pointees: Vec<Layout>,
    /// The descriptors. Two variables may share one.
    pub bindings: Vec<Binding>,
    /// The range of each block of push constants.
    pub push_constants: Vec<PushConstants>,
    /// The entry points.
    pub entry_points: Vec<EntryPoint>,
    /// The specialization constants that a host can set.
    pub spec_constants: Vec<SpecConstant>,
}

/// Describes every `spirv.module` in `module`. It is an error if a buffer has no layout.
pub fn reflect(module: &Module) -> Result<Reflection> {
    reflect_each(module, |_, _| {})
}

/// Like [`reflect`], and shows `visit` the body of each `spirv.module` with its own buffers.
pub(crate) fn reflect_each(module: &Module, mut visit: impl FnMut(&Body, &[Buffer])) -> Result<Reflection> {
    let modules = spirula_spirv::modules(module.body());
    if modules.is_empty() {
        return Err(Error::new("there is no `spirv.module` whose layout could be reported"));
    }
    let mut reflection = Reflection::default();
    let mut members = 0;
    for body in modules.iter().filter_map(|&(outer, op)| outer.inner(op)) {
        let first_buffer = reflection.buffers.len();
        let mut reflector = Reflector {
            cx: body.cx(),
            body,
            specialization: Specialization::of(body),
            first_pointee: reflection.pointees.len(),
            pointees: Vec::new(),
            pointee_indices: FxHashMap::default(),
            members: &mut members,
        };
        reflector.add_to(&mut reflection)?;
        visit(body, &reflection.buffers[first_buffer..]);
    }
    Ok(reflection)
}

/// Works on one `spirv.module`. The other files of this folder add its methods.
struct Reflector<'a> {
    cx: &'a Context,
    body: &'a Body,
    specialization: Specialization<'a>,
    /// How many pointees the modules before this one have.
    first_pointee: usize,
    pointees: Vec<Type>,
    pointee_indices: FxHashMap<Type, usize>,
    /// How many members have been described, in all modules.
    members: &'a mut usize,
}

impl Reflector<'_> {
    fn add_to(&mut self, reflection: &mut Reflection) -> Result<()> {
        let (cx, body) = (self.cx, self.body);
        let users = self.add_entry_points(&mut reflection.entry_points)?;
        let mut spec_ids = FxHashSet::default();
        for op in body.walk() {
            if let Some((class, content)) = self.variable(op) {
                let buffer = self.buffer(op, class, content).map_err(|why| body.error(op, why))?;
                let index = buffer.as_ref().map(|_| reflection.buffers.len());
                reflection.buffers.extend(buffer);
                let users = users.get(&op).map_or(&[][..], Vec::as_slice);
                self.add_resource(op, index, users, reflection);
            }
            if let Some(function) = body.inner(op) {
                let is_cast = |&op: &OpId| matches!(function.kind(op), ops::CONVERT_U_TO_PTR | ops::BITCAST);
                for cast in function.walk().filter(is_cast) {
                    self.pointee_index(function.ty(function.result(cast, 0)));
                }
            }
            // A compiler may declare one constant twice, as glslang does for the size of a workgroup.
            reflection.spec_constants.extend(self.spec_constant(op).filter(|constant| spec_ids.insert(constant.id)));
        }
        while let Some(&pointee) = self.pointees.get(reflection.pointees.len() - self.first_pointee) {
            let refuse = |why| Error::new(format_args!("the pointee '{}' {why}", cx.display(pointee)));
            reflection.pointees.push(self.outermost_layout(pointee).map_err(refuse)?);
        }
        Ok(())
    }

    /// The storage class and content of a global variable.
    fn variable(&self, op: OpId) -> Option<(StorageClass, Type)> {
        let (cx, body) = (self.cx, self.body);
        let ty = body.type_attr(op, keys::TYPE)?;
        let content = match body.kind(op) {
            ops::GLOBAL_VARIABLE => PointerType::of(cx, ty)?.pointee(),
            ops::GLOBAL_UNTYPED_VARIABLE_KHR => body.attr(op, keys::ARGUMENTS)?.as_array(cx)?.get(1)?.as_type(cx)?,
            _ => return None,
        };
        Some((types::storage_class(cx, ty)?, content))
    }

    /// The `OpName` of a symbol.
    fn name(&self, op: OpId) -> Option<String> {
        let symbol = self.body.symbol_name(op).map(|name| self.cx.str(name)).filter(|name| !keys::is_anonymous(name));
        self.body.string_attr(op, keys::NAME).or(symbol).map(String::from)
    }

    /// The arrays that a type is made of, outermost first.
    fn arrays(&self, ty: Type) -> Vec<Type> {
        let mut nested = Vec::from_iter(std::iter::successors(Some(ty), |&ty| types::array_element(self.cx, ty)));
        nested.pop();
        nested
    }

    fn lengths(&self, ty: Type) -> Vec<Length> {
        self.arrays(ty).into_iter().map(|array| self.specialization.length(array)).collect()
    }

    fn count_member(&mut self, depth: u32) -> Result<(), &'static str> {
        *self.members += 1;
        if depth > MAX_DEPTH || *self.members > MAX_MEMBERS { Err("has too many members to report") } else { Ok(()) }
    }
}
