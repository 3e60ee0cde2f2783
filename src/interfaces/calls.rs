//! Calls, functions and returns, and what a dialect has to say when one function is copied into another.

use std::borrow::Cow;

use crate::{Body, Name, OpDef, OpId, OpKind, RegionId, Rewriter, View};

/// The attribute that names the callee.
struct Call(Cow<'static, str>);

/// The interface that [`OpDef::inline_if`] attaches.
#[derive(Clone, Copy)]
pub(crate) struct InlineIf(pub fn(&Body, OpId) -> bool);

impl OpDef {
    /// Makes this a direct call of the symbol in the attribute `callee`. Its operands are the arguments, and its
    /// results are what the callee returns, which the verifier checks.
    pub fn call(self, callee: impl Into<Cow<'static, str>>) -> Self {
        self.with(Call(callee.into()))
    }

    /// Keeps a function that holds this op from being inlined at a call for which `allows` is false.
    pub fn inline_if(self, allows: fn(&Body, OpId) -> bool) -> Self {
        self.with(InlineIf(allows))
    }

    pub(crate) fn is_call(&self) -> bool {
        self.interface::<Call>().is_some()
    }
}

/// The symbol that `op` calls, if it is a call of one in the nearest symbol table.
pub(crate) fn callee_of(view: View, op: OpId) -> Option<Name> {
    view.attr(op, &view.def(op).interface::<Call>()?.0)?.as_symbol(view.cx())
}

/// Whether a function wants to be inlined.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Inlining {
    /// It stays a call.
    Never,
    /// The inliner decides by size.
    BySize,
    /// Whatever its size.
    Always,
}

/// What may take the place of a call, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub enum CallSite {
    /// Any function.
    Free,
    /// A function that has no way out but to return.
    MustReturn,
    /// A function of one block.
    SingleBlock,
    /// Nothing.
    Fixed,
}

/// A function: an isolated symbol whose first region is its body, or empty for a declaration.
#[derive(Clone, Copy, Debug)]
pub struct Callable {
    pub(crate) jump: OpKind,
    pub(crate) inlining: fn(View, OpId) -> Inlining,
    pub(crate) prepare_callee: fn(&mut Rewriter, RegionId) -> bool,
    pub(crate) prepare_caller: fn(&mut Rewriter, RegionId) -> Vec<(OpId, CallSite)>,
    pub(crate) nesting: fn(&Body) -> Vec<usize>,
    pub(crate) is_note: fn(&Body, OpId) -> bool,
    pub(crate) has_static_slots: bool,
    pub(crate) finish: fn(&mut Rewriter, OpId, &[OpId]),
}

impl Callable {
    /// A function in which `jump` is the unconditional branch.
    pub fn new(jump: OpKind) -> Self {
        Self {
            jump,
            inlining: |_, _| Inlining::BySize,
            prepare_callee: |_, _| true,
            prepare_caller: |_, _| Vec::new(),
            nesting: |body| vec![0; body.block_bound()],
            is_note: |_, _| false,
            has_static_slots: false,
            finish: |_, _, _| {},
        }
    }

    /// Sets what reads a function's wish to be inlined.
    pub fn inlining(self, inlining: fn(View, OpId) -> Inlining) -> Self {
        Self { inlining, ..self }
    }

    /// Sets what readies a function's body to be copied, once. It returns false if that cannot be done.
    pub fn prepare_callee(self, prepare_callee: fn(&mut Rewriter, RegionId) -> bool) -> Self {
        Self { prepare_callee, ..self }
    }

    /// Sets what readies a body to have blocks split at its calls. It returns the calls that are not
    /// [`CallSite::Free`].
    pub fn prepare_caller(self, prepare_caller: fn(&mut Rewriter, RegionId) -> Vec<(OpId, CallSite)>) -> Self {
        Self { prepare_caller, ..self }
    }

    /// For a dialect whose control flow nests without regions, sets what tells how deep each block lies, by its index.
    /// The inliner stops before the nesting gets too deep.
    pub fn nesting(self, nesting: fn(&Body) -> Vec<usize>) -> Self {
        Self { nesting, ..self }
    }

    /// Sets what tells the ops that only describe the code, such as debug information. They add nothing to its size.
    pub fn notes(self, is_note: fn(&Body, OpId) -> bool) -> Self {
        Self { is_note, ..self }
    }

    /// Says that each [`Slot`](super::Slot) takes its memory once for the whole function, even if it stands in a loop.
    /// Otherwise the inliner moves the slots that it copies into a loop out of it.
    pub fn static_slots(self) -> Self {
        Self { has_static_slots: true, ..self }
    }

    /// Sets what adjusts each copy to its new place. It gets the call, which is erased next, and the copied ops, which
    /// stand just before it.
    pub fn finish(self, finish: fn(&mut Rewriter, OpId, &[OpId])) -> Self {
        Self { finish, ..self }
    }
}
