// The image passes data across a barrier, so it is Coherent.
kernel void k(read_write image2d_t im, global float4 *o) {
  int x = get_local_id(0);
  write_imagef(im, (int2)(x, 0), (float4)(x));
  barrier(CLK_IMAGE_MEM_FENCE);
  o[x] = read_imagef(im, (int2)(x ^ 63, 0));
}
