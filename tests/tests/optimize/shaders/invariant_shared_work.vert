// `gl_Position` is computed by the same instructions with and without COLOR, which shares its values, its branches
// and its helper.
#version 450
invariant gl_Position;
layout(location = 0) in vec4 pos;
layout(location = 1) in ivec2 cell;
layout(location = 0) out vec4 tint;
float scale;
void grow(inout float size) { size = size * 1.1 * 1.3; }
void main() {
  vec4 t = vec4(0.0);
  vec3 offset = pos.xyz - pos.wzy;
  int row = cell.x * 3, column = cell.x * cell.y;
  scale = length(offset);
  if (pos.x > 0.5) {
    scale += float(row + column);
#ifdef COLOR
    t = sin(pos) * cos(pos) + tan(pos) * exp(pos) - log(pos);
#endif
  }
  float size = scale;
  grow(size);
#ifdef COLOR
  t += vec4(offset, row) + float(column);
#endif
  gl_Position = pos * size;
  tint = t * 1.0;
}
