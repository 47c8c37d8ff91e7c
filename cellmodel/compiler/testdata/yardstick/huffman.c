struct reader { const unsigned char *in; int at; unsigned bits; int count; };
static unsigned char input[4000];
static short counts[8] = {0, 0, 1, 2, 4, 4, 6, 4}, symbols[21];
static int bit(struct reader *r) {
  int b;
  if (r->count == 0) { r->bits = r->in[r->at++]; r->count = 8; }
  b = r->bits & 1; r->bits >>= 1; r->count--;
  return b;
}
static int decode(struct reader *r) {
  int code = 0, first = 0, index = 0, length;
  for (length = 1; length < 8; length++) {
    int n = counts[length];
    code |= bit(r);
    if (code - n < first) return symbols[index + code - first];
    index += n; first = (first + n) << 1; code <<= 1;
  }
  return -1;
}
unsigned work(void) {
  unsigned s = 1, h = 0; int i; struct reader r = {input, 0, 0, 0};
  for (i = 0; i < 4000; i++) { s = s * 69069 + 1; input[i] = s >> 24; }
  for (i = 0; i < 21; i++) symbols[i] = i * 3;
  while (r.at < 2000) h = h * 5 + decode(&r);
  return h;
}
