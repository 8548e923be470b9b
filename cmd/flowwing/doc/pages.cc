#include "cmd/flowwing/doc/pages.h"

#include <algorithm>
#include <deque>
#include <sstream>

#include "cmd/flowwing/commands.h"
#include "cmd/flowwing/doc/manual.h"
#include "cmd/flowwing/files.h"
#include "runtime/frontend/outline.h"
#include "runtime/frontend/references.h"
#include "stdlib/modules.h"

namespace fw::cmd::doc {
namespace {

using frontend::Candidate;
using frontend::Outline;
using Item = frontend::OutlineItem;
using Items = std::vector<Item>;
using Kind = Candidate::Kind;

// Only lines that are too long are broken.
std::string Indented(const std::string& text, size_t indent) {
  constexpr size_t kWidth = 100;
  std::string indented;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    do {
      const size_t end =
          line.size() > kWidth - indent ? line.rfind(' ', kWidth - indent) : line.npos;
      indented.append(line.empty() ? 0 : indent, ' ').append(line, 0, end).append("\n");
      line.erase(0, end == line.npos ? end : end + 1);
    } while (!line.empty());
  }
  return indented;
}

// Those with the same comment, such as overloads, stand together above it. A blank line follows
// those that have none.
std::string Listing(const Items& items, size_t indent, const std::string& prefix = "") {
  constexpr size_t kCommentIndent = 4;
  std::string text;
  for (auto item = items.begin(); item != items.end(); ++item) {
    const std::string comment = Explanation(*item);
    text += std::string(indent, ' ') + frontend::Declaration(*item, prefix) + "\n";
    const bool is_last = item + 1 == items.end();
    if (!is_last && Explanation(item[1]) == comment) continue;
    text += comment.empty() && !is_last ? "\n" : Indented(comment, indent + kCommentIndent);
  }
  return text;
}

Items Public(Items items, const Outline& outline) {
  std::erase_if(items, [&](const Item& item) {
    return !outline.module_name.empty() && sema::IsPrivateName(item.name);
  });
  return items;
}

Items Called(std::string_view name, Items items) {
  std::erase_if(items, [&](const Item& item) { return item.name != name; });
  return items;
}

Candidate ModuleOf(const Outline& outline) {
  return {Kind::kModule, outline.module_name, &outline.source};
}

class Library {
 public:
  Library() {
    AddBuiltIn(sema::kListOwner, "[0].length");
    AddBuiltIn(sema::kMapOwner, "[0: 0].length");
    AddBuiltIn(sema::kTextOwner, "``.length");
    AddBuiltIn(sema::kBuiltinModule, "print");
  }

  std::string PageOn(std::string_view name) {
    if (name.empty()) return Contents();
    if (const size_t end = name.rfind("::"); end != name.npos) {
      const Outline* home = Open(name.substr(0, end));
      if (home == nullptr)
        throw UsageError(fmt::format("there is no module or file '{}'", name.substr(0, end)));
      return Find(name.substr(end + 2), *home);
    }
    std::string text = built_in_.contains(name) ? Listing(built_in_.at(name), 0) : "";
    if (const Outline* home = Open(name)) text += (text.empty() ? "" : "\n") + PageOn(*home);
    if (text.empty()) text = FindInStandard(name);
    return text.empty() ? FindInScripts(name) : text;
  }

  std::string PageOn(const Outline& outline) {
    const std::string heading = outline.module_name.empty()
                                    ? outline.source.name()
                                    : frontend::Declaration(ModuleOf(outline));
    return heading + "\n" + Indented(Explanation(ModuleOf(outline)), 4) + "\n" +
           Listing(Public(outline.items, outline), 0);
  }

  // A `type` is shown whole, so its parts are listed only if they have comments.
  std::string PageOn(const Item& type, const Outline& outline) {
    Items members = MembersOf(type, outline);
    if (!type.heading.starts_with("class"))
      std::erase_if(members, [](const Item& member) { return Explanation(member).empty(); });
    return Listing({type}, 0) + (members.empty() ? "" : "\n" + Listing(members, 2));
  }

 private:
  // The checker knows these, as what could take the place of the last name in `code`.
  void AddBuiltIn(std::string_view owner, const std::string& code) {
    const frontend::Insight insight = *Inspect(analyzer_, {"", code}, code.size());
    for (const Candidate& each : insight.candidates) built_in_[owner].push_back({each});
  }

  // Null if there is no such module or file.
  const Outline* Open(std::string_view name) {
    std::error_code ignored;
    const bool is_path =
        name.ends_with(".fw") || name.ends_with(".fg") ||
        (name.find_first_of("./") != name.npos && std::filesystem::is_regular_file(name, ignored));
    const auto [file, standard] = frontend::Files().Locate(name, is_path, "", stdlib::Modules());
    if (standard != nullptr) return &Open(*standard);
    if (file.empty()) return nullptr;
    const Outline& outline = outlines_.emplace_back(ReadSource(file));
    if (outline.errors.count() == 0) return &outline;
    std::string errors = outline.errors.Render(/*colour=*/false);
    errors.pop_back();
    throw std::runtime_error(errors);
  }

