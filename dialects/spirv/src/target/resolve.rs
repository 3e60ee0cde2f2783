//! `--spirv-update-vce`: chooses the least version, capabilities and extensions that meet a module's needs.
//!
//! An extension is preferred to a newer version, and a capability that the module declares to one that it does not.

use std::fmt::Display;

use spirula::{Body, Context, Error, Module, OpId, Pass, Result};

use super::TargetEnv;
use super::needs::{Need, Origin, collect};
use crate::grammar::{self, Availability, EnumKind, Place, Set};
use crate::{Capability, Requirements, Version, keys, ops};

/// The extensions that cannot be used with SPIR-V 1.0, by the start of their names.
const LATER_EXTENSIONS: [(&str, Version); 11] = [
    ("SPV_KHR_vulkan_memory_model", Version::V1_3),
    ("SPV_QCOM_cooperative_matrix_conversion", Version::V1_3),
    ("SPV_KHR_ray_tracing", Version::V1_4),
    ("SPV_KHR_workgroup_memory_explicit_layout", Version::V1_4),
    ("SPV_EXT_mesh_shader", Version::V1_4),
    ("SPV_EXT_shader_invocation_reorder", Version::V1_4),
    ("SPV_NV_shader_invocation_reorder", Version::V1_4),
    ("SPV_NV_cluster_acceleration_structure", Version::V1_4),
    ("SPV_NV_linear_swept_spheres", Version::V1_4),
    ("SPV_QCOM_image_processing", Version::V1_4),
    ("SPV_QCOM_tile_shading", Version::V1_4),
];

/// The capabilities that no row of the grammar asks for, but that [`collect`] does.
#[rustfmt::skip]
const DEDUCED: [Capability; 15] = {
    use Capability as C;
    [C::Int8, C::Int16, C::Int64, C::Float16, C::Float64, C::Vector16, C::Int64Atomics, C::StorageBuffer8BitAccess,
     C::UniformAndStorageBuffer8BitAccess, C::StoragePushConstant8, C::StorageBuffer16BitAccess,
     C::UniformAndStorageBuffer16BitAccess, C::StoragePushConstant16, C::StorageInputOutput16, C::RuntimeDescriptorArray]
};

pub(super) fn least_version(extension: &str) -> Version {
    LATER_EXTENSIONS.iter().find(|later| extension.starts_with(later.0)).map_or(Version::V1_0, |later| later.1)
}

/// The pass `--spirv-update-vce`, which sets each module's `vce_triple` to the least that the module needs.
///
/// What exceeds the [`TargetEnv`] is an error. A capability or extension whose use does not show in the instructions,
/// such as `SampledImageArrayDynamicIndexing`, stays if it is declared.
pub fn update_vce() -> Pass {
    Pass::on_op("spirv-update-vce", ops::MODULE, |rw, module| {
        let least = resolve(rw, module, &TargetEnv::of_op(rw, module).unwrap_or_else(TargetEnv::unlimited))?;
        let triple = least.attr(rw.cx());
        rw.set_attr(module, keys::VCE_TRIPLE, triple);
        Ok(())
    })
}

impl TargetEnv {
    /// Checks that no `spirv.module` needs or declares more than this target allows.
    pub fn check(&self, module: &Module) -> Result<()> {
        crate::modules(module.body()).into_iter().try_for_each(|(outer, op)| self.check_op(outer, op))
    }

    fn check_op(&self, outer: &Body, module: OpId) -> Result<()> {
        resolve(outer, module, self)?;
        let Some(declared) = declared(outer, module) else { return Ok(()) };
        let excess = if declared.version > self.version {
            format!("SPIR-V {}", declared.version)
        } else if let Some(capability) = declared.capabilities.iter().find(|&&capability| !self.allows(capability)) {
            format!("the capability {capability}")
        } else if let Some(extension) = declared.extensions.iter().find(|extension| !self.allows_extension(extension)) {
            format!("the extension {extension}")
        } else {
            return Ok(());
        };
        let advice = "`--spirv-update-vce` declares only what is needed";
        Err(outer.error(module, format_args!("declares {excess}, which the target {self} lacks; {advice}")))
    }
}

fn declared(outer: &Body, module: OpId) -> Option<Requirements> {
    Requirements::of(outer.cx(), outer.attr(module, keys::VCE_TRIPLE)?)
}

fn resolve(outer: &Body, module: OpId, target: &TargetEnv) -> Result<Requirements> {
    let nothing = Requirements::new(Version::V1_0, &[], &[]);
    let declared = declared(outer, module).unwrap_or_else(|| nothing.clone());
    let mut resolver =
        Resolver { cx: outer.cx(), target, declared: &declared, chosen: nothing, provisions: collect(outer, module) };
    let whole = Origin { kind: ops::MODULE, loc: outer.loc(module), part: "".into() };
    let has_entry_point =
        |body: &Body| body.walk().any(|op| matches!(body.kind(op), ops::ENTRY_POINT | ops::ARM_GRAPH_ENTRY_POINT));
    let linkage = Some(Capability::Linkage).filter(|_| !outer.inner(module).is_some_and(has_entry_point));
    let kept = declared.capabilities.iter().copied().filter(|&capability| is_invisible(capability));
    kept.chain(linkage)
        .filter(|&capability| target.allows(capability))
        .for_each(|capability| resolver.declare(capability, &whole));
    resolver.capabilities()?;
    let is_asked_for = |extension: &&String| all_rows(true).any(|row| row.extensions.contains(&extension.as_str()));
    let kept =
        declared.extensions.iter().filter(|extension| !is_asked_for(extension) && target.allows_extension(extension));
    resolver.chosen.extensions.extend(kept.filter(|extension| *extension != "SPV_KHR_non_semantic_info").cloned());
    resolver.version_and_extensions()
}

