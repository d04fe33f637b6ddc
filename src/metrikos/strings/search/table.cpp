#include "metrikos/strings/search/table.hpp"

#include <numeric>

namespace metrikos::strings::search {

SignatureTable::SignatureTable(const Threads& threads, KeyedValues sorted)
    : items_(std::move(sorted)),
      bits_(static_cast<int>(sorted_bits(size()).size())),
      starts_((Index{1} << bits_) + 1) {
  const auto bucket_at = [&](Index place) { return static_cast<Index>(items_.keys[place] >> (64 - bits_)); };
  threads.for_parts("metrikos::strings::find_buckets", starts_.size(), [&](Index /*part*/, Range buckets) {
    const Index first =
        partition_point(Index{0}, size(), [&](Index k) { return bucket_at(k) < buckets.begin; });
    std::uint32_t *const begin = starts_.data() + buckets.begin, *const end = starts_.data() + buckets.end;
    std::fill(begin, end, 0);
    for (Index place = first; place < size() && bucket_at(place) < buckets.end; ++place)
      ++starts_[bucket_at(place)];
    std::exclusive_scan(begin, end, begin, static_cast<std::uint32_t>(first));
  });
}

Index Signing::count(Range range) const {
  Index sum = 0;
  for (Index k = range.begin; k < range.end; ++k)
    sum += recipes.of(list.strings.text()[indices[k]].length).size();
  return sum;
}

KeyedValues sorted_signatures(const Threads& threads, const Signing& columns) {
  const auto size = static_cast<Index>(columns.indices.size());
  std::vector<Index> starts(threads.parts_for(size) + 1);
  threads.for_parts("metrikos::strings::count_signatures", size,
                    [&](Index part, Range range) { starts[part + 1] = columns.count(range); });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  KeyedValues items(starts.back());
  threads.for_parts("metrikos::strings::sign", size, [&](Index part, Range range) {
    Signer signer(columns.list, columns.recipes, columns.maker);
    for (Index k = range.begin, place = starts[part]; k < range.end; ++k) {
      signer.sign(columns.indices[k], [&](std::uint64_t key, const Recipe& /*recipe*/) {
        items.keys[place] = key;
        items.values[place++] = columns.indices[k];
      });
    }
  });
  sort_by_key(threads, items, SignatureTable::sorted_bits(starts.back()));
  return items;
}

}  // namespace metrikos::strings::search
