#include <sys/random.h>

#include <cmath>

#include "runtime/object/native.h"
#include "runtime/object/print.h"

namespace fw::stdlib {
namespace {

// Picks the overload for doubles.
template <double (*kFunction)(double)>
void DefUnary(Module& m, std::string_view name, Intrinsic intrinsic = Intrinsic::kNone) {
  m.Def<kFunction>(name, {"x"}).intrinsic = intrinsic;
}

double Pow(double base, double exponent) {
  return exponent == 2 ? base * base : std::pow(base, exponent);
}

double Atan2(double y, double x) { return std::atan2(y, x); }

double Hypot(double x, double y) { return std::hypot(x, y); }

Result<int64_t> Entropy() {
  int64_t bits = 0;
  if (getrandom(&bits, sizeof bits, 0) < 0) return Fail("The system gave no random seed.");
  return bits;
}

Result<> EmptyRange(int64_t low, int64_t high) {
  return Fail("Cannot pick a random integer from {} to {}: there is none.", low, high);
}

Result<> CrossedBounds(Dyn low, Dyn high) {
  const Str first = ToStr(low);
  const Str second = ToStr(high);
  return Fail("Cannot clamp between {} and {}.\nGive the lower bound first: clamp(x, low, high).",
              first.view(), second.view());
}

}  // namespace

void DefineMath(Module& m) {
  DefUnary<::fabs>(m, "_abs", Intrinsic::kAbs);
  DefUnary<::sqrt>(m, "sqrt", Intrinsic::kSqrt);
  DefUnary<::floor>(m, "floor", Intrinsic::kFloor);
  DefUnary<::ceil>(m, "ceil", Intrinsic::kCeil);
  DefUnary<::round>(m, "round");
  DefUnary<::exp>(m, "exp");
  DefUnary<::log>(m, "log");
  DefUnary<::log2>(m, "log2");
  DefUnary<::log10>(m, "log10");
  DefUnary<::sin>(m, "sin");
  DefUnary<::cos>(m, "cos");
  DefUnary<::tan>(m, "tan");
  DefUnary<::asin>(m, "asin");
  DefUnary<::acos>(m, "acos");
  DefUnary<::atan>(m, "atan");
  m.Def<Pow>("pow", {"base", "exponent"});
  m.Def<Atan2>("atan2", {"y", "x"});
  m.Def<Hypot>("hypot", {"x", "y"});
  m.Def<Entropy>("_entropy");
  m.Def<CrossedBounds>("_crossedBounds", {"low", "high"});
  m.Def<EmptyRange>("_emptyRange", {"low", "high"});
}

}  // namespace fw::stdlib
