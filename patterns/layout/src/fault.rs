//! Why a type has no layout.

use std::fmt::{self, Display};

use spirula::Context;
use spirula_spirv::Member;

use crate::measure::MAX_DEPTH;

/// Why a type has no layout, and in which member.
pub(crate) struct Fault {
    /// From the innermost member outward.
    path: Vec<String>,
    why: String,
}

impl Fault {
    pub(crate) fn new(why: impl Display) -> Self {
        Self { path: Vec::new(), why: why.to_string() }
    }

    pub(crate) fn too_deep() -> Self {
        Self::new(format_args!("nests more than {MAX_DEPTH} deep"))
    }

    pub(crate) fn within(mut self, cx: &Context, index: usize, member: Member) -> Self {
        self.path.push(label(cx, index, member));
        self
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Vec::from_iter(self.path.iter().rev().map(String::as_str)).join(".") {
            path if path.is_empty() => write!(f, "it {}", self.why),
            path => write!(f, "member {path} {}", self.why),
        }
    }
}

pub(crate) fn label(cx: &Context, index: usize, member: Member) -> String {
    member.name(cx).filter(|name| !name.is_empty()).map_or_else(|| index.to_string(), str::to_owned)
}
