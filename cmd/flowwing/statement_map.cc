#include "cmd/flowwing/statement_map.h"

#include <utility>

#include "runtime/syntax/parser.h"

namespace fw::cmd {
namespace {

// It enters expressions too, since any of them may hold a closure.
class Mapper {
 public:
  explicit Mapper(const Source& source) : source_(source) {}

  StatementMap Of(const syntax::File& file) {
    Walk(file.statements);
    return std::move(map_);
  }

 private:
  void AddLine(Span span) { map_.lines.insert(source_.PositionOf(span.begin).line); }

  void Walk(const syntax::Stmt* statement) {
    if (statement == nullptr) return;
    if (syntax::IsExecutable(*statement)) AddLine(statement->span);
    statement->Visit([this](const auto& kind) { Enter(kind); });
  }
  void Walk(const syntax::Expr* expr) {
    if (expr != nullptr) expr->Visit([this](const auto& kind) { Enter(kind); });
  }
  template <class T>
  void Walk(std::span<T> parts) {
    for (const T& part : parts) Walk(part);
  }
  void Walk(const syntax::Case& each) { WalkAll(each.values, each.body); }
  void Walk(const syntax::FieldValue& field) { Walk(field.value); }
  void Walk(const syntax::Hole& hole) { WalkAll(hole.value, hole.sizes); }
  void Walk(const syntax::Parameter& parameter) { Walk(parameter.default_value); }
  void Walk(const syntax::Function& function) { WalkAll(function.parameters, function.body); }
  void WalkAll(const auto&... parts) { (Walk(parts), ...); }

  // The kinds that hold nothing which can run.
  void Enter(const syntax::Stmt& /*other*/) {}
  void Enter(const syntax::Expr& /*other*/) {}

  void Enter(const syntax::Block& block) { Walk(block.statements); }
  void Enter(const syntax::VarDecl& declaration) { Walk(declaration.values); }
  void Enter(const syntax::ExprStmt& statement) { Walk(statement.expr); }
  void Enter(const syntax::While& loop) { WalkAll(loop.condition, loop.body); }
  void Enter(const syntax::For& loop) { WalkAll(loop.start, loop.bound, loop.step, loop.body); }
  void Enter(const syntax::ForIn& loop) { WalkAll(loop.source, loop.body); }
  void Enter(const syntax::Switch& statement) { WalkAll(statement.subject, statement.cases); }
  void Enter(const syntax::Return& statement) { Walk(statement.values); }
  void Enter(const syntax::Spawn& statement) { Walk(statement.call); }
  void Enter(const syntax::Defer& statement) { Walk(statement.body); }
  void Enter(const syntax::ModuleDecl& module) { Walk(module.statements); }

  void Enter(const syntax::If& statement) {
    for (const syntax::Branch& branch : statement.branches) {
      if (branch.condition != nullptr && &branch != statement.branches.data())
        AddLine(branch.condition->span);
      WalkAll(branch.condition, branch.body);
    }
  }

  void Enter(const syntax::FunDecl& declaration, std::string_view prefix = "") {
    if (declaration.function.body == nullptr) return;
    map_.functions.push_back(
        {std::string(prefix).append(declaration.name.text), declaration.name.span});
    Walk(declaration.function);
  }

  // A field's declaration is not a statement that runs where it stands.
  void Enter(const syntax::ClassDecl& declaration) {
    for (const syntax::Stmt* member : declaration.members) {
      if (const auto* field = member->As<syntax::VarDecl>()) Enter(*field);
      if (const auto* method = member->As<syntax::FunDecl>())
        Enter(*method, std::string(declaration.name.text) + ".");
    }
  }

  void Enter(const syntax::Parenthesized& group) { Walk(group.inner); }
  void Enter(const syntax::Unary& unary) { Walk(unary.operand); }
  void Enter(const syntax::Binary& binary) { WalkAll(binary.left, binary.right); }
  void Enter(const syntax::Ternary& choice) {
    WalkAll(choice.condition, choice.if_true, choice.if_false);
  }
  void Enter(const syntax::Call& call) { WalkAll(call.callee, call.arguments); }
  void Enter(const syntax::Index& index) { WalkAll(index.container, index.index); }
  void Enter(const syntax::Member& member) { Walk(member.object); }
  void Enter(const syntax::New& creation) { Walk(creation.arguments); }
  void Enter(const syntax::BracketLiteral& literal) { Walk(literal.elements); }
  void Enter(const syntax::Fill& literal) { WalkAll(literal.count, literal.element); }
  void Enter(const syntax::MapLiteral& literal) { Walk(literal.keys_and_values); }
  void Enter(const syntax::RecordLiteral& literal) { Walk(literal.fields); }
  void Enter(const syntax::ClosureLiteral& closure) { Walk(closure.function); }
  void Enter(const syntax::Assignment& change) { WalkAll(change.targets, change.values); }
  void Enter(const syntax::Interpolation& text) { Walk(text.holes); }
  void Enter(const syntax::TypeTest& test) { Walk(test.value); }
  void Enter(const syntax::Fallback& fallback) { WalkAll(fallback.attempt, fallback.otherwise); }

  const Source& source_;
  StatementMap map_;
};

}  // namespace

std::optional<StatementMap> MapStatements(const Source& source) {
  Arena arena;
  Diagnostics diagnostics;
  const syntax::File file = syntax::Parse(source, arena, diagnostics);
  if (diagnostics.count() > 0) return std::nullopt;
  return Mapper(source).Of(file);
}

}  // namespace fw::cmd
