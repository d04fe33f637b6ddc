#include "metrikos/strings/cpu/panels.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace metrikos::strings {
namespace {

int lane_bits_for(int length) {
  return length <= 16 ? 16 : length <= 32 ? 32 : length <= 64 ? 64 : widest_lane;
}

/// Adds dense strips of the narrowest lanes that hold most columns, if any do, and returns the other columns.
std::vector<Index> add_dense_strips(Text text, Panel& panel, std::vector<Index> columns) {
  for (const int bits : {16, 32}) {
    const auto fits = [&](Index column) { return text[column].length <= bits; };
    if (4 * std::count_if(columns.begin(), columns.end(), fits) < 3 * panel.columns.size()) continue;
    const Index lanes = strip_bits / bits;
    std::vector<Index> rest;
    Index first = panel.columns.begin;
    for (; first + lanes <= panel.columns.end; first += lanes) {
      std::vector<Index> dense(lanes, -1);
      for (Index k = 0; k < lanes; ++k) (fits(first + k) ? dense[k] : rest.emplace_back()) = first + k;
      panel.strips.push_back(make_strip(text, bits, std::move(dense), first));
    }
    while (first < panel.columns.end) rest.push_back(first++);
    return rest;
  }
  return columns;
}

}  // namespace

Strip make_strip(Text text, int lane_bits, std::vector<Index> columns, Index dense_from) {
  Strip strip{lane_bits, std::move(columns), dense_from >= 0, dense_from, 0, longest_string, 0};
  for (const Index column : strip.columns) {
    if (column < 0) continue;
    if (strip.first < 0 || column < strip.first) strip.first = column;
    strip.last = greater(strip.last, column);
    strip.shortest = lesser(strip.shortest, text[column].length);
    strip.longest = greater(strip.longest, text[column].length);
  }
  return strip;
}

Panel make_panel(Text text, Range range, bool by_length) {
  Panel panel{range, {}, {}};
  std::vector<Index> columns;
  for (Index column = range.begin; column < range.end; ++column) {
    if (!by_length || !is_missing(text[column])) columns.push_back(column);
  }
  if (!by_length) columns = add_dense_strips(text, panel, std::move(columns));
  // From the longest down, so that shorter strings fill the lanes that a wide strip has left.
  std::array<Index, widest_lane + 2> places{};
  const auto place_of = [&](Index column) -> Index& {
    return places[greater(widest_lane + 1 - text[column].length, 0)];
  };
  for (const Index column : columns) ++place_of(column);
  std::exclusive_scan(places.begin(), places.end(), places.begin(), Index{0});
  std::vector<Index> sorted(columns.size());
  for (const Index column : columns) sorted[place_of(column)++] = column;
  panel.long_columns.assign(sorted.begin(), sorted.begin() + places[0]);
  columns.assign(sorted.begin() + places[0], sorted.end());
  for (auto next = columns.begin(); next != columns.end();) {
    const int bits = lane_bits_for(text[*next].length);
    const auto end = next + lesser<Index>(strip_bits / bits, columns.end() - next);
    panel.strips.push_back(make_strip(text, bits, {next, end}));
    next = end;
  }
  return panel;
}

}  // namespace metrikos::strings
