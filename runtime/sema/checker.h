// Checks one file at a time: syntax tree in, typed tree out. Each check_*.cc holds one part of the
// language, and check_files.cc lists the phases.
//
// Invariant: a mistake is reported once. What depends on it gets the error type, which fits
// anywhere.

#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "runtime/object/type_table.h"
#include "runtime/sema/advice.h"
#include "runtime/sema/builder.h"
#include "runtime/sema/errors.h"
#include "runtime/sema/index.h"
#include "runtime/sema/sharing.h"
#include "runtime/sema/type_rules.h"
#include "runtime/sema/unification.h"

namespace fw::sema {

using typed::Expr;
using typed::Stmt;
using typed::Variable;
using Values = Few<const Expr*>;

// Which functions of standard modules to check. A script starts sooner with only those it uses.
enum class StandardCode : bool { kAll, kUsed };

class Checker {
 public:
  // What it makes is kept in `arena`.
  Checker(TypeTable& types, Arena& arena, Importer& importer, StandardCode checked);

  // The outermost scope of every unit.
  Scope* builtins() { return &builtins_; }
  [[nodiscard]] const Declarations& declarations() const { return declarations_; }
  // Null to stop.
  void RecordInto(Index* index) { index_ = index; }
  // For a debugger, or to measure coverage.
  void PlaceProbes() { places_probes_ = true; }

  // Reports to the unit's own diagnostics.
  void Check(Unit& unit);
  // Checks the standard functions that are used so far. That may import more standard modules.
  void CheckUsedCode(Unit& last);
  // Joins `units`, which run in that order.
  typed::Program Join(std::span<Unit* const> units);

 private:
  // The function whose body is being checked.
  struct Body {
    typed::Function* function;
    Body* enclosing = nullptr;  // Of a closure.
    bool is_top_level = false;
    bool is_init = false;
    bool is_deferred = false;
    std::optional<size_t> inferred_results;  // How many a `=>` is to give. All if it is SIZE_MAX.
    int loops = 0;
    int switches = 0;
    Few<Variable*> captures;
    std::vector<Variable*> file_variables;
  };

  // Where the checker is.
  struct Position {
    Unit* unit = nullptr;
    Scope* scope = nullptr;
    Body* body = nullptr;
    Class* in_class = nullptr;
    Variable* self = nullptr;
  };

  // Moves the checker for as long as it lives.
  class ScopedPosition {
   public:
    ScopedPosition(Checker& checker, const Position& position)
        : checker_(checker), outer_(std::exchange(checker.at_, position)) {}
    ~ScopedPosition() { checker_.at_ = outer_; }

   private:
    Checker& checker_;
    Position outer_;
  };

  // A scope outlasts its block if an Index, a generic or a probe may point to it.
  class NestedScope {
   public:
    explicit NestedScope(Checker& checker)
        : checker_(checker),
          outer_(
              std::exchange(checker.at_.scope, &checker.scopes_.emplace_back(checker.at_.scope))) {}
    ~NestedScope() {
      checker_.at_.scope = outer_;
      if (checker_.index_ == nullptr && !checker_.has_local_types_ && !checker_.places_probes_)
        checker_.scopes_.pop_back();
    }

   private:
    Checker& checker_;
    Scope* outer_;
  };

  // How a literal is matched to a type.
  struct Fit {
    bool is_completed = false;  // Record fields left out get default records.
    bool is_mixed = false;      // It is in an array of several types, so it converts as a dyn.
    bool is_element = false;    // Of a list or map, so in a dyn it is itself a list.
  };

  struct Arguments {
    Span span;  // The callee's name.
    std::string_view name;
    const Expr* receiver;  // Null unless a method is called.
    Values values;
    syntax::TypeNames type_arguments;
  };

  struct PendingClosure : typed::Literal {
    const syntax::ClosureLiteral* syntax;
    mutable const typed::Expr* checked = nullptr;  // Its body is checked only once.
  };

  struct PendingCase : typed::Literal {
    Generic* variant;
    const syntax::CaseDecl* syntax;
    Span name;
    mutable const Type* fitted = nullptr;  // So that nested cases take linear time.
  };

  // What waits until the outermost of the declarations that are being resolved is done.
  struct Declaring {
    int depth = 0;
    std::vector<Definition*> definitions;
    std::vector<Class*> classes;
    std::vector<std::function<void()>> checks;
  };

