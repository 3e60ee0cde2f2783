// A Sobel filter and a median filter on RGBA bytes.
constant int SOBEL[2][3][3] = {{{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}, {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}}};

uchar4 pixel(global const uchar4 *image, int2 at, int2 size) {
  at = clamp(at, (int2)(0), size - 1);
  return image[at.y * size.x + at.x];
}

kernel void sobel(global const uchar4 *image, global uchar4 *edges, int2 size) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  int4 sums[2] = {0, 0};
  for (int axis = 0; axis < 2; axis++)
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++)
        sums[axis] += SOBEL[axis][dy + 1][dx + 1] * convert_int4(pixel(image, at + (int2)(dx, dy), size));
  edges[at.y * size.x + at.x] = convert_uchar4_sat((abs(sums[0]) + abs(sums[1])) / 4);
}

kernel void median(global const uchar4 *image, global uchar *reds, int2 size) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  uchar window[9];
  for (int k = 0; k < 9; k++) {
    uchar red = pixel(image, at + (int2)(k % 3 - 1, k / 3 - 1), size).x, *slot = window + k;
    for (; slot > window && slot[-1] > red; slot--)
      *slot = slot[-1];
    *slot = red;
  }
  reds[at.y * size.x + at.x] = window[4];
}
