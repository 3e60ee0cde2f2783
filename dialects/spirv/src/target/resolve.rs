//! Chooses the version, capabilities and extensions that meet a module's needs within a target.
//!
//! Capabilities come first, since declaring one takes a version or an extension in its turn. Then come the extensions
//! that no version has adopted, then the version, and last the extensions that make up for what that version lacks.

use std::fmt::Display;

use spirula::{Body, Context, Error, ErrorKind, Module, OpId, Result};

use super::collect::collect;
use super::env::TargetEnv;
use super::extensions::{Author, least_version};
use super::need::{Need, Origin};
use crate::grammar::{self, Availability, EnumKind, Place, Set, vulkan};
use crate::{Capability, Requirements, Version, keys, ops};

/// The capabilities that no row of the grammar asks for, but that [`collect`] does.
#[rustfmt::skip]
const DEDUCED: [Capability; 15] = {
    use Capability as C;
    [C::Int8, C::Int16, C::Int64, C::Float16, C::Float64, C::Vector16, C::Int64Atomics, C::StorageBuffer8BitAccess,
     C::UniformAndStorageBuffer8BitAccess, C::StoragePushConstant8, C::StorageBuffer16BitAccess,
     C::UniformAndStorageBuffer16BitAccess, C::StoragePushConstant16, C::StorageInputOutput16, C::RuntimeDescriptorArray]
};

/// The capabilities that have instructions of their own, but that also change the rules for other instructions.
const CHANGE_OTHER_RULES: [Capability; 6] = [
    // Images may be chosen between and stored.
    Capability::BindlessTextureNV,
    // A conversion may change the use of a matrix.
    Capability::CooperativeMatrixConversionsNV,
    // Resources are non-uniform without a decoration.
    Capability::DescriptorHeapEXT,
    // More instructions take a fast-math mode.
    Capability::FloatControls2,
    // An entry point may have several push-constant blocks.
    Capability::PushConstantBanksNV,
    // The shader runs once for each tile.
    Capability::TileShadingQCOM,
];

/// The capabilities that the value of an operand may ask for, which [`collect`] does not look at.
const ASKED_BY_VALUES: [Capability; 3] = [
    Capability::CooperativeMatrixLayoutsARM,
    Capability::ImageGatherExtendedModesQCOM,
    Capability::ImageGatherLinearQCOM,
];

impl Requirements {
    /// The version, capabilities and extensions that the `spirv.module` op `module` of `outer` should declare.
    ///
    /// It is an error if the module needs more than `target` has. A core version is preferred to an extension, and a
    /// vendor's extension is chosen only for what nothing else provides. What the module declares is kept wherever its
    /// use does not show in the instructions, or dropping it would change their meaning.
    pub fn needed_by(outer: &Body, module: OpId, target: Option<&TargetEnv>) -> Result<Self> {
        let nothing = Self::new(Version::V1_0, &[], &[]);
        let declared = declared_by(outer, module).unwrap_or_else(|| nothing.clone());
        let found = collect(outer, module, declared.version);
        let mut resolver = Resolver {
            cx: outer.cx(),
            target: &target.cloned().unwrap_or_else(TargetEnv::unlimited),
            is_target_stated: target.is_some(),
            newest_safe_version: found.newest_safe_version.max(declared.version),
            declared: &declared,
            chosen: nothing,
            needs: found.needs,
            version_origin: None,
        };
        resolver.keep_declared(outer, module, found.has_unknown_parts)?;
        resolver.choose_capabilities()?;
        resolver.choose_version_and_extensions()
    }
}

impl TargetEnv {
    /// Checks that no `spirv.module` needs or declares more than this target allows.
    pub fn check(&self, module: &Module) -> Result<()> {
        for (outer, op) in crate::modules(module.body()) {
            self.check_op(outer, op).map_err(|error| error.classify(ErrorKind::Unsupported))?;
        }
        Ok(())
    }

    fn check_op(&self, outer: &Body, module: OpId) -> Result<()> {
        Requirements::needed_by(outer, module, Some(self))?;
        let Some(excess) = declared_by(outer, module).and_then(|declared| self.excess_of(&declared)) else {
            return Ok(());
        };
        let advice = "`--spirv-update-vce` declares only what is needed";
        Err(outer.error(module, format_args!("declares {excess}, which the target {self} lacks; {advice}")))
    }