/// What every op, type and enumerant asks for.
fn all_rows(with_capabilities: bool) -> impl Iterator<Item = &'static Availability> {
    let types = Set::Core.instructions().iter().filter(|row| row.place == Place::Type);
    let kinds = EnumKind::ALL.iter().filter(move |&&kind| with_capabilities || kind != EnumKind::Capability);
    // The values of these are operands, which may be computed.
    let kinds = kinds.filter(|kind| !matches!(kind, EnumKind::RayFlags | EnumKind::FragmentShadingRate));
    let cases = kinds.flat_map(|kind| kind.table().enumerants).map(|case| case.availability);
    grammar::ops().chain(types).map(|row| row.availability).chain(cases)
}

/// Whether a module may need this capability without any sign of that in its instructions.
fn is_invisible(capability: Capability) -> bool {
    !DEDUCED.contains(&capability) && !all_rows(false).any(|row| row.capabilities.contains(&capability))
}

struct Resolver<'a> {
    cx: &'a Context,
    target: &'a TargetEnv,
    declared: &'a Requirements,
    chosen: Requirements,
    /// The module's needs, and then those of declaring the chosen capabilities.
    provisions: Vec<(Need, Origin)>,
}

impl Resolver<'_> {
    fn declare(&mut self, capability: Capability, origin: &Origin) {
        if !self.chosen.capabilities.contains(&capability) {
            self.chosen.capabilities.push(capability);
            self.provisions.push((Need::to_declare(capability), origin.clone()));
        }
    }

    /// Meets first the needs that leave no choice, since those may meet the others too.
    fn capabilities(&mut self) -> Result<()> {
        let mut needs = self.provisions.clone();
        needs.retain(|(need, _)| !need.capabilities.is_empty());
        needs.sort_by_key(|(need, _)| (need.capabilities.len(), need.capabilities[0] != Capability::VariablePointers));
        for (need, origin) in needs {
            // Listing it keeps what the module is from hanging on another capability.
            let is_basic = matches!(need.capabilities, [Capability::Shader | Capability::Kernel]);
            if !is_basic && need.capabilities.iter().any(|&capability| self.chosen.has(capability)) {
                continue;
            }
            let allowed = need.capabilities.iter().copied().filter(|&capability| self.target.allows(capability));
            let is_listed = |capability| self.declared.capabilities.contains(&capability);
            match allowed.min_by_key(|&it| (!is_listed(it), !self.declared.has(it), self.is_foreign(it))) {
                Some(capability) if !need.is_optional || self.declared.has(capability) => {
                    self.declare(capability, &origin)
                }
                None if !need.is_optional => {
                    return Err(self.lacking(&origin, one_of("the capability", need.capabilities)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether a capability would make a kernel of a shader, or a shader of a kernel.
    fn is_foreign(&self, capability: Capability) -> bool {
        let alone = Requirements::new(Version::V1_0, &[capability], &[]);
        [Capability::Kernel, Capability::Shader].into_iter().any(|basic| alone.has(basic) && !self.chosen.has(basic))
    }

    fn extension_for(&self, need: &Need) -> Option<&'static str> {
        let allowed = need.extensions.iter().copied().filter(|extension| self.target.allows_extension(extension));
        let is_in = |listed: &Requirements, extension: &str| listed.extensions.iter().any(|listed| listed == extension);
        allowed
            .min_by_key(|&name| (!is_in(&self.chosen, name), !is_in(self.declared, name), !name.starts_with("SPV_KHR")))
    }

    fn version_and_extensions(mut self) -> Result<Requirements> {
        let mut needs = std::mem::take(&mut self.provisions);
        needs.retain(|(need, _)| !need.is_optional && (need.version.is_some() || !need.extensions.is_empty()));
        needs.sort_by_key(|(need, _)| need.extensions.len());
        let mut newest = None;
        for (need, origin) in &needs {
            let core = need.version.filter(|&version| version <= self.target.version);
            let Some(least) = self.extension_for(need).map(least_version).into_iter().chain(core).min() else {
                let version = need.version.map(|version| format!("SPIR-V {version}"));
                let extension = (!need.extensions.is_empty()).then(|| one_of("the extension", need.extensions));
                return Err(self.lacking(origin, Vec::from_iter(version.into_iter().chain(extension)).join(" or ")));
            };
            if least > self.chosen.version {
                (self.chosen.version, newest) = (least, Some(origin));
            }
        }
        for (need, origin) in &needs {
            if let Some((last, newest)) = need.last_version.filter(|&last| last < self.chosen.version).zip(newest) {
                let error = self.error(origin, format_args!("SPIR-V {last} or older"));
                return Err(error.and(self.error(newest, format_args!("SPIR-V {} or newer", self.chosen.version))));
            } else if need.version.is_none_or(|version| version > self.chosen.version) {
                let extension = self.extension_for(need).map(String::from);
                self.chosen.extensions.extend(extension);
            }
        }
        self.chosen.capabilities.sort();
        self.chosen.extensions.sort();
        self.chosen.extensions.dedup();
        Ok(self.chosen)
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
