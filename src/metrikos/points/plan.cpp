#include "metrikos/points/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "metrikos/points/geometry.hpp"

namespace metrikos::points {

void Plan::check() const {
  if (edges.size() < 2 || static_cast<Index>(edges.size()) > most_bins + 1) {
    throw InputError(fmt::format("there must be from 2 to {} edges, not {}", most_bins + 1, edges.size()));
  }
  for (std::size_t k = 0; k < edges.size(); ++k) {
    if (!(edges[k] >= 0 && edges[k] < infinity)) {
      throw InputError(fmt::format("an edge must be finite and not negative, but one is {}", edges[k]));
    }
    if (k > 0 && edges[k] <= edges[k - 1]) {
      throw InputError(fmt::format("the edges must increase, but {} follows {}", edges[k], edges[k - 1]));
    }
  }
  for (int axis = 0; box && axis < 3; ++axis) {
    const double side = box->at(axis);
    if (!(side > 0 && side < infinity))
      throw InputError(fmt::format("a side of the box must be positive and finite, not {}", side));
  }
  if (const double side = box ? *std::min_element(box->begin(), box->end()) : infinity;
      edges.back() > side / 2) {
    throw InputError(fmt::format("the last edge, {}, is past half the box's side of {}", edges.back(), side));
  }
}

std::vector<double> Plan::correlation(const Counts& counts, double pairs) const {
  const double unit_ball = with_norm(norm, [](auto chosen) { return scalar::Binning<chosen()>::unit_ball; });
  const Sides& sides = box.value();
  std::vector<double> xi;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    const double a = edges[k], b = edges[k + 1], shell = unit_ball * (b - a) * (a * a + a * b + b * b);
    xi.push_back(static_cast<double>(counts[k]) / (pairs * shell / (sides[0] * sides[1] * sides[2])) - 1);
  }
  return xi;
}

Norm parse_norm(const std::string& name) {
#define METRIKOS_ROW(name) #name,
  const std::vector<std::string> names = {METRIKOS_BINNINGS(METRIKOS_ROW)};
#undef METRIKOS_ROW
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw InputError(fmt::format("the norm must be {} or {}, not '{}'",
                                 fmt::join(names.begin(), names.end() - 1, ", "), names.back(), name));
  }
  return static_cast<Norm>(found - names.begin());
}

Sides as_sides(const std::vector<double>& sides) {
  if (sides.size() != 1 && sides.size() != 3)
    throw InputError(fmt::format("a box has one side or three, not {}", sides.size()));
  return {sides[0], sides[sides.size() / 2], sides.back()};
}

std::vector<double> spaced_edges(bool logarithmic, double first, double last, double bins) {
  if (!(bins >= 1 && bins <= most_bins) || bins != std::floor(bins)) {
    throw InputError(
        fmt::format("the number of bins must be a whole number from 1 to {}, not {}", most_bins, bins));
  }
  if (logarithmic && !(first > 0)) throw InputError("logarithmic bins need a first edge above 0");
  if (!(first < last))
    throw InputError(fmt::format("the last edge, {}, must be above the first, {}", last, first));
  std::vector<double> edges = {first};
  for (int k = 1; k < bins; ++k) {
    const long double part = static_cast<long double>(k) / bins, low = first;
    edges.push_back(
        static_cast<double>(logarithmic ? low * std::pow(last / low, part) : low + (last - low) * part));
  }
  edges.push_back(last);
  return edges;
}

std::vector<double> landy_szalay(const Counts& dd, const Counts& dr, const Counts& rr, Index data,
                                 Index randoms) {
  std::vector<double> xi;
  for (std::size_t k = 0; k < dd.size(); ++k) {
    const double own = static_cast<double>(dd[k]) / pairs_among(data),
                 even = static_cast<double>(rr[k]) / pairs_among(randoms);
    const double mixed = static_cast<double>(dr[k]) / static_cast<double>(data) / static_cast<double>(randoms);
    xi.push_back(rr[k] == 0 ? not_a_number : (own - 2 * mixed + even) / even);
  }
  return xi;
}

}  // namespace metrikos::points
