kernel void k(global int *o, global int *in) {
  o[0] = convert_int((char)in[0]);
  o[1] = convert_uint((uchar)in[0]);
  o[2] = convert_long(in[0]) >> 32;
  o[3] = convert_char_sat(in[1]);
  o[4] = convert_int_sat(in[0]);
  o[5] = convert_uchar_sat((uint)in[0]);
}
