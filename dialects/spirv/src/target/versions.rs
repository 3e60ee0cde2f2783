//! Where the version of SPIR-V changes what a module means, or whether it is valid, without the grammar saying so.

use super::collect::Collector;
use super::need::{Need, Origin};
use crate::{Capability as C, ExecutionModel as Stage, Requirements, Version};

/// What uses one of these capabilities, or one that implies it, can tell how invocations form subgroups.
const SUBGROUP_CAPABILITIES: [C; 6] = [
    C::GroupNonUniform,
    C::SubgroupBallotKHR,
    C::SubgroupVoteKHR,
    C::Groups,
    C::CooperativeMatrixKHR,
    C::CooperativeMatrixNV,
];

fn has_workgroups(stage: Stage) -> bool {
    matches!(stage, Stage::GLCompute | Stage::TaskNV | Stage::MeshNV | Stage::TaskEXT | Stage::MeshEXT)
}

impl Collector<'_> {
    /// Says that a module which is not newer than `version` should not become so merely to spare an extension.
    pub(super) fn avoid_newer_than(&mut self, version: Version) {
        self.found.newest_safe_version = self.found.newest_safe_version.min(version);
    }

    /// Keeps a module that declares at least `version` from falling below it.
    fn keep_version(&mut self, version: Version, origin: Origin) {
        if self.declared_version >= version {
            self.found.needs.push((Need { version: Some(version), ..Need::NOTHING }, origin));
        }
    }

    /// Before SPIR-V 1.3, only stages whose invocations form groups may have a control barrier.
    pub(super) fn control_barrier(&mut self) {
        const PART: &str = "a barrier in this stage";
        let always_could = |&stage: &Stage| {
            matches!(
                stage,
                Stage::GLCompute | Stage::Kernel | Stage::TessellationControl | Stage::TaskNV | Stage::MeshNV
            )
        };
        if self.stages.iter().all(always_could) {
            return;
        }
        // With stages of both kinds, the declared version tells whether the barrier may belong to the second kind.
        if !self.stages.iter().any(always_could) || self.declared_version >= Version::V1_3 {
            self.version(Some(Version::V1_3), &[], PART);
        }
    }

    /// Keeps the module on its side of SPIR-V 1.6 where that matters. It runs once all other needs are known.
    pub(super) fn respect_version_1_6(&mut self) {
        if self.is_kernel {
            return;
        }
        // From 1.6 on, Vulkan lets the subgroup size vary, and in return fills each subgroup of a workgroup.
        if let Some(origin) = self.first_to_need(&SUBGROUP_CAPABILITIES) {
            self.avoid_newer_than(Version::V1_5);
            if self.stages.is_empty() || self.stages.iter().copied().any(has_workgroups) {
                self.keep_version(Version::V1_6, Origin { part: "the full subgroups that it had".into(), ..origin });
            }
        }
        // From 1.6 on, `HelperInvocation` must be volatile, and it shows whether the invocation has been demoted.
        if self.has_helper_invocation {
            self.avoid_newer_than(Version::V1_5);
            if let Some(origin) = self.first_to_need(&[C::DemoteToHelperInvocation]) {
                self.keep_version(Version::V1_6, Origin { part: "its effect on HelperInvocation".into(), ..origin });
            }
        }
    }

    /// The first op that can be enabled by one of these capabilities, or by one that implies it.
    fn first_to_need(&self, wanted: &[C]) -> Option<Origin> {
        let is_wanted = |need: &Need| {
            let choices = Requirements::new(Version::V1_0, need.capabilities, &[]);
            wanted.iter().any(|&capability| choices.has(capability))
        };
        self.found.needs.iter().find(|(need, _)| is_wanted(need)).map(|(_, origin)| origin.clone())
    }
}
