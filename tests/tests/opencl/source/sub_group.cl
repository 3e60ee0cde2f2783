kernel void k(global float *o) { o[get_global_id(0)] = sub_group_reduce_add(o[get_global_id(0)]); }
kernel void size(global uint *o) { o[0] = get_sub_group_size(); }
