inline int twice(int x) { return 2 * x; }
extern inline int thrice(int x) { return 3 * x; }
inline __attribute__((noinline)) int apart(int x) { return 4 * x; }
static __inline int own(int x) { return 5 * x; }
kernel void k(global int *o, global int *in) { o[0] = twice(*in); o[1] = thrice(*in); o[2] = apart(*in); o[3] = own(*in); }
