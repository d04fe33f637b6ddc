#include "metrikos/strings/search/starts.hpp"

#include <algorithm>
#include <unordered_map>

namespace metrikos::strings::search {
namespace {

/// The columns, with each block divided by the strings' starts.
class ByStart {
 public:
  explicit ByStart(const List& list) : columns_(numbered(list)) {}

  const PreparedList& columns() const { return columns_; }

  Index block_of(const List& list, Index i) const {
    const auto found = blocks_.find(key_of(list, i));
    return found == blocks_.end() ? -1 : found->second;
  }

 private:
  static Index key_of(const List& list, Index i) {
    return list.block_of(i) << 32 | (prefix_of(list.strings.text()[i]) & start_bits);
  }

  List numbered(const List& list) {
    List copy = {list.strings, std::vector<Index>(list.size(), -1)};
    for (const Index i : matchable(list, {0, list.size()}))
      copy.blocks[i] = blocks_.try_emplace(key_of(list, i), static_cast<Index>(blocks_.size())).first->second;
    return copy;
  }

  std::unordered_map<Index, Index> blocks_;
  PreparedList columns_;
};

}  // namespace

Unordered scan_same_starts(const Scan& scan, const Join& join, const Indices& rows) {
  const ByStart& by_start = join.b.form<ByStart>([&] { return ByStart(join.b.list()); });
  const PreparedList& columns = by_start.columns();
  Query query = with_own_pairs(join.query, static_cast<Index>(rows.size()), columns.size());
  query.selection.min_score = join.reach.criterion().min_score;
  query.selection.max_edits = join.reach.criterion().max_edits;
  // With one list and no top-k, the rows are all that can match in a range.
  if (query.pairs == Pairs::upper)
    return scan(columns.list(), {rows.front(), rows.back() + Index{1}}, columns, query);

  List copy;
  for (const Index i : rows) {
    copy.strings.add_letters(join.a.strings.text()[i]);
    copy.blocks.push_back(by_start.block_of(join.a, i));
  }
  query.slope = 0;
  Unordered found = scan(copy, {0, copy.size()}, columns, query);
  if (!found) return found;
  const Listing listing = listing_of(join);
  for (std::vector<Match>& list : *found) {
    for (Match& match : list) match.i = rows[match.i];
    const auto is_unlisted = [&](const Match& match) { return !listing.has(match.i, match.j); };
    list.erase(std::remove_if(list.begin(), list.end(), is_unlisted), list.end());
  }
  return found;
}

}  // namespace metrikos::strings::search
