#include "metrikos/strings/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "metrikos/core/error.hpp"

namespace metrikos::strings {
namespace {

std::vector<Panel> panels_of(const StringSet& set, const std::vector<Index>& ends, bool by_length,
                             bool with_tables, const ForEach& for_each) {
  std::vector<Panel> panels(ends.size());
  for_each(static_cast<Index>(ends.size()), [&](Index k) {
    panels[k] = make_panel(set.text(), {k == 0 ? 0 : ends[k - 1], ends[k]}, by_length);
    if (with_tables) keep_tables(panels[k], set);
  });
  return panels;
}

void append_ends(std::vector<Index>& ends, Range columns) {
  for (Index first = columns.begin; first < columns.end; first += panel_size)
    ends.push_back(lesser(first + panel_size, columns.end));
}

}  // namespace

void Operands::check_keys() const {
  const bool has_second = b || index;
  if (b_keys.has_value() != (a_keys && has_second))
    throw InputError(has_second ? "blocks need keys for both lists" : "block2 needs a second list");
  const auto check = [](const std::optional<StringSet>& keys, const StringSet& set) {
    if (!keys || keys->size() == set.size()) return;
    throw InputError(fmt::format("{} has {} keys, but {} has {} strings", keys->name(), keys->size(),
                                 set.name(), set.size()));
  };
  check(a_keys, a);
  check(b_keys, second());
}

ByBlock::ByBlock(const List& list, Range rows) {
  std::vector<std::pair<Index, Index>> order;
  for (Index i = rows.begin; i < rows.end; ++i) {
    if (list.blocks[i] >= 0 && !is_missing(list.strings.text()[i])) order.emplace_back(list.blocks[i], i);
  }
  std::sort(order.begin(), order.end());
  const std::vector<Index>& starts = list.strings.starts();
  strings.reserve(rows.size(), starts[rows.end] - starts[rows.begin]);
  for (const auto& [block, i] : order) {
    strings.add_letters(list.strings.text()[i]);
    indices.push_back(i);
  }
}

Columns::Blocks::Blocks(const List& list) : ByBlock(list, {0, list.size()}) {
  starts.resize(list.blocks.empty() ? 1 : *std::max_element(list.blocks.begin(), list.blocks.end()) + 2);
  for (const Index i : indices) ++starts[list.blocks[i] + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

Columns::~Columns() = default;

const std::vector<Panel>& Columns::panels(bool by_length, const ForEach& for_each) const {
  return (by_length ? by_length_ : in_order_).get([&] {
    std::vector<Index> ends;
    append_ends(ends, {0, size()});
    return panels_of(list_.strings, ends, by_length, keeps_tables_, for_each);
  });
}

const simt::Image& Columns::image() const {
  return image_.get([&] { return simt::Image(list_.strings); });
}

const Repeats& Columns::repeats() const {
  return repeats_.get([&] { return Repeats(list_, {0, size()}); });
}

const Columns& Columns::distinct() const {
  return distinct_.get([&] { return Columns(repeats().distinct); });
}

const Columns::Blocks& Columns::blocks() const {
  return blocks_.get([&] { return Blocks(list_); });
}

const std::vector<Panel>& Columns::block_panels(const ForEach& for_each) const {
  return by_block_.get([&] {
    constexpr Index most_shared = 64;  // one strip, for most names
    const std::vector<Index>& starts = blocks().starts;
    std::vector<Index> ends;
    for (std::size_t first = 0, end = 1; end < starts.size(); ++end) {
      if (end + 1 < starts.size() && starts[end + 1] - starts[first] <= most_shared) continue;
      append_ends(ends, {starts[first], starts[end]});
      first = end;
    }
    return panels_of(blocks().strings, ends, true, false, for_each);
  });
}

}  // namespace metrikos::strings
