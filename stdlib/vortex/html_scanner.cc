#include "stdlib/vortex/html_scanner.h"

#include <utility>

namespace fw::stdlib::http {
namespace {

using enum HtmlScanner::State;

bool IsSpace(char byte) { return std::string_view(" \t\n\f\r").find(byte) != std::string::npos; }
bool EndsName(char byte) { return IsSpace(byte) || byte == '/' || byte == '>'; }
char Lower(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 32) : byte; }

}  // namespace

void HtmlScanner::Take(char byte) {
  byte = Lower(byte);
  switch (state_) {
    case kText:
      if (byte == '<') state_ = kTagOpen;
      break;
    case kTagOpen:
      element_ = content_ = byte;
      if (byte == '/' || (byte >= 'a' && byte <= 'z')) {
        state_ = kTagName;
      } else if (byte != '<') {
        state_ = byte == '!' || byte == '?' ? kDeclaration : kText;
      }
      break;
    case kDeclaration:
      content_ += byte;
      if (content_ == "!--") state_ = kComment;
      if (byte == '>') state_ = kText;
      break;
    case kComment:
      content_ += byte;
      if (content_.ends_with("-->") || content_.ends_with("--!>")) state_ = kText;
      break;
    case kRawText: TakeInRawText(byte); break;
    case kBeforeValue:
    case kUnquotedValue:
    case kQuotedValue: TakeInValue(byte); break;
    default: TakeInTag(byte);
  }
}

void HtmlScanner::TakeInTag(char byte) {
  const bool has_name = state_ == kAttributeName || state_ == kAfterAttributeName;
  if (byte == '>') {
    EndTag();
  } else if (EndsName(byte)) {
    state_ = has_name && byte != '/' ? kAfterAttributeName : kBetweenAttributes;
  } else if (state_ == kTagName) {
    element_ += byte;
  } else if (byte == '=' && has_name) {
    state_ = kBeforeValue;
  } else {
    if (std::exchange(state_, kAttributeName) != kAttributeName) attribute_.clear();
    attribute_ += byte;
  }
}

void HtmlScanner::TakeInValue(char byte) {
  if (state_ == kQuotedValue) {
    if (byte == quote_) state_ = kBetweenAttributes;
  } else if (byte == '>') {
    EndTag();
  } else if (state_ == kUnquotedValue) {
    if (IsSpace(byte)) state_ = kBetweenAttributes;
  } else if (!IsSpace(byte)) {
    quote_ = byte;
    state_ = byte == '"' || byte == '\'' ? kQuotedValue : kUnquotedValue;
  }
}

void HtmlScanner::TakeInRawText(char byte) {
  if (EndsName(byte)) {
    if (is_in_script_comment_ && content_.ends_with("<script")) is_in_inner_script_ = true;
    if (content_.ends_with("</" + element_) && !std::exchange(is_in_inner_script_, false)) {
      element_.insert(0, "/");
      state_ = kTagName;
      return TakeInTag(byte);
    }
  }
  content_ += byte;
  if (element_ == "script" && content_.ends_with("<!--")) is_in_script_comment_ = true;
  if (content_.ends_with("-->")) is_in_script_comment_ = is_in_inner_script_ = false;
}

void HtmlScanner::EndTag() {
  state_ = element_ == "script" || element_ == "style" ? kRawText : kText;
  content_.clear();
  is_in_script_comment_ = false;
}

}  // namespace fw::stdlib::http