    /// Describes the first part of `declared` that this target lacks.
    fn excess_of(&self, declared: &Requirements) -> Option<String> {
        if declared.version > self.version() {
            return Some(format!("SPIR-V {}", declared.version));
        }
        if let Some(capability) = declared.capabilities.iter().find(|&&capability| !self.allows(capability)) {
            return Some(format!("the capability {capability}"));
        }
        let extension = declared.extensions.iter().find(|extension| !self.allows_extension(extension))?;
        Some(format!("the extension {extension}"))
    }
}

fn declared_by(outer: &Body, module: OpId) -> Option<Requirements> {
    Requirements::of(outer.cx(), outer.attr(module, keys::VCE_TRIPLE)?)
}

/// What every op, type and enumerant asks for, apart from the capabilities themselves.
fn availabilities() -> impl Iterator<Item = &'static Availability> {
    let types = Set::Core.instructions().iter().filter(|row| row.place == Place::Type);
    // Ray flags and shading rates are the values of operands, so `collect` does not see them.
    let is_seen =
        |kind: &&EnumKind| !matches!(kind, EnumKind::Capability | EnumKind::RayFlags | EnumKind::FragmentShadingRate);
    let enumerants = EnumKind::ALL.iter().filter(is_seen).flat_map(|kind| kind.table().enumerants);
    grammar::ops().chain(types).map(|row| row.availability).chain(enumerants.map(|case| case.availability))
}

/// Whether [`collect`] finds every use of this capability.
fn capability_shows(capability: Capability) -> bool {
    !CHANGE_OTHER_RULES.contains(&capability)
        && !ASKED_BY_VALUES.contains(&capability)
        && (DEDUCED.contains(&capability) || availabilities().any(|row| row.capabilities.contains(&capability)))
}

/// Whether [`collect`] finds every use of this extension.
fn extension_shows(extension: &str) -> bool {
    let capabilities = EnumKind::Capability.table().enumerants.iter().map(|case| case.availability);
    extension == "SPV_KHR_non_semantic_info"
        || availabilities().chain(capabilities).any(|row| row.extensions.contains(&extension))
}

/// Whether only one vendor's extensions provide what is needed.
fn is_vendor_only(need: &Need) -> bool {
    need.version.is_none()
        && !need.extensions.is_empty()
        && need.extensions.iter().all(|extension| Author::of(extension) == Author::OneVendor)
}

fn is_vendor_capability(capability: Capability) -> bool {
    is_vendor_only(&Need::to_declare(capability))
}

struct Resolver<'a> {
    cx: &'a Context,
    target: &'a TargetEnv,
    is_target_stated: bool,
    /// Only a need that no extension can meet takes the module beyond this version.
    newest_safe_version: Version,
    declared: &'a Requirements,
    chosen: Requirements,
    /// The module's needs, and then those of declaring the chosen capabilities.
    needs: Vec<(Need, Origin)>,
    /// What made the chosen version as new as it is.
    version_origin: Option<Origin>,
}

