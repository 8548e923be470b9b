// Finds the warnings of one file. The checker shows it each construct that may deserve one, if the
// file's unit has a linter, which no run of a script does.
//
// Invariant: a false alarm is worse than a miss, so what may well be meant is let through.

#pragma once

#include <unordered_set>
#include <vector>

#include "runtime/sema/symbols.h"
#include "runtime/sema/unused_names.h"

namespace fw::sema {

class Linter {
 public:
  // `unit` has been parsed, and is yet to be checked.
  explicit Linter(Unit& unit) : unit_(unit), unused_(unit, warnings_) { unit.linter = this; }
  Linter(const Linter&) = delete;

  // Once the file has been checked. They are of use only if it has no errors.
  // `may_be_brought` says whether another file may bring this one.
  Diagnostics Finish(const std::function<bool(const Source&)>& may_be_brought);

  void SeeBlock(syntax::Stmts written, typed::Stmts checked, const Scope& scope);
  void SeeFunction(const typed::Function& function, const Scope& scope);
  void SeeDeclaration(const syntax::Binding& binding, const typed::Variable& variable,
                      const typed::Expr* value);
  // `in_class` is null outside one.
  void SeeAssignment(const syntax::Assignment& written, const typed::Expr* place,
                     const typed::Expr* value, const Class* in_class);
  void SeeSwitchInLoop(const syntax::Switch& written);
  void SeeOperator(const syntax::Binary& written);
  void SeeCall(const Callable& callable, typed::Exprs arguments);
  void SeePrint(typed::Exprs values, bool is_top_level);

 private:
  // A file-level variable that was given an array which has a home already.
  struct Share {
    const typed::Variable* variable;
    const typed::Expr* array;
  };

  template <class... A>
  void Warn(Span span, const Diag<A...>& diag, const std::type_identity_t<A>&... arguments) {
    warnings_.Report(unit_.source, span, diag, arguments...);
  }
  [[nodiscard]] bool IsSamePlace(const typed::Expr* a, const typed::Expr* b) const;
  void FindUnreachable(syntax::Stmts written, typed::Stmts checked);
  void NoteShare(const typed::Variable& variable, const typed::Expr* value);
  void WarnOfSharesWrittenBy(const typed::Expr* place);

  const Unit& unit_;
  Diagnostics warnings_;
  UnusedNames unused_;
  std::vector<const typed::Function*> must_return_;
  std::vector<Share> shares_;
  // The variables and parameters with no written type that are given text, by where each is named.
  std::unordered_set<const char*> given_text_;
  std::vector<const typed::VariableRef*> printed_;
  bool prints_at_top_level_ = false;
};

}  // namespace fw::sema
