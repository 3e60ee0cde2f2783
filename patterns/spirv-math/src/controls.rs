//! The execution modes that make a device follow IEEE 754, and which of them a target has.
//!
//! Without `SignedZeroInfNanPreserve`, Vulkan lets a device assume that no value is a NaN, an infinity or a negative
//! zero. Without `RoundingModeRTE`, it may round to either neighbour.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use spirula::{Attr, Body, NewOp, OpId, Point, Rewriter, Traits, Type, View};
use spirula_spirv::{Capability, Decoration, ExecutionMode, TargetEnv, Version, attrs, declares, keys, ops};

/// Each execution mode for floats, and the capability that it needs.
const MODES: [(ExecutionMode, Capability); 5] = [
    (ExecutionMode::SignedZeroInfNanPreserve, Capability::SignedZeroInfNanPreserve),
    (ExecutionMode::RoundingModeRTE, Capability::RoundingModeRTE),
    (ExecutionMode::RoundingModeRTZ, Capability::RoundingModeRTZ),
    (ExecutionMode::DenormPreserve, Capability::DenormPreserve),
    (ExecutionMode::DenormFlushToZero, Capability::DenormFlushToZero),
];

/// Whether an execution mode is one of those that say how floats behave, and that Vulkan has.
pub fn is_float_control(mode: ExecutionMode) -> bool {
    MODES.iter().any(|&(listed, _)| listed == mode)
}

/// What a kernel's source says of NaNs, infinities and the sign of zero.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SpecialValues {
    /// They behave as IEEE 754 says.
    Preserved,
    /// Fast-math flags give them up.
    GivenUp,
}

/// Whether a module may use a capability of `SPV_KHR_float_controls`. Without a stated target it may.
fn target_offers(view: View, capability: Capability) -> bool {
    TargetEnv::around(view).is_none_or(|target| {
        let has_extension = target.version() >= Version::V1_4 || target.allows_extension("SPV_KHR_float_controls");
        has_extension && target.allows(capability)
    })
}

/// Whether the kernels around `view` get the mode `RoundingModeRTE`. Not every device can mix it with another one.
pub(crate) fn rounds_to_nearest(view: View) -> bool {
    target_offers(view, Capability::RoundingModeRTE) && !declares(view, &[Capability::RoundingModeRTZ])
}

/// Whether to use `OpFmaKHR`. Few devices have it, so the target must list it.
pub(crate) fn has_exact_fma(view: View) -> bool {
    TargetEnv::around(view)
        .is_some_and(|target| target.lists(Capability::FMAKHR) && target.allows_extension("SPV_KHR_fma"))
}

/// Adds the execution modes that these lowered kernels need, as far as the target has them. Each kernel is a
/// `spirv.func` of the rewriter's `spirv.module`.
///
/// A kernel rounds to nearest even if it has any op that is marked `NoContraction`. A mode is set for every width of
/// float that the kernel uses, since some devices cannot set one for a single width.
pub fn declare_float_controls(module: &mut Rewriter, kernels: &[(OpId, SpecialValues)]) {
    let cx = module.cx();
    let can_preserve = target_offers(module.view(), Capability::SignedZeroInfNanPreserve);
    let can_round = rounds_to_nearest(module.view());
    let stated: FxHashSet<Attr> = mode_ops(module).map(|op| module.attrs(op)).collect();
    for &(function, special_values) in kernels {
        let Some(name) = module.symbol_name(function) else { continue };
        let floats = FloatsInUse::of(module, function);
        let mut modes = Vec::new();
        if can_preserve && special_values == SpecialValues::Preserved {
            modes.push(ExecutionMode::SignedZeroInfNanPreserve);
        }
        if can_round && floats.has_exact_op {
            modes.push(ExecutionMode::RoundingModeRTE);
        }
        module.at(Point::After(function));
        for mode in modes {
            for &width in &floats.widths {
                let attrs = cx.dict_attr([
                    (cx.name(keys::FN), cx.symbol_attr(name)),
                    (cx.name("execution_mode"), mode.attr(cx)),
                    (cx.name("values"), attrs::words(cx, &[width])),
                ]);
                if !stated.contains(&attrs) {
                    module.build(NewOp::new(ops::EXECUTION_MODE).attrs(attrs).loc(module.loc(function)));
                }
            }
        }
    }
}

/// The capabilities that the float modes in the body of a `spirv.module` need. Folding and `-O` read a module's
/// capabilities to learn which rules for floats hold, so a lowering declares these before it runs them.
pub fn float_control_capabilities(module: &Body) -> Vec<Capability> {
    let cx = module.cx();
    let stated: FxHashSet<Attr> = mode_ops(module).filter_map(|op| module.attr(op, "execution_mode")).collect();
    let needed = MODES.into_iter().filter(|(mode, _)| stated.contains(&mode.attr(cx)));
    needed.map(|(_, capability)| capability).collect()
}

fn mode_ops(module: &Body) -> impl Iterator<Item = OpId> {
    module.walk().filter(|&op| module.kind(op) == ops::EXECUTION_MODE)
}

/// What a function and those that it calls do with floats.
#[derive(Default)]
struct FloatsInUse {
    widths: BTreeSet<u32>,
    has_exact_op: bool,
}

impl FloatsInUse {
    fn of(module: &Body, kernel: OpId) -> Self {
        let mut floats = Self::default();
        let mut seen = FxHashSet::from_iter([kernel]);
        let mut pending = vec![kernel];
        while let Some(function) = pending.pop() {
            if let Some(body) = module.inner(function) {
                floats.add(body);
            }
            let named = module.referenced_symbols(function).into_iter().filter_map(|name| module.symbol(name));
            pending.extend(named.filter(|&op| module.has(op, Traits::FUNCTION) && seen.insert(op)));
        }
        floats
    }

    fn add(&mut self, body: &Body) {
        let cx = body.cx();
        for op in body.walk() {
            self.has_exact_op |= Decoration::NoContraction.is_in(cx, body.attrs(op));
            for value in body.inputs(op).chain(body.results(op)) {
                let element = body.ty(value).element(cx);
                if matches!(element, Type::F16 | Type::F32 | Type::F64) {
                    self.widths.extend(element.bit_width(cx));
                }
            }
        }
    }
}
