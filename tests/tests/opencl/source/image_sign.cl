kernel void k(global int *o, read_only image1d_buffer_t s, read_only image1d_buffer_t u) {
  o[0] = read_imagei(s, 0).x + read_imageui(u, 0).x;
}
