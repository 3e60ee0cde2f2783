// The sum is rounded, however the module says that it allows no fast math.
kernel void k(global float *f) { f[1] = (f[0] + 12582912.0f) - 12582912.0f; }
