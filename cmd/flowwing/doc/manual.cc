#include "cmd/flowwing/doc/manual.h"

#include <re2/re2.h>

#include <map>

namespace fw::cmd::doc {

// The headings and the rows of tables on the pages that describe the library.
std::string_view ManualText();

namespace {

using frontend::Candidate;
using Notes = std::map<std::string, std::string>;

std::string Key(std::string_view module, std::string_view owner, std::string_view name) {
  return fmt::format("{}::{}.{}", module, owner, name);
}

// A row names things in its first cell. A name may leave out the module and the class of the one
// before it, and the first those of the table's header.
class Reader {
 public:
  Notes Read(re2::StringPiece text) && {
    const RE2 line(R"((.*)\n)");
    const RE2 row(R"(\| (`[^|]*)\| ?(.*?) ?\|)");
    for (std::string each, names, note; RE2::Consume(&text, line, &each);) {
      if (each.starts_with("#")) owner_.clear();
      if (each.starts_with("## ")) EnterSection(each.substr(3));
      if (RE2::FullMatch(each, row, &names, &note)) ReadRow(names, note);
    }
    notes_.merge(guesses_);
    return std::move(notes_);
  }

 private:
  void EnterSection(const std::string& title) {
    const bool is_module = title.find(' ') == std::string::npos;
    module_ = is_module ? title : sema::kBuiltinModule;
  }

  void ReadRow(re2::StringPiece names, std::string note) {
    RE2::GlobalReplace(&note, link_, R"(\1)");
    note += note.ends_with('.') ? "\n" : ".\n";
    std::string creates, module, owner, name, rest;
    while (RE2::FindAndConsume(&names, code_, &creates, &module, &owner, &name, &rest)) {
      if (!module.empty()) module_ = module;
      const bool is_class = !creates.empty() || (owner.empty() && rest.empty() && name[0] <= 'Z');
      if (!module.empty() || !owner.empty() || is_class) owner_ = is_class ? name : owner;
      if (!creates.empty()) notes_.emplace(Key(module_, name, "init"), note);
      const bool is_sure = creates.empty() && (!module.empty() || !owner.empty() || is_class);
      (is_sure ? notes_ : guesses_).emplace(Key(module_, owner, name), note);
      if (owner.empty() && !is_class) guesses_.emplace(Key(module_, owner_, name), note);
    }
  }

  const RE2 code_{R"(`(new )?(?:(\w+)::)?(?:(\w+)\.)?(\w+)([^`]*)`)"};
  const RE2 link_{R"(\[([^\[\]]*)\]\([\w.#/-]*\))"};
  std::string module_;
  std::string owner_;
  Notes notes_;
  Notes guesses_;  // They give way to a row that says so in full.
};

}  // namespace

std::string Explanation(const Candidate& candidate) {
  const Source* source = candidate.source;
  if ((source != nullptr && !source->is_standard()) || candidate.kind == Candidate::Kind::kModule)
    return frontend::Comment(candidate);
  static const Notes kNotes = Reader().Read({ManualText().data(), ManualText().size()});
  const std::string_view module =
      source != nullptr ? frontend::StandardName(*source) : sema::kBuiltinModule;
  const std::string_view owner = candidate.owner == sema::kTextOwner ? "" : candidate.owner;
  const auto found = kNotes.find(Key(module, owner.substr(owner.rfind(':') + 1), candidate.name));
  return found != kNotes.end() ? found->second : "";
}

}  // namespace fw::cmd::doc
