// A lock is released, and a waterfall loop loads, just before a return from a function that is inlined.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 8) in;
layout(binding = 0) coherent buffer B { uint lock; uint n; };
layout(binding = 1) buffer T { uint v; } table[4];

uint locked(uint k) {
  for (;;) {
    if (atomicCompSwap(lock, 0u, 1u) == 0u) {
      uint old = atomicAdd(n, k);
      atomicExchange(lock, 0u);
      return old;
    }
  }
}

uint waterfall(uint i) {
  for (;;) {
    uint u = subgroupBroadcastFirst(i);
    if (u == i) return table[u].v;
  }
}

void main() { table[0].v = CALL(gl_LocalInvocationID.x & 3u); }
