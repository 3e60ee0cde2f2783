// Workgroup memory that others change across barriers, atomics, and subgroup ops under divergent control flow.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { vec4 v[]; };
shared float sums[16];
shared uint count;

void main() {
  uint i = gl_LocalInvocationID.x;
  count = 0u;
  sums[i] = v[i].x;
  barrier();
  [[unroll]] for (uint step = 8u; step > 0u; step >>= 1) {
    float other = sums[i ^ step];
    barrier();
    sums[i] += other;
    barrier();
  }
  atomicAdd(count, i);
  barrier();
  float all = subgroupAdd(1.0), some = 0.0;
  if (v[i].y > 0.0) some = subgroupAdd(1.0);
  for (uint k = 0u; ; k++) {
    if (k == (i & 1u)) { some += 16.0 * subgroupAdd(1.0); break; }
  }
  v[i] = vec4(sums[i], float(count), all, some);
}
