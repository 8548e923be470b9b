#include "cmd/flowwing/build/bundle.h"

#include "cmd/flowwing/commands.h"
#include "runtime/object/slot.h"

namespace fw::cmd {
namespace {

namespace fs = std::filesystem;

// A bundle is a run of entries: one of these, then a key and a value, each after its size.
enum class Entry : char { kScript = 's', kLibrary = 'l', kText = 't', kBring = 'b' };

// A `bring` leads to a file's name, or to this and a standard module's.
constexpr char kStandard = '\0';

std::string KeyOfBring(std::string_view target, bool is_path, const fs::path& directory) {
  return fmt::format("{}{}{:d}{}", directory.string(), '\0', is_path, target);
}

void Append(std::string& bytes, Entry entry, std::string_view key, std::string_view value = {}) {
  bytes += static_cast<char>(entry);
  for (const std::string_view text : {key, value}) {
    const size_t size = text.size();
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(text);
  }
}

std::string_view Take(std::string_view& bytes, size_t size) {
  if (size > bytes.size()) throw UsageError("this program's script is damaged");
  return std::exchange(bytes, bytes.substr(size)).substr(0, size);
}

std::string TakeText(std::string_view& bytes) {
  const auto size = Read<size_t>(Take(bytes, sizeof(size_t)).begin());
  return std::string(Take(bytes, size));
}

}  // namespace

std::string Bundle::Encode() const {
  std::string bytes;
  Append(bytes, Entry::kScript, script);
  for (const std::string& library : libraries) Append(bytes, Entry::kLibrary, library);
  for (const auto& [name, text] : texts) Append(bytes, Entry::kText, name, text);
  for (const auto& [bring, found] : brings) Append(bytes, Entry::kBring, bring, found);
  return bytes;
}

Bundle Bundle::Decode(std::string_view bytes) {
  Bundle bundle;
  while (!bytes.empty()) {
    const Entry entry{Take(bytes, 1)[0]};
    std::string key = TakeText(bytes);
    std::string value = TakeText(bytes);
    switch (entry) {
      case Entry::kScript: bundle.script = std::move(key); break;
      case Entry::kLibrary: bundle.libraries.push_back(std::move(key)); break;
      case Entry::kText: bundle.texts[key] = std::move(value); break;
      case Entry::kBring: bundle.brings[key] = std::move(value); break;
    }
  }
  return bundle;
}

frontend::Location Bundle::Locate(std::string_view target, bool is_path, const fs::path& directory,
                                  std::span<const StandardModule> modules) {
  const std::string& found = brings[KeyOfBring(target, is_path, directory)];
  if (!found.starts_with(kStandard)) return {found};
  return {.standard = frontend::FindStandardModule(found.substr(1), modules)};
}

const std::string& Recorder::NameOf(const fs::path& file) {
  return names_.emplace(Identify(file), file).first->second;
}

frontend::Location Recorder::Locate(std::string_view target, bool is_path,
                                    const fs::path& directory,
                                    std::span<const StandardModule> modules) {
  frontend::Location location = Files::Locate(target, is_path, directory, modules);
  std::string& found = bundle_.brings[KeyOfBring(target, is_path, directory)];
  if (location.standard != nullptr) found = kStandard + std::string(location.standard->name);
  if (!location.file.empty()) location.file = found = NameOf(location.file);
  return location;
}

Source Recorder::Read(const fs::path& file) {
  Source source = Files::Read(file);
  bundle_.texts[NameOf(source.name())] = source.text();
  return source;
}

}  // namespace fw::cmd
