#include "metrikos/points/estimators.hpp"

#include <fmt/format.h>

#include "metrikos/points/geometry.hpp"

namespace metrikos::points {
namespace {

double value_at(const Tally& tally, Index bin) {
  return tally.weighted.empty() ? static_cast<double>(tally.counts[bin]) : tally.weighted[bin];
}

/// The volume around a point, or in a plane the area, that a bin covers.
double measure_of(const Plan& plan, Index bin) {
  const Index row = bin / plan.columns(), column = bin % plan.columns();
  const double a = plan.edges[row], b = plan.edges[row + 1];
  const auto [ball, disc] = with_norm(plan.norm, [](auto norm) {
    return std::pair(scalar::Binning<norm()>::unit_ball, scalar::Binning<norm()>::unit_disc);
  });
  const double ring = disc * (b - a) * (b + a);
  if (plan.axes == 2) return ring;
  if (!plan.pi_edges.empty()) return ring * 2 * (plan.pi_edges[column + 1] - plan.pi_edges[column]);
  return ball * (b - a) * (a * a + a * b + b * b) / static_cast<double>(plan.columns());
}

/// 2l + 1 times the integral of Legendre's P_l from 0 to mu.
double legendre_integral(Index l, double mu) {
  const double square = mu * mu;
  return l == 0 ? mu : l == 2 ? 2.5 * mu * (square - 1) : 1.125 * mu * (square - 1) * (7 * square - 3);
}

/// Adds wp or the multipoles.
void sum_columns(const Plan& plan, Correlation& result) {
  const Index rows = plan.rows(), columns = plan.columns();
  const auto append_rows = [&](std::vector<double>& sums, const auto& integral_to) {
    for (Index row = 0; row < rows; ++row) {
      double& sum = sums.emplace_back(0);
      for (Index k = 0; k < columns; ++k)
        sum += result.xi[row * columns + k] * (integral_to(k + 1) - integral_to(k));
    }
  };
  if (!plan.pi_edges.empty()) append_rows(result.wp, [&](Index edge) { return 2 * plan.pi_edges[edge]; });
  for (Index l = 0; plan.mu_bins > 0 && l <= 4; l += 2) {
    append_rows(result.multipoles, [&](Index edge) {
      return legendre_integral(l, static_cast<double>(edge) / static_cast<double>(columns));
    });
  }
}

std::vector<double> xi_of(const Tally& dd, const Tally& dr, const Tally& rr, const Census& data,
                          const Census& randoms) {
  std::vector<double> xi;
  for (Index k = 0; k < static_cast<Index>(dd.counts.size()); ++k) {
    const double own = value_at(dd, k) / data.pairs(), even = value_at(rr, k) / randoms.pairs();
    const double mixed = value_at(dr, k) / data.sum / randoms.sum;
    xi.push_back(even == 0 ? not_a_number : (own - 2 * mixed + even) / even);
  }
  return xi;
}

/// The pairs that do not touch a patch; for -1, all pairs.
Tally without(const Tally& tally, Index bins, Index patch) {
  Tally rest;
  for (Index k = 0, own = (patch + 1) * bins; k < bins; ++k, ++own) {
    rest.counts.push_back(tally.counts[k] - (patch < 0 ? 0 : tally.counts[own]));
    if (tally.weighted.empty()) continue;
    const double sum = tally.weighted[k] - (patch < 0 ? 0 : tally.weighted[own]);
    rest.weighted.push_back(rest.counts[k] == 0 ? 0 : sum);  // rounding must leave nothing in an empty bin
  }
  return rest;
}

std::vector<double> jackknife_covariance(std::vector<std::vector<double>> samples) {
  const auto count = static_cast<double>(samples.size());
  const std::size_t size = samples[0].size();
  std::vector<double> sums(size), covariance(size * size);
  for (const std::vector<double>& sample : samples) {
    for (std::size_t i = 0; i < size; ++i) sums[i] += sample[i];
  }
  for (std::vector<double>& sample : samples) {
    for (std::size_t i = 0; i < size; ++i) sample[i] -= sums[i] / count;
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) covariance[i * size + j] += sample[i] * sample[j];
    }
  }
  for (double& element : covariance) element *= (count - 1) / count;
  return covariance;
}

}  // namespace

Correlation against_even_points(const Plan& plan, Tally pairs, double density) {
  Correlation result{std::move(pairs)};
  for (Index bin = 0; bin < static_cast<Index>(result.dd.counts.size()); ++bin)
    result.xi.push_back(value_at(result.dd, bin) / (density * measure_of(plan, bin)) - 1);
  sum_columns(plan, result);
  return result;
}

Tally& operator+=(Tally& sum, const Tally& frame) {
  sum.counts.resize(greater(sum.counts.size(), frame.counts.size()));
  sum.weighted.resize(greater(sum.weighted.size(), frame.weighted.size()));
  for (std::size_t k = 0; k < frame.counts.size(); ++k) sum.counts[k] += frame.counts[k];
  for (std::size_t k = 0; k < frame.weighted.size(); ++k) sum.weighted[k] += frame.weighted[k];
  return sum;
}

void check_covariance_size(const Plan& plan, Index patches) {
  constexpr Index most = 2'000, most_counts = 4'000'000;
  if (patches * plan.bins() > most_counts) {
    throw InputError(fmt::format("{} regions with {} bins each are past the limit of {} in all", patches,
                                 plan.bins(), most_counts));
  }
  if (const Index size = plan.rows() * (plan.mu_bins > 0 ? 3 : 1); size > most)
    throw InputError(fmt::format("a covariance has at most {} rows, but these bins give it {}", most, size));
}

Correlation against_randoms(const Plan& plan, const Tally& dd, const Tally& dr, const Tally& rr,
                            const std::vector<Census>& data, const std::vector<Census>& randoms) {
  const auto leaving_out = [&](Index patch) {
    const auto rest = [&](const std::vector<Census>& set) {
      return patch < 0 ? set[0] : set[0] - set[patch + 1];
    };
    const Index bins = plan.bins();
    Correlation result{without(dd, bins, patch), without(dr, bins, patch), without(rr, bins, patch)};
    result.xi = xi_of(result.dd, result.dr, result.rr, rest(data), rest(randoms));
    sum_columns(plan, result);
    return result;
  };
  Correlation result = leaving_out(-1);
  std::vector<std::vector<double>> samples(plan.patches);
  for (Index patch = 0; patch < plan.patches; ++patch) samples[patch] = leaving_out(patch).statistic();
  if (plan.patches > 0) result.covariance = jackknife_covariance(std::move(samples));
  return result;
}

std::vector<double> Plan::correlation(const Counts& counts, double pairs) const {
  if (volume() == 0) throw InputError("even points need a box that is periodic on every side");
  return against_even_points(*this, {counts}, pairs / volume()).xi;
}

std::vector<double> landy_szalay(const Counts& dd, const Counts& dr, const Counts& rr, Index data,
                                 Index randoms) {
  const auto d = static_cast<double>(data), r = static_cast<double>(randoms);
  return xi_of({dd}, {dr}, {rr}, {d, d}, {r, r});
}

}  // namespace metrikos::points
