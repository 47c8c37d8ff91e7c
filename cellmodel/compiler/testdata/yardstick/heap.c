static int heap[1000], size;
static void push(int x) {
  int i = size++;
  while (i > 0 && heap[(i - 1) / 2] > x) { heap[i] = heap[(i - 1) / 2]; i = (i - 1) / 2; }
  heap[i] = x;
}
static int pop(void) {
  int top = heap[0], x = heap[--size], i = 0, child;
  while ((child = 2 * i + 1) < size) {
    if (child + 1 < size && heap[child + 1] < heap[child]) child++;
    if (heap[child] >= x) break;
    heap[i] = heap[child]; i = child;
  }
  heap[i] = x;
  return top;
}
unsigned work(void) {
  unsigned s = 3, h = 0; int i;
  for (i = 0; i < 1000; i++) { s = s * 69069 + 1; push(s >> 12); }
  while (size > 0) h = h * 3 + pop();
  return h;
}
