//! Dialects that are declared in a file, with no Rust. `docs/dialects.md` describes the format.
//!
//! A file is loaded in two stages, because its expressions name ops of other dialects:
//!
//! 1. `reader`, `ops`, `traits`, `types` and `flow` turn the declarations into a [`Dialect`]. Each expression in them becomes a
//!    [`Clause`](clause::Clause), which the dialect's hooks hold and which cannot run yet.
//! 2. When the context is made, `link` has the rule language compile the clauses and the file's rules.

mod clause;
mod constants;
mod flow;
mod link;
mod meaning;
mod natives;
mod ops;
mod reader;
mod requirements;
mod traits;
mod types;

use std::path::Path;

pub(crate) use link::RuleFile;
pub(crate) use meaning::{expanded, has_meaning};

use crate::rules::program::SourceFile;
use crate::rules::{RuleSet, read_source};
use crate::{Context, Dialect, Result};

impl Dialect {
    /// The dialect that `text` declares. Errors name their place in `file`.
    ///
    /// Signatures, formats and expressions are checked when the dialect is [registered](Context::try_new). More ops, types
    /// and constraints can be added in Rust before that, and the text may name those.
    ///
    /// ```
    /// use spirula::text::{ParseOptions, parse};
    /// use spirula::{Context, Dialect};
    ///
    /// let text = r#"
    ///     dialect toy {
    ///         op halve(x: T) -> T where T: int [pure]
    ///             format "$x attr-dict `:` type($x)"
    ///             verify width(x) > 1 else "needs more than one bit";
    ///     }"#;
    /// let cx = Context::try_new([Dialect::from_text("toy.dialect", text)?])?;
    ///
    /// let source = "%0 = builtin.unrealized_conversion_cast to i1 \n %1 = toy.halve %0 : i1";
    /// let error = parse(&cx, source, "in.mlir", &ParseOptions::default())?.verify().unwrap_err();
    /// assert_eq!(error.to_string(), "in.mlir:2:7: error: 'toy.halve' op needs more than one bit");
    /// # Ok::<(), spirula::Error>(())
    /// ```
    pub fn from_text(file: &str, text: &str) -> Result<Self> {
        reader::read(SourceFile { name: file.into(), text: text.into() }, None)
    }

    /// The dialect that the file at `path` declares. It may `use` rule files by their path relative to it.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        reader::read(read_source(&Context::new([]), path, "dialect")?, path.parent())
    }

    /// Adds rules that `--canonicalize` and `--saturate` apply wherever the dialect is registered. They are checked when
    /// it is, and errors name their place in `file`.
    pub fn rules(mut self, file: &str, text: &str) -> Self {
        self.rule_files.push(RuleFile::new(SourceFile { name: file.into(), text: text.into() }.into(), None));
        self
    }
}

impl Context {
    /// The rules that the dialects bring, from their [files](Dialect::from_text) or from [`Dialect::rules`], if any do.
    pub fn dialect_rules(&self) -> Option<RuleSet> {
        let files = self.dialects().iter().flat_map(|dialect| &dialect.rule_files);
        let rules = Vec::from_iter(files.flat_map(RuleFile::rules).cloned());
        if rules.is_empty() {
            return None;
        }
        let mut set = RuleSet::new(self);
        set.rules = rules;
        Some(set)
    }
}
