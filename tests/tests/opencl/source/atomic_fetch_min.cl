kernel void k(global atomic_int *o, global int *in) { atomic_fetch_min(o, in[0]); }
