static int gcd(int a, int b) { while (b != 0) { int t = a % b; a = b; b = t; } return a; }
unsigned work(void) {
  unsigned total = 0; int i, n;
  for (i = 1; i < 400; i++) {
    total += gcd(i * 7919, 1000000 - i * 13);
    for (n = i * 104729; n > 0; n /= 10) total += n % 10;
  }
  return total;
}