  // An Err::Result that a call gave to a declaration or an assignment.
  struct Received {
    const Expr* result = nullptr;  // Null if it gave none.
    size_t position = 0;           // Among the values.
    bool has_target = true;
    bool follows_bool = false;
  };

  // The parameter that a record is passed to.
  struct Recipient {
    const typed::Call* call;
    const typed::Function* function;  // Null if a function value is called.
    size_t position;
  };

  // An argument that is converted from a record of another shape.
  struct HiddenCopy {
    const typed::Clone* copy;
    Recipient recipient;
    const Source* source;
    Diagnostics* diagnostics;
  };

  // What waits for the end of the file, so that generic code sees all that the file declares.
  struct Backlog {
    Unit* unit = nullptr;
    std::vector<Class*> classes;
    std::vector<Callable*> bodies;
    std::vector<Generic*> untried;
    std::vector<HiddenCopy> hidden_copies;
    std::vector<std::pair<const typed::Call*, Diagnostics*>> parallel_calls;
    bool is_endless = false;  // Nothing more is instantiated.
  };

  template <class... A>
  const Expr* Error(Span span, const Diag<A...>& diag,
                    const std::type_identity_t<A>&... arguments) {
    if (!at_.unit->WasSkipped(span))
      diagnostics().Report(at_.unit->source, span, diag, arguments...);
    return build_.Error(span);
  }

  // The same, unless an earlier error explains why `name` is unknown.
  template <class... A>
  const Expr* Unknown(const syntax::Identifier& name, const Diag<A...>& diag,
                      const std::type_identity_t<A>&... arguments) {
    return at_.unit->MayLack(name.text) ? build_.Error(name.span)
                                        : Error(name.span, diag, arguments...);
  }

  // Converts `value` to `type`, or reports with the two types that it does not fit.
  const Expr* Require(const Expr* value, const Type* type, const Diag<Words, Words>& mismatch,
                      Fit fit);

  [[nodiscard]] Diagnostics& diagnostics() const {
    Instantiation* generic = at_.scope->instantiation();
    return generic != nullptr ? generic->diagnostics : at_.unit->diagnostics;
  }
  [[nodiscard]] Linter* linter() const { return at_.unit->linter; }
  void Advise(Span span, std::string hint) { diagnostics().Advise(span, std::move(hint)); }
  [[nodiscard]] Class* ClassOf(const Type* type) const { return declarations_.ClassOf(type); }

  // check_files.cc
  void CheckFileLevel(syntax::Stmts statements, Statements& out);
  void Import(const syntax::Bring& bring);
  void WorkOffBacklog();
  Callable* StandardFunction(std::string_view module, std::string_view name);

  // check_names.cc
  void Declare(const syntax::Identifier& name, Symbol::Meaning meaning);
  void AddToScope(const Symbol* symbol, Span span);
  [[nodiscard]] bool AtFileLevel() const;
  Variable* NewVariable(std::string_view name, const Type* type);
  const Expr* Temporary(const Expr* value, Statements& out);
  const Symbol* Lookup(std::string_view name);
  const Symbol* Lookup(const syntax::Path& path);
  [[nodiscard]] const Symbol* FindInherited(std::string_view name) const;
  [[nodiscard]] bool LacksModule(const syntax::Path& path) const;
  [[nodiscard]] bool IsPrivate(std::string_view name, const Unit* owner) const;
  const Expr* UseName(const Symbol& symbol, const syntax::Path& path, Span span);
  const Expr* Use(const Symbol& symbol, Span span);
  const Expr* Use(Variable* variable, Span span);
  void NoteShared(const Variable* variable, Span span, Sharing::Access access);
  void NoteChanged(const Expr* holder, Span span);
  const Expr* Check(const syntax::Name& name);
  [[nodiscard]] Among Home(const syntax::Path& path) const;
  const Expr* Suggest(const Expr* error, const syntax::Identifier& name, const Among& among);

