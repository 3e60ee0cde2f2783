kernel void k(global int *o, global int *in) {
  local int l[2];
  l[0] = 1;
  int *p = in[0] < 0 ? (int *)l : (int *)o;
  o[0] = to_local(p) != 0;
}
