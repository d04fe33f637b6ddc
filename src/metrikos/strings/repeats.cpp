#include "metrikos/strings/repeats.hpp"

#include <algorithm>
#include <numeric>

#include "metrikos/numerics/random.hpp"

namespace metrikos::strings {
namespace {

/// Numbers strings from 0 as they first occur. It refers to their letters.
class Numbering {
 public:
  explicit Numbering(Index most) {
    while (Index{1} << bits_ < 2 * most) ++bits_;
    buckets_.assign(Index{1} << bits_, -1);
  }

  /// Without `adds`, a new string gives -1.
  Index number_of(String string, Index block, bool adds = true) {
    const std::string_view bytes(reinterpret_cast<const char*>(string.letters), string.length * sizeof(Letter));
    const std::uint64_t hash = Random(std::hash<std::string_view>()(bytes)).bits(block);
    for (std::size_t k = hash >> (64 - bits_);; k = (k + 1) & (buckets_.size() - 1)) {
      Index& number = buckets_[k];
      if (number < 0 && adds) {
        number = static_cast<Index>(seen_.size());
        seen_.emplace_back(bytes, block);
      }
      if (number < 0 || seen_[number] == std::pair(bytes, block)) return number;
    }
  }

 private:
  int bits_ = 1;
  std::vector<Index> buckets_;
  std::vector<std::pair<std::string_view, Index>> seen_;
};

/// The matches of one distinct row with the columns from `first`, in order. Under top-k only those that tie
/// with the last wanted one need to be compared.
void append_members(const Match* begin, const Match* end, const Repeats& b, Index first, Index most,
                    std::vector<Match>& row) {
  for (const Match* match = begin; match != end; ++match) {
    const bool is_full = static_cast<Index>(row.size()) >= most;
    if (is_full && match->score < row.back().score) break;
    const Index* const last = b.members.data() + b.starts[match->j + 1];
    const Index* member = std::lower_bound(b.members.data() + b.starts[match->j], last, first);
    for (Index taken = 0; member != last && taken < most; ++member, ++taken)
      row.push_back({0, *member, match->score});
    if (static_cast<Index>(row.size()) / 4 > most) keep_best(row, most);
  }
  keep_best(row, most);
}

}  // namespace

void number_blocks(List& a, const StringSet& a_keys, List& b, const StringSet& b_keys) {
  Numbering numbering(b_keys.size());
  const auto number = [&](List& list, const StringSet& keys) {
    list.blocks.resize(keys.size());
    for (Index i = 0; i < keys.size(); ++i)
      list.blocks[i] = keys.text()[i].length == 0 || is_missing(keys.text()[i])
                           ? -1
                           : numbering.number_of(keys.text()[i], 0, &list == &b);
  };
  number(b, b_keys);
  if (&a != &b) number(a, a_keys);
}

Repeats::Repeats(const List& list, Range rows) : numbers(rows.size()), starts{0}, members(rows.size()) {
  Numbering numbering(rows.size());
  for (Index i = rows.begin; i < rows.end; ++i) {
    const Index number = numbers[i - rows.begin] =
        numbering.number_of(list.strings.text()[i], list.block_of(i));
    if (number == distinct.size()) {
      distinct.add(list, i);
      starts.push_back(0);
    }
    ++starts[number + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Index> next = starts;
  for (Index i = rows.begin; i < rows.end; ++i) members[next[numbers[i - rows.begin]]++] = i;
}

// Equal strings are sampled together, by a hash of a few letters, so the count of distinct ones scales.
double distinct_share(const List& list, Range rows) {
  constexpr Index wanted = 8192;
  const Index one_in = rows.size() / wanted + 1;
  const std::uint64_t highest = ~std::uint64_t{0} / one_in;
  std::vector<Index> sample;
  for (Index i = rows.begin; i < rows.end; ++i) {
    const String string = list.strings.text()[i];
    std::uint64_t hash = string.length;
    for (int k = 0; k < 8 && string.length > 0; ++k)
      hash = hash * 1021 + string.letters[k * (string.length - 1) / 7];
    if (Random(0).bits(static_cast<Index>(hash + list.block_of(i))) <= highest) sample.push_back(i);
  }
  Numbering numbering(static_cast<Index>(sample.size()));
  Index distinct = 0;
  for (const Index i : sample)
    distinct = greater(distinct, numbering.number_of(list.strings.text()[i], list.block_of(i)) + 1);
  return lesser(static_cast<double>(distinct * one_in) / static_cast<double>(rows.size()), 1.0);
}

Matches expand(const std::vector<Match>& found, const Repeats& a, Range rows, const Repeats& b,
               const Query& query) {
  const Index most = query.selection.top_k.value_or(std::numeric_limits<Index>::max());
  const auto is_too_long = [&](const std::vector<Match>& list) {
    return static_cast<Index>(list.size()) > query.capacity;
  };
  std::vector<Match> shared, row, all;  // the first has each distinct row's matches
  std::vector<std::size_t> starts = {0};
  const Match* end = found.data();
  for (Index number = 0; number < a.count(); ++number) {
    const Match* const begin = end;
    while (end != found.data() + found.size() && end->i == number) ++end;
    row.clear();
    append_members(begin, end, b, first_column(query.pairs, query.slope, a.members[a.starts[number]]), most,
                   row);
    shared.insert(shared.end(), row.begin(), row.end());
    starts.push_back(shared.size());
    if (is_too_long(shared)) return std::nullopt;
  }
  for (Index i = rows.begin; i < rows.end; ++i) {
    const Index number = a.numbers[i - rows.begin], first = first_column(query.pairs, query.slope, i);
    for (std::size_t k = starts[number]; k < starts[number + 1]; ++k) {
      if (shared[k].j >= first) all.push_back({i, shared[k].j, shared[k].score});
    }
    if (is_too_long(all)) return std::nullopt;
  }
  return all;
}

void mirror(std::vector<Match>& found, const List& list) {
  found.reserve(2 * found.size() + list.size());
  for (std::size_t k = 0, size = found.size(); k < size; ++k)
    found.push_back({found[k].j, found[k].i, found[k].score});
  for (Index i = 0; i < list.size(); ++i) {
    if (!is_missing(list.strings.text()[i]) && list.block_of(i) >= 0) found.push_back({i, i, 1});
  }
  keep_best(found, {});
}

}  // namespace metrikos::strings
