#include "metrikos/strings/prepared_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "metrikos/core/error.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::strings {

void Operands::fold(bool wanted) {
  if (wanted && index && !index->is_folded())
    throw InputError(
        "the index is not folded; make it with StringIndex(strings, fold=True), or in C++ StringIndex(space, "
        "strings, true)");
  if (index ? !index->is_folded() : !wanted) return;
  a = folded(a);
  for (std::optional<StringSet>* const set : {&b, &a_keys, &b_keys}) {
    if (*set) *set = folded(**set);
  }
}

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

PreparedList::Blocks::Blocks(const List& list) : ByBlock(list, {0, list.size()}) {
  starts.resize(list.blocks.empty() ? 1 : *std::max_element(list.blocks.begin(), list.blocks.end()) + 2);
  for (const Index i : indices) ++starts[list.blocks[i] + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

PreparedList::Slot& PreparedList::slot_of(std::type_index type) const {
  const std::lock_guard lock(mutex_);
  return slots_[type];
}

double PreparedList::distinct_share() const {
  struct DistinctShare {
    double value;
  };
  return form<DistinctShare>([&] { return DistinctShare{strings::distinct_share(list_, {0, size()})}; }).value;
}

const Repeats& PreparedList::repeats() const {
  return form<Repeats>([&] { return Repeats(list_, {0, size()}); });
}

const PreparedList& PreparedList::distinct() const {
  return form<PreparedList>([&] { return PreparedList(repeats().distinct); });
}

const PreparedList::Blocks& PreparedList::blocks() const {
  return form<Blocks>([&] { return Blocks(list_); });
}

}  // namespace metrikos::strings
