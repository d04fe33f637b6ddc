#include "metrikos/strings/search/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "metrikos/numerics/random.hpp"

namespace metrikos::strings::search {
namespace {

// The constants of this file were fitted to timings of names, codes and titles on an Ice Lake core.

double scan_cost(const Bound& bound, int row, int column) {
  if (!bound.counts_edits() && greater(row, column) > 128) return 3.0 * (row + column);
  if (bound.counts_edits() && column > 64) {  // bit-sliced, within a band
    const int edits =
        bound.edits(lesser(bound.fewest_shared(0, row, column), lesser(row, column)), row, column);
    return 1 + 0.002 * row * lesser(edits + 16, column);
  }
  const int lane_bits = column <= 16 ? 16 : column <= 32 ? 32 : column <= 64 ? 64 : 128;
  return 0.2 + 0.005 * row * lane_bits;
}

double verify_cost(const Bound& bound, int row, int column) {
  const double words = bound.counts_edits() ? static_cast<double>(ceil_div(row, 64)) : row > 64 ? 3 : 1;
  return 40 + 3.0 * column * words;
}

double sift_cost(int row) { return (10 + 1.1 * lesser(row, 64)) / leaf_size; }

constexpr double recheck_cost = 8;
constexpr double string_cost = 80, build_signature_cost = 45, lookup_cost = 45, test_cost = 2;

/// The table then takes 1.5 GB while it is sorted, unless that leaves a column under four signatures.
constexpr double most_table_entries = 1 << 26, most_sorted = 0x1p31;

}  // namespace

PairSample::PairSample(const Bound& bound, const Slowness& slowness, const List& a, const Indices& rows,
                       const PreparedList& b, Index count, double scale) {
  constexpr Index run = 8;  // of neighbouring columns, which share their cache misses
  constexpr double usual_groups = 8;
  const BagMaker& maker = bag_maker_of(b);
  const PreparedList::Blocks* const blocks = a.blocks.empty() ? nullptr : &b.blocks();
  const Text columns = (blocks != nullptr ? blocks->strings : b.list().strings).text();
  const Index draws = ceil_div(count, run);
  pairs_.reserve(draws * run);
  for (Index draw = 0; draw < draws; ++draw) {
    const Index i = rows[Random(1).below(draw, static_cast<Index>(rows.size()))];
    const Range met = blocks == nullptr ? Range{0, b.size()}
                                        : Range{blocks->starts[a.blocks[i]], blocks->starts[a.blocks[i] + 1]};
    if (met.size() == 0) continue;
    const double size = scale * static_cast<double>(met.size()),
                 weight = size / static_cast<double>(draws * run);
    // The columns of a leaf agree in about so many of the highest tokens.
    const int sorted = bits_for(static_cast<Index>(size / usual_groups / leaf_size / 4));
    const std::uint64_t sorted_tokens = ~low_bits<std::uint64_t>(64 - sorted);
    const String row = a.strings.text()[i];
    const Bag x = maker.bag_of(row);
    for (Index k = 0, first = Random(2).below(draw, met.size()); k < run; ++k) {
      const String column = columns[met.begin + (first + k) % met.size()];
      if (is_missing(column)) continue;
      const Bag y = maker.bag_of(column);
      const int m = row.length, n = column.length, prefix = same_prefix(prefix_of(row), prefix_of(column));
      const auto merit = [&](Bag from, Bag to, int most_prefix) {
        return bound.merit(lesser(m - lacking(from, to), n - lacking(to, from)), most_prefix, m, n);
      };
      const double best = merit(x, y, prefix);
      pairs_.push_back(
          {{merit({}, {}, longest_prefix), weight * slowness.scan * scan_cost(bound, m, n)},
           {merit({0, x.high & sorted_tokens}, {0, y.high & sorted_tokens}, longest_prefix),
            weight * slowness.sift * sift_cost(m)},
           {prefix > 0 ? merit(x, y, longest_prefix) : best, weight * slowness.verify * recheck_cost},
           {best, weight * slowness.verify * verify_cost(bound, m, n)},
           have_same_start(prefix_of(row), prefix_of(column))});
    }
  }
  for (const Pair& pair : pairs_)
    resolution_ += (pair.recheck.cost + pair.verify.cost) / static_cast<double>(pairs_.size());
}

PairSample::Costs PairSample::from(double merit) const {
  const auto paid = [merit](const Step& step) { return step.bound >= merit ? step.cost : 0; };
  Costs sums = {};
  for (const Pair& pair : pairs_) {
    sums.scan += paid(pair.scan);
    sums.sift += paid(pair.sift);
    sums.verify += paid(pair.recheck) + paid(pair.verify);
    if (!pair.same_start) continue;
    sums.same_start_scan += paid(pair.scan);
    sums.same_start_verify += paid(pair.recheck) + paid(pair.verify);
  }
  // One candidate may be chance, and in a long list would stand for more work than the whole search takes.
  sums.verify = greater(sums.verify - resolution_, 0.0);
  sums.same_start_verify = lesser(sums.same_start_verify, sums.verify);
  return sums;
}

Index ListSamples::size_for(double columns) {
  return static_cast<Index>(lesser(2 * std::sqrt(columns), columns));
}

List sample_of(const List& list, const Indices& indices, Index count, std::uint64_t seed) {
  List sample;
  for (Index k = 0; k < count && !indices.empty(); ++k)
    sample.add(list, indices[Random(seed).below(k, static_cast<Index>(indices.size()))]);
  return sample;
}

IndexPlan estimate_index(const Threads& threads, const Bound& bound, const Slowness& slowness,
                         const ListSamples& samples, const BagMaker& maker, int signatures, int ranks) {
  const IndexPlan too_large = {signatures, infinity, 0, 0};
  const List &a = samples.rows, &b = samples.columns;
  const Indices rows = matchable(a, {0, a.size()}), columns = matchable(b, {0, b.size()});
  if (rows.empty() || columns.empty()) return too_large;
  const Partitions partitions(bound, signatures);
  const Lengths lengths = lengths_of(b.strings, columns);
  const std::optional<Recipes> row_recipes = partitions.for_rows(lengths_of(a.strings, rows), lengths);
  if (!row_recipes) return too_large;
  const SignatureTable table(threads,
                             sorted_signatures(threads, {b, columns, partitions.for_columns(lengths), maker}));
  const double scale = samples.column_count / static_cast<double>(b.size());
  const double entries = scale * static_cast<double>(table.size());
  if (entries > lesser(greater(most_table_entries * ranks, 4 * samples.column_count), most_sorted * ranks))
    return too_large;

  const Buckets buckets = table.buckets();
  double lookups = 0, tests = 0;
  std::vector<Index> last_row(b.size(), -1);
  Signer signer(a, *row_recipes, maker);
  for (const Index i : rows) {
    lookups += string_cost;
    signer.sign(i, [&](std::uint64_t key, const Recipe& recipe) {
      lookups += lookup_cost;
      const Range places = buckets.places_of(key, 0);
      for (Index place = places.begin; place < places.end; ++place) {
        if ((buckets.keys[place] ^ key) >> 32 != 0) continue;
        tests += test_cost;
        if (!buckets.admits(place, key, recipe.row_slack, recipe.column_slack)) continue;
        const Index j = buckets.columns[place];
        tests += std::exchange(last_row[j], i) == i
                     ? recheck_cost
                     : verify_cost(bound, a.strings.text()[i].length, b.strings.text()[j].length);
      }
    });
  }
  const double each_row = slowness.verify / static_cast<double>(a.size());
  return {signatures, slowness.host * (string_cost * samples.column_count + build_signature_cost * entries),
          each_row * lookups, each_row * scale * tests};
}

}  // namespace metrikos::strings::search
