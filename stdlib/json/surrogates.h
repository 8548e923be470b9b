// JSON may escape half of a surrogate pair, which UTF-8 cannot hold and Boost's parser refuses.

#pragma once

#include <string>
#include <string_view>

namespace fw::stdlib {

// JSON text with each such escape changed to U+FFFD's. No offset changes.
std::string WithoutLoneSurrogates(std::string_view original);

}  // namespace fw::stdlib
