//! What a shader cannot find out about an image or a sampler, and so is told by the host.
//!
//! Each such value becomes one more parameter of the kernel, which `--opencl-lower-arguments` makes a push constant.

use spirula::{Attr, Rewriter, Type, Value};
use spirula_spirv::{attrs, keys};

use crate::arguments::TOLD;
use crate::module::{Kernel, parameter_attrs};
use crate::reflection::Fact;

/// The parameters that have been added to one kernel.
#[derive(Default)]
pub(super) struct Told {
    /// What each tells, of which argument, and the parameter.
    added: Vec<(Fact, usize, Value)>,
}

impl Told {
    /// The parameter that tells `fact` of the parameter `handle`.
    pub(super) fn value(&mut self, rw: &mut Rewriter, fact: Fact, handle: Value) -> Value {
        let (entry, ordinal) = rw.as_arg(handle).expect("the handle is a parameter");
        if let Some(&(.., value)) = self.added.iter().find(|added| (added.0, added.1) == (fact, ordinal)) {
            return value;
        }
        let loc = rw.loc(rw.first_op(entry).expect("a block has a terminator"));
        let value = rw.add_arg(entry, Type::I32, loc);
        self.added.push((fact, ordinal, value));
        value
    }

    /// Marks each added parameter with what it tells.
    pub(super) fn mark(&self, module: &mut Rewriter, kernel: &Kernel) {
        let cx = module.cx();
        let Some(body) = module.inner(kernel.function).filter(|_| !self.added.is_empty()) else { return };
        let own = body.parameters().len() - self.added.len();
        let mut all: Vec<Attr> = (0..own).map(|index| parameter_attrs(module, kernel.function, index)).collect();
        for &(fact, ordinal, _) in &self.added {
            all.push(Attr::EMPTY_DICT.with(cx, TOLD, attrs::words(cx, &[fact as u32, ordinal as u32])));
        }
        module.set_attr(kernel.function, keys::ARG_ATTRS, cx.array_attr(&all));
    }
}
