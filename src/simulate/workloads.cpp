#include "simulate/workloads.hpp"

#include <fmt/format.h>

#include "all_cores.hpp"
#include "distributions/reference.hpp"
#include "metrikos/distributed.hpp"
#include "metrikos/synthetic/recipes.hpp"
#include "metrikos/synthetic/tiling.hpp"
#include "points/rank_work.hpp"
#include "points/verify.hpp"
#include "simulate/staged.hpp"
#include "strings/verify.hpp"

namespace metrikos::simulate {
namespace {

using bench::Group;
using bench::Phases;
using bench::Values;
using Measure = std::function<void(const Group&)>;

constexpr const char *variant = "tuned", *implementation = "Tuned, simulated";

std::string staged(int k) { return "input/" + std::to_string(k); }

std::optional<bench::Checksum> checksum_of(const Job& job, int k = 0) {
  return job.is_generated() ? std::nullopt : std::optional(bench::Checksum{job.checksums.at(k)});
}

void distribution_groups(const Communicator& comm, const Job& job, const Measure& measure) {
  using namespace distributions;
  const Index size = job.size;
  const Range own = comm.share(size, block_size);
  std::array<View<double>, 2> weights;
  Workspace workspace;
  for (const MetricInfo& metric : {find_metric("entropy"), find_metric("kl")}) {
    const int last = metric.inputs - 1;
    if (last == 1 && job.sizes.size() == 1) break;
    weights.at(last) = allocate<double>("input", own.size());
    if (job.is_generated()) {
      synthetic::make_range(synthetic::SeededWeights(comm, {size}, last), own, weights.at(last).data());
    } else {
      read_staged(staged(last), own, weights.at(last).data());
    }
    const View<const double> p = weights[0], q = weights.at(last);
    Group group{metric.name, metric.title, job.is_generated() ? "" : job.data, Precision::f64, size};
    group.input_checksum = checksum_of(job, last);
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

/// A rank's share of a list.
struct List {
  Index size;  ///< of the whole
  std::vector<std::string> utf8;
  std::vector<std::u32string> decoded = {};
};
using Lists = std::array<List, 2>;

/// For a join, the second list is the first with a letter changed in every tenth string, and others in place of
/// the rest.
Lists generated_lists(const Communicator& comm, const Job& job) {
  const Range own = comm.share(job.size);
  const bool is_join = job.suite == "joins";
  const std::vector<std::string> a = synthetic::seeded_strings(job.data, 1, own);
  std::vector<std::string> b =
      is_join ? synthetic::seeded_strings(job.data, 2, own)
              : synthetic::seeded_strings(job.data, 1, {job.size + own.begin, job.size + own.end});
  for (Index k = 0; is_join && k < own.size(); ++k) {
    if ((own.begin + k) % 10 == 0) (b[k] = a[k])[(own.begin + k) / 10 % a[k].size()] = '_';
  }
  Lists lists = {List{job.size, a}, List{job.size, b}};
  for (List& list : lists) {
    for (const std::string& ascii : list.utf8) list.decoded.emplace_back(ascii.begin(), ascii.end());
  }
  return lists;
}

List staged_list(const Communicator& comm, const Job& job, int k) {
  const Range own = comm.share(job.sizes.at(k));
  return {job.sizes.at(k), read_staged_strings<std::string>(staged(k), own),
          read_staged_strings<std::u32string>(staged(k) + ".decoded", own)};
}

void string_groups(const Communicator& comm, const Job& job, const Measure& measure) {
  const Lists lists = job.is_generated() ? generated_lists(comm, job)
                                         : Lists{staged_list(comm, job, 0), staged_list(comm, job, 1)};
  const List &a = lists[0], &b = lists[1];
  const bool is_join = job.suite == "joins";
  const strings::MetricInfo& metric = strings::find_metric(is_join ? "levenshtein" : "jaro");
  // A join's row costs the definition a pass over a whole list, so few are verified. Of generated lists, each
  // of those has a match.
  const Index stride = is_join ? 10 * ceil_div(a.size, 160) : suites::verified_stride(comm, a.size);
  const strings::Selection selection = is_join ? strings::Selection{{}, {}, 1} : strings::Selection{{}, 0.9};
  Group group{metric.name, metric.title, job.data + (is_join ? ", within 1 edit" : ", from 0.9"),
              Precision::f64, a.size};
  group.input_checksum = checksum_of(job);
  group.items = static_cast<double>(a.size) * static_cast<double>(b.size);
  group.smallest = 1;
  group.reference = suites::reference_matches(comm, metric.id, a.decoded, b.decoded, selection, stride);
  MatchOptions options;
  options.min_score = selection.min_score;
  options.max_edits = selection.max_edits;
  group.cases = {bench::returning_case(
      variant, implementation, 1e-15,
      [&](Phases&) {
        return is_join ? levenshtein_matches(comm, ExecutionSpace(), a.utf8, b.utf8, options)
                       : jaro_matches(comm, ExecutionSpace(), a.utf8, b.utf8, options);
      },
      [&](const std::vector<Match>& found) { return suites::verified_matches(comm, found, stride); })};
  measure(group);
}

/// This rank's share. It gives the plan its box.
points::Points<double> generated_points(const Communicator& comm, const Job& job, points::Plan& plan) {
  constexpr double density = 0.0135;
  synthetic::Recipe recipe{job.size};
  recipe.spread = synthetic::parse_spread(job.data, "--data");
  recipe.box = greater(2 * plan.reach(), std::round(std::cbrt(static_cast<double>(job.size) / density)));
  plan.box = Sides{recipe.box, recipe.box, recipe.box};
  const Range own = comm.share(job.size);
  points::Points<double> points(own.size());
  synthetic::make_range(synthetic::SeededCoordinates(recipe), {3 * own.begin, 3 * own.end},
                        reinterpret_cast<double*>(points.data()));
  return points;
}

/// The same for the user's points.
points::Points<double> staged_points(const Communicator& comm, const Job& job, points::Plan& plan) {
  const Range own = comm.share(job.sizes[0]);
  points::Points<double> points(own.size());
  read_staged(staged(0), own, points.data());
  if (job.box.empty()) return points;
  const synthetic::Tiling tiling({job.box[0], job.box[1], job.box[2]}, job.size / job.sizes[0]);
  plan.box = tiling.box();
  return tiling.repeated(points);
}

void point_groups(const Communicator& comm, const Job& job, const Measure& measure) {
  points::Plan plan{job.edges};
  const points::Points<double> points =
      (job.is_generated() ? generated_points : staged_points)(comm, job, plan);
  const auto* const xyz = reinterpret_cast<const double*>(points.data());
  const auto count = static_cast<Index>(points.size());
  const std::string name = job.is_generated() && job.data == "uniform" ? "" : job.data + ", ";
  Group group{"pair-counts", "Pair counts", fmt::format("{}{} bins to {:g}", name, plan.rows(), plan.reach()),
              Precision::f64, job.size};
  group.input_checksum = checksum_of(job);
  const points::Counts counts = suites::reference_counts(comm, plan, points).counts;
  group.reference = {counts.begin(), counts.end()};
  group.items = std::accumulate(counts.begin(), counts.end(), 0.0);
  group.smallest = 1e5;
  Workspace workspace;
  std::shared_ptr<const suites::RankWork> work;
  group.cases = {bench::returning_case(
      variant, implementation, 0,
      [&](Phases& phases) {
        points::Context context = distributed::points_context(comm, ExecutionSpace(), workspace);
        work = suites::RankWork::watch(context);
        const std::vector<points::Arrays> sets = {{packed_array(xyz, {count, 3})}};
        points::Counts counts = points::analyse(context, {plan}, sets).dd.counts;
        phases.communication += context.communication;
        return counts;
      },
      [&](const points::Counts& found) {
        const auto percent = [](double ratio) { return std::to_string(std::lround(100 * ratio)); };
        group.cases[0].details = {{"Work (%)", percent(work->busiest(comm))},
                                  {"Pairs (%)", percent(work->busiest_by_pairs(comm))}};
        return Values(found.begin(), found.end());
      })};
  measure(group);
}

}  // namespace

void for_each_group(const Communicator& comm, const Job& job, const Measure& measure) {
  if (job.suite == "distributions") return distribution_groups(comm, job, measure);
  if (job.suite == "strings" || job.suite == "joins") return string_groups(comm, job, measure);
  if (job.suite == "points") return point_groups(comm, job, measure);
  throw InputError("the suite " + job.suite + " cannot be simulated");
}

}  // namespace metrikos::simulate
