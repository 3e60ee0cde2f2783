//! Keeps the results of analyses with their body, so that later passes need not compute them again.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Body;

/// Which edits make the result of an analysis stale.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Depends {
    /// Any edit.
    OnEverything,
    /// Those that add, move or erase a block, or change where a branch leads.
    OnControlFlow,
}

/// Something that is computed from one body alone, and that [`Body::analysis`] can keep.
pub trait Analysis: Any + Send + Sync {
    /// When it has to be computed again.
    const DEPENDS: Depends = Depends::OnEverything;

    /// Analyses the body as it is now.
    fn compute(body: &Body) -> Self;
}

struct Entry {
    depends: Depends,
    /// The body's count of the edits that matter, when the result was computed.
    version: u64,
    result: Arc<dyn Any + Send + Sync>,
}

/// The results that a body keeps. A copy of the body starts with none.
#[derive(Default)]
pub(crate) struct Cache(Mutex<Vec<Entry>>);

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Body {
    /// The result of an analysis. It is computed once, and again only after an edit that it [depends](Depends) on. No
    /// pass has to say what it preserves, since the body counts its edits.
    ///
    /// ```
    /// use std::sync::Arc;
    ///
    /// use spirula::analysis::Dominance;
    /// use spirula::{Context, Module, Type, builtin};
    ///
    /// Module::new(&Context::new([])).edit(|rw| {
    ///     let first = rw.analysis::<Dominance>();
    ///     rw.emit(builtin::CAST, &[], Type::I32);
    ///     assert!(Arc::ptr_eq(&first, &rw.analysis()));
    ///     let root = rw.root();
    ///     rw.append_block(root, &[]);
    ///     assert!(!Arc::ptr_eq(&first, &rw.analysis()));
    /// });
    /// ```
    pub fn analysis<A: Analysis>(&self) -> Arc<A> {
        let kept =
            self.current_analyses().iter().find(|entry| entry.result.is::<A>()).map(|entry| entry.result.clone());
        let kept = kept.and_then(|result| result.downcast().ok());
        if let Some(result) = kept.filter(|_| self.cx().shortcuts()) {
            return result;
        }
        // The lock is not held here, so that one analysis may ask for another.
        let result = Arc::new(A::compute(self));
        let mut entries = self.current_analyses();
        entries.retain(|entry| !entry.result.is::<A>());
        entries.push(Entry { depends: A::DEPENDS, version: self.edits(A::DEPENDS), result: result.clone() });
        result
    }

    fn current_analyses(&self) -> MutexGuard<'_, Vec<Entry>> {
        let mut entries = self.analyses.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|entry| entry.version == self.edits(entry.depends));
        entries
    }

    fn edits(&self, depends: Depends) -> u64 {
        match depends {
            Depends::OnEverything => self.version(),
            Depends::OnControlFlow => self.cfg_version,
        }
    }
}
