unsigned work(void) {
  unsigned long long s = 88172645463325252ull, h = 14695981039346656037ull; int i;
  for (i = 0; i < 4000; i++) { s ^= s << 13; s ^= s >> 7; s ^= s << 17; h = (h ^ s >> (i & 63)) * 1099511628211ull + s; }
  return h ^ h >> 32;
}
