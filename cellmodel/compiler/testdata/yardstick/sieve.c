static unsigned char composite[20000];
unsigned work(void) {
  unsigned count = 0; int i, j;
  for (i = 2; i < 20000; i++)
    if (!composite[i]) { count++; for (j = 2 * i; j < 20000; j += i) composite[j] = 1; }
  return count;
}
