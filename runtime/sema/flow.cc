#include "runtime/sema/flow.h"

#include "runtime/object/native.h"

namespace fw::sema {

void Flow::Exits::Add(const Exits& other) {
  at_end |= other.at_end;
  by_break |= other.by_break;
  by_return |= other.by_return;
}

Flow::Exits Flow::ExitsOf(const typed::Stmt* statement) {
  return statement->Visit([this](const auto& kind) { return this->Of(kind); });
}

Flow::Exits Flow::Of(const typed::Block& block) {
  Exits exits{.at_end = true};
  for (const typed::Stmt* statement : block.statements) {
    exits.at_end = false;
    exits.Add(ExitsOf(statement));
    if (!exits.at_end) break;
  }
  return exits;
}

Flow::Exits Flow::Of(const typed::If& choice) {
  Exits exits{.at_end = choice.branches.back().condition != nullptr};
  for (const typed::Branch& branch : choice.branches) exits.Add(ExitsOf(branch.body));
  return exits;
}

Flow::Exits Flow::Of(const typed::Switch& choice) {
  Exits exits = choice.otherwise != nullptr ? ExitsOf(choice.otherwise) : Exits{.at_end = true};
  for (const typed::Case& each : choice.cases) exits.Add(ExitsOf(each.body));
  if (choice.takes_break) exits.at_end |= std::exchange(exits.by_break, false);
  return exits;
}

Flow::Exits Flow::Of(const typed::Loop& loop) {
  const typed::Expr* condition = loop.condition;
  if (const auto* truth = condition->As<typed::Convert>()) condition = truth->operand;
  const auto* constant = condition->As<typed::Constant>();
  return OfLoop(loop.body, constant != nullptr && constant->bits != 0);
}

Flow::Exits Flow::OfLoop(const typed::Stmt* body, bool is_endless) {
  const Exits exits = ExitsOf(body);
  return {.at_end = !is_endless || exits.by_break, .by_return = exits.by_return};
}

Flow::Exits Flow::Of(const typed::Evaluate& statement) {
  const auto* call = statement.expr->As<typed::Call>();
  return {.at_end = call == nullptr || call->function == nullptr || MayReturn(*call->function)};
}

// One with results may return from inside an expression, by `or return`.
bool Flow::MayReturn(const typed::Function& function) {
  if (function.native != nullptr) return !function.native->never_returns;
  if (calls_deep_ == 0 || function.body == nullptr || !function.type->results.empty()) return true;
  if (const auto [known, is_new] = may_return_.emplace(&function, true); !is_new)
    return known->second;
  --calls_deep_;
  const Exits exits = ExitsOf(function.body);
  ++calls_deep_;
  return may_return_[&function] = exits.at_end || exits.by_return;
}

}  // namespace fw::sema
