// What the checker can report. Types are passed already spelled.

#pragma once

#include <string_view>

#include "runtime/base/diagnostics.h"

namespace fw::sema {

using Words = std::string_view;

// Names.
inline constexpr Diag<Words> kVariableNotFound{"VariableNotFound", "'{0}' is not declared",
                                               "write 'var {0}' before this line"};
inline constexpr Diag<Words> kNotAValue{
    "VariableNotFound", "'{0}' is not a value",
    "only variables and functions that are not built in can be used here"};
inline constexpr Diag<Words> kOuterLocal{"VariableNotFound",
                                         "'{0}' is local to the code around this class",
                                         "pass it to the method, or declare it at the top level"};
inline constexpr Diag<Words, Words> kModuleMemberNotFound{
    "VariableNotFound", "module '{0}' has no '{1}'", "check the spelling against the module"};
inline constexpr Diag<Words> kVariableModuleNotFound{"VariableNotFound",
                                                     "there is no module '{0}' here",
                                                     "write 'bring {0}' at the top of the file"};
inline constexpr Diag<Words> kModuleNotFound{"ModuleNotFound", "there is no module '{0}' here",
                                             "write 'bring {0}' at the top of the file"};
inline constexpr Diag<Words> kVariableAlreadyDeclared{
    "VariableAlreadyDeclared", "'{0}' is already declared in this scope",
    "choose another name, or assign without 'var'"};
inline constexpr Diag<Words> kFunctionAlreadyDeclared{
    "FunctionAlreadyDeclared", "'{0}' is already declared",
    "choose another name; only methods can share one, if their parameter types differ"};
inline constexpr Diag<Words> kTypeAlreadyDeclared{
    "CustomTypeAlreadyDeclared", "'{0}' is already declared", "choose another name for the type"};
inline constexpr Diag<Words> kClassAlreadyDeclared{
    "ClassAlreadyDeclared", "'{0}' is already declared", "choose another name for the class"};
inline constexpr Diag<Words> kDuplicateField{"DuplicateField", "the field '{0}' is named twice",
                                             "remove one of them"};
inline constexpr Diag<Words> kCapturedInout{"ClosureCapturesInout",
                                            "a closure cannot capture the inout parameter '{0}'",
                                            "copy it into a variable, and capture that"};
inline constexpr Diag<Words> kFieldOrGlobal{
    "AmbiguousName", "'{0}' is both an inherited field and a global",
    "write 'self.{0}' for the field; to use the global, give it another name"};

// Types.
inline constexpr Diag<Words> kTypeNotFound{
    "CustomTypeNotFound", "there is no type '{0}'",
    "declare it, or use one of int8, int, int64, deci32, deci, bool, char, str and dyn"};
inline constexpr Diag<> kNothingAsValueType{
    "InvalidUseOfNthg", "nothing can have the type nthg",
    "use it only alone after '->', for a function with no result"};
inline constexpr Diag<Words> kBadKeyType{
    "InvalidMapKeyType", "a map cannot have keys of type {0}",
    "use str, an integer type, char, bool, or a record or variant made of those"};
inline constexpr Diag<> kBadArraySize{
    "UnexpectedExpression", "an array's size must be an integer literal or constant, not below 0",
    "for a size that is known only at run time, use a list: T[]"};
inline constexpr Diag<Words> kTypeTooLarge{"TypeTooLarge",
                                           "a value of type {0} would take more than 2 GiB",
                                           "use smaller sizes, or lists"};
inline constexpr Diag<Words> kTypeContainsItself{
    "TypeTooLarge", "{0} contains itself, or too many records, through arrays",
    "records lie inside their array, so use a list: {0}[]"};
inline constexpr Diag<Words> kCannotInfer{"CannotInferType", "the type of {0} cannot be inferred",
                                          "write it out, as in 'var names: str[] = []'"};
inline constexpr Diag<Words, Words> kNoCommonType{"NoCommonElementType",
                                                  "{0} and {1} cannot be elements of one literal",
                                                  "give every element the same type"};

// Declarations and assignments.
inline constexpr Diag<Words, Words> kInitializerMismatch{
    "InitializerExpressionTypeMismatch", "this is {0}, but {1} is declared",
    "convert the value, or change the variable's type; 'var name := value' infers it"};
inline constexpr Diag<size_t, Words> kTooManyInitializers{"TooManyInitializerExpressions",
                                                          "there are {0} values for {1}",
                                                          "declare a name for each value"};
inline constexpr Diag<Words> kConstWithoutValue{"ConstantVariableNotInitialized",
                                                "the constant '{0}' has no value",
                                                "give it one, or declare it with 'var'"};
inline constexpr Diag<Words, Words> kIncompatibleTernary{
    "IncompatibleTypesForTernaryExpression", "one branch is {0} and the other {1}",
    "convert one of them, so that both have the same type"};
inline constexpr Diag<Words, Words> kAssignmentCount{"AssignmentExpressionCountMismatch",
                                                     "this assigns {0} to {1}",
                                                     "give one value for each target"};
inline constexpr Diag<> kNotAssignable{
    "AssignmentToNonLValue", "this cannot be assigned to",
    "assign to a variable, a field or an element; to compare, write '=='"};
inline constexpr Diag<Words> kAssignmentToNonVariable{
    "AssignmentToNonVariable", "'{0}' is not a variable", "assign to another name"};
inline constexpr Diag<Words> kAssignmentToConstant{"InvalidAssignmentToConstantVariable",
                                                   "'{0}' is constant",
                                                   "declare it with 'var' if it has to change"};
inline constexpr Diag<Words, Words> kAssignmentMismatch{
    "AssignmentExpressionTypeMismatch", "a value of type {0} cannot be assigned to {1}",
    "convert the value, as with Int32(...), Decimal(...) or String(...)"};

// Expressions.
inline constexpr Diag<Words, Words, Words> kBadBinary{
    "InvalidBinaryOperationWithTypes", "'{0}' does not work on {1} and {2}",
    "convert an operand, as with Int32(...), Decimal(...), Bool(...) or String(...)"};
inline constexpr Diag<Words, Words> kBadUnary{
    "InvalidUnaryOperator", "'{0}' does not work on {1}",
    "'+' and '-' take numbers, '~' integers, and '!' anything that can be false"};
inline constexpr Diag<> kNothingAsCondition{"InvalidConditionType", "this gives no value to test",
                                            "call a function that has a result"};
inline constexpr Diag<> kResultAsCondition{
    "InvalidConditionType", "an Err::Result is not a condition: it would be true for a failure too",
    "write '.isOk()' or '.isErr()' after it, or compare it with null"};
inline constexpr Diag<> kConstantTooLarge{
    "NumberTooLargeForInt", "this constant does not fit in an int64",
    "make an operand a decimal or, to wrap on purpose, write Int64(...) around the constant"};
inline constexpr Diag<> kNegativeShift{"NegativeShiftCount", "a shift's count cannot be negative",
                                       "shift the other way, by a positive count"};
inline constexpr Diag<> kEmptyContainer{
    "EmptyContainerExpression", "an array cannot be empty",
    "for an empty list, give it a list type: 'var items: int[] = []'"};
inline constexpr Diag<> kRankMismatch{"ContainerExpressionRankMismatch",
                                      "the elements of this array are not all at the same depth",
                                      "make every element a row, or none"};
inline constexpr Diag<Words> kBadIndex{"ExpectedAnIntegerForIndexing",
                                       "expected an integer, but this is {0}",
                                       "convert it with Int32(...)"};
inline constexpr Diag<Words, Words> kBadKey{
    "MapKeyTypeMismatch", "this key is {0}, but the map's are {1}", "convert it to {1}"};
inline constexpr Diag<Words> kNotIndexable{"IndexingNonArrayTypeVariable",
                                           "a value of type {0} cannot be indexed",
                                           "index an array, a list, a map or a string"};
inline constexpr Diag<> kIndexesLineBefore{
    "IndexingNonArrayTypeVariable", "a '[' at the start of a line indexes the expression before it",
    "store the literal in a variable first"};
inline constexpr Diag<Words> kTooManyIndices{"IndexingMoreDimensionsThanArrayTypeHas",
                                             "this is already a single {0}", "remove an index"};
inline constexpr Diag<Words, Words> kNotAnObject{
    "MemberAccessOnNonObjectVariable", "a value of type {0} has no member '{1}'",
    "members are reached through a variable declared with its record or class type"};
inline constexpr Diag<Words, Words> kMemberNotFound{
    "MemberNotFoundInObject", "{0} has no field '{1}'", "check the spelling against the type"};

// Functions and calls.
inline constexpr Diag<> kFunctionNamedMain{"FunctionNamedMain", "a function cannot be named 'main'",
                                           "rename it; a program starts at the top of its file"};
inline constexpr Diag<> kBadAs{"InvalidAsKeywordUsage", "'as' is only for 'decl' functions",
                               "remove it"};
inline constexpr Diag<Words> kMissingDefault{
    "InvalidDefaultArgument", "'{0}' follows a parameter with a default, but has none",
    "give it one, or move it before the others"};
inline constexpr Diag<> kDefaultInDecl{"InvalidDefaultArgument",
                                       "a closure or a 'decl' function cannot have defaults",
                                       "remove the default"};
inline constexpr Diag<Words> kFunctionNotFound{"FunctionNotFound", "there is no function '{0}'",
                                               "declare it, or bring the file that does"};
inline constexpr Diag<Words, Words> kMethodNotFound{"FunctionNotFound", "{0} has no method '{1}'",
                                                    "check the spelling against the type"};
inline constexpr Diag<Words, Words, Words> kNoOverload{"FunctionNotFound", "no '{0}' takes ({1})",
                                                       "it takes {2}"};
inline constexpr Diag<Words, Words> kNotAFunction{
    "TypeIsNotAFunction", "'{0}' is {1}, not a function",
    "declare it with ':=', or with a function type such as [(int) -> int]"};
inline constexpr Diag<Words> kTypeCalled{
    "TypeIsNotAFunction", "'{0}' names a type, which cannot be called",
    "make an instance with 'new {0}(...)', and a record with a literal such as {{x: 1}}"};
inline constexpr Diag<> kNotCallable{
    "UnexpectedExpression", "this cannot be called",
    "if the '(' starts a new statement, store that expression in a variable first"};
inline constexpr Diag<Words, Words, Words> kArgumentCount{
    "FunctionArgumentCountMismatch", "'{0}' cannot be called with {1}", "it takes {2}"};
inline constexpr Diag<Words, Words, Words> kArgumentMismatch{
    "FunctionArgumentTypeMismatch", "'{0}' takes {2} here, but this is {1}",
    "convert the argument, or pass another"};
inline constexpr Diag<Words, Words> kWriteToCopy{
    "WriteToCopiedRecord",
    "this {0} is copied to make a {1}, so what the function writes to its fields would be lost",
    "declare the argument as a {1}, or the parameter as a {0}"};
inline constexpr Diag<> kInoutNeedsPlace{"LiteralCannotBePassedToInoutParameter",
                                         "an inout argument must be a variable, field or element",
                                         "store the value in a variable, and pass that"};
inline constexpr Diag<> kReturnOutsideFunction{"ReturnStatementNotInFunction",
                                               "'return' is outside any function",
                                               "to end the program, call sys::exit"};
inline constexpr Diag<Words, Words> kReturnCount{"InvalidNumberOfReturnExpressions",
                                                 "this returns {0}, but the function has {1}",
                                                 "return one expression for each type after '->'"};
inline constexpr Diag<Words, Words> kReturnMismatch{
    "ReturnExpressionTypeMismatch", "this returns {0}, but the function returns {1}",
    "convert the value, or change the type after '->'"};

// Statements.
inline constexpr Diag<> kBreakOutsideLoop{"BreakStatementNotAllowedOutsideOfLoop",
                                          "'break' is outside any loop",
                                          "remove it; to leave a function, write 'return'"};
inline constexpr Diag<> kContinueOutsideLoop{"ContinueStatementNotAllowedOutsideOfLoop",
                                             "'continue' is outside any loop", "remove it"};
inline constexpr Diag<Words> kBadLoopVariable{
    "InvalidVariableDeclarationTypeForForLoopVariableDeclaration", "a loop cannot count with {0}",
    "use an integer variable, or a 'while' loop"};
inline constexpr Diag<Words> kBadLoopBound{"InvalidUpperBoundTypeForForLoop",
                                           "a loop's bound cannot be {0}",
                                           "convert it with Int32(...)"};
inline constexpr Diag<Words> kBadLoopStep{
    "InvalidStepTypeForForLoop", "a loop's step cannot be {0}", "convert it with Int32(...)"};
inline constexpr Diag<Words> kNotWalkable{
    "InvalidTypeForForInLoop", "'for ... in' cannot walk a value of type {0}",
    "walk a list, map, array or string; to count, write 'for var i := 0 to < n'"};
inline constexpr Diag<Words> kBadWalker{
    "InvalidTypeForForInLoop", "'for ... in' cannot walk this {0} by the method that it has",
    "declare '_next() -> T, bool', or '_items()' to return a list or a map"};
inline constexpr Diag<Words> kNoIndex{"TooManyDeclaratorsInVariableDeclaration",
                                      "the items of {0} have no index", "declare one variable"};
inline constexpr Diag<Words, Words> kCaseMismatch{"CaseExpressionTypeMismatch",
                                                  "this case is {0}, but the subject is {1}",
                                                  "write a value of type {1}"};
inline constexpr Diag<> kLeavesDeferred{"JumpOutOfDefer", "deferred code cannot jump out of itself",
                                        "put the rest of it under an 'if'"};
inline constexpr Diag<> kSecondDefault{"MultipleDefaultCaseStatements",
                                       "this switch already has a 'default'", "remove one of them"};
inline constexpr Diag<> kSpawnNeedsCall{"SpawnRequiresFunctionCall",
                                        "'spawn' expects a function call.",
                                        "write 'spawn name(arguments)'"};
inline constexpr Diag<> kSpawnOfBuiltin{"SpawnRequiresUserFunction",
                                        "'spawn' cannot queue a built-in call.",
                                        "spawn a function that makes the call"};
inline constexpr Diag<> kSpawnWithResult{
    "SpawnRequiresNthgReturn", "'spawn' needs a function that returns 'nthg'.",
    "have the function store its result in a shared object, or send it to a channel"};
inline constexpr Diag<> kSpawnByReference{"SpawnByReferenceArgument",
                                          "'spawn' cannot pass an argument by reference.",
                                          "pass a record or an instance, which the task shares"};

// Classes.
inline constexpr Diag<Words> kParentNotFound{"ParentClassNotFound", "there is no class '{0}'",
                                             "declare it, or bring the file that does"};
inline constexpr Diag<Words> kParentNotAClass{"ParentClassIsNotAClass", "'{0}' is not a class",
                                              "a class can extend only a class"};
inline constexpr Diag<Words> kCircularInheritance{
    "CircularInheritance", "'{0}' is its own ancestor, or has too many", "remove an 'extends'"};
inline constexpr Diag<Words> kClassNotFound{
    "ClassNotFound", "there is no class '{0}'",
    "check the spelling; a record is made with a literal such as {{x: 1}}"};
inline constexpr Diag<Words, Words> kOverrideMismatch{
    "OverrideResultMismatch", "'{0}' overrides a method that has other results",
    "give it the results of {1}"};
inline constexpr Diag<> kInitCalledByName{"InvalidInitFunctionCall",
                                          "'init' cannot be called by name",
                                          "use 'new', or 'super(...)' for the parent's"};
inline constexpr Diag<> kSuperOutsideInit{
    "SuperCallOutsideConstructor", "'super' cannot be used here",
    "in a class with a parent, write 'super(...)' in 'init', or 'super.name(...)' in a method"};
inline constexpr Diag<Words, Words, Words> kInitArgumentTypes{
    "NewExpressionConstructorArgumentTypeMismatch", "no 'init' of {0} takes ({1})", "it takes {2}"};
inline constexpr Diag<Words, Words, Words> kInitArgumentCount{
    "NewExpressionConstructorArgumentCountMismatch", "no 'init' of {0} can be called with {1}",
    "it takes {2}"};

// Generics.
inline constexpr Diag<Words, Words, size_t> kTypeArgumentCount{
    "TypeArgumentCountMismatch", "'{0}' takes {1}, but has {2} here",
    "write one type for each of its type parameters, as in {0}<int>"};
inline constexpr Diag<Words> kNotGeneric{"TypeArgumentCountMismatch", "'{0}' is not generic",
                                         "remove the '<...>'; to compare, put spaces around '<'"};
inline constexpr Diag<Words, Words> kTypeNotInferred{
    "CannotInferType", "nothing here tells what {1} is in '{0}'", "write it out: {0}<...>"};
inline constexpr Diag<Words> kEndlessInstantiation{
    "EndlessInstantiation", "'{0}' is used with ever larger types",
    "have it use itself only with the types that it was given"};
inline constexpr Diag<Words> kObjection{"UnsupportedType", "{0}", "use another type"};
inline constexpr Diag<Words> kNotOneFunction{
    "NotAFunctionValue", "'{0}' is generic or overloaded, so it is not one function",
    "call it from a closure: fun(x) => {0}(x)"};
inline constexpr Diag<Words> kGenericOverride{
    "OverrideResultMismatch",
    "'{0}' is inherited, and a generic method takes no part in overriding", "choose another name"};

// Variants, aliases and optional values.
inline constexpr Diag<Words> kCircularAlias{"CircularAlias", "'{0}' is defined by itself",
                                            "only a record, a variant or a class can be recursive"};
inline constexpr Diag<Words> kDuplicateCase{"DuplicateCase", "the case '{0}' is named twice",
                                            "remove one of them"};
inline constexpr Diag<Words, Words> kCaseNotFound{"CaseNotFound", "{0} has no case '{1}'",
                                                  "check the spelling against the type"};
inline constexpr Diag<Words> kBadPattern{
    "InvalidCasePattern", "this is not a case of {0}, with a name for each field",
    "write a case such as 'Circle(radius)', and test its fields with 'if'"};
inline constexpr Diag<Words, Words, Words> kPatternCount{
    "InvalidCasePattern", "'{0}' has {1}, but this names {2}",
    "write '_' for a field that you do not want, or leave out the parentheses"};
inline constexpr Diag<> kBindingOutsideIf{
    "InvalidCasePattern", "'is' can name fields only of a variant, and as the condition of an 'if'",
    "it may be joined to others by '&&'; elsewhere, leave out the parentheses"};
inline constexpr Diag<> kSharedPattern{"InvalidCasePattern",
                                       "cases that share a body cannot name their fields",
                                       "give this one a 'case' of its own"};
inline constexpr Diag<Words> kMissingCases{"NonExhaustiveSwitch", "this switch does not cover {0}",
                                           "add what is missing, or a 'default'"};
inline constexpr Diag<> kDefaultNotConstant{"InvalidFieldDefault",
                                            "a field's default must be a constant",
                                            "write a literal, a 'const' of this file or a case; "
                                            "set anything else where the record is made"};
inline constexpr Diag<Words> kBadOptional{"InvalidOptionalType", "{0} cannot be optional",
                                          "use a list in place of the fixed array"};
inline constexpr Diag<Words> kNeverNull{"InvalidBinaryOperationWithTypes",
                                        "a value of type {0} is never null",
                                        "remove the '?\?', or declare the value as {0}?"};
inline constexpr Diag<Words, Words> kDefaultMismatch{"IncompatibleTypesForTernaryExpression",
                                                     "this is {0}, but it stands in for {1}",
                                                     "write a value of type {1}"};
inline constexpr Diag<Words, Words> kNeverConverts{
    "InvalidTypeTest", "a value of type {0} is never {1}",
    "'as' takes a value out of a dyn, or an instance down to its subclass"};
inline constexpr Diag<Words> kNotTestable{"InvalidTypeTest", "'is' and 'as' do not work on {0}",
                                          "use them on an instance, a variant or a dyn"};

// Failures and text.
inline constexpr Diag<Words> kCannotFail{
    "InvalidFallback", "'or' follows a call that can fail, but this is {0}",
    "for a condition write '||', and for a value that may be null '?\?'"};
inline constexpr Diag<> kNoFailureToReturn{
    "InvalidFallback", "'or return' needs a function whose last result is an Err::Result",
    "add Err::Result after the '->'; or remove the 'or return', and a failure stops the script"};
inline constexpr Diag<size_t> kFallbackCount{
    "InvalidFallback", "'or' gives one value, but this call has {0} besides its Err::Result",
    "write 'or return', or test the result with 'if'"};
inline constexpr Diag<Words, Words, Words> kBadSpecifier{
    "InvalidFormatSpecifier", "':{0}' cannot format {1}: {2}",
    "write a specifier such as ':.2f' for a decimal, ':05d' for an integer or ':<10' for text"};
inline constexpr Diag<> kNothingInHole{"InvalidFormatSpecifier", "this gives no value to show",
                                       "call a function that has a result"};

// Parallel functions.
inline constexpr Diag<Words> kChangesCopy{
    "ParallelChangesCopy",
    "a parallel function has only a copy of '{0}', so this change would be lost",
    "return the new value, and store it once the parallel call is over"};
inline constexpr Diag<Words, Words> kUsesResource{
    "ParallelUsesResource", "'{0}' is a {1}, which a parallel function cannot use from outside",
    "open one inside the function, or use it before or after the parallel call"};

// Files.
inline constexpr Diag<Words, Words> kNotInFile{"IdentifierNotFoundInFileOrModule",
                                               "'{0}' does not declare '{1}'",
                                               "bring it from the file that does"};

}  // namespace fw::sema
