// A rank's share of a catalogue, read or generated, and what the two suites of pair counts do with it.
#pragma once

#include <numeric>

#include "metrikos/bench/suite.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/points.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/point_files.hpp"
#include "metrikos/synthetic/generate.hpp"
#include "points/verify.hpp"
#include "scratch_file.hpp"
#include "variants.hpp"

namespace metrikos::suites {

/// A file or, where there is none, the recipe of points to make in memory.
struct PointSource {
  std::optional<io::InputSpec> file;
  synthetic::Recipe recipe = {};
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
struct Catalogue {
  points::Points<Real> own;
  std::vector<double> weights;  ///< seeded, from 0.5 to 1.5, if the plan has any
  Index size = 0;
  double read_seconds = 0;

  Catalogue(const PointSource& source, const points::Plan& plan) {
    const Stopwatch watch;
    const io::PointFile file(
        source.file ? io::open_input(*source.file, 3) : synthetic::seeded_points(source.recipe), world());
    Workspace workspace;
    points::Plan unweighted = plan;
    unweighted.weighted = false;
    own = points::read_frame<Real>(distributed::points_context(world(), ExecutionSpace(), workspace),
                                   unweighted, *file.open(0, world()))
              .points;
    if (source.file) read_seconds = watch.seconds();
    size = world().all_merge(static_cast<Index>(own.size()));
    if (!plan.weighted) return;
    const Index first = world().sum_below(static_cast<Index>(own.size()));
    weights.resize(own.size());
    for (std::size_t i = 0; i < own.size(); ++i)
      weights[i] = 0.5 + Random(1).uniform(first + static_cast<Index>(i));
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

  /// Collective.
  bench::Checksum checksum() const {
    const auto count = static_cast<Index>(own.size());
    bench::Checksum sum;
    sum.add_each(world().sum_below(count), own.data(), count);
    return world().all_merge(sum);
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

  /// What a caller pays for points in the kernels' memory: checking, sorting and exchanging are timed too.
  bench::Case tuned(const std::string& variant, const std::string& implementation,
                    const points::Plan& plan) const {
    const View<const Real> xyz =
        to_device(ExecutionSpace(), "points", reinterpret_cast<const Real*>(own.data()),
                  3 * static_cast<Index>(own.size()));
    const View<const double> resident =
        to_device(ExecutionSpace(), "weights", weights.data(), static_cast<Index>(weights.size()));
    const auto workspace = std::make_shared<Workspace>();
    const auto run = [=](bench::Phases& phases) {
      points::Arrays arrays{packed_array(xyz.data(), {size_of(xyz) / 3, 3})};
      if (plan.weighted) arrays.weights = packed_array(resident.data(), {size_of(resident)});
      const points::Context context = distributed::points_context(world(), ExecutionSpace(), *workspace);
      points::Tally tally = points::analyse(context, {plan}, {arrays}).dd;
      phases.communication += context.communication;
      return tally;
    };
    return bench::returning_case(variant, implementation, plan.weighted ? 1e-12 : 0, run, values_of);
  }
};

}  // namespace metrikos::suites
