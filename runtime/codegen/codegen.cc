#include "runtime/codegen/codegen.h"

#include <algorithm>

#include "runtime/codegen/generator.h"
#include "runtime/object/str.h"

namespace fw::codegen {

std::vector<Function*> Linker::Generate(const typed::Program& typed) {
  typed_ = &typed;
  tracks_sharing_ = typed.writes_string_bytes || options_.may_grow();
  polls_ = typed.can_be_interrupted || options_.is_interactive || options_.is_profiled;
  for (const auto& [id, earlier] : typed.replacements) {
    Of(id).global = Of(earlier).global;
    Of(id).is_inherited = Of(id).global != nullptr;
  }
  for (const typed::Function* function : typed.replaceable) {
    if (Global*& global = Of(function->id).global; global == nullptr)
      global = &program_.globals.emplace_back(
          Global{.name = function->name, .kind = Kind::kRef, .is_assigned = true});
  }
  for (const typed::Class* type : std::exchange(incomplete_, {})) FillMethodTable(*type);
  for (const typed::Class* type : typed.classes) FillMethodTable(*type);
  std::vector<Function*> top_levels;
  top_levels.reserve(typed.top_levels.size());
  for (const typed::Function* function : typed.top_levels) top_levels.push_back(Require(function));
  while (!pending_.empty()) {
    const typed::Function* function = pending_.back();
    pending_.pop_back();
    Generator(*this, *function).Run();
  }
  return top_levels;
}

Linker::Placement& Linker::Of(typed::Id id) {
  if (id >= placements_.size()) placements_.resize(id + 1);
  return placements_[id];
}

// A method that nothing overrides is called directly, so only the others need an entry.
void Linker::FillMethodTable(const typed::Class& type) {
  if (type.type->methods == nullptr)
    type.type->methods = program_.arena.NewArray<Function*>(type.methods.size()).data();
  type.type->method_count = type.methods.size();
  if (type.to_string != nullptr) type.type->to_string = &Require(type.to_string)->value;
  if (std::ranges::any_of(type.methods, &typed::Function::is_unused)) incomplete_.push_back(&type);
  for (size_t number = 0; number < type.methods.size(); ++number) {
    bool is_dispatched = options_.may_grow();
    for (const typed::Class* above = &type; above != nullptr && number < above->methods.size();
         above = above->base) {
      is_dispatched |= above->methods[number]->is_overridden;
    }
    if (is_dispatched && !type.methods[number]->is_unused)
      type.type->methods[number] = Require(type.methods[number]);
  }
}

Function* Linker::Require(const typed::Function* function) {
  if (Of(function->id).compiled != nullptr) return Of(function->id).compiled;
  Function& compiled =
      program_.functions.emplace_back(Function{.name = function->name,
                                               .source = function->source,
                                               .type = function->type,
                                               .native = function->native,
                                               .linkage = function->linkage,
                                               .is_closure = !function->captures.empty(),
                                               .is_method = function->method_number >= 0});
  compiled.shape = {{.role = kClosureCell}, function->type, &compiled};
  compiled.value = {{&compiled.shape.layout}, &compiled};
  pending_.push_back(function);
  return Of(function->id).compiled = &compiled;
}

Slot Linker::Constant(std::string_view text) {
  const Str constant = Str::From(text);
  if (!constant.is_inline()) program_.constants.push_back(constant.word());
  return constant.word();
}

Global* Linker::GlobalOf(const Variable& variable) {
  Global*& global = Of(variable.id).global;
  if (global == nullptr && variable.is_file_level &&
      (variable.is_used_elsewhere || options_.may_grow())) {
    global = &program_.globals.emplace_back(
        Global{.name = variable.name,
               .kind = KindOf(variable.type),
               .is_assigned = variable.is_assigned || options_.may_grow(),
               .is_address_taken = variable.is_address_taken || options_.may_grow(),
               .is_standard = variable.owner->source->is_standard()});
  }
  return global;
}

}  // namespace fw::codegen
