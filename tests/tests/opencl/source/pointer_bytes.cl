kernel void k(global int *o, global int *in) { union { global int *p; uint n; } u; u.p = in; o[0] = u.n; }
