// y = a * x + y
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
