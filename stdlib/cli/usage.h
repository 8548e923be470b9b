// What a type says about a command line: which fields are flags, their names, and their help.

#pragma once

#include <string>
#include <string_view>

#include "stdlib/typed/shape.h"

namespace fw::stdlib::cli {

// For the checker.
std::string WhyNotCommandLine(const Type* type, std::string_view specifier);

// Whether a field of this type picks a subcommand, and is not a flag.
bool IsChoiceOfCommand(const Type* type);

// "dryRun" and "DryRun" give "dry-run".
std::string Hyphenated(std::string_view name);
// As CLI11 takes them: "--dry-run", "-v,--verbose", or "FILE" for a positional argument.
std::string NamesOf(const typed::Member& member);
// What stands for its value in the help, such as "INT".
std::string Placeholder(const typed::Shape& shape);
// Empty unless it has one that is a single value.
std::string DefaultOf(const typed::Member& member);

// The comment on a field or a case that starts its line: above it, or else at the end of the line.
std::string HelpOf(const Declared* declared);
// The comment above the declaration of a record or a variant.
std::string HelpOfType(const Type* type);

}  // namespace fw::stdlib::cli
