// The files that a pair count's arguments name, and their readers.
#pragma once

#include <set>

#include "cli/compute.hpp"
#include "metrikos/io/point_files.hpp"

namespace metrikos::cli {

struct PointInput {
  io::InputSpec points;
  std::optional<io::InputSpec> weights = {}, regions = {};
};

/// Opens the sets of a job: the data, and then any randoms.
class PointInputs {
 public:
  /// Collective. Finds the files of the options. Throws InputError unless there is one of a kind for each set.
  PointInputs(const ComputeArguments& arguments, const InputSpecs& data);

  const std::vector<PointInput>& sets() const { return sets_; }
  /// All that the job reads.
  InputSpecs specs() const;

  using Files = std::vector<std::unique_ptr<io::PointFile>>;

  /// An empty list for open(), which adds to `read_seconds` as it is destroyed. It must not outlive this.
  std::shared_ptr<Files> make_files();

  /// Collective over `ranks`. Replaces the data in `files` by those of this job, and opens the randoms if they
  /// are not there yet. Without --each there is only job 0. All jobs are in the unit of the first to be opened.
  std::vector<const points::PointReader*> open(Index job, const Communicator& ranks, Files& files);

  /// What this rank has spent on opening, and on reading the files that are closed.
  double read_seconds = 0;

 private:
  std::unique_ptr<io::PointFile> open_set(const PointInput& set, const Communicator& ranks);
  void note(const std::vector<std::string>& notes, const Communicator& ranks);

  const ComputeArguments& arguments_;
  std::vector<PointInput> sets_;
  std::size_t data_;
  std::optional<std::string> length_unit_;
  std::set<std::string> noted_;
};

}  // namespace metrikos::cli
