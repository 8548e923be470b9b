#include "runtime/sema/advice.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "runtime/sema/builder.h"
#include "runtime/sema/candidates.h"
#include "runtime/sema/type_rules.h"

namespace fw::sema {
namespace {

using enum TypeKind;
using Kind = Candidate::Kind;

// What other languages call things, and what FlowWing does.
constexpr std::pair<std::string_view, std::string_view> kTranslations[] = {
    {"this", "self"},
    {"nil", "null"},
    {"None", "null"},
    {"NULL", "null"},
    {"True", "true"},
    {"False", "false"},
    {"not", "!"},
    {"string", "str"},
    {"String", "str"},
    {"float", "deci"},
    {"double", "deci"},
    {"boolean", "bool"},
    {"void", "nthg"},
    {"long", "int64"},
    {"int32", "int"},
    {"any", "dyn"},
    {"printf", "print"},
    {"len", ".length()"},
    {"and", "&&"},
    {"range", "for var i := 0 to < n"},
    {"enumerate", "for var i, item in items"},
    {"sum", "items.sum()"},
    {"sorted", "items.sort()"},
    {"isinstance", "value is Type"},
    {"List", "T[]"},
    {"list", "T[]"},
    {"Dict", "[K: V]"},
    {"dict", "[K: V]"},
    {"Optional", "T?"},
    {"Set", "collections::Set<T>"},
    {"set", "collections::Set<T>"},
    {"input", "io::readLine()"},
    {"min", "math::min"},
    {"max", "math::max"},
    {"abs", "math::abs"},
    {"round", "math::round"}};
constexpr std::pair<std::string_view, std::string_view> kMethodTranslations[] = {
    {"size", "length"},    {"len", "length"},          {"append", "push"},
    {"add", "push"},       {"includes", "contains"},   {"contains", "has"},
    {"delete", "remove"},  {"containsKey", "has"},     {"remove", "removeAt"},
    {"extend", "pushAll"}, {"setdefault", "getOrPut"}, {"strip", "trim"},
    {"upper", "toUpper"},  {"lower", "toLower"},       {"splitlines", "lines"},
    {"find", "indexOf"},   {"index", "indexOf"},       {"some", "any"},
    {"every", "all"},      {"ljust", "padRight"},      {"rjust", "padLeft"}};

// The edits from one to the other, where swapping neighbours is one and letter case is none.
size_t Distance(std::string_view a, std::string_view b) {
  const auto same = [](char x, char y) { return (x | 0x20) == (y | 0x20); };
  Few<size_t> older(b.size() + 1);
  Few<size_t> old(b.size() + 1);
  Few<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i + 1;
    for (size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({old[j] + (same(a[i], b[j]) ? 0 : 1), old[j + 1] + 1, row[j] + 1});
      if (i > 0 && j > 0 && same(a[i], b[j - 1]) && same(a[i - 1], b[j])) {
        row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
      }
    }
  }
  return row.back();
}

// Null if none is near enough to be a slip of the fingers.
const Candidate* Nearest(std::string_view name, const std::vector<Candidate>& candidates) {
  constexpr size_t kLongestCompared = 64;
  const Candidate* nearest = nullptr;
  size_t limit = name.size() <= kLongestCompared ? std::min<size_t>(name.size() / 3, 2) + 1 : 0;
  for (const Candidate& each : candidates) {
    const auto [shorter, longer] = std::minmax({name.size(), each.name.size()});
    if (longer - shorter >= limit || each.name == name) continue;
    if (const size_t distance = Distance(name, each.name); distance < limit) {
      limit = distance;
      nearest = &each;
    }
  }
  return nearest;
}

constexpr std::string_view kIsPrivate = "a name that starts with '_' is private to its module";

std::string AdviceOnMember(std::string_view name, const Type* type,
                           const std::vector<Candidate>& members) {
  constexpr size_t kMaxListed = 20;
  if (type->Is(kDyn))
    return "a variable with no type is dyn: declare it with ':=', or give it a type";
  if (type->Is(kVariant)) return "a variant's fields are named in a switch: 'case Circle(radius):'";
  if (type->Is(kMap) && name == "items") return "write 'for var key, value in map'";
  if (type->Is(kStr) && name == "join") return "write 'parts.join(separator)'";
  const auto same = std::ranges::find(members, name, &Candidate::name);
  if (same != members.end()) {
    if (name.starts_with('_')) return std::string(kIsPrivate);
    return same->kind == Kind::kMethod ? fmt::format("it is a method: write '{}(...)'", name)
                                       : "it is a field that holds no function: remove the '(...)'";
  }
  for (const auto& [foreign, ours] : kMethodTranslations) {
    if (foreign == name && std::ranges::count(members, ours, &Candidate::name) > 0) {
      return fmt::format("write '{}'", ours);
    }
  }
  if (Nearest(name, members) != nullptr || members.empty() || members.size() > kMaxListed)
    return "";
  std::string list;
  for (const Candidate& member : members)
    list.append(list.empty() ? "it has " : ", ").append(member.name);
  return list;
}

constexpr std::string_view kUseFormat = R"($"{value}" gives its text)";

std::string AdviceOnTypes(const Type* found, const Type* wanted) {
  if (found->Is(kNothing))
    return "the function has no result, so call it in a statement of its own";
  if (found->IsNumber() && wanted->IsNumber()) {
    const bool truncates = found->IsDecimal() && wanted->IsInteger();
    return fmt::format("use {} there to keep the value, or convert it with {}(...), which {}",
                       Spell(found), ConversionTo(wanted),
                       truncates             ? "truncates; '//' divides to an integer"
                       : wanted->IsInteger() ? "keeps only the low bits"
                                             : "rounds");
  }
  if (found->IsPrimitive() && wanted->IsPrimitive()) {
    return fmt::format("convert it with {}(...)", ConversionTo(wanted));
  }
  if (found->Is(kFunction) && wanted->Is(kFunction)) {
    return "give the function's parameters and result exactly those types";
  }
  if (found->Is(kStr) && wanted->name == "Template")
    return R"(write the $"..." here, so that its values stay apart from its text)";
  if (found->Is(kNull)) return fmt::format("declare it as {}? if it may be null", Spell(wanted));
  if (found->IsCollection() && wanted->Is(kStr)) return std::string(kUseFormat);
  if (found->Is(kList) && wanted->Is(kList))
    return "a list does not convert; '.map(...)' makes a new one";
  return "";
}

std::string AdviceOnScope(const syntax::Identifier& used, const InScope& place,
                          const Declarations& declarations) {
  const std::string_view name = used.text;
  for (const syntax::Stmt* statement : place.unit->tree.statements) {
    const auto* declaration = statement->As<syntax::VarDecl>();
    const auto is_it = [&](const syntax::Binding& binding) { return binding.name.text == name; };
    if (declaration != nullptr && std::ranges::any_of(declaration->bindings, is_it) &&
        place.scope->Find(name) == nullptr) {
      if (place.self != nullptr && statement->span.end <= used.span.begin) {
        return "code further up already needs this field's type, so write the type out";
      }
      return fmt::format("it is declared on line {}, and only code after that can use it",
                         place.unit->source.PositionOf(statement->span.begin).line);
    }
  }
  if (place.unit->modules.contains(name))
    return fmt::format("it is a module: write '{}::name'", name);
  for (const auto& [module, home] : place.unit->modules) {
    if (std::ranges::count(Candidates(&home, declarations), name, &Candidate::name) > 0) {
      return fmt::format("write '{}::{}'", module, name);
    }
  }
  for (const auto& [type, definition] : declarations.records) {
    if (std::ranges::count(type->cases, name, &Type::name) > 0 && definition->unit == place.unit)
      return fmt::format("write '{}.{}'", definition->syntax->name.text, name);
  }
  for (const auto& [foreign, ours] : kTranslations) {
    if (foreign == name) return fmt::format("write '{}'", ours);
  }
  return "";
}

}  // namespace

