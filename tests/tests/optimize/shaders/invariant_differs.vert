// `gl_Position` is computed by the same instructions with and without COLOR.
#version 450
invariant gl_Position;
layout(location = 0) in vec4 pos;
layout(location = 0) out vec4 tint;
void main() {
  vec4 p = pos, t = pos;
  for (int i = 0; i < 3; i++) {
    p *= 1.1;
#ifdef COLOR
    t = sin(t) * cos(t) + tan(t) * exp(t) - log(t) * sqrt(t) + atan(t) * asin(t);
#endif
  }
  gl_Position = p; tint = t;
}
