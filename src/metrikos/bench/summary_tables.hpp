// The tables of one suite. Each starts with the columns Computation, Array Size and Implementation.
#pragma once

#include "metrikos/bench/rows.hpp"
#include "metrikos/bench/suite.hpp"
#include "metrikos/io/formats/display_table.hpp"

namespace metrikos::bench {

/// What was measured here, with every column. A workload's fastest case is first.
io::DisplayTable measured_table(const Suite& suite, const std::vector<Rows>& groups);

/// The time of each `portable` case over that of its `native` twin.
io::DisplayTable overhead_table(const std::vector<Rows>& groups);

/// The further columns that cases have given themselves.
io::DisplayTable details_table(const std::vector<Rows>& groups);

/// The figures that others have published.
io::DisplayTable published_table(const std::vector<Rows>& groups);

constexpr std::size_t terminal_width = 100;

/// The table within terminal_width, as far as its names allow. Its first two columns become a title over each
/// workload. What it takes out of a long name is added to `notes`.
io::DisplayTable narrowed(const io::DisplayTable& wide, std::vector<std::string>& notes);

/// Adds the text unless the list has it.
void add_once(std::vector<std::string>& list, const std::string& text);

}  // namespace metrikos::bench
