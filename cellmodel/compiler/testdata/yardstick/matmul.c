static double a[32][32], b[32][32], c[32][32];
unsigned work(void) {
  int i, j, k; double x = 0, trace = 0; union { double d; unsigned u[2]; } bits;
  for (i = 0; i < 32; i++) for (j = 0; j < 32; j++) { a[i][j] = x; x += 0.25; b[j][i] = 3 - x; }
  for (i = 0; i < 32; i++)
    for (j = 0; j < 32; j++) { double s = 0; for (k = 0; k < 32; k++) s += a[i][k] * b[k][j]; c[i][j] = s; }
  for (i = 0; i < 32; i++) trace -= c[i][i];
  bits.d = trace;
  return bits.u[0];
}
