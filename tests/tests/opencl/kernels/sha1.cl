// The SHA-1 of one message of under 56 bytes for each work-item.
kernel void sha1(global const uchar *text, global const uint2 *spans, global uint *digests) {
  uint2 span = spans[get_global_id(0)];
  uint w[80] = {0}, h[5] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0};
  uchar *bytes = (uchar *)w;
  for (uint i = 0; i < span.y; i++)
    bytes[i] = text[span.x + i];
  bytes[span.y] = 0x80;
  for (int i = 0; i < 14; i++)
    w[i] = as_uint(as_uchar4(w[i]).wzyx);
  w[15] = span.y * 8;
  for (int i = 16; i < 80; i++)
    w[i] = rotate(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1u);
  uint a = h[0], b = h[1], c = h[2], d = h[3], e = h[4];
  for (int i = 0; i < 80; i++) {
    uint f;
    switch (i / 20) {
    case 0: f = bitselect(d, c, b) + 0x5A827999; break;
    case 1: f = (b ^ c ^ d) + 0x6ED9EBA1; break;
    case 2: f = (b & c | b & d | c & d) + 0x8F1BBCDC; break;
    default: f = (b ^ c ^ d) + 0xCA62C1D6;
    }
    uint next = (a << 5 | a >> 27) + f + e + w[i];
    e = d, d = c, c = rotate(b, 30u), b = a, a = next;
  }
  uint last[5] = {a, b, c, d, e};
  for (int i = 0; i < 5; i++)
    digests[get_global_id(0) * 5 + i] = h[i] + last[i];
}
