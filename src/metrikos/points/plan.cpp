#include "metrikos/points/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "metrikos/points/geometry.hpp"

namespace metrikos::points {
namespace {

Index bins_in(Index count) { return count; }
Index bins_in(const std::vector<double>& edges) { return static_cast<Index>(edges.size()) - 1; }

std::vector<double> edges_in(Index count) { return spaced_edges(false, 0, 1, static_cast<double>(count)); }
std::vector<double> edges_in(const std::vector<double>& edges) { return edges; }

/// Calls `body(info, option)` for each second axis that the plan asks for.
template <class Body>
void for_each_given(const Plan& plan, const Body& body) {
  for_each_second_axis(plan, [&](const SecondAxisInfo& info, const auto& option) {
    if (option != std::decay_t<decltype(option)>()) body(info, option);
  });
}

/// `kind` is empty, or the second axis's name and a space.
void check_edges(const std::vector<double>& edges, const std::string& kind) {
  if (edges.size() < 2 || static_cast<Index>(edges.size()) > most_bins + 1) {
    throw InputError(
        fmt::format("there must be from 2 to {} {}edges, not {}", most_bins + 1, kind, edges.size()));
  }
  for (std::size_t k = 0; k < edges.size(); ++k) {
    if (!(edges[k] >= 0 && edges[k] < infinity)) {
      throw InputError(fmt::format("an edge must be finite and not negative, but the {}edge at index {} is {}",
                                   kind, k, edges[k]));
    }
    if (k > 0 && edges[k] <= edges[k - 1]) {
      throw InputError(
          fmt::format("the {}edges must increase, but {} follows {}", kind, edges[k], edges[k - 1]));
    }
  }
}

void check_box(const Plan& plan) {
  for (int axis = 0; axis < plan.axes; ++axis) {
    const double side = plan.box->at(axis);
    if (!(side > 0))
      throw InputError(fmt::format("a side of the box must be positive, or inf if it is open, not {}", side));
    const std::vector<double>* limited = &plan.edges;
    if (axis == 2 && plan.has_columns())
      scalar::with_second_axis(plan.second_axis().id,
                               [&](auto second) { limited = &second.edges_along_z(plan); });
    const std::vector<double>& edges = *limited;
    const std::string kind = limited == &plan.edges ? "" : plan.second_axis().name + std::string(" ");
    if (const auto past = std::upper_bound(edges.begin(), edges.end(), side / 2); past != edges.end()) {
      throw InputError(fmt::format("the {}edge at index {}, {}, is past half the box's side of {}", kind,
                                   past - edges.begin(), *past, side));
    }
  }
}

void check_option(const char* name, Index count) {
  if (count < 0 || count > most_bins)
    throw InputError(fmt::format("there must be from 1 to {} bins of {}, not {}", most_bins, name, count));
}

void check_option(const char* name, const std::vector<double>& edges) {
  check_edges(edges, name + std::string(" "));
}

void check_columns(const Plan& plan) {
  const SecondAxisInfo axis = plan.second_axis();
  for_each_given(plan, [&](const SecondAxisInfo& info, const auto& option) {
    if (info.id != axis.id)
      throw InputError(fmt::format("give bins of {} or of {}, not both", info.name, axis.name));
    check_option(info.name, option);
  });
  const std::string bins = fmt::format("bins of {}", axis.name);
  if (plan.bins() > most_bins) {
    throw InputError(
        fmt::format("{} x {} bins are past the limit of {} in all", plan.rows(), plan.columns(), most_bins));
  }
  if (plan.norm != Norm::l2) throw InputError(bins + " go only with the l2 norm");
  if (plan.axes == 2) {
    throw InputError(
        bins + (plan.sky ? " need a distance beside RA and Dec" : " need points in space, not in a plane"));
  }
  if (plan.about_midpoint() && plan.box)
    throw InputError("a periodic box has no observer, so its line of sight is z, not the midpoint");
  // The kernels multiply four lengths.
  if (!(plan.edges.back() > 1e-50 && plan.reach() < 1e50))
    throw InputError("with " + bins + " the last edges must be from 1e-50 to 1e50; use other units");
}

}  // namespace

double Plan::distance_at(double edge) const { return is_angular() ? 2 * std::sin(edge * (M_PI / 360)) : edge; }

SecondAxisInfo Plan::second_axis() const {
  SecondAxisInfo found{SecondAxis::none, "", "", ""};
  for_each_given(*this, [&](const SecondAxisInfo& info, const auto& /*option*/) { found = info; });
  return found;
}

Index Plan::columns() const {
  Index count = 1;
  for_each_given(*this, [&](const SecondAxisInfo& /*info*/, const auto& option) { count = bins_in(option); });
  return count;
}

std::vector<double> Plan::column_edges() const {
  std::vector<double> found;
  for_each_given(*this, [&](const SecondAxisInfo& /*info*/, const auto& option) { found = edges_in(option); });
  return found;
}

double Plan::reach() const {
  if (!has_columns()) return distance_at(edges.back());
  return scalar::with_second_axis(second_axis().id, [&](auto second) { return second.reach(*this); });
}

void Plan::check() const {
  check_edges(edges, "");
  if (sky && (box || norm != Norm::l2))
    throw InputError(box ? "points on the sky have no periodic box"
                         : "points on the sky take only the l2 norm");
  if (omega_m && !(*omega_m >= 0 && *omega_m <= 1))
    throw InputError(fmt::format("Omega_m must be from 0 to 1, not {}", *omega_m));
  if (omega_m && (!sky || axes == 2))
    throw InputError("Omega_m needs points on the sky with three columns: RA, Dec and a redshift");
  if (is_angular() && edges.back() > 180)
    throw InputError(fmt::format("the edges are degrees, but the last, {}, is past 180", edges.back()));
  if (has_columns()) check_columns(*this);
  if (box) check_box(*this);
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

LineOfSight parse_line_of_sight(const std::string& name) {
  if (name != "z" && name != "midpoint")
    throw InputError(fmt::format("the line of sight must be z or midpoint, not '{}'", name));
  return name == "z" ? LineOfSight::z : LineOfSight::midpoint;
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

}  // namespace metrikos::points
