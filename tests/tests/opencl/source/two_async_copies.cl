kernel void k(global int *o, global int *in) {
  local int a[8];
  event_t e = async_work_group_copy(a, in, in[7] + 1, 0);
  wait_group_events(1, &e);
  e = async_work_group_copy(o, a, in[7] + 1, 0);
  wait_group_events(1, &e);
}
