// From a loop's accesses to the patterns that they make.
#include <complex>
#include <numeric>

#include "metrikos/advise/cpu/accesses.hpp"

namespace metrikos::advise {
namespace {

using Pattern = Walk::Pattern;
constexpr std::size_t fewest_addresses = 12;

/// The median distance of two uniform points in a range is 1 - 1/sqrt(2) of its length, or 1/3.4.
constexpr double range_over_gap = 3.4;

/// The addresses of two accesses, in each snapshot that has both.
std::vector<std::pair<SampledAddress, SampledAddress>> seen_together(const Access& a, const Access& b) {
  std::vector<std::pair<SampledAddress, SampledAddress>> pairs;
  auto other = b.seen.begin();
  for (const SampledAddress& sampled : a.seen) {
    while (other != b.seen.end() && other->snapshot < sampled.snapshot) ++other;
    if (other != b.seen.end() && other->snapshot == sampled.snapshot) pairs.emplace_back(sampled, *other);
  }
  return pairs;
}

/// How far `other` is ahead of the walk's first access, if the two move through the same data together.
std::optional<double> offset_in(const Walk& walk, const Access& other) {
  const Access& first = walk.accesses[0];
  const auto pairs = seen_together(first, other);
  if (first.step != other.step || pairs.size() < fewest_addresses) return {};
  std::vector<double> offsets;
  offsets.reserve(pairs.size());
  for (const auto& [a, b] : pairs) offsets.push_back(distance(a, b));
  const double offset = quantile(offsets, 0.5),
               near = walk.step() > 0 ? walk.footprint / 8 + static_cast<double>(walk.step()) : line_bytes;
  if (std::max(std::abs(quantile(offsets, 0.25)), std::abs(quantile(offsets, 0.75))) >= near) return {};
  return offset;
}

/// Which bytes of one step the accesses use, and in how many pieces.
void measure_use(Walk& walk) {
  std::map<std::int64_t, int> pieces;
  for (const Access& access : walk.accesses) {
    const std::int64_t offset = std::llround(offset_in(walk, access).value_or(0)),
                       step = std::max<std::int64_t>(walk.step(), 1);
    int& bytes = pieces[walk.step() > 0 ? (offset % step + step) % step : offset];
    bytes = std::max(bytes, access.bytes);
  }
  std::int64_t end = pieces.begin()->first, last = end;
  for (const auto& [start, bytes] : pieces) {
    walk.used += static_cast<double>(std::max<std::int64_t>(0, start + bytes - std::max(start, end)));
    end = std::max(end, start + bytes);
    if (start - last >= line_bytes && (walk.step() == 0 || walk.step() - start >= line_bytes)) ++walk.places;
    last = start;
  }
  if (walk.step() > 0) walk.used = std::min(walk.used, static_cast<double>(walk.step()));
  for (int copies = 2; copies <= walk.places && walk.step() > 0; ++copies) {
    const auto recurs = [&](const auto& piece) {
      return pieces.count((piece.first + walk.step() / copies) % walk.step()) > 0;
    };
    if (std::all_of(pieces.begin(), pieces.end(), recurs)) walk.unrolled = copies;
  }
}

class Classifier {
 public:
  explicit Classifier(Walk& walk) : walk_(walk), seen_(walk.accesses[0].seen) {
    for (std::size_t k = 1; k < seen_.size(); ++k) {
      if (seen_[k].snapshot == seen_[k - 1].snapshot + 1 && seen_[k].snapshot->follows) moves_.push_back(k);
    }
  }

  void classify() {
    const Access& first = walk_.accesses[0];
    walk_.reach = walk_.footprint;
    if (first.step == 0) walk_.pattern = Pattern::fixed;
    if (first.step == 0 || seen_.size() < fewest_addresses) return;
    follow_in_time();
    if (first.step && 8 * static_cast<double>(walk_.stride()) < std::max(walk_.footprint, 8192.0)) {
      walk_.pattern = 2 * walk_.used > static_cast<double>(walk_.step()) ? Pattern::dense : Pattern::strided;
      if (walk_.pattern == Pattern::strided) follow_sideways();
    } else if (!first.steady || first.step) {
      walk_.pattern = walk_.rate || moves_evenly() ? Pattern::swept : Pattern::scattered;
      if (walk_.pattern == Pattern::scattered && !first.chases) look_for_columns();
    }
  }

