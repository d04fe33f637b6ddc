#include "metrikos/distributed/pair_estimator.hpp"

#include "metrikos/points/backend.hpp"

namespace metrikos::distributed {
namespace {

points::Plan with_one_bin(const points::Plan& whole) {
  constexpr double shortest = 1e-100;  // whose square is far from underflow
  const double last = whole.edges.back();
  points::Plan plan{
      {greater(whole.edges[0], last > shortest ? last * 0x1p-20 : 0), last}, whole.box, whole.norm};
  if (!whole.pi_edges.empty()) plan.pi_edges = {whole.pi_edges.front(), whole.pi_edges.back()};
  plan.los = whole.los;
  plan.sky = whole.sky;
  plan.axes = whole.axes;
  return plan;
}

double points_each(const PointSample& sample) {
  return static_cast<double>(sample.of) / static_cast<double>(greater<std::size_t>(sample.points.size(), 1));
}

}  // namespace

PairEstimator::PairEstimator(const ExecutionSpace& space, const points::Plan& plan)
    : context_(space, workspace_),
      plan_(with_one_bin(plan)),
      counter_(context_.backend<double>().make_counter(context_, plan_)) {}

double PairEstimator::within(PointSample set, bool is_sorted) {
  const double scale = points_each(set) * points_each(set);
  const points::Forest<double> forest = forest_of(set, is_sorted, "points::first_sample");
  return scale * pairs_of(forest, forest);
}

double PairEstimator::between(PointSample a, PointSample b, bool are_sorted) {
  const double scale = points_each(a) * points_each(b);
  return scale * pairs_of(forest_of(a, are_sorted, "points::first_sample"),
                          forest_of(b, are_sorted, "points::second_sample"));
}

points::Forest<double> PairEstimator::forest_of(PointSample& sample, bool is_sorted, const char* label) const {
  points::PointSet<double> set;
  set.points = std::move(sample.points);
  return {context_, plan_, std::move(set), keeping_order(is_sorted), label};
}

double PairEstimator::pairs_of(const points::Forest<double>& a, const points::Forest<double>& b) {
  counter_->add(a, b);
  const std::vector<points::FilledBin> filled = counter_->take_filled();
  return filled.empty() ? 0 : static_cast<double>(filled[0].pairs);
}

}  // namespace metrikos::distributed
