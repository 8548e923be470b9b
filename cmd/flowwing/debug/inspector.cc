#include "cmd/flowwing/debug/inspector.h"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

namespace fw::cmd::debug {
namespace {

// For a client that does not ask for pages.
constexpr size_t kMostFrames = 1000;
constexpr size_t kMostParts = 10'000;

size_t PageSize(const Arguments& arguments, std::string_view name, size_t most) {
  const size_t wanted = arguments.Find<size_t>(name).value_or(0);
  return wanted == 0 ? most : std::min(wanted, most);
}

// Whether evaluating it again gives the same place, and does nothing else.
bool IsPath(const std::string& text) {
  static const RE2 kPath(R"(\w+(::\w+)?(\.\w+|\[\w+\])*)");
  return RE2::FullMatch(text, kPath);
}

}  // namespace

Inspector::Inspector(Session& session, Threads& threads, Evaluator& evaluator, Numbering numbering,
                     ThreadId stopped)
    : session_(session),
      threads_(threads),
      evaluator_(evaluator),
      numbering_(numbering),
      stopped_(stopped) {
  session_.machine().heap().AddRoots(this);
}

Inspector::~Inspector() { session_.machine().heap().RemoveRoots(this); }

void Inspector::ReportRoots(gc::Tracer& tracer) {
  for (const Container& container : containers_) tracer.Scan(container.value.bits);
  for (const Value& result : results_) tracer.Scan(result.bits);
}

const CallStack& Inspector::StackOf(ThreadId thread) {
  const auto known = stacks_.find(thread);
  return known != stacks_.end() ? known->second
                                : stacks_.emplace(thread, threads_.StackOf(thread)).first->second;
}

// Without a number, the innermost frame of the thread that stopped.
const Frame& Inspector::FrameIn(const Arguments& arguments) {
  const std::optional<size_t> number = arguments.Find<size_t>("frameId");
  if (number && *number - 1 < frames_.size()) return *frames_[*number - 1];
  if (number || StackOf(stopped_).frames.empty()) throw Refusal("there is no such frame");
  return StackOf(stopped_).frames[0];
}

const Inspector::Container& Inspector::ContainerIn(const Arguments& arguments) const {
  const size_t index = arguments.Get<size_t>("variablesReference") - 1;
  if (index >= containers_.size()) throw Refusal("there is no such variable");
  return containers_[index];
}

size_t Inspector::Add(Container container) {
  containers_.push_back(std::move(container));
  return containers_.size();
}

json::object Inspector::StackTrace(const Arguments& arguments) {
  const std::span<const Frame> all = StackOf(arguments.Get<ThreadId>("threadId")).frames;
  const auto rest =
      all.subspan(std::min(arguments.Find<size_t>("startFrame").value_or(0), all.size()));
  json::array listed;
  for (const Frame& frame :
       rest.first(std::min(rest.size(), PageSize(arguments, "levels", kMostFrames)))) {
    const Source& source = *frame.function().source;
    const Position position = source.PositionOf(frame.place().begin);
    const std::filesystem::path path = source.name();
    frames_.push_back(&frame);
    listed.push_back({{"id", frames_.size()},
                      {"name", frame.function().name},
                      {"source", {{"name", path.filename().native()}, {"path", path.native()}}},
                      {"line", int64_t{position.line} + numbering_.line_shift},
                      {"column", int64_t{position.column} + numbering_.column_shift}});
  }
  return {{"stackFrames", std::move(listed)}, {"totalFrames", all.size()}};
}

json::object Inspector::Scopes(const Arguments& arguments) {
  using enum Container::Of;
  const Frame& frame = FrameIn(arguments);
  json::array scopes;
  for (const auto& [of, name] :
       {std::pair(kLocals, "Locals"), {kCaptures, "Captures"}, {kGlobals, "Globals"}}) {
    if (of == kCaptures && VariablesOf({of, &frame}).empty()) continue;
    json::object scope = {
        {"name", name}, {"variablesReference", Add({of, &frame})}, {"expensive", false}};
    if (of == kLocals) scope["presentationHint"] = "locals";
    scopes.push_back(std::move(scope));
  }
  return {{"scopes", std::move(scopes)}};
}

std::vector<Part> Inspector::VariablesOf(const Container& scope) {
  const codegen::Site* site = scope.frame->site();
  if (site == nullptr) return {};
  const std::vector<const codegen::Local*> locals = VisibleLocals(*site);
  std::vector<Part> parts;
  if (scope.of != Container::Of::kGlobals) {
    for (const codegen::Local* local : locals) {
      const std::string name(local->variable->name);
      if ((local->closure_offset != 0) == (scope.of == Container::Of::kCaptures))
        parts.push_back({name, name, scope.frame->Load(*local)});
    }
    return parts;
  }
  for (const typed::Variable* variable : VisibleGlobals(*site)) {
    const Global& global = *session_.code().GlobalOf(*variable);
    const std::string name(variable->name);
    const bool is_hidden = ProbeOf(*site).scope->Find(name)->As<typed::Variable>() != variable;
    if (global.is_declared)
      parts.push_back({name, is_hidden ? "" : name, Value::At(variable->type, global.value)});
  }
  return parts;
}

// Their selectors are whole expressions.
std::vector<Part> Inspector::PartsIn(const Container& container, size_t first, size_t count) {
  if (container.of != Container::Of::kValue) return VariablesOf(container);
  std::vector<Part> parts = PartsOf(container.value, first, count);
  for (Part& part : parts) {
    const bool has_path = !container.path.empty() && !part.selector.empty();
    part.selector = has_path ? container.path + part.selector : "";
  }
  return parts;
}

// The protocol has two names for the member that holds a value's text.
json::object Inspector::Describe(const Value& value, const Frame& frame, std::string path,
                                 std::string_view text_key) {
  const size_t count = CountParts(value);
  json::object described = {{text_key, Summary(value)}, {"type", Spell(value.type)}};
  if (IsIndexed(value)) described["indexedVariables"] = count;
  described["variablesReference"] =
      count > 0 ? Add({Container::Of::kValue, &frame, value, std::move(path)}) : 0;
  return described;
}

json::object Inspector::Variables(const Arguments& arguments) {
  const Container& container = ContainerIn(arguments);
  const std::optional<std::string> filter = arguments.Find<std::string>("filter");
  json::array listed;
  if (filter && (*filter == "indexed") != IsIndexed(container.value))
    return {{"variables", std::move(listed)}};
  for (const Part& part : PartsIn(container, arguments.Find<size_t>("start").value_or(0),
                                  PageSize(arguments, "count", kMostParts))) {
    json::object variable = Describe(part.value, *container.frame, part.selector, "value");
    variable["name"] = part.name;
    if (!part.selector.empty()) variable["evaluateName"] = part.selector;
    listed.push_back(std::move(variable));
  }
  return {{"variables", std::move(listed)}};
}

json::object Inspector::SetVariable(const Arguments& arguments) {
  const Container& container = ContainerIn(arguments);
  const auto name = arguments.Get<std::string>("name");
  std::string path;
  if (IsIndexed(container.value) && !container.path.empty()) {
    path = container.path +
           (container.value.Exact().type->Is(TypeKind::kMap) ? "[" + name + "]" : name);
  } else {
    for (const Part& part : PartsIn(container, 0, kMostParts))
      if (part.name == name) path = part.selector;
  }
  if (path.empty()) throw Refusal(fmt::format("'{}' cannot be assigned to from here", name));
  Run(fmt::format("{} = {}", path, arguments.Get<std::string>("value")), *container.frame);
  return Describe(Run(path, *container.frame).at(0), *container.frame, path, "value");
}

std::vector<Value> Inspector::Run(const std::string& text, const Frame& frame) {
  if (frame.site() == nullptr) throw Refusal("this frame is not in a statement");
  return results_ = evaluator_.Run(
             evaluator_.Compile(text, *frame.site(), Evaluator::Wanted::kValues), frame);
}

json::object Inspector::Evaluate(const Arguments& arguments) {
  const Frame& frame = FrameIn(arguments);
  const auto text = arguments.Get<std::string>("expression");
  const std::vector<Value> values = Run(text, frame);
  if (values.size() == 1) return Describe(values[0], frame, IsPath(text) ? text : "", "result");
  std::string all;
  for (const Value& value : values) all.append(all.empty() ? "" : ", ").append(Summary(value));
  return {{"result", all}, {"variablesReference", 0}};
}

}  // namespace fw::cmd::debug
