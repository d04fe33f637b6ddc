// A `value` that has, for each row of a list, the first row that matches connect it with.
#pragma once

#include "cli/output.hpp"
#include "metrikos/io/strings.hpp"
#include "metrikos/strings/groups.hpp"
#include "metrikos/strings/prepared_list.hpp"

namespace metrikos::cli {

/// Rank 0 holds the list and the groups. It keeps no match, so its memory follows the rows.
class GroupOutput {
 public:
  GroupOutput(Output& output, const io::StringList& list);

  /// Groups::link_repeats() on rank 0.
  void link_repeats(strings::Operands& sets);

  void write(const std::vector<strings::Match>& own);
  void close();

 private:
  void write_csv(const std::vector<Index>& firsts);

  Output& output_;
  const io::StringList& list_;
  strings::Groups groups_;
};

}  // namespace metrikos::cli
