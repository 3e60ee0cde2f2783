// Several steps of the heat equation on a periodic 8x8 tile, in two halves of local memory.
__attribute__((reqd_work_group_size(8, 8, 1)))
kernel void heat(global float *grid, float rate, int steps) {
  local float even[8][8], odd[8][8];
  int x = get_local_id(0), y = get_local_id(1);
  local float (*now)[8] = even, (*next)[8] = odd;
  now[y][x] = grid[y * 8 + x];
  while (steps--) {
    barrier(CLK_LOCAL_MEM_FENCE);
    float around = now[(y + 7) % 8][x] + now[(y + 1) % 8][x] + now[y][(x + 7) % 8] + now[y][(x + 1) % 8];
    next[y][x] = now[y][x] + rate * (around - 4 * now[y][x]);
    local float (*swap)[8] = now;
    now = next;
    next = swap;
  }
  grid[y * 8 + x] = now[y][x];
}
