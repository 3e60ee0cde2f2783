kernel void k(global int *o, global int *in) {
  local int a[8], b[8];
  int i = get_local_id(0);
  local int *p = in[0] < 0 ? a : b;
  p[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  o[i] = p[7 - i];
}