  // check_index.cc
  void NoteName(Span span, const Among& among) {
    if (index_ != nullptr) RecordName(span, among);
  }
  // Of the name that was last noted at `span`.
  void NoteMeaning(Span span, const Source* source, Span declaration) {
    if (index_ != nullptr) RecordMeaning(span, source, declaration);
  }
  void NoteDeclaration(Span span, const Among& among);
  void NoteModule(Span span, const Unit* module);
  void NoteLaterConstant(const syntax::Identifier& name);
  // The rest need an index.
  [[nodiscard]] bool Records(Span name) const;
  void RecordName(Span span, const Among& among);
  void RecordMeaning(Span span, const Source* source, Span declaration);
  void NoteNamesakes(Place a, Place b);
  [[nodiscard]] Place DeclarationOf(const Field& field) const;
  void NoteFieldNames(const typed::Literal& literal, const Type* record);
  void NoteConversion(const Type* from, const Type* to);

  // check_definitions.cc
  void DeclareTypes(syntax::Stmts statements);
  void WhileDeclaring(const std::function<void()>& declare);
  void DeclareTypeNames(syntax::Stmts statements);
  Definition* NewDefinition(const syntax::TypeDecl& declaration, std::string_view name);
  [[nodiscard]] std::string QualifiedName(std::string_view name) const;
  const Type* TypeOf(Definition& definition);
  void ResolveParts(Definition& definition);
  void ResolveFields(Type* type, std::span<const syntax::FieldDecl> written, Definition& owner);
  void LayOut(Definition& definition, int depth);
  const Expr* DefaultOf(const Field& field);
  const Expr* ConstantFor(const syntax::Expr* written, const Type* type);

  // check_generics.cc
  Generic* NewGeneric(const syntax::Stmt& declaration, const syntax::Identifier& name,
                      syntax::TypeParameters parameters, Class* owner);
  static void Bind(const Generic& generic, std::span<const Type* const> types, Scope& scope,
                   Arena& arena);
  const Type* ResolveWith(const Generic& generic, std::span<const Type* const> types,
                          const syntax::TypeName* written);
  bool FillInDefaults(const Generic& generic, TypeList& types);
  std::optional<TypeList> WrittenTypes(const Generic& generic, syntax::TypeNames written,
                                       Span span);
  std::optional<TypeList> InferTypes(Generic& generic,
                                     std::span<const syntax::TypeName* const> written,
                                     const Values& values, std::string_view* unknown = nullptr);
  void Unify(Unification& unification, const Type* pattern, const Expr* value);
  Instantiation* Instantiate(Generic& generic, const TypeList& types, Span span);
  void Define(Instantiation& instantiation, Generic& generic);
  const Type* InstantiateType(Generic& generic, const std::optional<TypeList>& types, Span span);
  Callable* Specialize(Callable& callable, const Arguments& arguments, bool reports);
  void NoteUse(Instantiation& instantiation, Span span);
  void Try(Generic& generic);

  // check_types.cc
  const Type* Resolve(const syntax::TypeName* name);
  const Type* Resolve(const syntax::PrimitiveType& name);
  const Type* Resolve(const syntax::NamedType& name);
  const Type* TypeNamed(const Symbol& symbol, const syntax::NamedType& name);
  const Type* Resolve(const syntax::OptionalType& name);
  const Type* OptionalOf(const Type* element, Span span);
  const Type* MapOf(const Type* key, const Type* value, Span span);
  const Type* Resolve(const syntax::ArrayType& name);
  const Type* Resolve(const syntax::ListType& name);
  const Type* Resolve(const syntax::MapType& name);
  const Type* Resolve(const syntax::FunctionType& name);
  const Type* ResolveSignature(const syntax::Signature& signature, bool returns_value,
                               const Type* self);
  const Type* Sized(const Type* type, Span span);

  // check_constants.cc
  const Expr* Fold(Span span, Arithmetic operation, const Expr* left, const Expr* right);
  const Expr* WithinInt64(const Expr* value);
  std::optional<int64_t> Evaluate(const syntax::Expr* expr, int depth = 0);

  // check_functions.cc
  Callable* NewCallable(const syntax::FunDecl& declaration, Class* owner);
  Callable* DeclareCallable(const syntax::FunDecl& declaration, Class* owner);
  void DeclareFunctions(syntax::Stmts statements);
  void ResolveSignature(Callable& callable);
  const Expr* ResolveDefault(const syntax::Parameter& parameter, const Type* type,
                             typed::Function*& function);
  void CheckUnlessLazy(const syntax::Stmt& declaration);
  void NoteUse(Callable& callable, Span span);
  void CheckBody(Callable& callable);
  void CheckBody(const syntax::Function& syntax, Body& body);
  typed::Function* NewFunction(std::string_view name, Span span, const Type* type);

