kernel void k(global int *o, global const int *extra) { o[0] = extra ? extra[0] : 7; }
