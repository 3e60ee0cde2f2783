//! Patterns, whether rules or Rust closures.

use std::borrow::Cow;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Need;
use crate::convert::Converter;
use crate::{OpId, OpKind, Rewriter};

/// Why a pattern does not apply. `"why".into()` and `option.ok_or("why")?` make one.
pub type Refusal = Cow<'static, str>;

/// What a pattern answers. One that refuses must have changed nothing.
pub type Match = Result<(), Refusal>;

/// The last argument says whether anyone will read the refusal, so that it is worth spelling out.
type RewriteFn = dyn Fn(&mut Rewriter, OpId, bool) -> Match + Send + Sync;
type ConvertFn = dyn Fn(&mut Converter, OpId, bool) -> Match + Send + Sync;

#[derive(Clone)]
pub(crate) enum Action {
    Rewrite(Arc<RewriteFn>),
    Convert(Arc<ConvertFn>),
}

/// A named rewrite of one kind of op. Rules compile to these; Rust is for what a rule cannot say.
#[derive(Clone)]
pub struct Pattern {
    name: Arc<str>,
    pub(super) root: OpKind,
    pub(super) benefit: i32,
    /// What must define one of the root's operands, what one of that op's, and so on.
    pub(crate) needs: SmallVec<[Need; 2]>,
    pub(crate) action: Action,
}

impl Pattern {
    /// A pattern for either driver. `rewrite` starts with the rewriter just before the op.
    pub fn new(
        name: &str,
        root: OpKind,
        rewrite: impl Fn(&mut Rewriter, OpId) -> Match + Send + Sync + 'static,
    ) -> Self {
        Self::from_action(name, root, Action::Rewrite(Arc::new(move |rw, op, _| rewrite(rw, op))))
    }

    /// A pattern for a [`Conversion`](crate::convert::Conversion), which can ask for converted values and types.
    pub fn convert(
        name: &str,
        root: OpKind,
        convert: impl Fn(&mut Converter, OpId) -> Match + Send + Sync + 'static,
    ) -> Self {
        Self::from_action(name, root, Action::Convert(Arc::new(move |converter, op, _| convert(converter, op))))
    }

    pub(crate) fn from_action(name: &str, root: OpKind, action: Action) -> Self {
        Self { name: name.into(), root, benefit: 1, needs: SmallVec::new(), action }
    }

    /// Sets the benefit, which is 1 by default. Patterns of higher benefit are tried first.
    pub fn benefit(self, benefit: i32) -> Self {
        Self { benefit, ..self }
    }

    /// The name that traces and errors show.
    pub fn name(&self) -> &str {
        &self.name
    }
}
