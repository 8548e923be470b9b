// Follows HTML as a browser's tokenizer does, far enough to tell where the next byte would land.
//
// Only <script> and <style> hold raw text here. To read the likes of <title> as markup errs on the
// strict side, and inside <svg> it is markup.

#pragma once

#include <string>
#include <string_view>

namespace fw::stdlib::http {

class HtmlScanner {
 public:
  enum class State {
    kText,
    kTagOpen,
    kTagName,
    kBetweenAttributes,
    kAttributeName,
    kAfterAttributeName,
    kBeforeValue,
    kUnquotedValue,
    kQuotedValue,
    kDeclaration,
    kComment,
    kRawText,
  };

  void Take(char byte);

  [[nodiscard]] State state() const { return state_; }
  // The latest of each, in lower case. An end tag's name starts with '/'.
  [[nodiscard]] std::string_view element() const { return element_; }
  [[nodiscard]] std::string_view attribute() const { return attribute_; }

 private:
  void TakeInTag(char byte);
  void TakeInValue(char byte);
  void TakeInRawText(char byte);
  void EndTag();

  State state_ = State::kText;
  std::string element_;
  std::string attribute_;
  std::string content_;  // Of the comment, declaration or raw text so far.
  char quote_ = 0;
  bool is_in_script_comment_ = false;
  bool is_in_inner_script_ = false;  // After "<!--<script>", a "</script>" does not end the script.
};

}  // namespace fw::stdlib::http
