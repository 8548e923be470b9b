// The code generator's own interface. Each generate_*.cc holds one part of the language.

#pragma once

#include <cstdlib>
#include <functional>
#include <optional>
#include <vector>

#include "runtime/codegen/assembler.h"
#include "runtime/codegen/codegen.h"

namespace fw::codegen {

using typed::Expr;
using typed::Variable;

class Generator {
 public:
  Generator(Linker& linker, const typed::Function& function);
  void Run();

 private:
  using Label = Assembler::Label;
  using Temporaries = Assembler::Temporaries;

  // Somewhere that a value can be loaded from and stored to, with its parts already evaluated.
  struct Place {
    enum class Where : uint8_t { kSlot, kGlobal, kAddress, kField, kElement, kItem, kEntry } where;
    Span span;
    const Type* type;
    int32_t base = 0;   // A slot.
    int32_t index = 0;  // A slot, or a field's or an address's offset.
    int32_t extra = 0;  // An array's length, or the hash of a field's name.
    bool variant = false;
    Global* global = nullptr;
    typed::Observers observers;
  };

  // What `break` and `continue` reach.
  struct Exits {
    Label* on_break = nullptr;
    Label* on_continue = nullptr;
    int32_t deferred = 0;  // How many closures have been deferred outside the loop or switch.
  };

  // What the statements of a block pass on to the next, for its probe.
  struct View {
    const Local* last_local = nullptr;
    uint32_t line = 0;
  };

  // Which string arguments a callee may borrow, without their being marked as shared.
  enum class Lending : uint8_t { kNone, kLocals, kAll };

  // As a call's target: its results are not wanted.
  static constexpr int32_t kDiscarded = -1;

  // generate_functions.cc
  static Kind KindOfCapture(const Variable& variable);
  void BindParameters();
  void BindCaptures();
  void DefaultFileVariables();
  void DeclareReplaceableFunctions();
  void ReturnDefaults();
  void ForwardToNative();
  HotSpot* MarkHot(Span span);
  void PassArguments(typed::Exprs arguments, Lending lending, const Function* callee = nullptr,
                     std::vector<int32_t>* loans = nullptr);
  bool CanLend(const Expr* argument, typed::Exprs arguments);
  void Invoke(const typed::Call& call, int32_t target,
              const std::function<void(int32_t)>& place_self = {});
  void CallWithReference(Span span, const typed::Function* function, int32_t argument);
  void InitializeFields(const typed::Class& type, int32_t instance, Span span);
  void Generate(const typed::Call& call, int32_t target);
  void Generate(const typed::New& creation, int32_t target);
  void Generate(const typed::FunctionValue& value, int32_t target);
  void Generate(const typed::Return& statement);
  void Generate(const typed::Spawn& statement);

  // generate_places.cc
  int32_t& SlotOf(const Variable& variable) { return linker_.Of(variable.id).slot; }
  const typed::Constant* KnownValue(const Expr* expr);
  static bool IsBoxed(const Variable& variable);
  bool IsInSlot(const Variable& variable);
  Place Locate(const Variable& variable, Span span);
  Place Locate(const Expr* place, bool before_effects);
  void CallObserver(const typed::Function* observer, const Place& field,
                    std::optional<int32_t> value);
  void Load(const Place& place, int32_t target);
  void Store(const Place& place, int32_t value);
  void Box(const Variable& variable, int32_t value, Span span);
  void Generate(const typed::VariableRef& name, int32_t target);
  void Generate(const typed::FieldRef& field, int32_t target);
  void Generate(const typed::ElementRef& element, int32_t target);
  void Generate(const typed::AddressOf& address, int32_t target);
  void Generate(const typed::Declare& declaration);
  void GiveFirstValue(const typed::Declare& declaration);
  void Generate(const typed::Unpack& unpack);
  void Generate(const typed::Assign& assignment);
  void Generate(const typed::Overwrite& overwrite);

