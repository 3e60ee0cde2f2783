// The loop stays, with its hint, since unrolling it would take over 1,000 instructions.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { float v[]; };
layout(push_constant) uniform P { uint rows; };
void main() {
  [[unroll]] for (uint r = 0; r < 256; r++) {
    if (r >= rows) return;
    uint k = r * 128 + gl_LocalInvocationID.x;
    v[k] = v[k] * v[k + 64] + 1.0;
  }
}
