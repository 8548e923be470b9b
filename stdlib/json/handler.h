// What every handler of Boost's parser has: no limit on sizes, and the events that it ignores.

#pragma once

#include <boost/json/error.hpp>
#include <boost/json/string_view.hpp>
#include <cstddef>
#include <cstdint>

namespace fw::stdlib {

struct JsonHandler {
  using Piece = boost::json::string_view;

  static constexpr size_t max_object_size = SIZE_MAX;
  static constexpr size_t max_array_size = SIZE_MAX;
  static constexpr size_t max_key_size = SIZE_MAX;
  static constexpr size_t max_string_size = SIZE_MAX;

  static bool on_document_begin(boost::json::error_code&) { return true; }
  static bool on_document_end(boost::json::error_code&) { return true; }
  static bool on_number_part(Piece, boost::json::error_code&) { return true; }
  static bool on_comment_part(Piece, boost::json::error_code&) { return true; }
  static bool on_comment(Piece, boost::json::error_code&) { return true; }
};

}  // namespace fw::stdlib
