// Each conversion rounds, although the next one undoes it.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global int *i, global double *d, global float *f) {
  i[1] = (int)(float)i[0];
  d[1] = (double)(float)d[0];
  f[1] = (float)(half)f[0];
}
