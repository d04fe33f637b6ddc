// A rank's share of a catalogue, read or generated, and what the two suites of pair counts do with it.
#pragma once

#include <numeric>

#include "metrikos/bench/suite.hpp"
#include "metrikos/core/memory_limit.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/points.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/point_files.hpp"
#include "metrikos/synthetic/generate.hpp"
#include "metrikos/synthetic/tiling.hpp"
#include "points/verify.hpp"
#include "scratch_file.hpp"
#include "variants.hpp"

namespace metrikos::suites {

/// A file or, where there is none, the recipe of points to make in memory.
struct PointSource {
  std::optional<io::InputSpec> file;
  synthetic::Recipe recipe = {};
  std::optional<io::InputSpec> weights = {};
  bool seeds_weights = true;  ///< from 0.5 to 1.5, for a weighted plan; otherwise a point without one weighs 1
  std::optional<synthetic::Tiling> tiling = {};
};

inline PointSource generated_points(const bench::Harness& harness, Index size, double side,
                                    synthetic::Spread spread = synthetic::Spread::uniform) {
  synthetic::Recipe recipe{size, harness.seed()};
  recipe.box = side;
  recipe.spread = spread;
  if (harness.generates_in_memory()) return {{}, recipe};
  const std::string file = scratch_file(harness);
  synthetic::generate("points", recipe, file);
  return {io::resolve_input(file + ":/points")};
}

/// Those of generated_points(), and of counting and verifying a Catalogue of them.
inline bench::Needs point_needs(const bench::Settings& settings, Index size) {
  const double coordinates = bytes_of(3 * size, Precision::f64);
  bench::Needs needs = file_needs(settings, coordinates);
  needs.device_memory = 4 * coordinates;  // the input, its sorted copy, cells and halos
  needs.split_memory = 10 * coordinates;  // reference_counts(), with the points around each block
  return needs;
}

template <class Real>
struct Catalogue;

/// What a caller pays for points in the kernels' memory: checking, sorting and exchanging are timed too.
template <class Real>
bench::Case analysis_case(const std::string& variant, const std::string& implementation,
                          const points::Request& request, const std::vector<const Catalogue<Real>*>& sets,
                          bench::Values (*values)(const points::Correlation&)) {
  std::vector<std::pair<View<const Real>, View<const double>>> resident;
  resident.reserve(sets.size());
  for (const Catalogue<Real>* set : sets) {
    resident.emplace_back(
        to_device(ExecutionSpace(), "points", reinterpret_cast<const Real*>(set->own.data()),
                  3 * static_cast<Index>(set->own.size())),
        to_device(ExecutionSpace(), "weights", set->weights.data(), static_cast<Index>(set->weights.size())));
  }
  const auto workspace = std::make_shared<Workspace>();
  const auto run = [=](bench::Phases& phases) {
    std::vector<points::Arrays> arrays;
    for (const auto& [xyz, weights] : resident) {
      arrays.push_back({packed_array(xyz.data(), {size_of(xyz) / 3, 3})});
      if (request.plan.weighted) arrays.back().weights = packed_array(weights.data(), {size_of(weights)});
    }
    const points::Context context = distributed::points_context(world(), ExecutionSpace(), *workspace);
    points::Correlation found = points::analyse(context, request, arrays);
    phases.communication += context.communication;
    return found;
  };
  return bench::returning_case(variant, implementation, request.plan.weighted ? 1e-12 : 0, run, values);
}

template <class Real>
struct Catalogue {
  points::Points<Real> own;
  std::vector<double> weights;  ///< if the plan has any
  Index size = 0;
  double read_seconds = 0;
  bench::Checksum checksum;  ///< of what was read, so the same for any number of tiles

  /// Collective. The plan has the box of all the tiles.
  Catalogue(const PointSource& source, const points::Plan& plan) {
    read(source, plan);
    const auto count = static_cast<Index>(own.size());
    const Index first = world().sum_below(count);
    size = world().all_merge(count);
    bench::Checksum sum;
    sum.add_each(first, own.data(), count);
    if (source.weights) sum.add_each(size + first, weights.data(), count);
    checksum = world().all_merge(sum);
    if (source.weights) scale_weights();
    for (Index i = 0; plan.weighted && source.seeds_weights && i < count; ++i)
      weights[i] = 0.5 + Random(1).uniform(first + i);
    if (source.tiling) tile(*source.tiling);
  }

  /// The counts, and then any sums of weights.
  static bench::Values values_of(const points::Tally& tally) {
    bench::Values values(tally.counts.begin(), tally.counts.end());
    values.insert(values.end(), tally.weighted.begin(), tally.weighted.end());
    return values;
  }

  bench::Values reference(const points::Plan& plan) const {
    return values_of(reference_counts(world(), plan, own, weights));
  }

  bench::Group group(const points::Plan& plan, const std::string& workload) const {
    bench::Group group{"pair-counts", "Pair counts", workload, precision_of<Real>, size};
    group.reference = reference(plan);
    group.items = std::accumulate(group.reference.begin(), group.reference.begin() + plan.bins(), 0.0);
    group.read_seconds = world().all_max(read_seconds);
    group.smallest = 1e5;
    return group;
  }

  /// Of an implementation that counts in Real. In f32 a pair within rounding of an edge may change sides.
  static constexpr double tolerance = sizeof(Real) == 4 ? 2e-4 : 0;

  bench::Case tuned(const std::string& variant, const std::string& implementation,
                    const points::Plan& plan) const {
    return analysis_case<Real>(variant, implementation, {plan}, {this},
                               [](const points::Correlation& found) { return values_of(found.dd); });
  }

 private:
  void read(const PointSource& source, points::Plan plan) {
    const Stopwatch watch;
    io::PointFile file(source.file ? io::open_input(*source.file, 3) : synthetic::seeded_points(source.recipe),
                       world());
    if (source.weights) file.add_weights(io::open_input(*source.weights, 1));
    if (source.tiling) plan.box = source.tiling->tile();
    Workspace workspace;
    points::PointSet<Real> set = points::read_frame<Real>(
        distributed::points_context(world(), ExecutionSpace(), workspace), plan, *file.open(0, world()));
    own = std::move(set.points);
    weights = std::move(set.weights);
    if (source.file) read_seconds = watch.seconds();
  }

  /// Sums are verified on the scale of the counts, which any sum of tiny weights would pass. A power of two
  /// brings their mean magnitude to about 1, and changes neither their digits nor the work.
  void scale_weights() {
    long double magnitudes = 0;
    for (const double weight : weights) magnitudes += std::fabs(weight);
    int exponent = 0;
    std::frexp(world().all_merge(magnitudes) / size, &exponent);
    for (double& weight : weights) weight = std::ldexp(weight, -exponent);
  }

  /// Each rank repeats its own share, so its points are spread over all tiles, as generated ones are.
  void tile(const synthetic::Tiling& tiling) {
    const double bytes = static_cast<double>(own.size() * sizeof(own[0]) + weights.size() * sizeof(double));
    world().together([&] {
      require_memory_on_node(bytes * static_cast<double>(tiling.copies()), distributed::placement().local_size,
                             "a tiling of " + std::to_string(tiling.copies()) + " copies");
    });
    own = tiling.repeated(own);
    const std::vector<double> once = weights;
    for (Index copy = 1; copy < tiling.copies(); ++copy)
      weights.insert(weights.end(), once.begin(), once.end());
    size *= tiling.copies();
  }
};

}  // namespace metrikos::suites
