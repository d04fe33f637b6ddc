#include "metrikos/points/frame_sums.hpp"

#include <cmath>
#include <utility>

#include "metrikos/checkpoint/pack.hpp"
#include "metrikos/core/caller.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos::points {
namespace {

/// Collective. Adds the ranks' sums to 120 bits, so that the rounded totals do not depend on who counted which
/// frame. Each step takes the next bits of every sum, on a grid so coarse that their all-reduce is exact.
std::vector<DoubleDouble> totals_over(const Ranks& ranks, std::vector<DoubleDouble> sums) {
  constexpr int steps = 3, bits_each = 36;  // which leaves 17 for the carries of the ranks
  std::vector<double> parts(sums.size());
  if (ranks.size() > 1) {
    std::vector<double> sizes(sums.size());
    for (std::size_t k = 0; k < sums.size(); ++k) sizes[k] = std::fabs(sums[k].high);
    ranks.all_sum(sizes);
    std::vector<DoubleDouble> rests = std::exchange(sums, std::vector<DoubleDouble>(sums.size()));
    for (int step = 0; step < steps; ++step) {
      for (std::size_t k = 0; k < sums.size(); ++k) {
        int exponent = 0;
        std::frexp(sizes[k], &exponent);
        const double offset = std::ldexp(1.5, exponent + 2 - step * bits_each);
        parts[k] = (offset + rests[k].tidy().high) - offset;
        rests[k] += -parts[k];
      }
      ranks.all_sum(parts);
      for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += parts[k];
    }
  }
  return sums;
}

}  // namespace

FrameSums::FrameSums(const Plan& plan)
    : pairs_{Counts(plan.bins()), std::vector<double>(plan.weighted ? plan.bins() : 0)} {}

template <class Real>
Counter<Real>& FrameSums::counter_for(const Context& context, const Plan& plan, double density) {
  auto& counter = std::get<std::unique_ptr<Counter<Real>>>(counters_);
  if (!counter) {
    read_counter();
    counters_ = {};  // the two precisions share their buffers
    counter = context.backend<Real>().make_counter(context, plan);
  } else if (density != density_) {
    read_counter();
  }
  counter->set_box(plan);
  density_ = density;
  if (density != 0 && context.ranks->is_root()) ++frames_with_xi_;
  return *counter;
}

void FrameSums::read_counter() {
  const auto& [narrow, wide] = counters_;
  if (!narrow && !wide) return;
  const LimitedCalls limits(alone_if(true));  // copying bins is not worth waking the threads
  for (const auto& [bin, pairs, weight] : narrow ? narrow->take_filled() : wide->take_filled())
    add(bin, pairs, weight);
}

void FrameSums::add(Index bin, Index pairs, double weight) {
  const bool weighted = !pairs_.weighted.empty();
  pairs_.counts[bin] += pairs;
  if (weighted) pairs_.weighted[bin] += weight;
  if (density_ == 0) return;
  per_density_.resize(pairs_.counts.size());
  // The product is exact, so it does not matter which frames were in the counter together.
  const double sum = weighted ? weight : static_cast<double>(pairs), scale = 1 / density_;
  per_density_[bin] += DoubleDouble{sum * scale, std::fma(sum, scale, -(sum * scale))};
}

void FrameSums::leave_out(const Context& context, const SelfPairs& pairs) {
  if (context.ranks->is_root()) add(0, -pairs.count, -pairs.weight);
}

std::string FrameSums::packed(const Ranks& ranks) {
  read_counter();
  Tally pairs = pairs_;
  std::vector<Index> frames = {frames_with_xi_};
  ranks.all_sum(pairs.counts);
  if (!pairs.weighted.empty()) ranks.all_sum(pairs.weighted);
  ranks.all_sum(frames);
  if (frames[0] > 0) per_density_.resize(pairs.counts.size());
  return checkpoint::pack(pairs.counts, pairs.weighted, frames[0],
                          frames[0] > 0 ? totals_over(ranks, per_density_) : per_density_);
}

void FrameSums::unpack(std::string_view bytes) {
  checkpoint::unpack(bytes, pairs_.counts, pairs_.weighted, frames_with_xi_, per_density_);
}

Correlation FrameSums::total(const Context& context, const Plan& plan, bool with_xi) && {
  read_counter();
  counters_ = {};
  const Ranks& ranks = *context.ranks;
  const Timed timed(context.communication);
  ranks.all_sum(pairs_.counts);
  if (plan.weighted) ranks.all_sum(pairs_.weighted);
  // Rounding must leave nothing in a bin that had only self-pairs.
  const bool starts_empty = pairs_.counts[0] == 0;
  if (starts_empty && plan.weighted) pairs_.weighted[0] = 0;
  if (!with_xi) return {std::move(pairs_)};
  std::vector<Index> frames = {frames_with_xi_};
  ranks.all_sum(frames);
  per_density_.resize(plan.bins());
  if (starts_empty) per_density_[0] = {};
  std::vector<double> means;
  for (const DoubleDouble& sum : totals_over(ranks, std::move(per_density_)))
    means.push_back(frames[0] > 0 ? sum.value() / static_cast<double>(frames[0]) : not_a_number);
  return against_uniform_points(plan, std::move(pairs_), means);
}

template Counter<float>& FrameSums::counter_for(const Context&, const Plan&, double);
template Counter<double>& FrameSums::counter_for(const Context&, const Plan&, double);

}  // namespace metrikos::points
