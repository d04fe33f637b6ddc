// Where a count runs. This class is one process; distributed/points.hpp has the one for MPI ranks.
#pragma once

#include "metrikos/points/counter.hpp"

namespace metrikos::points {

/// The members are collective, and those with a name of Communicator's do what it does.
class Ranks {
 public:
  Ranks(const ExecutionSpace& space, Workspace& workspace) : space_(space), workspace_(workspace) {}
  virtual ~Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  // These three do not communicate.
  const ExecutionSpace& space() const { return space_; }
  Workspace& workspace() const { return workspace_; }
  virtual bool is_alone() const { return true; }

  virtual void together(const std::function<void()>& work) const { work(); }
  virtual void agree(const char* /*what*/, const std::vector<std::optional<double>>& /*choices*/,
                     const std::function<void()>& work) const {
    work();
  }
  virtual Index sum_below(Index /*own*/) const { return 0; }
  virtual void all_sum(std::vector<Index>& /*counts*/) const {}
  virtual void all_sum(std::vector<double>& /*sums*/) const {}
  virtual std::vector<double> all_concatenate(const std::vector<double>& own) const { return own; }

  /// Gives each rank a part of space, and the points of every set that lie in it. The parts suit `sets[guide]`.
  virtual void divide(const Plan& /*plan*/, std::vector<PointSet<float>>& /*sets*/, int /*guide*/) const {}
  virtual void divide(const Plan& /*plan*/, std::vector<PointSet<double>>& /*sets*/, int /*guide*/) const {}

  /// Adds this rank's share of the pairs of two sets, or of one if `a` is `b`.
  virtual void add(const Plan& /*plan*/, Counter<float>& counter, const Forest<float>& a,
                   const Forest<float>& b, const Progress& progress) const {
    counter.add(a, b, 0, 1, progress);
  }
  virtual void add(const Plan& /*plan*/, Counter<double>& counter, const Forest<double>& a,
                   const Forest<double>& b, const Progress& progress) const {
    counter.add(a, b, 0, 1, progress);
  }

 private:
  ExecutionSpace space_;
  Workspace& workspace_;
};

}  // namespace metrikos::points
