// The tables of one suite. Each starts with the columns Computation, Array Size and Implementation.
#pragma once

#include "metrikos/bench/rows.hpp"
#include "metrikos/bench/suite.hpp"
#include "metrikos/core/display_table.hpp"

namespace metrikos::bench {

/// What was measured here, with every column. A workload's fastest case is first.
DisplayTable measured_table(const Suite& suite, const std::vector<Rows>& groups);

/// The time of each `portable` case over that of its `native` twin.
DisplayTable overhead_table(const std::vector<Rows>& groups);

/// The further columns that cases have given themselves.
DisplayTable details_table(const std::vector<Rows>& groups);

/// The figures that others have published.
DisplayTable published_table(const std::vector<Rows>& groups);

constexpr std::size_t terminal_width = 100;

/// The table within terminal_width, as far as its names allow. Its first two columns become a title over each
/// workload. What it takes out of a long name is added to `notes`.
DisplayTable narrowed(const DisplayTable& wide, std::vector<std::string>& notes);

/// Adds the text unless the list has it.
void add_once(std::vector<std::string>& list, const std::string& text);

}  // namespace metrikos::bench
