//! Makes a module declare its needs as clvk understands them. clvk refuses any capability that clspv never writes.

use spirula::{Module, NewOp, OpId, Point, Result, Rewriter};
use spirula_spirv::{Capability, ExecutionMode, Requirements, attrs, keys, ops};

/// What the command line says of the device.
#[derive(Default)]
pub(super) struct Device {
    pub lacks_8_bit_storage: bool,
    pub lacks_16_bit_storage: bool,
    /// The widths of floats for which clvk promises denormals.
    pub denormal_widths: Vec<u32>,
    /// Whether clvk has been told to let `SignedZeroInfNanPreserve` through.
    pub preserves_special_values: bool,
}

impl Device {
    pub(super) fn fit(&self, module: &mut Module) -> Result<()> {
        let root = module.body();
        let modules: Vec<OpId> = root.walk().filter(|&op| root.kind(op) == ops::MODULE).collect();
        module.edit(|rw| modules.into_iter().try_for_each(|op| self.fit_one(rw, op)))
    }

    fn fit_one(&self, rw: &mut Rewriter, op: OpId) -> Result<()> {
        let declared = rw.attr(op, keys::VCE_TRIPLE).and_then(|triple| Requirements::of(rw.cx(), triple));
        let is_declared = |capability| declared.as_ref().is_some_and(|declared| declared.has(capability));
        let is_used = |&width: &u32| match width {
            16 => is_declared(Capability::Float16),
            64 => is_declared(Capability::Float64),
            _ => width == 32,
        };
        let widths: Vec<u32> = self.denormal_widths.iter().copied().filter(is_used).collect();
        rw.enter(op, |module| self.set_float_modes(module, &widths));

        let mut needed = Requirements::needed_by(rw, op, None)?;
        let mut capabilities = Vec::new();
        for &capability in &needed.capabilities {
            // clspv declares the arithmetic in place of the storage, and clvk enables both.
            let instead = match capability {
                Capability::StorageBuffer8BitAccess if !self.lacks_8_bit_storage => &[Capability::Int8][..],
                Capability::StorageBuffer16BitAccess if !self.lacks_16_bit_storage => &[Capability::Int16],
                _ => std::slice::from_ref(&capability),
            };
            capabilities.extend(instead);
        }
        capabilities.sort_unstable_by_key(|capability: &Capability| capability.0);
        capabilities.dedup();
        needed.capabilities = capabilities;
        let triple = needed.attr(rw.cx());
        rw.set_attr(op, keys::VCE_TRIPLE, triple);
        Ok(())
    }

    fn set_float_modes(&self, module: &mut Rewriter, denormal_widths: &[u32]) {
        let cx = module.cx();
        let special_values = Some(ExecutionMode::SignedZeroInfNanPreserve.attr(cx));
        for op in module.walk().collect::<Vec<_>>() {
            if module.attr(op, "execution_mode") == special_values && !self.preserves_special_values {
                module.erase(op);
            } else if module.kind(op) == ops::ENTRY_POINT {
                for &width in denormal_widths {
                    let mode = NewOp::new(ops::EXECUTION_MODE).attr(keys::FN, module.attr(op, keys::FN));
                    let mode = mode.attr("execution_mode", ExecutionMode::DenormPreserve.attr(cx));
                    module.at(Point::After(op)).build(mode.attr("values", attrs::words(cx, &[width])));
                }
            }
        }
    }
}
