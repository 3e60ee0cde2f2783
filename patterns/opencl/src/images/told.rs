//! The parameters that images add to a kernel, which `--opencl-lower-arguments` then passes.
//!
//! What a shader cannot find out about an image or a sampler is told by the host, in a push constant. And an image that
//! is used with several types of texel is declared once for each, at its one binding.

use spirula::{Attr, Rewriter, Type, Value};
use spirula_spirv::{attrs, keys};

use crate::arguments::{TOLD, VIEW_OF};
use crate::module::{Kernel, parameter_attrs};
use crate::reflection::Fact;

/// The parameters that have been added to one kernel.
#[derive(Default)]
pub(super) struct Told {
    /// What each tells, unless it is a view; the ordinal of the argument that it is about; and the parameter.
    added: Vec<(Option<Fact>, usize, Value)>,
}

impl Told {
    /// The parameter that tells `fact` of the parameter `handle`.
    pub(super) fn value(&mut self, rw: &mut Rewriter, fact: Fact, handle: Value) -> Value {
        let ordinal = rw.as_arg(handle).map(|(_, ordinal)| ordinal);
        let known = self.added.iter().find(|added| (added.0, Some(added.1)) == (Some(fact), ordinal));
        known.map(|added| added.2).unwrap_or_else(|| self.add(rw, Some(fact), handle, Type::I32))
    }

    /// A new parameter that is `image` with another type.
    pub(super) fn view(&mut self, rw: &mut Rewriter, image: Value, ty: Type) -> Value {
        self.add(rw, None, image, ty)
    }

    fn add(&mut self, rw: &mut Rewriter, fact: Option<Fact>, handle: Value, ty: Type) -> Value {
        let (entry, ordinal) = rw.as_arg(handle).expect("the handle is a parameter");
        let loc = rw.loc(rw.first_op(entry).expect("a block has a terminator"));
        let value = rw.add_arg(entry, ty, loc);
        self.added.push((fact, ordinal, value));
        value
    }

    /// Marks each added parameter with what it is.
    pub(super) fn mark(&self, module: &mut Rewriter, kernel: &Kernel) {
        let cx = module.cx();
        let Some(body) = module.inner(kernel.function).filter(|_| !self.added.is_empty()) else { return };
        let own = body.parameters().len() - self.added.len();
        let mut all: Vec<Attr> = (0..own).map(|index| parameter_attrs(module, kernel.function, index)).collect();
        all.extend(self.added.iter().map(|&(fact, ordinal, _)| match fact {
            Some(fact) => Attr::EMPTY_DICT.with(cx, TOLD, attrs::words(cx, &[fact as u32, ordinal as u32])),
            None => Attr::EMPTY_DICT.with(cx, VIEW_OF, attrs::word(cx, ordinal as u32)),
        }));
        module.set_attr(kernel.function, keys::ARG_ATTRS, cx.array_attr(&all));
    }
}
