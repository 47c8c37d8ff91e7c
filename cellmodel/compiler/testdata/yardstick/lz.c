static unsigned char text[6000];
static unsigned short head[1024], previous[6000];
static int match(const unsigned char *a, const unsigned char *b, int most) {
  int n = 0;
  while (n < most && a[n] == b[n]) n++;
  return n;
}
unsigned work(void) {
  unsigned s = 7, total = 0; int i;
  for (i = 0; i < 6000; i++) { s = s * 69069 + 1; text[i] = i > 40 && s >> 29 ? text[i - 37] : 'a' + (s >> 20 & 7); }
  for (i = 1; i < 5900;) {
    int h = (text[i] << 6 ^ text[i + 1] << 3 ^ text[i + 2]) & 1023, best = 2, chain = 8, at = head[h];
    previous[i] = at; head[h] = i;
    for (; at != 0 && chain > 0; at = previous[at], chain--) {
      int n = match(text + at, text + i, 64);
      if (n > best) best = n;
    }
    total = total * 3 + best;
    i += best > 2 ? best : 1;
  }
  return total;
}
