// The lock is released inside the loop, so the shader ends and leaves (0, 8).
#version 450
#extension GL_EXT_maximal_reconvergence : require
layout(local_size_x = 8) in;
layout(binding = 0) coherent buffer B { uint lock; uint n; };
void main() [[maximally_reconverges]] {
  for (;;) if (atomicCompSwap(lock, 0u, 1u) == 0u) { atomicAdd(n, 1u); atomicExchange(lock, 0u); break; }
}
