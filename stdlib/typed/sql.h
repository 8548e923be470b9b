// What the modules for SQL databases share.

#pragma once

#include "runtime/object/native.h"
#include "stdlib/Err/result.h"

namespace fw::stdlib::typed {

// The text of a Template, with a parameter in each hole. `marker` is a format, given its number.
Result<Str> SqlWithParameters(const List<Str>* pieces, const List<Dyn>* other_values,
                              std::string_view marker);

// Gives a module `_valuesOf`, `_requireRow` and `_whyNotRecords`.
void DefineSqlHelpers(Module& m);

// For a query whose rows do not fit the type that was asked for.
ErrResult* Misfit(Context& cx, std::string_view problem);

FaultPtr RowsWereLeft();
FaultPtr TransactionGaveNull();

}  // namespace fw::stdlib::typed
