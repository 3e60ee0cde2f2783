// Parses and evaluates one line of integer arithmetic for each work-item, with two stacks.
typedef struct { global const char *at, *end; } Cursor;
typedef struct { long values[8]; char operators[8]; int value_count, operator_count; } Stacks;

int peek(const Cursor *c) { return c->at < c->end ? *c->at : 0; }

int precedence(char op) {
  switch (op) {
  case '+': case '-': return 1;
  case '*': case '/': case '%': return 2;
  default: return 0;
  }
}

void reduce(Stacks *s) {
  long b = s->values[--s->value_count], *a = &s->values[s->value_count - 1];
  switch (s->operators[--s->operator_count]) {
  case '+': *a += b; break;
  case '-': *a -= b; break;
  case '*': *a *= b; break;
  case '/': *a /= b; break;
  case '%': *a %= b; break;
  }
}

kernel void calculator(global const char *text, constant uint *starts, global long *results) {
  size_t line = get_global_id(0);
  Cursor c = {text + starts[line], text + starts[line + 1]};
  Stacks s = {{0}};
  for (int next; (next = peek(&c));) {
    if (next >= '0' && next <= '9') {
      long number = 0;
      do
        number = number * 10 + *c.at++ - '0';
      while (peek(&c) >= '0' && peek(&c) <= '9');
      s.values[s.value_count++] = number;
      continue;
    }
    c.at++;
    if (next == ' ')
      continue;
    if (next != '(' && next != ')' && !precedence(next))
      goto fail;
    while (next != '(' && s.operator_count && precedence(s.operators[s.operator_count - 1]) >= max(precedence(next), 1))
      reduce(&s);
    if (next == ')')
      s.operator_count--;
    else
      s.operators[s.operator_count++] = next;
  }
  while (s.operator_count)
    reduce(&s);
  results[line] = s.values[0];
  return;
fail:
  results[line] = -(c.at - text);
}