std::string AdviceOnName(const syntax::Identifier& name, const Among& among,
                         const Declarations& declarations) {
  const std::vector<Candidate> candidates = Candidates(among, declarations);
  std::string advice;
  if (const auto* type = std::get_if<const Type*>(&among))
    advice = AdviceOnMember(name.text, *type, candidates);
  if (const auto* place = std::get_if<InScope>(&among))
    advice = AdviceOnScope(name, *place, declarations);
  if (std::holds_alternative<const ModuleScope*>(among) && name.text.starts_with('_') &&
      std::ranges::count(candidates, name.text, &Candidate::name) > 0) {
    advice = kIsPrivate;
  }
  if (std::holds_alternative<CasesOf>(among))
    advice = AdviceOnMember(name.text, &kErrorType, candidates);
  const Candidate* nearest = advice.empty() ? Nearest(name.text, candidates) : nullptr;
  return nearest != nullptr ? fmt::format("did you mean '{}'?", nearest->name) : advice;
}

std::string AdviceOnMismatch(const typed::Expr* value, const Type* wanted) {
  const auto* literal = value->As<typed::Literal>();
  if (wanted->Is(kDyn) && (literal != nullptr || IsInlineElement(value->type)))
    return "what has no type is dyn, which holds no fixed array: use ':=', or write a type";
  if (literal == nullptr) return AdviceOnTypes(value->type, wanted);
  if (literal->shape != typed::Literal::Shape::kRecord) return "";
  if (wanted->Is(kMap)) return R"(a map is written ["key": value], or [:] if it is empty)";
  for (const std::string_view name : literal->names) {
    if (wanted->Is(kRecord) && FindRecordField(wanted, name) == nullptr)
      return fmt::format("{} has no field '{}'", Spell(wanted), name);
  }
  return "";
}

std::string AdviceOnOperands(const Type* left, const Type* right) {
  const auto are = [&](auto first, auto second) {
    return (first(left) && second(right)) || (first(right) && second(left));
  };
  const auto is = [](TypeKind kind) { return [kind](const Type* type) { return type->Is(kind); }; };
  const auto is_collection = std::mem_fn(&Type::IsCollection);
  std::string_view hint;
  if (are(is(kStr), std::mem_fn(&Type::IsInteger))) {
    hint =
        "convert an operand, as with Int32(...) or String(...); to repeat text, write "
        "'.repeat(count)'";
  } else if (left->Is(kBool) && right->IsNumber()) {
    hint = "comparisons do not chain, so write 'a < b && b < c'; Int32(...) makes a bool a number";
  } else if (left->Is(kChar) && right->Is(kChar)) {
    hint = "two char literals cannot be subtracted, nor any two chars multiplied: write Int32(...)";
  } else if (are(is(kChar), is(kStr))) {
    hint = "a char is written in single quotes, and String(...) makes one a str";
  } else if (are(is_collection, is(kStr))) {
    hint = kUseFormat;
  } else if (are(is_collection, is(kNull))) {
    hint = "a list or a map is never null; 'isEmpty()' tells whether it has elements";
  } else if (!IsPrimitiveOrDyn(left) || !IsPrimitiveOrDyn(right)) {
    hint = "apply it to elements or fields; '==' and '!=' compare two of the same kind";
  }
  return std::string(hint);
}

}  // namespace fw::sema
