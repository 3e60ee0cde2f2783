// The load of `table[u]` stays inside the loop, where `u` is uniform.
#version 450
#extension GL_EXT_maximal_reconvergence : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) buffer T { uint v; } table[4];
void main() [[maximally_reconverges]] {
  uint x = gl_LocalInvocationID.x, i = x & 3u, r;
  for (;;) { uint u = subgroupBroadcastFirst(i); if (u == i) { r = table[u].v; break; } }
  o[x] = r;
}
