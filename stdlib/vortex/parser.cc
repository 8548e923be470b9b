#include "stdlib/vortex/parser.h"

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <optional>
#include <utility>

#include "stdlib/vortex/headers.h"
#include "stdlib/vortex/multipart.h"

namespace fw::stdlib::http {
namespace {

namespace beast = boost::beast;
using beast::error_code;
using beast::http::error;
using beast::http::field;
using Text = beast::string_view;

// Copies what Beast finds into a Message.
template <bool kIsRequest>
class Collector final : public beast::http::basic_parser<kIsRequest> {
 public:
  Collector(Message& message, uint64_t upload_bytes)
      : message_(message), upload_bytes_(upload_bytes) {}

 private:
  void on_request_impl(beast::http::verb, Text method, Text target, int version,
                       error_code&) override {
    message_.method.append(method);
    message_.target.append(target);
    message_.is_http_1_0 = version == 10;
  }

  void on_response_impl(int status, Text, int, error_code&) override { message_.status = status; }

  void on_field_impl(field kind, Text name, Text value, error_code& failure) override {
    if (in_trailers_) return;
    // Beast would take a request with any other coding to have no body.
    if (kind == field::transfer_encoding &&
        (message_.is_http_1_0 || !beast::iequals(value, "chunked"))) {
      failure = error::bad_transfer_encoding;
    }
    if (kIsRequest && kind == field::host &&
        (std::exchange(has_host_, true) || !IsValidHost(value)))
      failure = error::bad_value;
    if (kind == field::expect) message_.expects_continue = beast::iequals(value, "100-continue");
    if (kind == field::content_type && upload_bytes_ > 0 && IsMultipartForm(value)) {
      message_.is_upload = true;
      this->body_limit(upload_bytes_);  // Beast checks the length once the head has ended.
    }
    AppendHeader(message_.headers, name, value);
  }

  void on_header_impl(error_code& failure) override {
    if (kIsRequest && !has_host_ && !message_.is_http_1_0) failure = error::bad_field;
    in_trailers_ = true;
    message_.keep_alive = this->keep_alive();
  }

  size_t on_body_impl(Text bytes, error_code&) override {
    message_.body.append(bytes);
    return bytes.size();
  }

  size_t on_chunk_body_impl(uint64_t, Text bytes, error_code& failure) override {
    return on_body_impl(bytes, failure);
  }

  void on_body_init_impl(const boost::optional<uint64_t>&, error_code&) override {}
  void on_chunk_header_impl(uint64_t, Text, error_code&) override {}
  void on_finish_impl(error_code&) override {}

  Message& message_;
  uint64_t upload_bytes_;
  bool has_host_ = false;
  bool in_trailers_ = false;
};

// Keeps a small buffer for the next message.
void Recycle(std::string& text) {
  if (text.capacity() > 2048) std::string().swap(text);
  text.clear();
}

template <bool kIsRequest>
class BeastParser final : public Parser {
 public:
  explicit BeastParser(Limits limits) : limits_(limits) { Reset(false); }

  void Reset(bool has_no_body) override {
    for (std::string* text : {&message.method, &message.target, &message.headers, &message.body})
      Recycle(*text);
    message.expects_continue = message.is_upload = false;
    head_bytes_ = 0;
    collector_.emplace(message, limits_.upload_bytes);
    collector_->header_limit(limits_.head_bytes);
    collector_->body_limit(limits_.body_bytes);
    collector_->skip(has_no_body);
  }

  Progress Parse(io::Buffer& input) override {
    while (!collector_->is_done() && !input.empty()) {
      const bool in_head = !collector_->is_header_done();
      // Beast asserts that when it looks again at a last chunk, all five bytes are there.
      if (!in_head && wanted_more_ && input.size() < 5) break;
      error_code failure;
      const size_t used = Feed(input.view(), failure);
      input.Consume(used);
      wanted_more_ = failure == error::need_more;
      // Beast's own limit starts afresh with each call, and does not cover chunks' lines.
      if (in_head) head_bytes_ += used;
      const size_t unparsed = wanted_more_ ? input.size() : 0;
      if ((in_head ? head_bytes_ : 0) + unparsed > limits_.head_bytes) return Progress::kTooLarge;
      if (!failure) continue;
      if (wanted_more_) break;
      const bool too_large = failure == error::header_limit || failure == error::body_limit;
      return too_large ? Progress::kTooLarge : Progress::kMalformed;
    }
    if (collector_->is_done()) return Progress::kComplete;
    return collector_->is_header_done() ? Progress::kInBody : Progress::kInHead;
  }

  bool CompleteAtEnd() override { return collector_->is_header_done() && collector_->need_eof(); }

 private:
  size_t Feed(std::string_view bytes, error_code& failure) {
    // Old clients send a spare line end after a body.
    if (!collector_->got_some() && (bytes[0] == '\r' || bytes[0] == '\n')) return 1;
    return collector_->put(boost::asio::const_buffer(bytes.data(), bytes.size()), failure);
  }

  Limits limits_;
  size_t head_bytes_ = 0;
  bool wanted_more_ = false;
  std::optional<Collector<kIsRequest>> collector_;
};

}  // namespace

std::unique_ptr<Parser> Parser::ForRequests(Limits limits) {
  return std::make_unique<BeastParser<true>>(limits);
}

std::unique_ptr<Parser> Parser::ForReplies(Limits limits) {
  return std::make_unique<BeastParser<false>>(limits);
}

std::string_view ReasonPhrase(int status) {
  const beast::http::status known = beast::http::int_to_status(status);
  return known == beast::http::status::unknown ? Text() : beast::http::obsolete_reason(known);
}

}  // namespace fw::stdlib::http
