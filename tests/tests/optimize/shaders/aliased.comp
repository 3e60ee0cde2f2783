// One buffer behind two bindings, and indices that meet only at run time.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { vec4 v[32]; };
layout(binding = 5) buffer Alias { float f[128]; };

void swap(inout float a, inout float b) { float t = a; a = b; b = t; }

void main() {
  float first = v[0].x;
  f[0] = first + 1.0;
  v[1].x = v[0].x;
  f[8] = 5.0;
  v[3].x = v[2].x;
  f[8] = 6.0;
  uint i = uint(f[8]), j = uint(v[2].x);
  v[i].y = 1.0;
  v[j].y = 2.0;
  v[4].x = v[i].y;
  for (uint k = 0u; k < i; k++) f[20] += v[5].x;
  swap(v[7].x, f[29]);
}