  // check_closures.cc
  const Expr* Check(const syntax::ClosureLiteral& closure);
  const Type* ClosureType(const syntax::Function& syntax, const Type* context, bool infers_results);
  const Expr* CheckClosure(const syntax::ClosureLiteral& closure, const Type* context,
                           bool infers_results);
  const Expr* Finish(const PendingClosure& closure, const Type* context, bool infers_results);
  bool Fits(const PendingClosure& closure, const Type* type);
  const Stmt* ShortBody(const syntax::Function& syntax);
  typed::Function* NewForwarder(const Type* type, typed::Function* target, Variable* value,
                                Span span);
  const Expr* Adapt(const Expr* function, const Type* type);
  const Expr* BindMethod(const Expr* object, const syntax::Identifier& name);

  // check_classes.cc
  Class* NewClass(const syntax::ClassDecl& declaration, std::string_view name);
  Class* UseClass(const Type* type, Span span);
  void ResolveParent(Class& type);
  void DeclareMethods(Class& type, int depth);
  void DeclareMethod(Class& type, const syntax::FunDecl& declaration);
  void Override(Class& type, Callable& method);
  bool LayOut(Class& type);
  const Type* FieldType(const syntax::VarDecl& declaration, size_t index);
  void CheckClass(Class& type);
  void BuildInitializer(Class& type);
  void InitializeFields(const syntax::VarDecl& declaration, Statements& out);
  typed::Observers ObserversOf(const ClassField& member, Span span);
  const Expr* FieldOf(const Expr* object, const syntax::Identifier& name);
  Few<Callable*> MethodsOf(const Class* type, std::string_view name) const;
  const Type* CreatedType(const Symbol& symbol, const syntax::New& creation, const Values& values);
  const Expr* Check(const syntax::New& creation);

  // check_statements.cc
  void Check(const syntax::Stmt* statement, Statements& out);
  const Stmt* CheckScoped(const syntax::Stmt* statement);
  const Expr* Condition(const syntax::Expr* expr);
  const Expr* BindingCondition(const syntax::Expr* expr, Statements& declarations);
  void Check(const syntax::Block& block, Statements& out);
  void Check(const syntax::ExprStmt& statement, Statements& out);
  void Check(const syntax::Show& statement, Statements& out);
  void Check(const syntax::If& statement, Statements& out);
  void Check(const syntax::Switch& statement, Statements& out);
  void Check(const syntax::Break& statement, Statements& out);
  void Check(const syntax::Continue& statement, Statements& out);
  void Check(const syntax::Return& statement, Statements& out);
  void AddImpliedResults(Values& values, Span span);
  void ReturnValues(Values values, Span span, Statements& out);
  void Check(const syntax::Spawn& statement, Statements& out);
  void Check(const syntax::FunDecl& declaration, Statements& out);
  void Check(const syntax::ClassDecl& declaration, Statements& out);
  void Check(const syntax::ModuleDecl& declaration, Statements& out);
  static void Check(const syntax::TypeDecl& /*hoisted*/, Statements& /*out*/) {}
  static void Check(const syntax::Bring& /*hoisted*/, Statements& /*out*/) {}

  // check_probes.cc
  void AddProbe(Span span, Statements& out);
  void CheckInsertion(Insertion& insertion, Statements& out);
  Values CheckInserted(syntax::Stmts statements, bool is_condition, Statements& out);

  // check_variants.cc
  const Expr* CaseNamed(const syntax::Member& member, const syntax::Exprs* written);
  const Type* FindCase(const Type* variant, const syntax::Identifier& name);
  const Expr* MakeCase(const Type* chosen, const Arguments& given);
  const Type* CaseFor(const PendingCase& pending, const Type* type);
  bool Fits(const PendingCase& pending, const Type* type);
  const Type* InferredType(const PendingCase& pending);
  const Expr* CaseIndex(const Expr* subject);
  void SwitchOnVariant(const syntax::Switch& statement, const Expr* subject, Statements& out);
  const Type* CaseOfPattern(const syntax::Expr* pattern, const Type* variant);
  void BindFields(syntax::Exprs names, Span whole, const Expr* subject, const Type* chosen,
                  Statements& out);
  const Expr* IsCase(const syntax::TypeTest& test, const Expr* value, const Type* chosen,
                     Statements* declarations);

