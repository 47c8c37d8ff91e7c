static int column[9];
static int safe(int row, int c) {
  int r;
  for (r = 0; r < row; r++) { int d = column[r] - c; if (d == 0 || d == row - r || d == r - row) return 0; }
  return 1;
}
static unsigned place(int row, int n) {
  unsigned count = 0; int c;
  if (row == n) return 1;
  for (c = 0; c < n; c++) if (safe(row, c)) { column[row] = c; count += place(row + 1, n); }
  return count;
}
unsigned work(void) { return place(0, 7); }
