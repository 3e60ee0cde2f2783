//! Numbers the descriptor sets of the arguments and of `printf`.
//!
//! In our ABI the arguments are in set 0. clvk gives each kernel, without gaps, a set for the module's literal
//! samplers, one for its own arguments, and one for `printf`, leaving out those that would be empty.

use spirula::{Attr, Body, Name, OpId, Result, Rewriter};
use spirula_spirv::{attrs, keys, ops};

use crate::Options;
use crate::module::{Kernel, last_set, ops_of};
use crate::printf;
use crate::reflection::{Fact, Reflection};

pub(super) struct Sets {
    pub arguments: u32,
    printf_buffer: Option<OpId>,
    is_clvk: bool,
}

impl Sets {
    pub(super) fn new(module: &Body, options: &Options) -> Self {
        let has_literal_samplers = last_set(module).is_some();
        let printf_buffer = module.walk().find(|&op| module.attr(op, printf::BUFFER).is_some());
        Sets { arguments: (options.clvk && has_literal_samplers).into(), printf_buffer, is_clvk: options.clvk }
    }

    /// Whether the host is to bind the buffer of `printf` for a kernel. clvk does for all kernels or for none.
    pub(super) fn may_print(&self, module: &Body, kernel: &Kernel) -> bool {
        let Some(buffer) = self.printf_buffer.and_then(|op| module.symbol_name(op)) else { return false };
        self.is_clvk || module.inner(kernel.function).is_some_and(|body| names(body, buffer))
    }

    /// Whether either all kernels or none must have an argument in a descriptor.
    pub(super) fn must_be_alike(&self) -> bool {
        self.is_clvk && self.printf_buffer.is_some()
    }

    /// Gives the buffer of `printf` the next free set. `unbound` lists the kernels without a descriptor of their own.
    pub(super) fn bind_printf(
        &self,
        module: &mut Rewriter,
        unbound: &[Kernel],
        reflection: &mut Reflection,
    ) -> Result<()> {
        let cx = module.cx();
        let Some(buffer) = self.printf_buffer else { return Ok(()) };
        let last = last_set(module);
        if let Some(kernel) = unbound.first().filter(|_| self.is_clvk && last == Some(self.arguments)) {
            let why = "has no argument that takes a descriptor while other kernels have, and then clvk cannot bind \
                       the buffer of `printf`; give it a pointer or a value as an argument";
            return Err(kernel.refuse(module, kernel.function, why));
        }
        let set = last.map_or(if self.is_clvk { 0 } else { 1 }, |last| last + 1);
        let size = module.attr(buffer, printf::BUFFER).and_then(|size| attrs::as_word(cx, size)).unwrap_or(0);
        module.set_attr(buffer, printf::BUFFER, None::<Attr>);
        module.set_attr(buffer, "descriptor_set", attrs::word(cx, set));
        module.set_attr(buffer, "binding", attrs::word(cx, 0));
        reflection.add(module, Fact::PrintfBufferStorageBuffer, &[], &[set, 0, size], None);
        Ok(())
    }
}

fn names(body: &Body, variable: Name) -> bool {
    ops_of(body, ops::ADDRESS_OF).into_iter().any(|op| body.symbol_attr(op, keys::VARIABLE) == Some(variable))
}
