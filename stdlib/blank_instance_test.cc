// A blank instance is one whose `init` never ran. Whatever a script does with a blank instance of
// a standard class, or with null in its place, either works or is a run-time error.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "stdlib/testing.h"

namespace fw::stdlib {
namespace {

struct Parameter {
  std::string name;
  std::string type;
};

// The parameters that have no default, from the text between a signature's parentheses.
std::vector<Parameter> RequiredParameters(const std::string& text) {
  std::vector<std::string> pieces(1);
  int depth = 0;
  for (const char c : text) {
    depth += (c == '[') - (c == ']');
    c == ',' && depth == 0 ? pieces.push_back("") : pieces.back().push_back(c);
  }
  std::vector<Parameter> parameters;
  for (const std::string& piece : pieces) {
    Parameter found;
    if (!RE2::FullMatch(piece, R"( ?(\w+)(?:: ([^=]*))?)", &found.name, &found.type)) continue;
    parameters.push_back({found.name, found.type.empty() ? "dyn" : found.type});
  }
  return parameters;
}

// Writes a script that makes one call.
class Script {
 public:
  explicit Script(std::string_view module) : module_(module) {}

  // Returns an expression for a blank instance.
  std::string Blank(const std::string& type) {
    const std::string name = fmt::format("Blank{}", ++blanks_);
    text_ += fmt::format("class {} extends {} {{ init() -> nthg {{}} }}\n", name, Qualified(type));
    return "new " + name + "()";
  }

  // Returns the name of a variable that holds its type's default, or else blank instances.
  std::string Argument(const Parameter& parameter, bool is_blank) {
    if (parameter.type == "Template") return R"($"{1}")";
    std::string value = parameter.name == "host" ? R"( = "127.0.0.1")" : "";
    std::string type;
    std::string brackets;
    if (RE2::FullMatch(parameter.type, R"(((?:\w+::)?[A-Z]\w+(?:<.*>)?)(\[\])?)", &type,
                       &brackets)) {
      const std::string instance = is_blank ? Blank(type) : "null";
      value = " = " + (brackets.empty() ? instance : "[" + instance + "]");
      takes_instance_ = true;
    }
    text_ += fmt::format("var {}_: {}{}\n", parameter.name, Qualified(parameter.type), value);
    return parameter.name + "_";
  }

  [[nodiscard]] bool takes_instance() const { return takes_instance_; }

  [[nodiscard]] std::string EndingWith(const std::string& statement) const {
    std::set<std::string> modules = {module_};
    std::string name;
    for (re2::StringPiece rest = text_; RE2::FindAndConsume(&rest, R"((\w+)::)", &name);) {
      modules.insert(name);
    }
    return fmt::format("bring {}\ntype item = {{n: int}}\n{}{}\n", fmt::join(modules, "\nbring "),
                       text_, statement);
  }

 private:
  [[nodiscard]] std::string Qualified(std::string type) const {
    RE2::GlobalReplace(&type, R"((^|[^:\w])([A-Z]\w*)($|[^:\w]))", "\\1" + module_ + "::\\2\\3");
    return type;
  }

  std::string module_;
  std::string text_;
  int blanks_ = 0;
  bool takes_instance_ = false;
};

// The scripts that use `declaration` with a blank receiver, and with blank or null arguments.
std::set<std::string> ScriptsFor(std::string_view module, std::string declaration) {
  RE2::GlobalReplace(&declaration, R"(\b[A-Z]\b)", "item");  // Every type parameter.
  std::string owner;
  std::string name;
  std::string parameters;
  if (!RE2::PartialMatch(declaration, R"(^(?:([A-Z][\w<>]*)\.)?([\w<>, ]+)\((.*)\) -> )", &owner,
                         &name, &parameters)) {
    return {};
  }
  if (name == "_next" || name == "_items" || name == "_keys") {
    Script script(module);
    return {script.EndingWith("for var item in " + script.Blank(owner) + " {}")};
  }
  if (name.starts_with('_') || name == "init") return {};
  std::set<std::string> scripts;
  for (const bool is_blank : {false, true}) {
    Script script(module);
    std::vector<std::string> arguments;
    for (const Parameter& parameter : RequiredParameters(parameters)) {
      arguments.push_back(script.Argument(parameter, is_blank));
    }
    if (owner.empty() && !script.takes_instance()) return {};
    const std::string prefix =
        owner.empty() ? std::string(module) + "::" : "var it := " + script.Blank(owner) + "\nit.";
    scripts.insert(
        script.EndingWith(fmt::format("{}{}({})", prefix, name, fmt::join(arguments, ", "))));
  }
  return scripts;
}

// Returns what it wrote to standard error.
std::string ExpectNoCrash(const std::string& script) {
  const std::string folder = testing::TempDir();
  std::ofstream(folder + "blank.fw") << script;
  const std::string command =
      fmt::format("cd '{}' && exec '{}' blank.fw </dev/null >/dev/null 2>errors", folder,
                  std::filesystem::absolute("cmd/flowwing/flowwing").native());
  const int status = std::system(command.c_str());  // NOLINT(cert-env33-c)
  std::stringstream errors;
  errors << std::ifstream(folder + "errors").rdbuf();
  const bool is_error = WIFEXITED(status) && WEXITSTATUS(status) == 1 &&
                        errors.str().find("Runtime Error: ") != std::string::npos;
  EXPECT_TRUE(status == 0 || is_error) << script << "status " << status << "\n" << errors.str();
  return errors.str();
}

TEST(BlankInstance, NeverCrashesAnyPublicFunctionOrMethod) {
  int count = 0;
  for (const StandardModule& module : Modules()) {
    for (const std::string& declaration : Declarations(module)) {
      for (const std::string& script : ScriptsFor(module.name, declaration)) {
        ExpectNoCrash(script);
        ++count;
      }
    }
  }
  EXPECT_GT(count, 150) << "The declarations were not found.";
}

TEST(BlankInstance, ErrorSaysWhatToWrite) {
  const std::string brings =
      "bring csv\nbring file\nbring net\nbring process\nbring regex\nbring sqlite\nbring task\n"
      "bring vortex\nclass Inbox extends task::Channel { init() -> nthg {} }\n";
  const std::pair<const char*, const char*> cases[] = {
      {"new Inbox().close()", "This Inbox was never set up."},
      {"new Inbox().send(1)", "and call super(...) in the init of a subclass."},
      {"task::select([new Inbox()])", "Get one from new task::Channel()"},
      {"new task::Task().cancel()", "Get one from task::start."},
      {"new csv::Reader().close()", "Get one from csv::open."},
      {"var made := new file::File\nmade.close()", "Get one from new file::File(path)"},
      {"new net::Socket().close()", "Get one from net::connect"},
      {"new process::Process().kill()", "Get one from process::start."},
      {"new regex::Match().group(\"a\")", "Get one from Regex.find."},
      {"new regex::Match().group(0)", "Get one from Regex.find."},
      {"new vortex::WebSocket().dropWhenBehind()", "Get one from vortex::upgrade."},
      {"new sqlite::Rows().close()", "Get one from Database.query."},
      {"new vortex::WebSocket().send(\"a\")", "Get one from vortex::upgrade."},
  };
  for (const auto& [statement, advice] : cases) {
    EXPECT_THAT(ExpectNoCrash(brings + statement + "\n"), testing::HasSubstr(advice));
  }
}

}  // namespace
}  // namespace fw::stdlib
