//! One thing that a module needs of a target, and the op that needs it.

use std::borrow::Cow;

use spirula::{Loc, OpKind};

use crate::grammar::{Availability, EnumKind};
use crate::{Capability, Version};

/// One thing that a module needs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Need {
    /// The first version that has it without an extension. With neither this nor extensions, every version has it.
    pub version: Option<Version>,
    /// The last version that has it, if it was removed.
    pub last_version: Option<Version>,
    /// Any one of these provides it before `version`.
    pub extensions: &'static [&'static str],
    /// Any one of these enables it. Among equals the first is preferred.
    pub capabilities: &'static [Capability],
    /// The module may or may not need this, so it keeps a capability that it declares for it, and gets no other.
    pub is_uncertain: bool,
}

impl Need {
    pub(super) const NOTHING: Self =
        Self { version: None, last_version: None, extensions: &[], capabilities: &[], is_uncertain: false };

    /// What a row of the grammar asks for.
    pub(super) fn of(availability: &'static Availability) -> Self {
        let &Availability { version, last_version, capabilities, extensions } = availability;
        // Some rows name only the version that adopted their capability. The capability's extension has them earlier.
        let comes_with = |&capability| {
            let declaring = Self::to_declare(capability);
            !declaring.extensions.is_empty() && declaring.version.is_none_or(|adopted| Some(adopted) == version)
        };
        let follows_capability = extensions.is_empty() && capabilities.iter().any(comes_with);
        let version = if follows_capability { None } else { version };
        Self { version, last_version, extensions, capabilities, is_uncertain: false }
    }

    /// What declaring a capability takes.
    pub(super) fn to_declare(capability: Capability) -> Self {
        let Some(row) = EnumKind::Capability.table().get(capability.0) else { return Self::NOTHING };
        Self { version: row.availability.version, extensions: row.availability.extensions, ..Self::NOTHING }
    }
}

/// The first op that has a need, and the part of it that does.
#[derive(Clone)]
pub(super) struct Origin {
    pub kind: OpKind,
    pub loc: Loc,
    /// Empty for the op itself.
    pub part: Cow<'static, str>,
}
