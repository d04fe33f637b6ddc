// Where a count runs: on which back end, and on which ranks.
#pragma once

#include <functional>
#include <memory>
#include <tuple>

#include "metrikos/core/ranks.hpp"
#include "metrikos/core/workspace.hpp"

namespace metrikos {
class Checkpoint;
}

namespace metrikos::points {

template <class Real>
struct Backend;
template <class Real>
class Decomposition;

/// Called with the fraction of a count that is done.
using Progress = std::function<void(double)>;
/// Returns the callback for a step: "pairs" or "frames", or "dd", "dr", perhaps "rd", and "rr" in turn.
using ProgressOf = std::function<Progress(const char* step)>;

class Context {
 public:
  /// One rank, with the currently selected back end. distributed/points.hpp makes one for several.
  Context(const ExecutionSpace& space, Workspace& workspace);

  /// The same back end, for work that this rank does alone, with no checkpoint.
  Context alone() const;

  template <class Real>
  const Backend<Real>& backend() const {
    return *std::get<const Backend<Real>*>(backends_);
  }

  /// Null on one rank.
  template <class Real>
  const Decomposition<Real>* decomposition() const {
    return std::get<std::shared_ptr<const Decomposition<Real>>>(decompositions).get();
  }

  ExecutionSpace space;
  Workspace& workspace;
  const Ranks* ranks;
  std::tuple<std::shared_ptr<const Decomposition<float>>, std::shared_ptr<const Decomposition<double>>>
      decompositions;
  /// Of the same ranks. With one, counts go in steps, and not through the decomposition.
  Checkpoint* checkpoint = nullptr;
  /// Under a checkpoint, the most points of a set that a rank holds. Saved positions depend on it.
  Index most_gathered = Index{1} << 23;
  /// The seconds that this rank has spent moving points and waiting.
  mutable double communication = 0;

 private:
  std::tuple<const Backend<float>*, const Backend<double>*> backends_;
};

}  // namespace metrikos::points
