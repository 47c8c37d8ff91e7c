static unsigned char a[100], b[100];
static int rows[2][101];
unsigned work(void) {
  int i, j, *above = rows[0], *row = rows[1], *t;
  for (i = 0; i < 100; i++) { a[i] = i * i >> 3 & 3; b[i] = i * 5 >> 2 & 3; }
  for (j = 0; j <= 100; j++) above[j] = j;
  for (i = 1; i <= 100; i++) {
    row[0] = i;
    for (j = 1; j <= 100; j++) {
      int d = above[j - 1] + (a[i - 1] != b[j - 1]);
      if (above[j] + 1 < d) d = above[j] + 1;
      if (row[j - 1] + 1 < d) d = row[j - 1] + 1;
      row[j] = d;
    }
    t = above; above = row; row = t;
  }
  return above[100];
}
