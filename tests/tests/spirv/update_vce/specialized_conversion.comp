// A specialized UConvert takes SPIR-V 1.4, not a vendor's extension.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const uint N = 4;
const uint64_t M = uint64_t(N);
layout(binding = 0) buffer B { uint64_t o; };
void main() { o = M; }
