// C functions of each shape that a `decl` can have.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  float y;
  int8_t flag;
  double x;
} Point;

typedef struct {
  const char* title;
  Point corner;
  int32_t sides[3];
  bool is_open;
} Shape;

int8_t negate(int8_t n) { return (int8_t)-n; }
bool is_odd(int64_t n) { return n & 1; }

double mix(int8_t a, double b, int32_t c, float d, int64_t e, bool f, int32_t g, int64_t h) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

int64_t spill(int a, int b, int c, int d, int e, int f, int g, int8_t h) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

void advance(int8_t* small, int64_t* large, float* single, bool* flag) {
  *small -= 3;
  *large *= 2;
  *single += 0.5f;
  *flag = !*flag;
}

void skip_word(const char** text) { *text = strchr(*text, ' '); }

Point mirror(Point p) { return (Point){(float)p.x, (int8_t)-p.flag, p.y}; }

int32_t perimeter(Shape s) { return s.sides[0] + s.sides[1] + s.sides[2] + (int)strlen(s.title); }

void grow(Shape* s) {
  s->title = "grown";
  s->corner.x += 1;
  s->sides[2] *= 2;
  s->is_open = true;
}

void square(int32_t* numbers, int count) {
  for (int i = 0; i < count; ++i) numbers[i] *= numbers[i];
}

void announce(int n) { printf("C says %d\n", n); }