  // check_optionals.cc
  const Expr* Unwrapped(const Expr* value);
  const Expr* Operand(const syntax::Expr* expr) { return Unwrapped(Value(expr)); }
  const Expr* CoerceOptional(const Expr* value, const Type* type);
  const Type* WiderOptional(const Type* a, const Type* b);
  const Expr* CompareOptional(Span span, Comparison comparison, const Expr* left,
                              const Expr* right);
  const Expr* OrDefault(Span span, const Expr* value, const Expr* otherwise);
  const Expr* Otherwise(Span span, const Expr* is_missing, const Expr* otherwise,
                        const Expr* value);
  const Expr* Check(const syntax::TypeTest& test, Statements* declarations = nullptr);
  const Expr* ConvertAs(Span span, const Expr* value, const Type* type);

  // check_text.cc
  const Expr* Check(const syntax::Interpolation& text);
  const Expr* Check(const syntax::Hole& hole);
  const Expr* Joined(const typed::Literal& text);
  const Expr* AsTemplate(const Expr* text);
  const Expr* CallTextMethod(const Arguments& arguments);

  // check_clean_up.cc
  void Check(const syntax::Defer& statement, Statements& out);
  const Stmt* Deferred(Span span, std::string_view name,
                       const std::function<const Stmt*()>& check_body);
  Callable* LeaveMethodOf(const Type* type);
  bool IsOpenedHere(const Expr* value);
  void DeferLeaving(const Expr* walked, Statements& out);

  // check_loops.cc
  const Stmt* LoopBody(const syntax::Stmt* body);
  void Check(const syntax::While& loop, Statements& out);
  void Check(const syntax::For& loop, Statements& out);
  const Expr* Counter(const syntax::For& loop, Statements& out);
  const Stmt* GeneralFor(const syntax::For& loop, const Expr* counter, const Expr* bound,
                         const Expr* step);
  void Check(const syntax::ForIn& loop, Statements& out);
  const Expr* LastCounted(const syntax::For& loop, const Expr* bound, int64_t stride);
  static Callable* WalkingMethodOf(const Class* type);
  const Stmt* WalkContainer(const syntax::ForIn& loop, const Expr* source);
  const Stmt* WalkObject(const syntax::ForIn& loop, const Expr* source, Callable& next);
  const Stmt* WalkBody(const syntax::ForIn& loop, const Expr* key, const Expr* value,
                       Statements iteration);

  // check_assignments.cc
  void Check(const syntax::VarDecl& declaration, Statements& out);
  void Spread(const Expr* value, Values& values, Statements& out);
  Variable* DeclareVariable(const syntax::Binding& binding, const syntax::VarDecl& declaration,
                            const Expr* value, Statements& out);
  void DeclareRecursiveClosure(const syntax::VarDecl& declaration, Statements& out);
  const Expr* Initializer(const Expr* value, const Type* type);
  const Expr* Assign(const syntax::Assignment& assignment, bool is_expression, Statements& out);
  const Expr* AssignSeveral(const syntax::Assignment& assignment, Statements& out);
  const Expr* EvaluateFirst(const Expr* value, Statements& out);
  const Expr* SnapshotFor(const Expr* place, const Expr* value);
  const Expr* Target(const syntax::Expr* target);
  bool CheckWritable(const Expr* place);
  void NoteWrite(const Expr* place, bool in_expression);
  const Expr* Pin(const Expr* place, bool others_have_effects, Statements& out);
  const Expr* ValueFor(const Expr* place, const Expr* value, Fit fit);
  void Store(const Expr* place, const Expr* value, Statements& out);
  const Expr* Check(const syntax::Assignment& assignment);

  // check_records.cc
  const Expr* CompareAddresses(Comparison comparison, const Expr* a, const Expr* b);
  const Stmt* ReplaceWithCopy(const Expr* variable);
  const Expr* DetachVariables(const Expr* element, const Expr* value, Statements& out);
  static void NoteWrittenThrough(const Expr* place, bool includes_variable);
  void NoteStored(const Expr* value, Variable* variable);
  void NotePassed(const Expr* value, const Recipient& recipient);
  [[nodiscard]] Few<const Variable*> ParametersOf(const Recipient& recipient) const;
  [[nodiscard]] bool WritesTo(const Recipient& recipient) const;
  void CheckHiddenCopies();