impl Resolver<'_> {
    /// Keeps what the module declares and may need without showing it. With `has_unknown_parts`, that is everything.
    fn keep_declared(&mut self, outer: &Body, module: OpId, has_unknown_parts: bool) -> Result<()> {
        let mut kept = self.declared.clone();
        if !has_unknown_parts {
            kept.version = Version::V1_0;
            kept.capabilities.retain(|&capability| !capability_shows(capability));
            kept.extensions.retain(|extension| !extension_shows(extension));
        }
        if let Some(excess) = self.target.excess_of(&kept) {
            let target = self.target;
            let reason = "it cannot be dropped, since the instructions do not show whether they rely on it";
            return Err(
                outer.error(module, format_args!("declares {excess}, which the target {target} lacks; {reason}"))
            );
        }
        let is_entry_point = |body: &Body, op| matches!(body.kind(op), ops::ENTRY_POINT | ops::ARM_GRAPH_ENTRY_POINT);
        let has_entry_point = outer.inner(module).is_some_and(|body| body.walk().any(|op| is_entry_point(body, op)));
        if !has_entry_point && self.target.allows(Capability::Linkage) {
            kept.capabilities.push(Capability::Linkage);
        }
        let origin = Origin { kind: ops::MODULE, loc: outer.loc(module), part: "".into() };
        self.raise_version(kept.version, &origin);
        for capability in kept.capabilities {
            self.add_capability(capability, &origin);
        }
        for extension in &kept.extensions {
            self.add_extension(extension, &origin);
        }
        Ok(())
    }

    fn add_capability(&mut self, capability: Capability, origin: &Origin) {
        if !self.chosen.capabilities.contains(&capability) {
            self.chosen.capabilities.push(capability);
            self.needs.push((Need::to_declare(capability), origin.clone()));
        }
    }

    fn add_extension(&mut self, extension: &str, origin: &Origin) {
        if !self.chosen.has_extension(extension) {
            self.chosen.extensions.push(extension.into());
            self.raise_version(least_version(extension).min(self.target.version()), origin);
        }
    }

    fn raise_version(&mut self, version: Version, origin: &Origin) {
        if version > self.chosen.version {
            self.chosen.version = version;
            self.version_origin = Some(origin.clone());
        }
    }

    fn choose_capabilities(&mut self) -> Result<()> {
        let mut needs = self.needs.clone();
        needs.retain(|(need, _)| !need.capabilities.is_empty());
        // The needs with the fewest choices come first, since what meets them may meet the others too. For the same
        // reason `VariablePointers` comes before the capability that it implies.
        needs.sort_by_key(|(need, _)| (need.capabilities.len(), need.capabilities[0] != Capability::VariablePointers));
        for (need, origin) in needs {
            // `Shader` and `Kernel` say what the module is, so they are listed even where they are implied.
            let is_always_listed = matches!(need.capabilities, [Capability::Shader | Capability::Kernel]);
            if !is_always_listed && need.capabilities.iter().any(|&capability| self.chosen.has(capability)) {
                continue;
            }
            let candidates = self.candidate_capabilities(&need);
            let allowed = candidates.iter().copied().filter(|&capability| self.target.allows(capability));
            match allowed.min_by_key(|&capability| self.drawbacks(capability)) {
                Some(capability) => self.add_capability(capability, &origin),
                None if candidates.is_empty() => {}
                None => return Err(self.lacking(&origin, one_of("the capability", &candidates))),
            }
        }
        Ok(())
    }

    /// The capabilities that may be chosen for a need, if the target has them.
    fn candidate_capabilities(&self, need: &Need) -> Vec<Capability> {
        let may_be_vendors = self.target.is_listed() || need.capabilities.iter().copied().all(is_vendor_capability);
        let may_add = |capability| !need.is_uncertain && (may_be_vendors || !is_vendor_capability(capability));
        let choices = need.capabilities.iter().copied();
        choices.filter(|&capability| self.declared.has(capability) || may_add(capability)).collect()
    }

    /// What speaks against a capability, the gravest first. Each is a feature that the application must enable, so one
    /// that the module declares is never traded for another.
    fn drawbacks(&self, capability: Capability) -> [bool; 5] {
        let alone = Requirements::new(Version::V1_0, &[capability], &[]);
        let would_add = |implied| alone.has(implied) && !self.chosen.has(implied);
        let mixes_kernel_and_shader = would_add(Capability::Kernel) || would_add(Capability::Shader);
        let is_core = Need::to_declare(capability).version.is_some_and(|version| version <= self.preferred_limit());
        [
            !self.declared.capabilities.contains(&capability),
            !self.declared.has(capability),
            mixes_kernel_and_shader,
            !is_core,
            is_vendor_capability(capability),
        ]
    }

    /// The newest version that is chosen in place of an extension.
    fn preferred_limit(&self) -> Version {
        let removals = self.needs.iter().filter_map(|(need, _)| need.last_version);
        removals.fold(self.target.version().min(self.newest_safe_version), Version::min)
    }

    fn choose_version_and_extensions(mut self) -> Result<Requirements> {
        let limit = self.preferred_limit();
        let mut needs = std::mem::take(&mut self.needs);
        needs.retain(|(need, _)| !need.is_uncertain);
        needs.sort_by_key(|(need, _)| (need.version.is_some(), need.extensions.len()));
        for (need, origin) in &needs {
            if self.is_met(need) {
                continue;
            }
            let core = need.version.filter(|&version| version <= self.target.version());
            match (core, self.extension_for(need)) {
                // The extension is added below, unless another need raises the version far enough.
                (Some(version), Some(extension)) if version > limit || self.stays_with(extension, version) => {}
                (Some(version), _) => self.raise_version(version, origin),
                (None, Some(extension)) => self.add_extension(extension, origin),
                (None, None) => return Err(self.lacking(origin, self.ways_to_meet(need))),
            }
        }
        for (need, origin) in &needs {
            if let Some(extension) = self.extension_for(need).filter(|_| !self.is_met(need)) {
                self.add_extension(extension, origin);
            }
        }
        self.check_nothing_was_removed(&needs)?;
        self.chosen.capabilities.sort();
        self.chosen.extensions.sort();
        Ok(self.chosen)
    }

    /// Whether the chosen version or a chosen extension has what is needed.
    fn is_met(&self, need: &Need) -> bool {
        let is_in_version = need.version.map_or(need.extensions.is_empty(), |version| version <= self.chosen.version);
        is_in_version || need.extensions.iter().any(|extension| self.chosen.has_extension(extension))
    }

    /// Whether the module keeps an extension that it declares, though `adopted` has the same. Without a stated target,
    /// nothing says that the module's devices take a newer version than it has.
    fn stays_with(&self, extension: &str, adopted: Version) -> bool {
        let suits_client = self.chosen.has(Capability::Kernel) || vulkan::has_extension(extension);
        !self.is_target_stated
            && adopted > self.declared.version
            && self.declared.has_extension(extension)
            && suits_client
    }

    /// The extensions that may be chosen for a need, if the target has them.
    fn candidate_extensions(&self, need: &Need) -> impl Iterator<Item = &'static str> {
        let may_be_vendors = self.target.is_listed() || is_vendor_only(need);
        let is_candidate = move |extension: &&str| {
            may_be_vendors || Author::of(extension) != Author::OneVendor || self.declared.has_extension(extension)
        };
        need.extensions.iter().copied().filter(is_candidate)
    }

    fn extension_for(&self, need: &Need) -> Option<&'static str> {
        let allowed = self.candidate_extensions(need).filter(|extension| self.target.allows_extension(extension));
        allowed.min_by_key(|extension| (!self.declared.has_extension(extension), Author::of(extension)))
    }

    /// Fails if the module uses something that the chosen version no longer has.
    fn check_nothing_was_removed(&self, needs: &[(Need, Origin)]) -> Result<()> {
        let Some(version_origin) = &self.version_origin else { return Ok(()) };
        for (need, origin) in needs {
            if let Some(last) = need.last_version.filter(|&last| last < self.chosen.version) {
                let older = self.error(origin, format_args!("SPIR-V {last} or older"));
                let newer = self.error(version_origin, format_args!("SPIR-V {} or newer", self.chosen.version));
                return Err(older.and(newer));
            }
        }
        Ok(())
    }

    fn ways_to_meet(&self, need: &Need) -> String {
        let extensions: Vec<&str> = self.candidate_extensions(need).collect();
        let mut ways = Vec::from_iter(need.version.map(|version| format!("SPIR-V {version}")));
        if !extensions.is_empty() {
            ways.push(one_of("the extension", &extensions));
        }
        ways.join(" or ")
    }

    fn error(&self, origin: &Origin, wanted: impl Display) -> Error {
        let name = grammar::instruction(origin.kind).map_or("", |row| row.name);
        let reason = if origin.part.is_empty() { String::new() } else { format!(", for {},", origin.part) };
        Error::at(self.cx, origin.loc, format_args!("'{name}' op needs{reason} {wanted}"))
    }

    fn lacking(&self, origin: &Origin, wanted: String) -> Error {
        self.error(origin, format_args!("{wanted}, which the target {} lacks", self.target))
    }
}

fn one_of(what: &str, choices: &[impl Display]) -> String {
    format!("{what} {}", choices.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or "))
}