  const Outline& Open(const StandardModule& module) {
    Module natives;
    return outlines_.emplace_back(frontend::SourceOf(module, natives));
  }

  std::vector<const Outline*> StandardModules() {
    std::vector<const Outline*> all;
    for (const StandardModule& module : stdlib::Modules()) {
      if (module.name != sema::kBuiltinModule) all.push_back(&Open(module));
    }
    return all;
  }

  std::string Contents() {
    std::string text;
    const auto add = [&](std::string_view name, const std::string& summary) {
      text += fmt::format("{:<13}{}", name, summary);
    };
    add(sema::kBuiltinModule, "The functions that need no module.\n");
    for (const std::string_view type : {sema::kListOwner, sema::kMapOwner, sema::kTextOwner})
      add(type, fmt::format("The methods of every {}.\n", type));
    text += "\n";
    for (const Outline* module : StandardModules())
      add(module->module_name, Explanation(ModuleOf(*module)));
    return text;
  }

  // With those that it inherits.
  Items MembersOf(const Item& type, const Outline& outline) {
    constexpr int kMaxAncestors = 100;  // Nothing has refused a circle of them.
    Items members;
    const Item* each = &type;
    const Outline* home = &outline;
    for (int depth = 0; depth < kMaxAncestors; ++depth) {
      const Items nearer = members;
      for (const Item& member : Public(each->members, *home)) {
        if (Called(member.name, nearer).empty()) members.push_back(member);
      }
      if (each->parent == nullptr) break;
      const auto& [module, name] = each->parent->path;
      if (!module.text.empty()) home = Open(module.text);
      if (home == nullptr) break;
      const auto found = std::ranges::find(home->items, name.text, &Item::name);
      if (found == home->items.end()) break;
      each = &*found;
    }
    return members;
  }

  // `path` is a name, `Type.member`, or a member's name alone.
  std::string Find(std::string_view path, const Outline& outline) {
    const std::string_view module = outline.module_name;
    const std::string prefix = module.empty() ? "" : std::string(module) + "::";
    const size_t dot = path.find('.');
    const std::string_view owner = dot == path.npos ? "" : path.substr(0, dot);
    const std::string_view name = path.substr(dot + 1);
    const Items items = Public(outline.items, outline);
    const Items own = owner.empty() || owner == module ? Called(name, items) : Items();
    if (own.size() == 1 && own[0].kind == Kind::kType) return PageOn(own[0], outline);
    std::string text = Listing(own, 0, prefix);
    for (const Item& type : own.empty() ? items : Items()) {
      if (!owner.empty() && type.name != owner) continue;
      const Items members =
          owner.empty() ? Public(type.members, outline) : MembersOf(type, outline);
      text += Listing(Called(name, members), 0, fmt::format("{}{}.", prefix, type.name));
    }
    return text;
  }

  std::string FindInStandard(std::string_view path) {
    std::string text;
    for (const auto& [owner, items] : built_in_) {
      const std::string prefix = owner == sema::kBuiltinModule ? "" : std::string(owner) + ".";
      if (path.starts_with(prefix)) {
        text += Listing(Called(path.substr(prefix.size()), items), 0, prefix);
      } else if (owner != sema::kTextOwner) {
        text += Listing(Called(path, items), 0, prefix);
      }
    }
    if (!text.empty() && path.find('.') != path.npos) return text;
    for (const Outline* module : StandardModules()) text += Find(path, *module);
    return text;
  }

  std::string FindInScripts(std::string_view path) {
    const std::string_view first = path.substr(0, path.find('.'));
    std::string text;
    for (const std::filesystem::path& script : ReadableScriptsBelow(".")) {
      Source source = ReadSource(script);
      if (frontend::FindWord(source.text(), first) == std::string_view::npos) continue;
      const std::string found = Find(path, outlines_.emplace_back(std::move(source)));
      if (!found.empty())
        text += fmt::format("{}In {}:\n{}", text.empty() ? "" : "\n", script.native(), found);
    }
    return text;
  }

  TypeTable types_;
  frontend::Analyzer analyzer_{types_, stdlib::Modules(), frontend::StandardCode::kUsed};
  std::map<std::string_view, Items> built_in_;
  std::deque<Outline> outlines_;
};

}  // namespace

std::string PageOn(std::string_view name) {
  std::string text = Library().PageOn(name);
  if (!text.empty()) return text;
  throw UsageError(fmt::format(
      "nothing public is called '{}'; a module's name lists what is in it, and no name the modules",
      name));
}

std::string PageOn(std::span<const Candidate> meanings) {
  const Candidate& first = meanings[0];
  if (first.source != nullptr && (first.kind == Kind::kModule || first.kind == Kind::kType)) {
    const Outline outline(*first.source);
    if (first.kind == Kind::kModule) return Library().PageOn(outline);
    for (const Item& item : outline.items) {
      if (item.span.begin == first.span.begin) return Library().PageOn(item, outline);
    }
  }
  Items items;
  for (const Candidate& meaning : meanings) items.push_back({meaning});
  return Listing(items, 0);
}

}  // namespace fw::cmd::doc