  // check_failures.cc
  typed::Function* ResultChecker(const Type* result);
  typed::Function* CheckerOfLastResult(const Type* signature);
  const Stmt* RaiseIfFailed(const Expr* result);
  const Stmt* Discard(const Expr* value, Span span);
  Received Receive(const Expr* value, size_t room, Values& values, Statements& out);
  void RaiseIfUnread(const Received& received, const Few<Variable*>& targets, Statements& out);
  const Expr* Truth(const Expr* value);
  const Expr* Check(const syntax::Fallback& fallback);
  const Stmt* ReturnFailure(const Expr* result, Span span);

  // check_expressions.cc
  const Expr* Untyped(const syntax::Expr* expr);
  const Expr* Subexpression(const syntax::Expr* expr);
  const Expr* Value(const syntax::Expr* expr) { return WithDefaultType(Untyped(expr)); }
  const Expr* AsIndex(const Expr* value);
  const Expr* AsKey(const Expr* value, const Type* map);
  const Expr* Choose(Span span, const Expr* condition, const Expr* if_true, const Expr* if_false);
  const Expr* Check(const syntax::IntegerLiteral& literal);
  const Expr* Check(const syntax::DecimalLiteral& literal);
  const Expr* Check(const syntax::CharLiteral& literal);
  const Expr* Check(const syntax::StringLiteral& literal);
  const Expr* Check(const syntax::BoolLiteral& literal);
  const Expr* Check(const syntax::NullLiteral& literal);
  const Expr* Check(const syntax::Super& keyword);
  const Expr* Check(const syntax::Parenthesized& group) { return Subexpression(group.inner); }
  const Expr* Check(const syntax::Ternary& ternary);
  const Expr* Check(const syntax::Index& index);
  const Expr* Check(const syntax::Member& member);
  const Expr* Check(const syntax::BracketLiteral& literal);
  const Expr* Check(const syntax::Fill& literal);
  const Expr* Check(const syntax::MapLiteral& literal);
  const Expr* Check(const syntax::RecordLiteral& literal);

  // check_operators.cc
  const Expr* Check(const syntax::Unary& unary);
  const Expr* Check(const syntax::Binary& binary);
  const Expr* Beside(const Expr* value, const Type* other);
  const Expr* ShiftInZeroes(Span span, const Expr* value, const Expr* count);
  const Expr* Operate(syntax::Token operation, const Expr* left, const Expr* right);
  const Expr* Calculate(Span span, Arithmetic operation, const Expr* left, const Expr* right);
  const Expr* Compare(Span span, Comparison comparison, const Expr* left, const Expr* right);
  const Expr* Logical(Span span, bool is_and, const Expr* left, const Expr* right);

  // check_fitting.cc
  bool Fits(const Expr* value, const Type* type, Fit fit);
  bool Fits(const typed::Literal& literal, const Type* type, Fit fit);
  bool FitsArray(const typed::Literal& literal, const Type* type, Fit fit);
  const Expr* Coerce(const Expr* value, const Type* type, Fit fit);
  const Expr* Coerce(const typed::Literal& literal, const Type* type, Fit fit);
  const Expr* CoerceElements(const typed::Literal& literal, const Type* type, Fit fit);
  const Expr* CoerceRecord(const typed::Literal& literal, const Type* type, Fit fit);

  // check_inference.cc
  const Expr* WithDefaultType(const Expr* value);
  const Expr* Infer(const Expr* value);
  const Type* NaturalType(const Expr* value);
  const Type* ArrayType(const typed::Literal& literal, const Type* like);
  const Type* InferredType(const Expr* value);
  const Type* CommonType(const Type* a, const Type* b, Span span);
  const Type* RecordType(const typed::Literal& literal,
                         const std::function<const Type*(const Expr*)>& type_of);
  const Type* RecordOf(std::span<Field> fields, Span span);
  std::string Describe(const Expr* value);

