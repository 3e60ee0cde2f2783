//! Writes the `NonSemantic.ClspvReflection` instructions that tell a host how to launch each kernel.

use spirula::{Attr, NewOp, Point, Rewriter, Type};
use spirula_spirv::{StorageClass, attrs, keys, ops};

use crate::Options;
use crate::module::{Kernel, global_type, ops_of};
use crate::sizes::Sizes;

const SET: &str = "NonSemantic.ClspvReflection.5";
/// The revision that has all that clvk is told.
const LATER_SET: &str = "NonSemantic.ClspvReflection.7";
/// For what clspv's set cannot say. A host that reads only that one passes over it.
const OWN_SET: &str = "NonSemantic.Spirula.OpenCL.1";
/// In our own set: the kernel's name, a binding, and the specialization ids of that buffer's memory and offset.
const BUFFER_IDENTITY: u32 = 1;

/// The instructions that are written, with their numbers in the set.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fact {
    Kernel = 1,
    ArgumentInfo = 2,
    ArgumentStorageBuffer = 3,
    ArgumentPodStorageBuffer = 5,
    ArgumentPodUniform = 6,
    ArgumentPodPushConstant = 7,
    ArgumentSampledImage = 8,
    ArgumentStorageImage = 9,
    ArgumentSampler = 10,
    ArgumentWorkgroup = 11,
    SpecConstantWorkgroupSize = 12,
    SpecConstantGlobalOffset = 13,
    SpecConstantWorkDim = 14,
    PushConstantGlobalOffset = 15,
    PushConstantEnqueuedLocalSize = 16,
    PushConstantGlobalSize = 17,
    PushConstantRegionOffset = 18,
    PushConstantNumWorkgroups = 19,
    PushConstantRegionGroupOffset = 20,
    ConstantDataStorageBuffer = 21,
    LiteralSampler = 23,
    PropertyRequiredWorkgroupSize = 24,
    ImageArgumentInfoChannelOrderPushConstant = 30,
    ImageArgumentInfoChannelDataTypePushConstant = 31,
    ArgumentStorageTexelBuffer = 34,
    ArgumentUniformTexelBuffer = 35,
    PrintfInfo = 38,
    PrintfBufferStorageBuffer = 39,
    NormalizedSamplerMaskPushConstant = 41,
    WorkgroupVariableSize = 42,
}

pub(crate) struct Reflection {
    is_wanted: bool,
    set: &'static str,
    next_symbol: usize,
}

impl Reflection {
    pub(crate) fn new(options: &Options) -> Self {
        Reflection { is_wanted: options.reflection, set: if options.clvk { LATER_SET } else { SET }, next_symbol: 0 }
    }

    /// Adds an instruction whose operands are `first`, `numbers` and `last`, and gives a reference to it.
    pub(crate) fn add(
        &mut self,
        module: &mut Rewriter,
        fact: Fact,
        first: &[Attr],
        numbers: &[u32],
        last: Option<Attr>,
    ) -> Attr {
        let numbers = numbers.iter().map(|&number| attrs::word(module.cx(), number));
        let arguments: Vec<Attr> = first.iter().copied().chain(numbers).chain(last).collect();
        self.add_to_set(module, self.set, fact as u32, &arguments)
    }

    /// Tells the ids of the specialization constants by which the host says where a buffer lies.
    pub(crate) fn add_buffer_identity(&mut self, module: &mut Rewriter, kernel: &Kernel, binding: u32, ids: [u32; 2]) {
        let cx = module.cx();
        let [binding, memory, offset] = [binding, ids[0], ids[1]].map(|number| attrs::word(cx, number));
        let name = cx.string_attr(cx.str(kernel.name));
        self.add_to_set(module, OWN_SET, BUFFER_IDENTITY, &[name, binding, memory, offset]);
    }

    fn add_to_set(&mut self, module: &mut Rewriter, set: &str, instruction: u32, arguments: &[Attr]) -> Attr {
        let cx = module.cx();
        let mut names = (self.next_symbol..).map(|number| (number, cx.name(&format!("_{number}"))));
        let (number, name) = names.find(|&(_, name)| module.symbol(name).is_none()).expect("some name is free");
        self.next_symbol = number + 1;
        if let Some(block) = module.entry(module.root()).filter(|_| self.is_wanted) {
            let new = NewOp::new(ops::GLOBAL_EXT_INST)
                .attr(keys::SYM_NAME, cx.string_attr(cx.str(name)))
                .attr(keys::TYPE, cx.type_attr(Type::NONE))
                .attr("set", cx.string_attr(set))
                .attr("instruction", attrs::word(cx, instruction))
                .attr(keys::ARGUMENTS, cx.array_attr(arguments));
            module.at(Point::End(block)).build(new);
        }
        cx.symbol_attr(name)
    }
}

/// Tells the size of each `local` variable of fixed length, from which clvk answers `CL_KERNEL_LOCAL_MEM_SIZE`.
pub(crate) fn describe_local_variables(module: &mut Rewriter, options: &Options) {
    let sizes = Sizes::new(module);
    let mut reflection = Reflection::new(options);
    for op in ops_of(module, ops::GLOBAL_VARIABLE) {
        let local = global_type(module, op).filter(|ty| ty.storage_class() == StorageClass::Workgroup);
        if let Some((name, size)) = module.symbol_name(op).zip(local.and_then(|ty| sizes.size(ty.pointee()))) {
            let variable = module.cx().symbol_attr(name);
            reflection.add(module, Fact::WorkgroupVariableSize, &[variable], &[size as u32], None);
        }
    }
}
