kernel void k(global uchar *o, global const uchar *in, int n) {
  for (int i = 0; i < n; i++) o[i] = in[i] + 1;
}
