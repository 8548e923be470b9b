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

typedef struct {
  int64_t count;
  double weight;
} Load;

int8_t negate(int8_t n) { return (int8_t)-n; }
bool is_odd(int64_t n) { return n & 1; }

double mix(int8_t a, double b, int32_t c, float d, int64_t e, bool f, int32_t g, int64_t h) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

int64_t spill(int a, int b, int c, int d, int e, int f, int g, int8_t h) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

// The struct takes the last register for integers, or finds none left.
double last_register(double first, int a, int b, int c, int d, int e, Load load) {
  return first + 10 * (a + b + c + d + e) + 100 * load.count + 1000 * load.weight;
}

Shape after_an_address(float first, int a, int b, int c, int d, Load load) {
  return (Shape){"", {first, (int8_t)load.count, load.weight}, {a + b, c, d}, false};
}

double no_register(Load a, Load b, const char* c, int d, int e, Point f, Load g, double h) {
  return a.weight + 2 * b.count + 3 * strlen(c) + 4 * d + 5 * e + 6 * f.x + 7 * g.weight + 8 * h;
}

uint8_t half_as_much_again(uint8_t n) { return (uint8_t)(n + n / 2); }
int32_t widen(uint8_t n) { return n; }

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
