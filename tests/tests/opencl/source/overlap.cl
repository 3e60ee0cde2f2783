kernel void k(global int *a, global int *b) { a[1] = a == b; }
