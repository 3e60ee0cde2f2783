// Below SPIR-V 1.6 the pipeline would have to ask for full subgroups, so the version stays.
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x=32) in;
layout(binding=0) buffer B{float o[];};
void main(){ coopmat<float,gl_ScopeSubgroup,16,16,gl_MatrixUseAccumulator> m=coopmat<float,gl_ScopeSubgroup,16,16,gl_MatrixUseAccumulator>(1.0); coopMatStore(m,o,0,16,0); }
