#include "runtime/object/native.h"

namespace fw {

Native& Module::Add(Native native, std::string_view name,
                    std::span<const std::string_view> parameters,
                    const std::vector<std::string>& types, std::string_view results) {
  std::string& text = native.declaration;
  text.append("fun ").append(name).append("(");
  for (size_t i = 0; i < parameters.size(); ++i) {
    const size_t name_end = std::min(parameters[i].find(' '), parameters[i].size());
    text.append(i == 0 ? "" : ", ").append(parameters[i].substr(0, name_end));
    text.append(": ").append(types[i]).append(parameters[i].substr(name_end));
  }
  text.append(") -> ").append(results).append(" decl");
  return natives_.emplace_back(std::move(native));
}

}  // namespace fw
