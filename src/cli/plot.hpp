// `--plot`: the Python package draws a correlation function.
#pragma once

#include "cli/histogram_output.hpp"

namespace metrikos::cli {

/// Every member is collective, and does nothing without `--plot`.
class Plot {
 public:
  /// Fails at once if the picture could not be drawn or written.
  Plot(const ComputeArguments& arguments, const std::vector<io::InputSpec>& inputs);

  void draw(const Histograms& histograms);

 private:
  std::string format_;
  std::optional<os::PendingFile> file_;  ///< on rank 0
};

}  // namespace metrikos::cli
