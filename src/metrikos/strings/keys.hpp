// The keys of blocks.
#pragma once

#include "metrikos/strings/string_set.hpp"

namespace metrikos::strings {

/// One key a row, such that two are equal if they are so in every column. A row has none if it has a missing or
/// empty one in any column. Throws InputError if the columns differ in length.
StringSet combine_keys(std::vector<StringSet> columns);

/// Whether any row of `a` would meet one of `b`.
bool share_a_key(const StringSet& a, const StringSet& b);

}  // namespace metrikos::strings
