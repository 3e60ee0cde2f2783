// Sorts each workgroup's pairs by key, in local memory.
typedef struct { float key; ushort id; uchar tag; } Pair;

void order(local Pair *a, local Pair *b, bool ascending) {
  if ((a->key > b->key) == ascending) {
    Pair held = *a;
    *a = *b;
    *b = held;
  }
}

kernel void bitonic_sort(global Pair *pairs, local Pair *tile) {
  uint t = get_local_id(0), n = get_local_size(0);
  tile[t] = pairs[get_global_id(0)];
  for (uint size = 2; size <= n; size <<= 1)
    for (uint stride = size >> 1; stride; stride >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if ((t ^ stride) > t)
        order(&tile[t], &tile[t ^ stride], (t & size) == 0);
    }
  barrier(CLK_LOCAL_MEM_FENCE);
  pairs[get_global_id(0)] = tile[t];
}
