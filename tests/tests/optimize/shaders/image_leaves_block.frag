// Each image is used only in the block that loads it.
#version 450
layout(binding=0) uniform sampler2D albedo;
layout(location=0) in vec2 uv; layout(location=0) out vec4 o;
void main() {
  o = textureLod(albedo, uv, 0.0);
  if (o.a < 0.25) o = textureLod(albedo, uv.yx, 1.0);
}
