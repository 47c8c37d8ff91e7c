struct particle { float x, y, vx, vy; int bounces; };
static struct particle all[200];
static void step(struct particle *p) {
  p->vy -= 0.25f; p->x += p->vx; p->y += p->vy;
  if (p->y < 0) { p->y = -p->y; p->vy = -p->vy; p->bounces++; }
  if (p->x > 500 || p->x < 0) p->vx = -p->vx;
}
unsigned work(void) {
  unsigned h = 0; int i, t;
  for (i = 0; i < 200; i++) { all[i].x = i; all[i].y = i & 31; all[i].vx = (i & 15) - 7; }
  for (t = 0; t < 25; t++) for (i = 0; i < 200; i++) step(&all[i]);
  for (i = 0; i < 200; i++) h = h * 7 + all[i].bounces + (int)all[i].x;
  return h;
}
