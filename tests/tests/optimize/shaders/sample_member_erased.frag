// The input block stays, since it turns on sample shading.
#version 450
layout(location=0) in B { sample vec4 c; } b;
layout(location=0) out vec4 o;
void main(){ vec4 unused = b.c; o = gl_FragCoord; }
