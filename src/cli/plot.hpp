// `--plot`: the Python package draws a correlation function.
#pragma once

#include "cli/histogram_output.hpp"

namespace metrikos::cli {

/// All ranks make every call. With no `--plot` they do nothing.
class Plot {
 public:
  /// Fails at once if the picture could not be drawn or written.
  Plot(const ComputeArguments& arguments, const std::vector<io::InputSpec>& inputs);

  void draw(const PairResult& result);

 private:
  std::string format_;
  std::optional<io::PendingFile> file_;  ///< on rank 0
};

}  // namespace metrikos::cli
