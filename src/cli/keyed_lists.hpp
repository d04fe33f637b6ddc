// Reads lists of strings with the columns that --id and --block name.
#pragma once

#include "cli/compute.hpp"
#include "metrikos/io/strings.hpp"
#include "metrikos/strings/prepared_list.hpp"

namespace metrikos::cli {

/// Collective. Rank 0 gets input k with its ids, and the others an empty list. With --block, it sets `keys`.
io::StringList read_keyed_list(const ComputeArguments::Strings& options, const InputSpecs& inputs,
                               std::size_t k, std::optional<strings::StringSet>& keys);

/// For rank 0. Says so if two inputs share no key. Throws InputError if that is because `--block A,B` was
/// meant as one key of two columns.
void check_shared_keys(const std::vector<std::string>& block, const InputSpecs& inputs,
                       const strings::Operands& sets);

}  // namespace metrikos::cli
