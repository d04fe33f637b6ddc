// The suites' tuned cases, on inputs that each rank makes or reads for itself.
#pragma once

#include "metrikos/bench/case.hpp"
#include "metrikos/distributed/communicator.hpp"

namespace metrikos::simulate {

struct Job {
  std::string suite;
  Index size = 0;                  ///< of the whole input, with all its tiles
  std::string data;                ///< the kind of generated strings or points, or a name for the user's
  std::vector<double> edges = {};  ///< of the bins of pairs

  // These are empty for generated data. The user's inputs are staged as input/0 and input/1.
  std::vector<Index> sizes = {};
  std::vector<std::uint64_t> checksums = {};  ///< for distributions, of p and then of both
  std::vector<double> box = {};               ///< the sides of one tile, unless space is open

  bool is_generated() const { return sizes.empty(); }
};

/// Collective. Calls `measure` with each of the suite's groups, which has one case.
void for_each_group(const Communicator& comm, const Job& job,
                    const std::function<void(const bench::Group&)>& measure);

}  // namespace metrikos::simulate
