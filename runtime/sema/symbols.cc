#include "runtime/sema/symbols.h"

#include <algorithm>

namespace fw::sema {

const Symbol* Scope::FindHere(std::string_view name) const {
  if (index_ != nullptr) {
    const auto found = index_->find(name);
    return found != index_->end() ? found->second : nullptr;
  }
  for (const Symbol* symbol : symbols_) {
    if (symbol->name == name) return symbol;
  }
  return nullptr;
}

const Symbol* Scope::Find(std::string_view name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    if (const Symbol* symbol = scope->FindHere(name)) return symbol;
  }
  return nullptr;
}

void Scope::Add(const Symbol* symbol) {
  constexpr size_t kMaxUnindexed = 24;
  symbols_.push_back(symbol);
  if (index_ != nullptr) {
    index_->emplace(symbol->name, symbol);
  } else if (symbols_.size() > kMaxUnindexed) {
    index_ = std::make_unique<decltype(index_)::element_type>();
    for (const Symbol* each : symbols_) index_->emplace(each->name, each);
  }
}

void Scope::AddOrReplace(const Symbol* symbol) {
  const Symbol* old = FindHere(symbol->name);
  if (old == nullptr) return Add(symbol);
  *std::ranges::find(symbols_, old) = symbol;
  if (index_ != nullptr) (*index_)[symbol->name] = symbol;
}

bool Unit::WasSkipped(Span span) const {
  return std::ranges::any_of(tree.skipped, [&](Span skipped) {
    return span.begin >= skipped.begin && span.begin < skipped.end;
  });
}

bool Unit::MayLack(std::string_view name) const {
  return may_lack_names || std::ranges::binary_search(tree.skipped_names, name);
}

bool IsTextMethod(const Callable& function) {
  const Type* type = function.function->type;
  return !function.syntax->name.text.starts_with('_') && type != nullptr &&
         !type->parameters.empty() && type->parameters[0].type == &kStrType;
}

Class* Declarations::ClassOf(const Type* type) const {
  const auto found = classes.find(type);
  return found != classes.end() ? found->second : nullptr;
}

Instantiation* Declarations::InstantiationOf(const Type* type) const {
  const auto found = instantiations.find(type);
  return found != instantiations.end() ? found->second : nullptr;
}

}  // namespace fw::sema
