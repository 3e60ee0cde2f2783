// A bottom-up merge sort of one run for each work-item, back and forth between two buffers.
kernel void merge_sort(global int *restrict data, global int *restrict scratch, int n) {
  global int *from = data + get_global_id(0) * n, *to = scratch + get_global_id(0) * n, *home = from;
  for (int width = 1; width < n; width *= 2) {
    global int *out = to;
    for (int low = 0; low < n; low += 2 * width) {
      global const int *a = from + low, *a_end = from + min(low + width, n);
      global const int *b = a_end, *b_end = from + min(low + 2 * width, n);
      while (a < a_end && b < b_end)
        *out++ = *b < *a ? *b++ : *a++;
      while (a != a_end)
        *out++ = *a++;
      while (b != b_end)
        *out++ = *b++;
    }
    global int *swap = from;
    from = to;
    to = swap;
  }
  if (from != home)
    for (int i = 0; i < n; i++)
      home[i] = from[i];
}
