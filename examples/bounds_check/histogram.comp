// Counts samples into bins. Nothing here checks that a sample names a bin, or that `count` samples exist.
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer Samples { uint count; uint samples[]; };
layout(std430, binding = 1) buffer Histogram { uint bins[4]; uint total; };
layout(std140, binding = 2) uniform Weights { uvec2 weights[2]; };

void main() {
  for (uint i = 0u; i < count; i += 1u) {
    uint bin = samples[i];
    atomicAdd(bins[bin], 1u);
    total += weights[bin / 2u][bin % 2u];
  }
}
