static unsigned char code[] = {0, 0, 0, 200, 5, 3, 4, 2, 0, 7, 1, 4, 0, 1, 6, 5, 7, 4, 4, 8};
unsigned work(void) {
  int stack[16], top = -1, pc = 0, t, round; unsigned total = 0;
  for (round = 0; round < 5; round++, pc = 0, top = -1)
    for (;;) {
      switch (code[pc++]) {
      case 0: stack[++top] = code[pc++]; continue;
      case 1: top--; stack[top] += stack[top + 1]; continue;
      case 2: stack[top] = stack[top] * 3 & 0xffff; continue;
      case 3: total += stack[top--]; continue;
      case 4: t = stack[top]; stack[top] = stack[top - 1]; stack[top - 1] = t; continue;
      case 5: stack[top + 1] = stack[top]; top++; continue;
      case 6: top--; stack[top] -= stack[top + 1]; continue;
      case 7: pc = stack[top--] ? code[pc] : pc + 1; continue;
      }
      total += stack[top];
      break;
    }
  return total;
}
