// The address of a matrix is computed in a loop and used after it. It must not pass a phi.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
layout(buffer_reference, std430, row_major) buffer M { mat4 m[8]; };
layout(push_constant) uniform P { M p; };
layout(binding = 0) buffer O { float o[]; };

float search(M q) {
  int i = 0;
  for (;;) {
    float x = q.m[i][1][2];
    if (x > 1.0) return x;
    o[i] = x;
    if (o[9] > 2.0) break;
    i++;
  }
  return q.m[i][1][2] * 2.0;
}

void main() {
  M q = p;
  int i = 0;
  [[unroll]] for (;;) {
    o[i] = q.m[i][1][2];
    if (i >= 3) break;
    if (o[20] > 0.5) break;
    i++;
  }
  o[30] = q.m[i][1][2];
  o[31] = search(q);
}
