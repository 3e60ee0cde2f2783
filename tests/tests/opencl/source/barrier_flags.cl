void sync(cl_mem_fence_flags f) { barrier(f); }
kernel void k(global int *o) { local int s[64]; int x = get_local_id(0); s[x] = x; sync(CLK_LOCAL_MEM_FENCE); o[x] = s[63 - x]; }
