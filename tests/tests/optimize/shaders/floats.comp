// Float algebra, lanes and early returns, on values that every order of evaluation computes exactly.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { vec4 v[]; };

struct Light { vec3 colour; float range[2]; };

float falloff(Light light, float d) {
  if (d < light.range[0]) return 1.0;
  for (int i = 0; i < 4; i++) {
    if (d < light.range[1] * float(i)) return 0.5 * float(i);
  }
  return 0.0;
}

void main() {
  uint i = gl_GlobalInvocationID.x;
  vec4 a = v[i];
  Light light = Light(a.zyx * 2.0 * 0.25, float[2](-2.0, 3.0));
  vec4 b = vec4(a.xy, a.zw) * 1.0 + vec4(0.0);
  b.xz = -(-a.wy) / 4.0;
  b.w = mix(a.x, a.y, 0.0) + dot(a.xyz, vec3(0.0, 1.0, 0.0)) + min(max(a.z, -1.0), 2.0);
  precise float kept = (a.x + 16777216.0) - 16777216.0;
  b[i & 3u] += a.x > a.y ? kept : a.w - -a.z;
  v[i] = b + vec4(light.colour * falloff(light, a.w), abs(-a.x));
}
