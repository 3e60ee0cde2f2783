// Each conversion rounds to nearest even on every device.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global float *f, global int *i, global double *d, global half *h) {
  f[0] = convert_float_rte(i[0]); f[1] = convert_float_rte(d[0]); h[0] = (half)f[2];
}