 private:
  double move(std::size_t k) const { return distance(seen_[k - 1], seen_[k]); }

  void follow_in_time() {
    if (moves_.size() < fewest_addresses) return;
    std::vector<double> lengths, rates;
    for (const std::size_t k : moves_) {
      lengths.push_back(std::abs(move(k)));
      rates.push_back(move(k) / (seen_[k].snapshot->time - seen_[k - 1].snapshot->time));
    }
    const double length = quantile(lengths, 0.5);
    if (quantile(rates, 0.25) * quantile(rates, 0.75) > 0 && length < walk_.footprint / 3) {
      walk_.rate = std::abs(quantile(rates, 0.5));
    } else {
      walk_.reach = std::min(walk_.footprint, range_over_gap * length);
    }
  }

  /// A walk in order that starts again between snapshots still moves by about the same share of its data each
  /// time. Taken as angles, those shares point one way; random ones cancel.
  bool moves_evenly() const {
    std::map<int, std::vector<std::uint64_t>> by_thread;
    for (const SampledAddress& sampled : seen_) by_thread[sampled.snapshot->thread].push_back(sampled.address);
    for (auto& [thread, addresses] : by_thread) std::sort(addresses.begin(), addresses.end());
    const auto turn = [&](const SampledAddress& sampled) {
      const std::vector<std::uint64_t>& all = by_thread[sampled.snapshot->thread];
      return static_cast<double>(std::lower_bound(all.begin(), all.end(), sampled.address) - all.begin()) /
             static_cast<double>(all.size());
    };
    std::complex<double> sum;
    for (const std::size_t k : moves_) sum += std::polar(1.0, 2 * M_PI * (turn(seen_[k]) - turn(seen_[k - 1])));
    return moves_.size() >= fewest_addresses && std::abs(sum) > 0.6 * static_cast<double>(moves_.size()) &&
           walk_.reach > walk_.footprint / 2;
  }

  /// Where no loop shows a stride, as behind an accessor that is not inlined, the moves between snapshots still
  /// do: they are all about equal modulo the stride.
  void look_for_columns() {
    constexpr std::size_t tried = 48;
    constexpr double widest = 1 << 20;
    if (moves_.size() < tried) return;
    std::vector<std::int64_t> changes;
    for (std::size_t k = 1; k < moves_.size() && changes.size() < tried; k += moves_.size() / tried)
      changes.push_back(std::llabs(std::llround(move(moves_[k]) - move(moves_[k - 1]))));
    const auto fits = [&](std::int64_t stride) {
      std::size_t misses = 0;
      for (std::size_t k = 0; k < changes.size() && 5 * misses <= tried; ++k)
        misses += (changes[k] + stride / 8) % stride > stride / 4 ? 1 : 0;
      return 5 * misses <= tried;
    };
    for (auto stride = 4 * static_cast<std::int64_t>(std::min(walk_.reach / 64, widest) / 4);
         stride >= 4 * line_bytes; stride -= 4) {
      if (!fits(stride)) continue;
      walk_.accesses[0].step = stride;
      follow_sideways();
      if (walk_.sideways) walk_.pattern = Pattern::strided;
      if (!walk_.sideways) walk_.accesses[0].step.reset();  // whole records, in any order
      return;
    }
  }

