#include "metrikos/points/estimators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "metrikos/points/geometry.hpp"

namespace metrikos::points {
namespace {

double value_at(const Tally& tally, Index bin) {
  return tally.weighted.empty() ? static_cast<double>(tally.counts[bin]) : tally.weighted[bin];
}

/// The volume around a point, or in a plane the area, that a bin covers.
double measure_of(const Plan& plan, Index bin) {
  const Index row = bin / plan.columns(), column = bin % plan.columns();
  const double inner = plan.edges[row], outer = plan.edges[row + 1];
  if (plan.has_columns())
    return scalar::with_second_axis(plan.second_axis().id,
                                    [&](auto axis) { return axis.volume(plan, inner, outer, column); });
  return with_norm(plan.norm, [&](auto norm) {
    return plan.axes == 2 ? scalar::ring_area<norm()>(inner, outer)
                          : scalar::shell_volume<norm()>(inner, outer);
  });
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

/// Landy and Szalay: (DD - DR - RD + RR) / RR, each normalised by its total weight of pairs. There are one or
/// two sets of data, and of randoms. For one set of data, RD is DR.
std::vector<double> xi_of(const Correlation& pairs, const std::vector<WeightSums>& data,
                          const std::vector<WeightSums>& randoms) {
  const auto total = [](const std::vector<WeightSums>& sets) {
    return sets.size() == 1 ? sets[0].pairs() : sets[0].sum * sets[1].sum;
  };
  std::vector<double> xi;
  for (Index k = 0; k < static_cast<Index>(pairs.dd.counts.size()); ++k) {
    const double dd = value_at(pairs.dd, k) / total(data), rr = value_at(pairs.rr, k) / total(randoms);
    const double dr = value_at(pairs.dr, k) / data[0].sum / randoms.back().sum;
    const double rd = data.size() == 1 ? dr : value_at(pairs.rd, k) / data[1].sum / randoms[0].sum;
    xi.push_back(rr == 0 ? not_a_number : (dd - (dr + rd) + rr) / rr);
  }
  return xi;
}

/// The pairs that do not touch a patch; for -1, all pairs.
Tally without(const Tally& tally, Index bins, Index patch) {
  Tally rest;
  for (Index k = 0, in_patch = (patch + 1) * bins; k < bins && !tally.counts.empty(); ++k, ++in_patch) {
    rest.counts.push_back(tally.counts[k] - (patch < 0 ? 0 : tally.counts[in_patch]));
    if (tally.weighted.empty()) continue;
    const double sum = tally.weighted[k] - (patch < 0 ? 0 : tally.weighted[in_patch]);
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

Correlation against_uniform_points(const Plan& plan, Tally pairs, const std::vector<double>& per_density) {
  Correlation result{std::move(pairs)};
  for (Index bin = 0; bin < static_cast<Index>(result.dd.counts.size()); ++bin)
    result.xi.push_back(per_density[bin] / measure_of(plan, bin) - 1);
  sum_columns(plan, result);
  return result;
}

void check_covariance_size(const Plan& plan, Index patches) {
  constexpr Index most = 2'000, most_counts = 4'000'000;
  if (patches * plan.bins() > most_counts) {
    throw InputError(fmt::format("{} regions with {} bins each are past the limit of {} in all", patches,
                                 plan.bins(), most_counts));
  }
  if (const Index size = plan.mu_bins > 0        ? 3 * plan.rows()
                         : plan.pi_edges.empty() ? plan.bins()
                                                 : plan.rows();
      size > most)
    throw InputError(fmt::format("a covariance has at most {} rows, but these bins give it {}", most, size));
}

Correlation against_randoms(const Plan& plan, const SurveyCounts& counts) {
  const auto leaving_out = [&](Index patch) {
    const auto rest = [&](const std::vector<PatchSums>& sets) {
      std::vector<WeightSums> sums;
      sums.reserve(sets.size());
      for (const PatchSums& set : sets) sums.push_back(patch < 0 ? set[0] : set[0] - set[patch + 1]);
      return sums;
    };
    const Index bins = plan.bins();
    Correlation result{without(counts.dd, bins, patch), without(counts.dr, bins, patch),
                       without(counts.rr->tally, bins, patch)};
    result.rd = without(counts.rd, bins, patch);
    result.xi = xi_of(result, rest(counts.data), rest(counts.randoms));
    sum_columns(plan, result);
    return result;
  };
  Correlation result = leaving_out(-1);
  result.random_pairs = counts.rr;
  std::vector<std::vector<double>> samples(plan.patches);
  for (Index patch = 0; patch < plan.patches; ++patch) {
    samples[patch] = leaving_out(patch).statistic();
    result.region_estimates.insert(result.region_estimates.end(), samples[patch].begin(), samples[patch].end());
  }
  if (plan.patches > 0) result.covariance = jackknife_covariance(std::move(samples));
  return result;
}

std::string Correlation::nan_warning() const {
  const auto has_nan = [](const std::vector<double>& values) {
    return std::any_of(values.begin(), values.end(), [](double x) { return !std::isfinite(x); });
  };
  if (const auto empty = std::count(rr.counts.begin(), rr.counts.end(), 0)) {
    return fmt::format(
        "{} of the bins have no pair of randoms, so their xi is nan, as is any sum over them; use more randoms "
        "or "
        "wider bins",
        empty);
  }
  if (has_nan(xi)) return "xi is not defined, since a set has no pairs or their weights add up to 0";
  if (has_nan(covariance))
    return "some errors are nan, since one region has all the data, or all of a bin's pairs of randoms";
  return "";
}

}  // namespace metrikos::points
