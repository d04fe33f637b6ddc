// Scores some rows against prepared columns, on the host's threads or on the device.
#pragma once

#include "metrikos/core/workspace.hpp"
#include "metrikos/strings/columns.hpp"
#include "metrikos/strings/metric.hpp"

namespace metrikos::strings {

namespace simt {
class Scorer;
}

/// Runs its body on the host's threads.
ForEach on_threads(const ExecutionSpace& space);

/// It uses the instruction set that is current when it is made.
class Engine {
 public:
  Engine(const ExecutionSpace& space, const Scoring& scoring, Workspace& workspace);
  ~Engine();

  /// Copies two lists to the device, where they stay until other lists are scored.
  void hold(const StringSet& a, const Columns& b);

  /// `out` is in the kernels' memory. It waits.
  template <class Real>
  void matrix(const StringSet& a, Range rows, const Columns& b, Real* out);

  /// With blocks, the query's pairs are not Pairs::distinct.
  Matches matches(const List& a, Range rows, const Columns& b, const Query& query);

  /// Row k against column k.
  std::vector<double> aligned(const StringSet& a, const StringSet& b);

 private:
  simt::Scorer& on_device(const StringSet& a, const Columns& b);
  Matches matches_in_blocks(const List& a, Range rows, const Columns& b, const Query& query);
  Matches blocks_on_device(const StringSet& a, std::vector<Range>& wanted, const StringSet& b,
                           const Query& query);

  ExecutionSpace space_;
  Scoring scoring_;
  Workspace& workspace_;
  bool is_simt_;
  std::unique_ptr<simt::Scorer> device_;
  std::pair<const StringSet*, const Columns*> held_ = {};
  bool device_has_held_ = false;
};

}  // namespace metrikos::strings
