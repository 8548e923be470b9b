#include "runtime/sema/linter.h"

#include <algorithm>

#include "runtime/sema/flow.h"
#include "runtime/sema/warnings.h"

namespace fw::sema {
namespace {

using syntax::TokenKind;

// The checker leaves out the statements of a trial that depend on its unknown types.
bool IsTrial(const Scope& scope) {
  return scope.instantiation() != nullptr && scope.instantiation()->is_trial;
}

bool IsHoisted(const syntax::Stmt* statement) {
  return statement->Is<syntax::FunDecl>() || statement->Is<syntax::TypeDecl>() ||
         statement->Is<syntax::ClassDecl>() || statement->Is<syntax::Bring>();
}

bool IsJump(const syntax::Stmt* statement) {
  return statement->Is<syntax::Return>() || statement->Is<syntax::Break>() ||
         statement->Is<syntax::Continue>();
}

const syntax::Stmt* LastOf(const syntax::Stmt* body) {
  const auto* block = body->As<syntax::Block>();
  return block != nullptr && !block->statements.empty() ? block->statements.back() : body;
}

bool IsText(const typed::Expr* value) {
  const auto* literal = value->As<typed::Literal>();
  return literal != nullptr ? literal->shape == typed::Literal::Shape::kText
                            : value->type->Is(TypeKind::kStr);
}

// What `part` is a field or an element of, or null.
const typed::Expr* HolderOf(const typed::Expr* part) {
  if (const auto* field = part->As<typed::FieldRef>()) return field->object;
  return part->Is<typed::ElementRef>() ? part->As<typed::ElementRef>()->container : nullptr;
}

// With the objects that a field is reached through, which its own span leaves out.
Span WholeSpan(const typed::Expr* place) {
  Span span = place->span;
  for (; place != nullptr; place = HolderOf(place))
    span.begin = std::min(span.begin, place->span.begin);
  return span;
}

bool HasField(const Class* type, std::string_view name) {
  return type != nullptr && (type->scope.FindHere(name) != nullptr || HasField(type->parent, name));
}

size_t IndentOf(const Source& source, uint32_t offset) {
  return source.Text(source.Line(source.PositionOf(offset).line)).find_first_not_of(" \t");
}

}  // namespace

Diagnostics Linter::Finish(const std::function<bool(const Source&)>& may_be_brought) {
  constexpr int kCallsDeep = 3;
  unused_.CheckFileLevel([&] {
    return prints_at_top_level_ && !unused_.Has("isMain") && !may_be_brought(unit_.source);
  });
  Flow flow(kCallsDeep);
  for (const typed::Function* function : must_return_) {
    const Span span = function->span;
    const uint32_t keyword = Spell(TokenKind::kFun).size();
    if (flow.GetsPast(function->body))
      Warn(function->name == "<closure>" ? Span{span.begin, span.begin + keyword} : span,
           kMissingReturn);
  }
  for (const typed::VariableRef* use : printed_) {
    if (!use->variable->is_assigned && given_text_.contains(use->variable->name.data()))
      Warn(use->span, kQuotedText, use->variable->name);
  }
  Diagnostics unsorted;
  for (Diagnostic warning : warnings_.all()) {
    warning.is_warning = true;
    unsorted.Add(std::move(warning));
  }
  Diagnostics sorted;
  sorted.Adopt(unsorted);
  return sorted;
}

void Linter::SeeBlock(syntax::Stmts written, typed::Stmts checked, const Scope& scope) {
  if (!IsTrial(scope)) FindUnreachable(written, checked);
  if (&scope != &unit_.scope && &scope != unit_.module_scope.get())
    unused_.CheckLocals(written, scope);
}

void Linter::FindUnreachable(syntax::Stmts written, typed::Stmts checked) {
  if (written.size() < 2) return;
  Flow flow;
  const auto last =
      std::ranges::find_if_not(checked, [&](const auto* each) { return flow.GetsPast(each); });
  if (last == checked.end()) return;
  const auto after = std::ranges::upper_bound(written, (*last)->span.begin, {},
                                              [](const auto* each) { return each->span.begin; });
  const auto first = std::find_if_not(after, written.end(), IsHoisted);
  if (after == written.begin() || first == written.end()) return;
  // A jump is often written for safety's sake after what never ends, and a `break` out of habit.
  if (IsJump(*first) && (!IsJump(after[-1]) || (*first)->Is<syntax::Break>())) return;
  Warn((*first)->span.To(std::find_if(first, written.end(), IsHoisted)[-1]->span), kUnreachable,
       unit_.source.PositionOf(after[-1]->span.begin).line);
}

// What it calls may not have been checked yet, so it is judged at the end.
void Linter::SeeFunction(const typed::Function& function, const Scope& scope) {
  if (function.must_return && !IsTrial(scope)) must_return_.push_back(&function);
}

void Linter::SeeDeclaration(const syntax::Binding& binding, const typed::Variable& variable,
                            const typed::Expr* value) {
  if (binding.type == nullptr && IsText(value)) given_text_.insert(variable.name.data());
  NoteShare(variable, value);
}

void Linter::SeeCall(const Callable& callable, typed::Exprs arguments) {
  if (callable.unit != &unit_) return;
  const std::span<syntax::Parameter> parameters = callable.syntax->function.parameters;
  for (size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i) {
    if (parameters[i].type == nullptr && IsText(arguments[i]))
      given_text_.insert(parameters[i].name.text.data());
  }
}

void Linter::SeePrint(typed::Exprs values, bool is_top_level) {
  prints_at_top_level_ |= is_top_level;
  for (const typed::Expr* value : values) {
    if (value->Is<typed::VariableRef>() && value->type->Is(TypeKind::kDyn))
      printed_.push_back(value->As<typed::VariableRef>());
  }
}

bool Linter::IsSamePlace(const typed::Expr* a, const typed::Expr* b) const {
  if (a->kind != b->kind || a->has_effects) return false;
  if (const auto* name = a->As<typed::VariableRef>())
    return name->variable == b->As<typed::VariableRef>()->variable;
  const auto* field = a->As<typed::FieldRef>();
  const bool is_same_part =
      field != nullptr
          ? field->field == b->As<typed::FieldRef>()->field
          : a->Is<typed::ElementRef>() && unit_.source.Text(a->span) == unit_.source.Text(b->span);
  return is_same_part && IsSamePlace(HolderOf(a), HolderOf(b));
}

void Linter::SeeAssignment(const syntax::Assignment& written, const typed::Expr* place,
                           const typed::Expr* value, const Class* in_class) {
  WarnOfSharesWrittenBy(place);
  if (written.operation.kind != TokenKind::kAssign) return;
  const Span target = written.targets[0]->span;
  const std::string_view text = unit_.source.Text(target);
  const auto* name = place->As<typed::VariableRef>();
  if (!IsSamePlace(place, value)) {
    if (name != nullptr) NoteShare(*name->variable, value);
  } else if (name != nullptr && HasField(in_class, text)) {
    Warn(target, kFieldHidden, text);
  } else {
    Warn(written.span, kSelfAssignment, text);
  }
}

void Linter::NoteShare(const typed::Variable& variable, const typed::Expr* value) {
  const auto* name = value->As<typed::VariableRef>();
  const bool has_home =
      name != nullptr ? name->variable->is_file_level : HolderOf(value) != nullptr;
  if (variable.is_file_level && variable.type->Is(TypeKind::kArray) && has_home &&
      SameType(variable.type, value->type))
    shares_.push_back({&variable, value});
}

// Sharing shows only once one of the two is written to.
void Linter::WarnOfSharesWrittenBy(const typed::Expr* place) {
  for (const typed::Expr* holder = HolderOf(place); holder != nullptr; holder = HolderOf(holder)) {
    const auto* name = holder->As<typed::VariableRef>();
    std::erase_if(shares_, [&](const Share& share) {
      if ((name == nullptr || name->variable != share.variable) &&
          !IsSamePlace(holder, share.array))
        return false;
      const Span span = WholeSpan(share.array);
      Warn(span, kSharedArray, share.variable->name, unit_.source.Text(span));
      return true;
    });
  }
}

// One case that leaves the loop is usual. The habit from C shows when every case would.
void Linter::SeeSwitchInLoop(const syntax::Switch& written) {
  std::vector<Span> breaks;
  bool follows_work = false;
  for (const syntax::Case& each : written.cases) {
    const syntax::Stmt* last = LastOf(each.body);
    if (!last->Is<syntax::Break>() && !last->Is<syntax::Return>() && !each.values.empty()) return;
    if (!last->Is<syntax::Break>()) continue;
    breaks.push_back(last->span);
    follows_work |= last != each.body && each.body->As<syntax::Block>()->statements.size() > 1;
  }
  if (breaks.size() < 2 || !follows_work) return;
  for (const Span span : breaks) Warn(span, kBreakInSwitch);
}

// It is laid out as a comment is: on a line of its own, or set apart from the code before it.
void Linter::SeeOperator(const syntax::Binary& written) {
  if (written.operation.kind != TokenKind::kSlashSlash) return;
  const Source& source = unit_.source;
  const Span slashes = written.operation.span;
  const std::string_view before = source.Text({written.left->span.end, slashes.begin});
  const std::string_view after = source.Text({slashes.end, written.right->span.begin});
  const std::string_view rest = source.text().substr(written.right->span.end);
  const bool ends_line = rest.find_first_not_of(" \t\r") == rest.find('\n');
  const bool is_set_apart = before.size() > after.size() || before.starts_with('\t');
  if (before.find('\n') != std::string_view::npos
          ? IndentOf(source, slashes.begin) <= IndentOf(source, written.left->span.begin)
          : is_set_apart && ends_line) {
    Warn(slashes, kDivisionAsComment);
  }
}

}  // namespace fw::sema
