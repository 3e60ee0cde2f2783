// Encodes three bytes for each work-item, in one of two alphabets.
constant char STANDARD[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

kernel void base64(global const uchar *in, uint length, global char4 *out, uchar for_urls) {
  constant char *alphabet = for_urls ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_" : STANDARD;
  uint start = get_global_id(0) * 3, left = length - start;
  union { uint word; uchar bytes[4]; } group = {0};
  for (uint k = 0; k < min(left, 3u); k++)
    group.bytes[2 - k] = in[start + k];
  char digits[4] = "====";
  for (uint k = 0; k <= min(left, 3u); k++)
    digits[k] = alphabet[group.word >> (18 - 6 * k) & 63];
  out[get_global_id(0)] = vload4(0, digits);
}
