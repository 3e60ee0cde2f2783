//! Libraries: rule files that are built into a program, together with the natives that they call.

use crate::rules::RuleSet;
use crate::rules::natives::shapes;
use crate::{Context, Dialect};

/// A rule file that other files take with `use "name";`. A dialect or a [`RuleSet`] offers it.
///
/// ```
/// use spirula::rules::{Library, RuleSet};
/// use spirula::{Context, Type, View};
///
/// const BYTES: Library = Library::new("bytes.rules", "def is_byte(t) = size_in_bytes(t) == 1;").natives(|rules| {
///     rules.native("size_in_bytes", |view: View, ty: Type| ty.bit_width(view.cx()).map(|bits| bits.div_ceil(8)));
/// });
///
/// let mut rules = RuleSet::new(&Context::new([]));
/// rules.library(BYTES).load(
///     "casts.rules",
///     r#"use "bytes.rules";
///        rule same_byte: builtin.unrealized_conversion_cast(x : t) : t if is_byte(t) => x;"#,
/// )?;
/// # Ok::<(), spirula::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Library {
    pub(super) name: &'static str,
    pub(super) text: &'static str,
    pub(super) natives: fn(&mut RuleSet),
}

impl Library {
    /// A library that holds the rule file `text`. It is not read until a file uses it.
    pub const fn new(name: &'static str, text: &'static str) -> Self {
        Self { name, text, natives: |_| {} }
    }

    /// Sets the function that registers the library's natives and builders. It runs before the text is read.
    pub const fn natives(self, natives: fn(&mut RuleSet)) -> Self {
        Self { natives, ..self }
    }
}

struct Libraries(&'static [Library]);

impl Dialect {
    /// Offers these libraries to every rule file that is loaded in a context with this dialect.
    pub fn libraries(self, libraries: &'static [Library]) -> Self {
        self.with(Libraries(libraries))
    }
}

/// The framework's own library, and those of all the dialects in `cx`.
pub(super) fn built_in(cx: &Context) -> impl Iterator<Item = &Library> {
    cx.dialects()
        .iter()
        .filter_map(Dialect::interface::<Libraries>)
        .flat_map(|libraries| libraries.0)
        .chain([&shapes::LIBRARY])
}
