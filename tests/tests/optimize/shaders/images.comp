// A storage image that is read after it is written, and a texture that is sampled around calls.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { vec4 v[]; };
layout(binding = 2, rgba32f) uniform image2D canvas;
layout(binding = 3) uniform texture2D picture;
layout(binding = 4) uniform sampler nearest;

vec2 place(float x) {
  if (x < 0.0) { v[16u + gl_LocalInvocationID.x].x = x; return vec2(0.1, 0.6); }
  return vec2(0.6, 0.1);
}

void main() {
  uint i = gl_GlobalInvocationID.x;
  ivec2 at = ivec2(i & 3u, i >> 2);
  vec4 before = imageLoad(canvas, at);
  imageStore(canvas, at, before + v[i]);
  vec4 after = imageLoad(canvas, at);
  vec4 sampled = textureLod(sampler2D(picture, nearest), place(v[i].x), 0.0);
  v[i] = after * 2.0 - before + sampled + texelFetch(sampler2D(picture, nearest), at, 0);
}
