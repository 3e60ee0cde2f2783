inline int twice(int x) { return 2 * x; }
kernel void k(global int *o, global int *in) { o[0] = twice(in[0]); }
