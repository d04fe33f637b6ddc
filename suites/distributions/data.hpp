// A rank's part of p and q, read or generated, and resident on the device.
#pragma once

#include <cstdio>

#include "metrikos/bench/suite.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/core/memory_limit.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/distributions/compute.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/synthetic/generate.hpp"
#include "scratch_file.hpp"

namespace metrikos::suites {

struct Arrays {
  std::vector<std::unique_ptr<io::Array>> each;
  bool from_files = true;
};

inline Arrays open_arrays(const std::vector<std::string>& inputs) {
  Arrays arrays;
  for (const std::string& input : inputs) arrays.each.push_back(io::open_input(io::resolve_input(input), 1));
  return arrays;
}

/// Those of generated_arrays(), and of a DistributionData that holds them. The file always has p and q.
inline bench::Needs array_needs(const bench::Settings& settings, Index size, Precision precision, int inputs) {
  bench::Needs needs = file_needs(settings, 2 * bytes_of(size, precision));
  needs.split_memory = needs.device_memory = inputs * bytes_of(size, precision);
  return needs;
}

/// p, and q too unless `inputs` is 1.
inline Arrays generated_arrays(const bench::Harness& harness, const synthetic::Recipe& recipe, int inputs = 2) {
  const double bytes = inputs * bytes_of(recipe.size, recipe.precision);
  world().together([&] {
    require_memory_on_node(bytes / world().size(), distributed::placement().local_size,
                           "a size of " + std::to_string(recipe.size));
  });
  if (harness.generates_in_memory()) {
    Arrays arrays{{}, false};
    for (int k = 0; k < inputs; ++k) arrays.each.push_back(synthetic::seeded_distribution(recipe, k));
    return arrays;
  }
  const std::string file = scratch_file(harness);
  synthetic::generate("distributions", recipe, file);
  return inputs == 1 ? open_arrays({file + ":/p"}) : open_arrays({file + ":/p", file + ":/q"});
}

template <class Real>
struct DistributionData {
  distributions::Inputs inputs;
  Range own;
  std::vector<Staged<Real>> parts;
  View<const Real> p, q;
  std::vector<double> read_seconds;

  DistributionData(const Arrays& arrays, Range range)
      : inputs{arrays.each[0]->shape, {arrays.each[0]->name, arrays.each.back()->name}}, own(range) {
    distributions::require_same_shape(inputs, arrays.each.back()->shape);
    world().together([&] {
      require_memory(static_cast<double>(own.size() * arrays.each.size() * sizeof(Real)), arrays.each[0]->name);
      for (const auto& array : arrays.each) {
        const Staged<Real>& part = parts.emplace_back("input", own.size());
        Kokkos::deep_copy(part.device(), 0);  // each page then lies near the thread that reads it
        const Timed timed(read_seconds.emplace_back());
        array->read_flat(own, part.host());
      }
    });
    if (!arrays.from_files) read_seconds.assign(parts.size(), 0);
    p = parts[0].send(ExecutionSpace(), own.size());
    q = parts.back().send(ExecutionSpace(), own.size());
  }

  /// Collective. Of the first `count` inputs.
  bench::Checksum checksum(int count) const {
    bench::Checksum sum;
    for (int k = 0; k < count; ++k)
      sum.add_each(k * element_count(inputs.shape) + own.begin, parts[k].host(), own.size());
    return world().all_merge(sum);
  }

  /// The workload's size, and its inputs for the peers.
  bench::PeerInputs describe(bench::Group& group, int count, const Shape& shape) const {
    group.precision = precision_of<Real>;
    group.n = element_count(shape);
    group.items = static_cast<double>(group.n);
    group.bytes = group.items * count * sizeof(Real);
    bench::PeerInputs peers;
    for (int k = 0; k < count; ++k) {
      peers.add(parts[k].host(), shape);
      group.read_seconds += world().all_max(read_seconds[k]);
    }
    return peers;
  }
};

}  // namespace metrikos::suites
