// Blocks and branches.

#include <algorithm>
#include <map>

#include "runtime/codegen/generator.h"
#include "runtime/object/fault.h"

namespace fw::codegen {

void Generator::Generate(const typed::Stmt* statement) {
  statement->Visit([this](const auto& kind) { this->Generate(kind); });
}

void Generator::Generate(const typed::Block& block) {
  const Temporaries variables(code_);
  const int32_t outer = code_.deferred();
  const View view = view_;
  const Site* site = code_.site;
  for (const typed::Stmt* statement : block.statements) Generate(statement);
  RunDeferred(outer);
  view_ = view;
  // A function that ends without its result fails where its last statement could still be seen.
  if (&block != typed_.body) code_.site = site;
}

void Generator::Generate(const typed::Defer& statement) {
  const Temporaries temporaries(code_);
  code_.Emit(statement.span, Op::kDefer, 0, Operand(statement.closure));
  code_.SetDeferred(code_.deferred() + 1);
  deferred_at_.resize(code_.deferred());
  deferred_at_.back() = statement.span;
}

// Runs all but the first `kept`. An error in one shows its place in the call stack as the first's.
void Generator::RunDeferred(int32_t kept) {
  const int32_t count = code_.deferred() - kept;
  if (count == 0) return;
  code_.SetDeferred(kept);
  code_.Emit(deferred_at_[kept], Op::kRunDeferred, 0, count);
}

// Leaves blocks by a jump. The code that follows is still within them.
void Generator::Leave(int32_t kept, const std::function<void()>& jump) {
  const int32_t within = code_.deferred();
  RunDeferred(kept);
  jump();
  if (within != kept) code_.SetDeferred(within);
}

void Generator::Generate(const typed::Evaluate& statement) {
  const Temporaries temporaries(code_);
  if (const auto* call = statement.expr->As<typed::Call>()) return Invoke(*call, kDiscarded);
  Into(statement.expr, code_.Take(statement.expr->type));
}

void Generator::Generate(const typed::If& statement) {
  Label end;
  for (const typed::Branch& branch : statement.branches) {
    Label next;
    if (branch.condition != nullptr) JumpIf(branch.condition, false, next);
    Generate(branch.body);
    if (&branch != &statement.branches.back()) code_.Jump(statement.span, Op::kJump, end);
    code_.Bind(next);
  }
  code_.Bind(end);
}

void Generator::Generate(const typed::Switch& statement) {
  std::vector<Label> bodies(statement.cases.size() + 1);  // The last is the default's.
  if (!JumpThroughTable(statement, bodies)) {
    for (size_t i = 0; i < statement.cases.size(); ++i) {
      for (const Expr* test : statement.cases[i].tests) JumpIf(test, true, bodies[i]);
    }
    code_.Jump(statement.span, Op::kJump, bodies.back());
  }
  Label end;
  const Exits outer = exits_;
  if (statement.takes_break) exits_ = {&end, nullptr, code_.deferred()};
  for (size_t i = 0; i < statement.cases.size(); ++i) {
    code_.Bind(bodies[i]);
    Generate(statement.cases[i].body);
    code_.Jump(statement.span, Op::kJump, end);
  }
  code_.Bind(bodies.back());
  if (statement.otherwise != nullptr) Generate(statement.otherwise);
  code_.Bind(end);
  exits_ = outer;
}

// If the cases are several constant ints or chars, close together.
bool Generator::JumpThroughTable(const typed::Switch& statement, std::vector<Label>& bodies) {
  constexpr size_t kMinCases = 5;
  constexpr size_t kMaxEntriesPerCase = 16;
  std::map<int64_t, size_t> cases;
  const Expr* subject = nullptr;
  for (size_t i = 0; i < statement.cases.size(); ++i) {
    for (const Expr* test : statement.cases[i].tests) {
      const auto* compare = test->As<typed::Compare>();
      const auto* value = compare != nullptr ? compare->right->As<typed::Constant>() : nullptr;
      if (value == nullptr || KindOf(value->type) > Kind::kI32) return false;
      if (subject != nullptr && subject->type != compare->left->type) return false;
      cases.emplace(static_cast<int32_t>(value->bits), i);
      subject = compare->left;
    }
  }
  if (cases.size() < kMinCases) return false;
  const int64_t lowest = cases.begin()->first;
  const int64_t count = cases.rbegin()->first - lowest + 1;
  if (static_cast<size_t>(count) > kMaxEntriesPerCase * cases.size()) return false;
  code_.Emit(statement.span, {Op::kSwitch, Kind::kI32}, 0, Operand(subject),
             static_cast<int32_t>(lowest), static_cast<int32_t>(count));
  for (int64_t value = lowest; value <= lowest + count; ++value) {
    const auto found = cases.find(value);
    code_.Jump(statement.span, Op::kJump,
               found != cases.end() ? bodies[found->second] : bodies.back());
  }
  return true;
}

void Generator::Generate(const typed::Break& statement) {
  Leave(exits_.deferred, [&] { code_.Jump(statement.span, Op::kJump, *exits_.on_break); });
}

void Generator::Generate(const typed::Continue& statement) {
  Leave(exits_.deferred, [&] { code_.Jump(statement.span, Op::kJump, *exits_.on_continue); });
}

void Generator::Generate(const typed::FailAsNull& statement) {
  code_.Emit(statement.span, Op::kFail, static_cast<int32_t>(Fault::Cause::kNullValue));
}

// A later entry of the REPL may yet read a file-level variable.
void Generator::Generate(const typed::UnlessRead& statement) {
  const auto may_be_read = [&](const Variable* variable) {
    return variable->is_read || (variable->is_file_level && linker_.options_.is_interactive);
  };
  if (std::ranges::none_of(statement.variables, may_be_read)) Generate(statement.body);
}

}  // namespace fw::codegen
