// The shader passes on the payload that it was given, which only its location names.
#version 460
#extension GL_NV_ray_tracing : require
layout(binding = 0) uniform accelerationStructureNV scene;
layout(location = 3) rayPayloadInNV vec4 given;
void main() { traceNV(scene, 0, 0xff, 0, 0, 0, vec3(0), 0.0, vec3(1), 100.0, 3); }
