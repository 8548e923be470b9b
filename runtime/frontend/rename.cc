#include "runtime/frontend/rename.h"

#include <algorithm>
#include <unordered_set>

#include "runtime/syntax/lexer.h"

namespace fw::frontend {
namespace {

using Reach = Search::Reach;
using syntax::TokenKind;

template <class... A>
[[noreturn]] void Refuse(fmt::format_string<A...> reason, A&&... arguments) {
  throw RenameRefused(fmt::format(reason, std::forward<A>(arguments)...));
}

std::string LineOf(Place place) {
  const std::string file = std::filesystem::path(place.source->name()).filename();
  if (place.source->is_standard()) return "the standard module " + file;
  return fmt::format("{}:{}", file, place.source->PositionOf(place.span.begin).line);
}

// The language itself gives these a meaning.
bool IsSpecial(std::string_view name, Reach reach) {
  constexpr std::string_view kMethods[] = {"init",   "toString", "_next",
                                           "_items", "_keys",    "_leave"};
  return name == "_" || name == "self" ||
         (reach == Reach::kMember && std::ranges::count(kMethods, name) > 0);
}

void RequireName(std::string_view name, Reach reach) {
  Diagnostics ignored;
  const syntax::Token word = syntax::Lex({"", std::string(name)}, {}, ignored).tokens[0];
  const bool is_whole = word.span.end - word.span.begin == name.size();
  if (is_whole && syntax::IsKeyword(word.kind)) Refuse("'{}' is a keyword", name);
  if (!is_whole || word.kind != TokenKind::kIdentifier)
    Refuse("'{}' is not a name: write letters, digits and '_', and no digit first", name);
  if (IsSpecial(name, reach)) Refuse("'{}' has a meaning of its own in the language", name);
}

// The files that declare it, and all that bring those, directly or not.
std::vector<const Source*> FilesThatSee(const Search& search) {
  std::vector<const Source*> files;
  std::unordered_set<const Source*> seen;
  const auto add = [&](const Source* file) {
    if (seen.insert(file).second) files.push_back(file);
  };
  for (const Place& place : search.places()) add(place.source);
  for (size_t i = 0; search.reach() != Reach::kLocal && i < files.size(); ++i) {
    for (auto [each, end] = search.index().bringers.equal_range(files[i]); each != end; ++each)
      add(each->second);
  }
  return files;
}

// The checker passes over code with an error, and over parts of a generic that nothing uses.
void RequireAllUnderstood(const Search& search, const std::vector<const Source*>& files) {
  Places understood;
  for (const sema::Reference& each : search.index().references)
    understood.insert({each.source, each.span});
  const std::string_view name = search.name();
  const Span scope = search.reach() == Reach::kLocal ? search.statement() : Span{0, UINT32_MAX};
  for (const Source* file : files) {
    std::vector<syntax::Token> tokens;
    for (size_t at = FindWord(file->text(), name, scope.begin); at < scope.end;
         at = FindWord(file->text(), name, at + 1)) {
      const Place place{file, sema::SpanOf(file->text().substr(at, name.size()), *file)};
      if (understood.contains(place)) continue;
      Diagnostics ignored;
      if (tokens.empty()) tokens = syntax::Lex(*file, {}, ignored).tokens;
      const auto token = std::ranges::lower_bound(tokens, at, {},
                                                  [](const auto& each) { return each.span.begin; });
      if (token == tokens.end() || token->span.begin != at || syntax::IsKeyword(token->kind))
        continue;
      const bool is_member = token != tokens.begin() && token[-1].kind == TokenKind::kDot;
      if (is_member && search.reach() != Reach::kMember) continue;
      Refuse(
          "there is no telling what the '{}' at {} is, since that code has an error or is in a "
          "generic that nothing uses",
          name, LineOf(place));
    }
  }
}

// Gives where the new name then stands, by each file's identity.
std::map<std::string, std::vector<Span>> Rewrite(const Search& search, std::string_view name,
                                                 Overlay& files) {
  std::map<std::string, std::vector<Span>> changed;
  for (auto place = search.places().begin(); place != search.places().end();) {
    const Source& source = *place->source;
    std::vector<Span>& spans = changed[files.Identify(source.name())];
    std::string text;
    uint32_t done = 0;
    for (; place != search.places().end() && place->source == &source; ++place) {
      const uint32_t begin = text.append(source.Text({done, place->span.begin})).size();
      spans.push_back({begin, static_cast<uint32_t>(text.append(name).size())});
      done = place->span.end;
    }
    files.Put(source.name(), text.append(source.text().substr(done)));
  }
  return changed;
}

// Code that writes neither name may rely on two records having the same fields.
bool IsInOtherRecords(const Search& search) {
  return search.reach() == Reach::kMember &&
         std::ranges::any_of(search.index().references, [&](const sema::Reference& each) {
           const auto* owner = std::get_if<const Type*>(&each.among);
           return owner != nullptr && (*owner)->Is(TypeKind::kRecord) &&
                  !search.places().contains({each.source, each.span});
         });
}

void RequireNoNewError(const Diagnostics& before, const Diagnostics& after, Overlay& files) {
  const auto key = [&](const Diagnostic& error) {
    return std::tuple(files.Identify(error.source->name()),
                      error.source->PositionOf(error.span.begin).line, error.code);
  };
  std::set<std::tuple<std::string, uint32_t, std::string_view>> known;
  for (const Diagnostic& error : before.all()) known.insert(key(error));
  for (const Diagnostic& error : after.all()) {
    if (!known.contains(key(error)))
      Refuse("that would be an error at {}: {}", LineOf({error.source, error.span}), error.message);
  }
}

void RequireSameMeanings(const sema::Index& index, const Places& changed) {
  const Places linked = Linked(index, changed);
  Places resolved;
  for (const sema::Reference& each : index.references) {
    if (each.declared_in != nullptr) resolved.insert({each.source, each.span});
  }
  for (const Place& place : linked) {
    if (!changed.contains(place))
      Refuse("that would be confused with the '{}' at {}", index.only_name, LineOf(place));
  }
  for (const sema::Reference& each : index.references) {
    const Place place{each.source, each.span};
    if (changed.contains(place) && !resolved.contains(place))
      Refuse("at {}, that would mean the built-in '{}'", LineOf(place), index.only_name);
  }
}

}  // namespace

void RequireRenamable(const Search& search) {
  const std::string_view name = search.name();
  if (name.empty()) Refuse("there is no name here");
  if (IsSpecial(name, search.reach()))
    Refuse("'{}' has a meaning of its own in the language", name);
  if (search.declarations().empty()) Refuse("'{}' is built in, or is not declared", name);
  for (const auto& [source, span] : search.declarations()) {
    if (source->is_standard()) Refuse("'{}' belongs to the standard library", name);
  }
  if (search.reach() == Reach::kModule)
    Refuse("'{}' is a module, which is found by the name of its file", name);
}

void TryRename(const Search& search, std::string_view name, Overlay& files) {
  RequireRenamable(search);
  RequireName(name, search.reach());
  const std::vector<const Source*> affected = FilesThatSee(search);
  RequireAllUnderstood(search, affected);
  std::map<std::string, std::vector<Span>> spans = Rewrite(search, name, files);

  Analysis again(files, search.analysis().analyzer.modules());
  sema::Index index{.only_name = name};
  Places changed;
  const bool needs_all = IsInOtherRecords(search);
  again.analyzer.checker().RecordInto(&index);
  again.analyzer.Watch([&](sema::Unit& unit) {
    for (const Span span : spans[files.Identify(unit.source.name())])
      changed.insert({&unit.source, span});
    unit.skips_function = [&, &source = unit.source](Span function) {
      return !needs_all && FindWord(source.Text(function), name) == std::string_view::npos;
    };
  });
  for (const Source* file : affected) again.Check(file->name());
  RequireNoNewError(search.analysis().errors, again.errors, files);
  RequireSameMeanings(index, changed);
}

}  // namespace fw::frontend
