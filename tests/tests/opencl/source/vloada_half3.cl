kernel void k(global float *o, global half *in) { vstore3(vloada_half3(1, in), 0, o); }
