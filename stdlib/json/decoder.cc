#include "stdlib/json/decoder.h"

#include <bitset>
#include <boost/json/basic_parser_impl.hpp>

#include "runtime/base/utf8.h"
#include "runtime/object/heap.h"
#include "stdlib/json/handler.h"
#include "stdlib/json/node.h"
#include "stdlib/json/surrogates.h"
#include "stdlib/json/syntax_errors.h"
#include "stdlib/typed/builder.h"

namespace fw::stdlib {
namespace {

using boost::json::error_code;
using std::string_view;

// Boost's parser calls this for each token.
class Events : public JsonHandler {
 public:
  explicit Events(AnyList* results) : builder(results) {}

  bool on_object_begin(error_code& error) {
    is_object_[++depth_] = true;
    return Check(builder.OpenObject(), error);
  }
  bool on_array_begin(error_code& error) {
    is_object_[++depth_] = false;
    return Check(builder.OpenList(), error);
  }
  bool on_object_end(size_t, error_code& error) {
    --depth_;
    return Check(builder.CloseObject(), error);
  }
  bool on_array_end(size_t, error_code& error) {
    --depth_;
    return Check(builder.CloseList(), error);
  }

  bool on_key_part(Piece part, size_t, error_code&) { return Gather(part); }
  bool on_string_part(Piece part, size_t, error_code&) { return Gather(part); }
  [[gnu::always_inline]] bool on_key(Piece last, size_t size, error_code& error) {
    return Check(builder.Key(Whole(last, size)), error) && (has_key = true);
  }
  bool on_string(Piece last, size_t size, error_code& error) {
    return Check(builder.Text(Whole(last, size)), error);
  }

  bool on_null(error_code& error) { return Check(builder.Null(), error); }
  bool on_bool(bool value, error_code& error) { return Check(builder.Bool(value), error); }
  bool on_int64(int64_t value, Piece digits, error_code& error) {
    const bool is_minus_zero = value == 0 && digits.starts_with('-');
    return Check(is_minus_zero ? builder.Digits(digits) : builder.Integer(value), error);
  }
  bool on_uint64(uint64_t, Piece digits, error_code& error) {
    return Check(builder.Digits(digits), error);
  }
  // Boost's own value may be off in the last digit.
  bool on_double(double, Piece digits, error_code& error) {
    return Check(builder.Digits(digits), error);
  }

  [[nodiscard]] bool is_in_object() const { return is_object_[depth_]; }

  typed::Builder builder;
  bool has_key = false;

 private:
  // Boost requires an error from a handler that stops it. The builder has the reason.
  [[gnu::always_inline]] bool Check(bool fits, error_code& error) {
    has_key = false;
    if (!fits) [[unlikely]] {
      error = boost::json::error::syntax;
    }
    return fits;
  }

  bool Gather(string_view part) {
    parts_ += part;
    return true;
  }

  // `size` counts the parts before `last` too.
  string_view Whole(string_view last, size_t size) {
    if (last.size() == size) [[likely]] {
      return last;
    }
    whole_.swap(parts_ += last);
    parts_.clear();
    return whole_;
  }

  std::string parts_;  // Of a string that has escapes.
  std::string whole_;
  size_t depth_ = 0;
  std::bitset<kMaxJsonDepth + 1> is_object_;
};

struct Failure {
  std::string message;  // Empty if there was none.
  bool is_of_syntax = false;
};

Failure DecodeStrictly(string_view text, AnyList* results) {
  boost::json::basic_parser<Events> parser({.max_depth = kMaxJsonDepth}, results);
  error_code error;
  const size_t read = parser.write_some(false, text.data(), text.size(), error);
  if (!error && read == text.size()) return {};
  const Events& events = parser.handler();
  if (events.builder.reason().empty()) {
    const JsonStop stop{text, read, events.is_in_object(), events.has_key};
    return {.message = ExplainStop(stop, error).Describe(), .is_of_syntax = true};
  }
  return {fmt::format("Invalid JSON at line {}: {}", LineAt(text, read), events.builder.Problem())};
}

}  // namespace

ErrResult* DecodeJson(Context& cx, string_view text, AnyList* results) {
  if (text.starts_with(utf8::kByteOrderMark)) text.remove_prefix(utf8::kByteOrderMark.size());
  constexpr size_t kUsualHeapPerByte = 2;
  const heap::Batch values(kUsualHeapPerByte * text.size());
  Failure failure = DecodeStrictly(text, results);
  // Boost refuses lone surrogates. They are rare, so they are looked for only now.
  if (failure.is_of_syntax) {
    results->Erase(0, results->length);
    if (const std::string mended = WithoutLoneSurrogates(text); mended != text)
      failure = DecodeStrictly(mended, results);
  }
  return failure.message.empty() ? ErrResult::Ok(cx) : ErrResult::Invalid(cx, failure.message);
}

}  // namespace fw::stdlib