  // check_calls.cc
  const Expr* Check(const syntax::Call& call);
  Arguments CheckArguments(const syntax::Identifier& callee, syntax::Exprs arguments,
                           syntax::TypeNames type_arguments = {});
  bool ConvertsToInteger(const syntax::Path& path);
  const Expr* CallName(const syntax::Path& path, Arguments arguments);
  const Expr* CallMember(const syntax::Member& member, syntax::Exprs written);
  const Expr* CallSuper(const Arguments& arguments, bool is_init);
  const Expr* CallBuiltin(const Builtin& builtin, const Arguments& arguments);
  const Expr* CallValue(const Expr* function, const Arguments& arguments);
  const Expr* CallFunction(Callable& first, const Arguments& arguments);
  const Expr* CallOnly(Callable& callable, const Arguments& arguments);
  const Expr* CallMethod(const Class* type, const Arguments& arguments, bool dispatches);

  // check_arguments.cc
  bool HasError(const Arguments& arguments);
  bool Accepts(const Callable& callable, const Arguments& arguments);
  bool Accepts(const Parameter& parameter, const Expr* argument);
  [[nodiscard]] bool IsLastResort(const Type* parameter, const Expr* argument) const;
  Callable* FirstAccepting(const Few<Callable*>& candidates, const Arguments& arguments);
  bool CheckAgainst(const Type* signature, const Callable* callable, const Arguments& arguments);
  typed::Call* Invoke(Callable& callable, const Arguments& arguments);
  void Pass(typed::Call& call, const Callable* callable, const Arguments& arguments);
  const Expr* PassInout(const Expr* place, Statements& before, Statements& snapshots,
                        Statements& after);
  std::string Describe(const Arguments& arguments);
  static std::string Describe(const Few<Callable*>& candidates);

  // check_collections.cc
  const Expr* CallCollectionMethod(const Arguments& arguments);
  const Expr* CallPrimitive(const Arguments& arguments);

  TypeTable& types_;
  Arena& arena_;
  Builder build_{arena_};
  Declarations declarations_;
  const StandardCode checked_;
  Index* index_ = nullptr;
  bool places_probes_ = false;
  Position at_;
  typed::Id next_id_ = 0;
  typed::Program features_;      // Only its flags, which tell what the units so far have used.
  std::vector<Callable*> used_;  // Of standard modules, with bodies still to check.
  bool has_variants_ = false;    // Until one is declared, no `a.b` needs to be tried as a case.
  Sharing sharing_;
  Declaring declaring_;
  Backlog backlog_;

  Scope builtins_{nullptr};
  std::deque<Scope> scopes_;
  bool has_local_types_ = false;
  std::deque<Class> classes_;
  std::deque<Generic> generics_;
  std::deque<Instantiation> instantiations_;
  std::unordered_map<const syntax::Stmt*, Symbol::Meaning> hoisted_;
  // Where the record that a variable refers to is handed on.
  std::unordered_multimap<const Variable*, std::variant<const Variable*, Recipient>> aliases_;
  std::vector<const typed::Function*> record_takers_;  // They have a record parameter.
};

// The variable that `expr` names, or null. Only here may what the tree points to be changed.
inline Variable* VariableOf(const Expr* expr) {
  const auto* name = expr->As<typed::VariableRef>();
  return name != nullptr ? const_cast<Variable*>(name->variable) : nullptr;
}

std::optional<Arithmetic> ArithmeticOf(syntax::TokenKind token);

// The value of a constant integer, or of a `const` that holds one.
std::optional<int64_t> IntegerValue(const Expr* expr);

size_t ResultCount(const Expr* value);
// Whether `value` is a call that never returns, such as one of `Err::raise`.
bool NeverReturns(const Expr* value);
// Whether `value` is a call with several results, the last of which is an Err::Result.
bool HasTrailingResult(const Expr* value);

// Null if `variant` has no such case.
const Type* CaseCalled(const Type* variant, std::string_view name);

// What a part of a literal must be in a list, map or record of `type`. Null if there is no telling.
const Type* TypeOfPart(const typed::Literal& literal, size_t index, const Type* type);

// The place that an `inout` argument or an assignment names.
inline bool IsPlace(const Expr* expr) {
  return expr->Is<typed::VariableRef>() || expr->Is<typed::FieldRef>() ||
         expr->Is<typed::ElementRef>();
}

// Whether `place` is a record that lies inside an array.
inline bool IsRecordInArray(const Expr* place) {
  const auto* element = place->As<typed::ElementRef>();
  return element != nullptr && place->type->Is(TypeKind::kRecord) &&
         element->container->type->Is(TypeKind::kArray);
}

}  // namespace fw::sema
