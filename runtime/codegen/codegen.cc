#include "runtime/codegen/codegen.h"

#include <algorithm>

#include "runtime/codegen/generator.h"
#include "runtime/object/str.h"

namespace fw::codegen {

std::vector<Function*> Generate(const typed::Program& typed, Program& program,
                                const Options& options) {
  Linker linker(typed, program, options);
  std::vector<Function*> top_levels;
  top_levels.reserve(typed.top_levels.size());
  for (typed::Function* function : typed.top_levels) top_levels.push_back(linker.Require(function));
  linker.Finish();
  return top_levels;
}

Linker::Linker(const typed::Program& typed, Program& program, const Options& options)
    : program(program),
      options(options),
      tracks_sharing(typed.writes_string_bytes || options.is_interactive),
      polls(typed.can_be_interrupted || options.is_interactive || options.is_profiled) {
  for (const typed::Class* type : typed.classes) FillMethodTable(*type);
}

// A method that nothing overrides is called directly, so only the others need an entry.
void Linker::FillMethodTable(const typed::Class& type) {
  type.type->methods = program.arena.NewArray<Function*>(type.methods.size()).data();
  for (size_t number = 0; number < type.methods.size(); ++number) {
    bool is_dispatched = options.is_interactive;
    for (const typed::Class* above = &type; above != nullptr && number < above->methods.size();
         above = above->base) {
      is_dispatched |= above->methods[number]->is_overridden;
    }
    if (is_dispatched) type.type->methods[number] = Require(type.methods[number]);
  }
}

Function* Linker::Require(typed::Function* function) {
  if (function->compiled != nullptr) return function->compiled;
  Function& compiled =
      program.functions.emplace_back(Function{.name = function->name,
                                              .source = function->source,
                                              .type = function->type,
                                              .native = function->native,
                                              .is_closure = !function->captures.empty(),
                                              .is_method = function->method_number >= 0});
  compiled.shape = {.type = function->type, .function = &compiled};
  compiled.value = {{&compiled.shape.layout}, &compiled};
  pending_.push_back(function);
  return function->compiled = &compiled;
}

void Linker::Finish() {
  while (!pending_.empty()) {
    const typed::Function* function = pending_.back();
    pending_.pop_back();
    Generator(*this, *function).Run();
  }
}

Slot Linker::Constant(std::string_view text) {
  const Str constant = Str::From(text);
  if (!constant.is_inline()) program.constants.push_back(constant.word());
  return constant.word();
}

Global* Linker::GlobalOf(Variable& variable) {
  if (variable.global == nullptr && variable.is_file_level &&
      (variable.is_used_elsewhere || options.is_interactive)) {
    variable.global = &program.globals.emplace_back(
        Global{.name = variable.name,
               .kind = KindOf(variable.type),
               .is_assigned = variable.is_assigned || options.is_interactive,
               .is_address_taken = variable.is_address_taken || options.is_interactive});
  }
  return variable.global;
}

}  // namespace fw::codegen
