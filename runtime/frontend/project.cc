#include "runtime/frontend/project.h"

#include <system_error>

#include "runtime/syntax/lexer.h"

namespace fw::frontend {

namespace fs = std::filesystem;

void Overlay::Put(const fs::path& file, std::string text) {
  texts_[Identify(file)] = std::move(text);
}

std::string_view Overlay::TextOf(const fs::path& file) {
  const std::string identity = Identify(file);
  auto found = texts_.find(identity);
  if (found == texts_.end()) found = texts_.emplace(identity, Files::Read(file).text()).first;
  return found->second;
}

Source Overlay::Read(const fs::path& file) { return {file, std::string(TextOf(file))}; }

std::string Overlay::Identify(const fs::path& file) {
  const auto [known, is_new] = identities_.try_emplace(file);
  if (is_new) known->second = Files::Identify(file);
  return known->second;
}

Location Overlay::Locate(std::string_view target, bool is_path, const fs::path& directory,
                         std::span<const StandardModule> modules) {
  const auto [known, is_new] = locations_.try_emplace({std::string(target), is_path, directory});
  Location& location = known->second;
  if (!is_new) return location;
  location = Files::Locate(target, is_path, directory, modules);
  if (location.standard != nullptr || !location.file.empty()) return location;
  // A file that has never been saved is found only where it is first looked for.
  const fs::path unsaved =
      (directory / std::string(target).append(is_path ? "" : "-module.fw")).lexically_normal();
  if (texts_.contains(unsaved)) location.file = unsaved;
  return location;
}

bool MayBeBrought::operator()(const Source& source) {
  try {
    for (const fs::path& script : list_scripts_ ? list_scripts_() : std::vector<fs::path>())
      AddNamesIn(script);
    list_scripts_ = nullptr;
  } catch (const std::system_error&) {
    return true;  // A folder has changed meanwhile, so there is no telling.
  }
  const fs::path file = source.name();
  return file.stem().native().ends_with("-module") || names_.contains(file.filename());
}

// A pipe cannot be read a second time.
void MayBeBrought::AddNamesIn(const fs::path& script) {
  try {
    if (!fs::is_regular_file(script)) return;
    const Source source = files_.Read(script);
    Diagnostics ignored;
    for (const syntax::Token& token : syntax::Lex(source, {}, ignored).tokens) {
      if (token.kind != syntax::TokenKind::kStringLiteral) continue;
      const std::string_view text = source.Text({token.span.begin + 1, token.span.end - 1});
      names_.emplace(text.substr(text.rfind('/') + 1));
    }
  } catch (const std::system_error&) {
    return;  // What cannot be read cannot be run, and so brings nothing.
  }
}

Analysis::Analysis(Files& files, std::span<const StandardModule> modules)
    : analyzer(types, modules, StandardCode::kUsed) {
  analyzer.UseFiles(files);
}

const sema::Unit* Analysis::Check(const fs::path& file) {
  try {
    return &analyzer.CheckOnce(file, errors);
  } catch (const std::system_error&) {
    return nullptr;
  }
}

}  // namespace fw::frontend
