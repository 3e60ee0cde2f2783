// Matrices in both layouts, local copies of uniform arrays, and indices that are known only at run time.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { vec4 v[]; };
struct Bone { mat4 pose; vec4 offset; };
layout(binding = 1) uniform Scene { layout(row_major) mat4 view; Bone bones[2]; };

vec4 skin(Bone all[2], uint which, vec4 p) { return all[which].pose * p + all[which].offset; }

void main() {
  uint i = gl_GlobalInvocationID.x;
  mat4 m = transpose(transpose(view));
  m[1].zw = v[i].xy;
  m[i & 3u][1] = 2.0;
  mat2 small = mat2(m[0].xy, m[1].zw) * 1.0;
  vec4 p = transpose(m) * skin(bones, i & 1u, v[i]);
  v[i] = p + vec4(small * v[i].zw, small[1][0], (v[i] * view).y);
}