  /// Modulo the stride, every move is a multiple of the step between columns, so their GCD finds it.
  void follow_sideways() {
    const std::int64_t stride = walk_.stride();
    std::map<std::uint64_t, std::size_t> columns;
    std::size_t commonest = 0;
    for (const SampledAddress& sampled : seen_)
      commonest = std::max(commonest, ++columns[sampled.address % stride]);
    if (3 * commonest > 2 * seen_.size()) return;
    std::vector<double> divisors = {0};
    for (std::size_t k = 0; k + 4 <= moves_.size(); k += 4) {
      std::int64_t divisor = 0;
      for (std::size_t j = k; j < k + 4; ++j)
        divisor = std::gcd(divisor, std::llabs(std::llround(std::remainder(move(moves_[j]), stride))));
      divisors.push_back(static_cast<double>(divisor));
    }
    walk_.sideways = std::llround(quantile(divisors, 0.5));
  }

  Walk& walk_;
  const std::vector<SampledAddress>& seen_;
  std::vector<std::size_t> moves_;  ///< indices into seen_ whose predecessor is from the previous snapshot
};

/// Indices that are near each other in their list may point near each other, as in a well numbered mesh.
void narrow_reach(Walk& scattered, const Walk& list) {
  auto pairs = seen_together(list.accesses[0], scattered.accesses[0]);
  if (pairs.size() < 4 * fewest_addresses) return;
  std::sort(pairs.begin(), pairs.end(),
            [](const auto& a, const auto& b) { return a.first.address < b.first.address; });
  std::vector<double> gaps;
  for (std::size_t k = 1; k < pairs.size(); ++k) {
    if (distance(pairs[k - 1].first, pairs[k].first) > line_bytes)
      gaps.push_back(std::abs(distance(pairs[k - 1].second, pairs[k].second)));
  }
  if (gaps.size() >= fewest_addresses)
    scattered.reach = std::min(scattered.reach, range_over_gap * quantile(gaps, 0.5));
}

}  // namespace

double quantile(std::vector<double> values, double share) {
  const auto own = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), own, values.end());
  return *own;
}

double footprint_of(std::vector<SampledAddress> seen) {
  if (seen.size() < 2) return 0;
  std::sort(seen.begin(), seen.end(),
            [](const SampledAddress& a, const SampledAddress& b) { return a.address < b.address; });
  std::vector<double> gaps;
  for (std::size_t k = 1; k < seen.size(); ++k) gaps.push_back(distance(seen[k - 1], seen[k]));
  const double widest = std::max(10 * quantile(gaps, 0.9), 1.0 * line_bytes);
  return std::accumulate(gaps.begin(), gaps.end(), 0.0,
                         [&](double sum, double gap) { return sum + std::min(gap, widest); });
}

void find_walks(std::vector<Access> accesses, LoopData& data) {
  std::stable_sort(accesses.begin(), accesses.end(),
                   [](const Access& a, const Access& b) { return a.seen.size() > b.seen.size(); });
  std::vector<Walk>& walks = data.walks;
  for (Access& access : accesses) {
    auto walk = std::find_if(walks.begin(), walks.end(),
                             [&](const Walk& other) { return offset_in(other, access).has_value(); });
    if (walk == walks.end()) {
      walk = walks.emplace(walks.end());
      walk->footprint = footprint_of(access.seen);
      for (const SampledAddress& sampled : access.seen) walk->extent.add(sampled.address);
    }
    walk->stalls += access.stalls;
    walk->stores |= access.stores;
    walk->chases |= access.chases;
    walk->accesses.push_back(std::move(access));
  }
  std::vector<SampledAddress> moving;
  for (Walk& walk : walks) {
    measure_use(walk);
    Classifier(walk).classify();
    if (walk.pattern == Pattern::fixed) continue;
    data.footprint += walk.footprint;
    moving.insert(moving.end(), walk.accesses[0].seen.begin(), walk.accesses[0].seen.end());
  }
  data.footprint = std::min(data.footprint, footprint_of(moving));  // two walks may be over one array
  for (Walk& walk : walks) {
    for (const Walk& list : walks) {
      if (walk.pattern == Pattern::scattered && list.pattern == Pattern::dense) narrow_reach(walk, list);
    }
  }
}

}  // namespace metrikos::advise
