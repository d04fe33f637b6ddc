#include "metrikos/distributed/labels.hpp"

#include <algorithm>
#include <numeric>

#include "metrikos/core/dry_run.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos::distributed {
namespace {

using distributions::LabelCounts;
using distributions::LabelPair;

/// FNV-1a, which unlike std::hash is the same in every build.
std::uint64_t fnv_hash(std::string_view text) {
  constexpr std::uint64_t offset_basis = 0xcbf29ce484222325, prime = 0x100000001b3;
  std::uint64_t hash = offset_basis;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * prime;
  return hash;
}

/// Collective. Where each of this rank's texts stands among all ranks' distinct ones, sorted by their
/// hashes, which spares most looks at the texts.
std::vector<std::uint64_t> places_among_all(const Communicator& comm,
                                            const std::vector<std::string_view>& own) {
  std::vector<char> letters;
  std::vector<std::size_t> lengths;
  for (const std::string_view text : own) {
    letters.insert(letters.end(), text.begin(), text.end());
    lengths.push_back(text.size());
  }
  letters = comm.gather(letters);
  lengths = comm.gather(lengths);
  std::vector<Index> counts = comm.all_gather(static_cast<Index>(own.size()));
  if (!comm.is_root()) counts.assign(counts.size(), 0);
  std::vector<std::size_t> starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), std::size_t{0});
  const auto text = [&](std::size_t k) { return std::string_view(letters.data() + starts[k], lengths[k]); };
  using Hashed = std::pair<std::uint64_t, std::size_t>;
  std::vector<Hashed> order(lengths.size());
  for (std::size_t k = 0; k < order.size(); ++k) order[k] = {fnv_hash(text(k)), k};
  const auto precedes = [&](const Hashed& a, const Hashed& b) {
    return a.first != b.first ? a.first < b.first : text(a.second) < text(b.second);
  };
  std::sort(order.begin(), order.end(), precedes);
  std::vector<std::uint64_t> places(order.size());
  for (std::size_t k = 1, place = 0; k < order.size(); ++k)
    places[order[k].second] = place += precedes(order[k - 1], order[k]) ? 1 : 0;
  return comm.all_to_all(places, counts);
}

/// Collective.
double value_of_all(const Communicator& comm, const distributions::Backend& backend, const LabelCounts& own,
                    const std::vector<LabelPair>& own_pairs) {
  std::vector<LabelPair> pairs = comm.gather(own_pairs);
  const Index missing_rows = comm.all_merge(own.missing_rows());
  double value = 0;
  comm.on_root([&] { value = own.value_of(backend, std::move(pairs), missing_rows); });
  return comm.all_merge(value);
}

}  // namespace

double of_labels(const Communicator& comm, const distributions::Backend& backend, LabelCounts own,
                 const std::vector<AnyArray>& columns) {
  const Index first = comm.sum_below(columns[0].size());
  comm.together([&] { own.add(backend, columns, first); });
  return value_of_all(comm, backend, own, own.pairs());
}

double of_labels(const Communicator& comm, const distributions::Backend& backend, LabelCounts own,
                 const std::vector<LabelReader>& columns, double& reading) {
  own.require_alike(columns[0].numbers->shape, columns.back().numbers->shape);
  const Range share = columns[0].numbers->share(comm, 1);
  comm.together([&] {
    constexpr Index step = Index{1} << 18;
    std::vector<distributions::HostLabels> part(columns.size());
    DryRun::for_each(Ranks(), ceil_div(share.size(), step), [&](Index number) {
      const Index first = share.begin + number * step;
      const Range rows = {first, lesser(first + step, share.end)};
      for (std::size_t k = 0; k < columns.size(); ++k) {
        const Timed timed(reading);
        part[k].values.resize(rows.size());
        columns[k].numbers->read_flat(rows, part[k].values.data());
      }
      own.add(part, first);
    });
  });
  std::vector<LabelPair> pairs = own.pairs();
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const std::vector<std::uint64_t> places = places_among_all(comm, *columns[k].texts);
    for (LabelPair& pair : pairs) {
      std::uint64_t& label = k == 0 ? pair.x : pair.y;
      label = places[static_cast<std::size_t>(bit_cast<double>(label))];
    }
  }
  return value_of_all(comm, backend, own, pairs);
}

}  // namespace metrikos::distributed
