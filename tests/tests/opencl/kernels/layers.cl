// A dense layer with half-precision weights, and a softmax over each workgroup's row.
typedef enum { LINEAR, RELU, SIGMOID } Activation;

kernel void dense(global const float8 *inputs, global const half *weights, global const float *bias, global float *outputs,
                  int width, Activation activation) {
  int unit = get_global_id(0);
  float8 sums = 0;
  for (int k = 0; k < width / 8; k++)
    sums = mad(inputs[k], vload_half8(k, weights + unit * width), sums);
  float sum = dot(sums.lo, 1) + dot(sums.hi, 1) + bias[unit];
  outputs[unit] = activation == RELU ? fmax(sum, 0) : activation == SIGMOID ? 1 / (1 + exp(-sum)) : sum;
}

float combine(local float *scratch, float own, bool takes_max) {
  size_t t = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  scratch[t] = own;
  for (size_t span = get_local_size(0) / 2; span; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < span)
      scratch[t] = takes_max ? max(scratch[t], scratch[t + span]) : scratch[t] + scratch[t + span];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return *scratch;
}

kernel void softmax(global float *rows, local float *scratch) {
  float x = rows[get_global_id(0)], e = exp(x - combine(scratch, x, true));
  rows[get_global_id(0)] = e / combine(scratch, e, false);
}
