//! Writes the `NonSemantic.ClspvReflection` instructions that tell a host how to launch each kernel.

use spirula::{Attr, NewOp, Point, Rewriter, Type};
use spirula_spirv::{attrs, keys, ops};

const SET: &str = "NonSemantic.ClspvReflection.5";

/// The instructions that are written, with their numbers in the set.
#[derive(Clone, Copy)]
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
    ConstantDataStorageBuffer = 21,
    LiteralSampler = 23,
    PropertyRequiredWorkgroupSize = 24,
    ArgumentStorageTexelBuffer = 34,
    ArgumentUniformTexelBuffer = 35,
}

pub(crate) struct Reflection {
    is_wanted: bool,
    next_symbol: usize,
}

impl Reflection {
    pub(crate) fn new(is_wanted: bool) -> Self {
        Reflection { is_wanted, next_symbol: 0 }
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
        let cx = module.cx();
        let mut names = (self.next_symbol..).map(|number| (number, cx.name(&format!("_{number}"))));
        let (number, name) = names.find(|&(_, name)| module.symbol(name).is_none()).expect("some name is free");
        self.next_symbol = number + 1;
        if let Some(block) = module.entry(module.root()).filter(|_| self.is_wanted) {
            let numbers = numbers.iter().map(|&number| attrs::word(cx, number));
            let arguments: Vec<Attr> = first.iter().copied().chain(numbers).chain(last).collect();
            let new = NewOp::new(ops::GLOBAL_EXT_INST)
                .attr(keys::SYM_NAME, cx.string_attr(cx.str(name)))
                .attr(keys::TYPE, cx.type_attr(Type::NONE))
                .attr("set", cx.string_attr(SET))
                .attr("instruction", attrs::word(cx, fact as u32))
                .attr(keys::ARGUMENTS, cx.array_attr(&arguments));
            module.at(Point::End(block)).build(new);
        }
        cx.symbol_attr(name)
    }
}
