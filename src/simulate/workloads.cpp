#include "simulate/workloads.hpp"

#include "all_cores.hpp"
#include "distributions/reference.hpp"
#include "metrikos/distributed.hpp"
#include "metrikos/synthetic/recipes.hpp"
#include "points/verify.hpp"
#include "strings/verify.hpp"

namespace metrikos::simulate {
namespace {

using bench::Group;
using bench::Phases;
using bench::Values;
using Measure = std::function<void(const Group&)>;

constexpr const char *variant = "tuned", *implementation = "Tuned, simulated";

void distribution_groups(const Communicator& comm, Index size, const Measure& measure) {
  using namespace distributions;
  const Range own = comm.share(size, block_size);
  std::array<View<double>, 2> weights;
  Workspace workspace;
  for (const MetricInfo& metric : {find_metric("entropy"), find_metric("kl")}) {
    const int last = metric.inputs - 1;
    weights.at(last) = allocate<double>("input", own.size());
    synthetic::make_range(synthetic::SeededWeights(comm, {size}, last), own, weights.at(last).data());
    const View<const double> p = weights[0], q = weights.at(last);
    Group group{metric.name, metric.title, "", Precision::f64, size};
    group.items = static_cast<double>(size);
    group.bytes = group.items * metric.inputs * sizeof(double);
    group.smallest = 1e-8;
    group.reference = {suites::Reference{metric.id}(p.data(), q.data(), own.size(), 1, suites::on_all_cores,
                                                    [&](long double sum) { return comm.all_merge(sum); })};
    const Plan plan = make_plan({metric.id});
    group.cases = {bench::scalar_case(variant, implementation, 1e-10, [&](Phases& phases) {
      return distributed::compute(comm, {ExecutionSpace(), workspace}, plan, p, q, {}, phases.communication);
    })};
    measure(group);
  }
}

std::vector<std::u32string> decoded(const std::vector<std::string>& list) {
  std::vector<std::u32string> all;
  all.reserve(list.size());
  for (const std::string& ascii : list) all.emplace_back(ascii.begin(), ascii.end());
  return all;
}

void string_groups(const Communicator& comm, Index size, const std::string& data, const Measure& measure) {
  const Range own = comm.share(size);
  std::array<std::vector<std::string>, 2> lists;
  for (const int k : {0, 1})
    lists.at(k) = synthetic::seeded_strings(data, 1, {k * size + own.begin, k * size + own.end});
  const strings::MetricInfo& metric = strings::find_metric("jaro");
  const Index stride = suites::verified_stride(comm, size);
  Group group{metric.name, metric.title, data + ", from 0.9", Precision::f64, size};
  group.items = static_cast<double>(size) * static_cast<double>(size);
  group.smallest = 1;
  group.reference =
      suites::reference_matches(comm, metric.id, decoded(lists[0]), decoded(lists[1]), {{}, 0.9}, stride);
  group.cases = {bench::returning_case(
      variant, implementation, 1e-15,
      [&](Phases&) {
        return jaro_matches(comm, ExecutionSpace(), lists[0], lists[1], {{}, 0.9});
      },
      [&](const std::vector<Match>& found) { return suites::verified_matches(comm, found, stride); })};
  measure(group);
}

/// The second list is the first with a letter changed in every tenth string, and others in place of the rest.
void join_groups(const Communicator& comm, Index size, const std::string& data, const Measure& measure) {
  const Range own = comm.share(size);
  const std::vector<std::string> a = synthetic::seeded_strings(data, 1, own);
  std::vector<std::string> b = synthetic::seeded_strings(data, 2, own);
  for (Index k = 0; k < own.size(); ++k) {
    if ((own.begin + k) % 10 == 0) (b[k] = a[k])[(own.begin + k) / 10 % a[k].size()] = '_';
  }
  // A row costs the definition a pass over a whole list, so few are verified, each of which has a match.
  const Index stride = 10 * ceil_div(size, 160);
  const strings::MetricInfo& metric = strings::find_metric("levenshtein");
  Group group{metric.name, metric.title, data + ", within 1 edit", Precision::f64, size};
  group.items = static_cast<double>(size) * static_cast<double>(size);
  group.smallest = 1;
  group.reference = suites::reference_matches(comm, metric.id, decoded(a), decoded(b), {{}, {}, 1}, stride);
  MatchOptions options;
  options.max_edits = 1;
  group.cases = {bench::returning_case(
      variant, implementation, 1e-15,
      [&](Phases&) { return levenshtein_matches(comm, ExecutionSpace(), a, b, options); },
      [&](const std::vector<Match>& found) { return suites::verified_matches(comm, found, stride); })};
  measure(group);
}

void point_groups(const Communicator& comm, Index size, const std::string& data, const Measure& measure) {
  constexpr double density = 0.0135, reach = 20;
  synthetic::Recipe recipe{size};
  recipe.spread = synthetic::parse_spread(data, "--data");
  recipe.box = greater(2 * reach, std::round(std::cbrt(static_cast<double>(size) / density)));
  const points::Plan plan{points::spaced_edges(false, 0, reach, 100),
                          Sides{recipe.box, recipe.box, recipe.box}};
  const Range own = comm.share(size);
  points::Points<double> points(own.size());
  auto* const xyz = reinterpret_cast<double*>(points.data());
  synthetic::make_range(synthetic::SeededCoordinates(recipe), {3 * own.begin, 3 * own.end}, xyz);
  const std::string workload = (data == "uniform" ? "" : data + ", ") + "100 bins to 20";
  Group group{"pair-counts", "Pair counts", workload, Precision::f64, size};
  const points::Counts counts = suites::reference_counts(comm, plan, points).counts;
  group.reference = {counts.begin(), counts.end()};
  group.items = std::accumulate(counts.begin(), counts.end(), 0.0);
  group.smallest = 1e5;
  Workspace workspace;
  group.cases = {bench::returning_case(
      variant, implementation, 0,
      [&](Phases& phases) {
        const points::Context context = distributed::points_context(comm, ExecutionSpace(), workspace);
        const std::vector<points::Arrays> sets = {{packed_array(xyz, {own.size(), 3})}};
        points::Counts counts = points::analyse(context, {plan}, sets).dd.counts;
        phases.communication += context.communication;
        return counts;
      },
      [](const points::Counts& found) { return Values(found.begin(), found.end()); })};
  measure(group);
}

}  // namespace

void for_each_group(const Communicator& comm, const std::string& suite, Index size, const std::string& data,
                    const Measure& measure) {
  if (suite == "distributions") return distribution_groups(comm, size, measure);
  if (suite == "strings") return string_groups(comm, size, data, measure);
  if (suite == "joins") return join_groups(comm, size, data, measure);
  if (suite == "points") return point_groups(comm, size, data, measure);
  throw InputError("the suite " + suite + " cannot be simulated");
}

}  // namespace metrikos::simulate
