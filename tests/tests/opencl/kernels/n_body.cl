// The pull of all bodies on each, a tile at a time.
typedef struct { float3 position; float mass; } Body;

float3 pull(Body on, Body by, float softening) {
  float3 d = by.position - on.position;
  float inverse = rsqrt(dot(d, d) + softening);
  return d * (by.mass * inverse * inverse * inverse);
}

kernel void n_body(global const Body *bodies, global float *forces, local Body *tile, float softening) {
  Body own = bodies[get_global_id(0)];
  float3 sum = 0;
  for (size_t first = 0; first < get_global_size(0); first += get_local_size(0)) {
    tile[get_local_id(0)] = bodies[first + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (local const Body *other = tile; other < tile + get_local_size(0); other++)
      sum += pull(own, *other, softening);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  vstore3(sum, get_global_id(0), forces);
}
