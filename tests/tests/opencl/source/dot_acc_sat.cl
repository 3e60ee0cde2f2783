kernel void k(global int *o, global int *in) { o[0] = dot_acc_sat_4x8packed_ss_int(in[0], in[1], in[2]); }
