// Invariant: nothing here uses CLI11's global validators, such as CLI::ExistingFile. The link
// drops this module's initialisers, which every script would pay for: see cmd/flowwing/cold.lds.

#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <vector>

#include "runtime/object/native.h"
#include "stdlib/Err/result.h"
#include "stdlib/cli/usage.h"
#include "stdlib/typed/builder.h"

namespace fw::stdlib {
namespace cli {
namespace {

using typed::Builder, typed::Member, typed::Shape;
using enum TypeKind;

constexpr int kUsageError = 2;

// CLI11 would split an argument such as "[a,b]", unless something comes before the bracket.
constexpr std::string_view kShield = "\xFF\x01\xFF";

std::string Shielded(std::string_view argument) {
  return std::string(argument.starts_with('[') ? kShield : "").append(argument);
}

std::string Unshielded(const std::string& text) {
  return boost::algorithm::erase_all_copy(text, kShield);
}

// The whole program or a subcommand: it describes itself to CLI11, and reads back what was given.
class Command {
 public:
  // `shape` is a record, a case, or a variant whose cases are the subcommands.
  Command(CLI::App& app, const Shape& shape) : app_(&app), shape_(&shape) {
    const auto takes_h = [](const Member& member) {
      return ("," + NamesOf(member) + ",").find(",-h,") != std::string::npos;
    };
    app.set_help_flag(std::ranges::any_of(shape.members, takes_h) ? "--help" : "-h,--help",
                      "Print this help and exit");
    if (!shape.cases.empty()) AddSubcommands(shape, true);
    for (const Member& member : shape.members) {
      const bool is_choice = IsChoiceOfCommand(member.field->type);
      if (is_choice) AddSubcommands(*member.shape, member.is_required());
      options_.push_back(is_choice ? nullptr : AddOption(member));
    }
  }

  // Throws CLI::ValidationError for a value that does not fit.
  void Build(Builder& builder) const {
    if (!shape_->cases.empty()) return BuildSubcommand(builder);
    builder.OpenObject();
    for (size_t i = 0; i < options_.size(); ++i) {
      const Member& member = shape_->members[i];
      const bool is_given = options_[i] != nullptr ? options_[i]->count() > 0 : Chosen() != nullptr;
      if (!is_given && !member.is_required()) continue;
      builder.Key(member.name);
      options_[i] != nullptr ? BuildValue(builder, *member.shape, *options_[i])
                             : BuildSubcommand(builder);
    }
    builder.CloseObject();
  }

 private:
  void AddSubcommands(const Shape& variant, bool is_required) {
    app_->require_subcommand(is_required ? 1 : 0, 1);
    for (const Shape* each : variant.cases) {
      CLI::App* app = app_->add_subcommand(Hyphenated(each->name), HelpOf(each->type->declared));
      subcommands_.emplace_back(*app->fallthrough(), *each);
    }
  }

  CLI::Option* AddOption(const Member& member) {
    const std::string names = NamesOf(member);
    const std::string help = HelpOf(member.field->declared);
    const bool is_positional = !names.starts_with('-');
    if (member.shape->Is(kBool) && !is_positional) {
      const size_t long_name = names.rfind("--");
      const bool may_be_denied = DefaultOf(member) == "true" || member.shape->is_optional;
      if (!may_be_denied || long_name == std::string::npos) return app_->add_flag(names, help);
      return app_->add_flag(names + ",!--no-" + names.substr(long_name + 2), help);
    }
    CLI::Option* option = app_->add_option(names, CLI::callback_t(), help);
    option->type_name(Placeholder(*member.shape));
    const bool is_list = member.shape->Is(kList);
    if (is_list) option->expected(1, -1)->allow_extra_args(is_positional)->take_all();
    option->required(member.is_required() && (is_positional || !is_list));
    // This part of the help differs between versions of CLI11, unless it is given.
    const std::string initial = DefaultOf(member);
    return option->option_text(option->get_type_name() + (initial.empty() ? "" : "=" + initial) +
                               (is_list ? " ..." : "") +
                               (option->get_required() ? " REQUIRED" : ""));
  }

  static void BuildValue(Builder& builder, const Shape& shape, const CLI::Option& option) {
    const auto give = [&](const std::string& text) {
      if (!builder.Parsed(Unshielded(text)))
        throw CLI::ValidationError(option.get_name(), builder.reason());
    };
    if (!shape.Is(kList)) return give(option.count() > 0 ? option.results().back() : "false");
    builder.OpenList();
    std::ranges::for_each(option.results(), give);
    builder.CloseList();
  }

  void BuildSubcommand(Builder& builder) const {
    builder.OpenObject();
    builder.Key(Chosen()->shape_->name);
    Chosen()->Build(builder);
    builder.CloseObject();
  }

  [[nodiscard]] const Command* Chosen() const {
    const auto found =
        std::ranges::find_if(subcommands_, [](const Command& each) { return each.app_->parsed(); });
    return found != subcommands_.end() ? &*found : nullptr;
  }

  CLI::App* app_;
  const Shape* shape_;
  std::vector<CLI::Option*> options_;  // For each member. Null for the choice of subcommand.
  std::vector<Command> subcommands_;
};

Result<ErrResult*> Parse(Context& cx, List<Str>* arguments, AnyList* results) {
  const Type* type = results->element_type();
  const std::string script = cx.arguments.empty() ? "" : cx.arguments[0];
  CLI::App app(HelpOfType(type), script.substr(script.rfind('/') + 1));
  std::vector<std::string> reversed;
  for (const Str& argument : arguments->items()) reversed.push_back(Shielded(argument.view()));
  std::ranges::reverse(reversed);
  try {
    const Command command(app, typed::ShapeOf(type));
    app.parse(reversed);
    Builder builder(results);
    command.Build(builder);
    return ErrResult::Ok(cx);
  } catch (const CLI::ConstructionError& error) {
    return Fail("The fields of {} do not make a command line: {}.", Spell(type), error.what());
  } catch (const CLI::Success&) {
    return ErrResult::Error(cx, ErrResult::Code::kNotFound,
                            boost::algorithm::trim_right_copy(app.help()) + "\n");
  } catch (const CLI::ParseError& error) {
    // CLI11 would say only what is missing, when the cause is a misspelling of it.
    const bool is_misspelt = error.get_name() == "RequiredError" && app.remaining_size(true) > 0;
    return ErrResult::Invalid(
        cx, Unshielded(is_misspelt ? CLI::ExtrasError(app.remaining(true)).what() : error.what()));
  }
}

List<Str>* Arguments(Context& cx) {
  List<Str>* arguments = NewList<Str>(cx);
  for (size_t i = 1; i < cx.arguments.size(); ++i) arguments->Push(Str::From(cx.arguments[i]));
  return arguments;
}

// `result` is a failure of Parse.
Result<> ExitWith(Context& cx, ErrResult& result) {
  const std::string message(result.message->view());
  if (result.code == ErrResult::Code::kNotFound) {
    if (Result<> written = cx.output.Write(message); !written.ok()) return written;
    cx.Exit(0);
  }
  cx.output.FlushQuietly();
  WriteAll(STDERR_FILENO, message + "\nRun with --help for more information.\n");
  cx.Exit(kUsageError);
}

}  // namespace
}  // namespace cli

void DefineCli(Module& m) {
  m.Def<cli::Parse>("_parse<T>", {"arguments", "results"}).objection = cli::WhyNotCommandLine;
  m.Def<cli::Arguments>("_arguments");
  m.Def<cli::ExitWith>("_exitWith", {"result"}).never_returns = true;
}

}  // namespace fw::stdlib
