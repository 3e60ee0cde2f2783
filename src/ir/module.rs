//! A whole program: one top op and everything in it.

use crate::{Body, Context, NewOp, OpId, Point, Result, Rewriter, View, builtin};

/// A whole program: a `builtin.module` op, and the outermost body, which holds only that op.
#[derive(Clone)]
pub struct Module {
    cx: Context,
    pub(crate) top: Body,
}

impl Module {
    /// An empty module.
    pub fn new(cx: &Context) -> Self {
        let mut inner = Body::new(cx);
        inner.append_block(inner.root(), &[]);
        let mut top = Body::new(cx);
        let block = top.append_block(top.root(), &[]);
        top.create(Point::End(block), NewOp::new(builtin::MODULE).inner(inner));
        Self::from_top(top)
    }

    /// `top` has one block, with one `builtin.module` in it.
    pub(crate) fn from_top(top: Body) -> Self {
        Self { cx: top.cx().clone(), top }
    }

    /// The module's context.
    pub fn cx(&self) -> &Context {
        &self.cx
    }

    /// The `builtin.module` op, and a view of the body that holds it.
    pub fn op(&self) -> (View<'_>, OpId) {
        (View::new(&self.top), self.top.walk().next().expect("a module keeps its op"))
    }

    /// What is in the module.
    pub fn body(&self) -> &Body {
        self.top.inner(self.op().1).expect("a module's op is isolated")
    }

    /// Reads what is in the module through a [`View`], which also finds symbols and resources.
    pub fn read<T>(&self, read: impl FnOnce(View) -> T) -> T {
        let (top, op) = self.op();
        read(top.enter(op).expect("a module's op is isolated"))
    }

    /// Edits what is in the module. The rewriter starts at its end.
    pub fn edit<T>(&mut self, edit: impl FnOnce(&mut Rewriter) -> T) -> T {
        self.edit_op(|rw, op| rw.enter(op, edit))
    }

    /// Edits the `builtin.module` op itself, with a rewriter for the body that holds it.
    pub(crate) fn edit_op<T>(&mut self, edit: impl FnOnce(&mut Rewriter, OpId) -> T) -> T {
        let op = self.op().1;
        edit(&mut Rewriter::new(&self.cx, &mut self.top), op)
    }

    /// Checks structure, dominance, symbols and every op's constraints.
    pub fn verify(&self) -> Result<()> {
        crate::verify::verify(View::new(&self.top), crate::verify::Level::Typed)
    }
}
