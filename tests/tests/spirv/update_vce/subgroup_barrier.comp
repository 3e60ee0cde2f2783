// A barrier with the scope Subgroup needs GroupNonUniform (VUID-StandaloneSpirv-SubgroupVoteKHR-07951).
#version 450
#extension GL_KHR_shader_subgroup_basic : require
void main() { subgroupBarrier(); }