  // generate_expressions.cc
  void Into(const Expr* expr, int32_t target);
  int32_t Operand(const Expr* expr, bool before_effects = false);
  int32_t OperandToStore(const Expr* expr);
  void Share(const Expr* expr, int32_t slot);
  void ShareSlot(Span span, const Type* type, int32_t slot);
  void Move(Span span, const Type* type, int32_t target, int32_t source);
  int32_t TextIn(const Expr* container, bool before_effects);
  void Join(const typed::Concat& concat, int32_t target, bool replaces_first);
  void Generate(const typed::Constant& constant, int32_t target);
  void Generate(const typed::Text& text, int32_t target);
  void Generate(const typed::Convert& conversion, int32_t target);
  void Generate(const typed::Unary& unary, int32_t target);
  void Generate(const typed::Calculation& calculation, int32_t target);
  void Generate(const typed::Conditional& choice, int32_t target);
  void Generate(const typed::Concat& concat, int32_t target) { Join(concat, target, false); }
  void Generate(const typed::Primitive& primitive, int32_t target);
  void Generate(const typed::TypeTest& test, int32_t target);
  void Generate(const typed::Print& print, int32_t target);
  void Generate(const typed::Sequence& sequence, int32_t target);
  [[noreturn]] static void Generate(const typed::Literal& /*literal*/, int32_t /*target*/) {
    std::abort();
  }

  // generate_conditions.cc
  struct Test {
    Comparison comparison;
    Kind kind;
    int32_t left;
    int32_t right = 0;
    std::optional<Slot> bits;  // In place of `right`.
  };
  std::optional<Slot> Immediate(const Expr* expr);
  Test TestOf(const Expr* condition);
  void JumpIf(const Expr* condition, bool when, Label& target);
  void JumpIf(const Test& test, bool when, Span span, Label& target);
  void Materialize(const Expr& condition, int32_t target);
  void Generate(const typed::Compare& compare, int32_t target) { Materialize(compare, target); }
  void Generate(const typed::Logical& logical, int32_t target);

  // generate_aggregates.cc
  void Allocate(Span span, const Type* type, int32_t target);
  void NewList(Span span, const Type* type, int32_t capacity, int32_t target);
  void SetDefaults(Span span, const Type* type, int32_t base, int32_t offset);
  void PadWithDefaults(Span span, const Type* array, size_t count, int32_t base, int32_t offset);
  int32_t AddressIn(Span span, int32_t base, int32_t offset);
  void Initialize(int32_t base, int32_t offset, const Expr* value, bool is_inline);
  void InitializeContents(int32_t base, int32_t offset, const Expr* value);
  void StoreFields(const typed::Record& record, const std::function<int32_t()>& locate);
  void Repeat(Span span, int32_t count, const std::function<void(int32_t)>& body);
  void Generate(const typed::Default& value, int32_t target);
  void Generate(const typed::Clone& clone, int32_t target, const Function* passed_to = nullptr);
  void Generate(const typed::Elements& elements, int32_t target);
  void Generate(const typed::Fill& fill, int32_t target);
  void Generate(const typed::Entries& entries, int32_t target);
  void Generate(const typed::Record& record, int32_t target);

  // generate_statements.cc
  void Generate(const typed::Stmt* statement);
  void Generate(const typed::Block& block);
  void Generate(const typed::Evaluate& statement);
  void Generate(const typed::If& statement);
  void Generate(const typed::Switch& statement);
  bool JumpThroughTable(const typed::Switch& statement, std::vector<Label>& bodies);
  void Generate(const typed::Break& statement);
  void Generate(const typed::Continue& statement);
  void Generate(const typed::FailAsNull& statement);
  void Generate(const typed::UnlessRead& statement);
  void Generate(const typed::Defer& statement);
  void RunDeferred(int32_t kept);
  void Leave(int32_t kept, const std::function<void()>& jump);

  // generate_loops.cc
  void EmitLoop(Span span, const std::function<void(Label& top)>& iteration);
  void Body(const typed::Stmt* body, Label& end);
  bool IsInvariant(const Expr* expr);
  void Generate(const typed::Loop& loop);
  void Generate(const typed::Count& loop);
  void Generate(const typed::Walk& loop);
  void WalkIndices(const typed::Walk& loop, int32_t source, Label& end);
  void WalkEntries(const typed::Walk& loop, int32_t source, Label& end);

  // generate_probes.cc
  void NoteLocal(const Variable& variable, int32_t closure_offset = 0);
  void BeginSite(Span span, const typed::Probe* statement, bool starts_line);
  void ProbeEntry();
  void Generate(const typed::Probe& probe);
  void ProbeIteration(const std::function<void()>& body);
  void ProbeReturn(Span span);

  Linker& linker_;
  const typed::Function& typed_;
  Function& function_;
  Assembler code_;
  Exits exits_;
  View view_;
  uint32_t last_probed_line_ = 0;
  std::vector<Span> deferred_at_;  // The statements that have deferred something, in order.
};

// Whether a record is small and holds no array, so that it can be stored field by field.
bool IsFlat(const Type* record);

}  // namespace fw::codegen
