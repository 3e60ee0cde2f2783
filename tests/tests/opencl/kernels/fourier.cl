// A 16-point transform for each work-item, in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { double re, im; } Complex;

Complex times(Complex a, Complex b) { return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

kernel void fourier(global Complex *signals) {
  global Complex *signal = signals + 16 * get_global_id(0);
  Complex x[16];
  for (int i = 0, reversed = 0; i < 16; i++) {
    x[reversed] = signal[i];
    int bit = 8;
    for (; reversed & bit; bit >>= 1)
      reversed ^= bit;
    reversed |= bit;
  }
  for (int span = 1; span < 16; span *= 2)
    for (int i = 0; i < 16; i++) {
      if (i & span)
        continue;
      Complex turn;
      turn.im = sincos(-M_PI * (i % span) / span, &turn.re);
      Complex even = x[i], odd = times(turn, x[i + span]);
      x[i] = (Complex){even.re + odd.re, even.im + odd.im};
      x[i + span] = (Complex){even.re - odd.re, even.im - odd.im};
    }
  for (int i = 0; i < 16; i++)
    signal[i] = x[i];
}
