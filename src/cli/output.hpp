// Where `compute` puts its answer: standard output as text or JSON, or a CSV or HDF5 file.
#pragma once

#include <array>

#include "cli/compute_arguments.hpp"
#include "cli/parquet_output.hpp"
#include "cli/resumable_job.hpp"
#include "metrikos/core/display_table.hpp"
#include "metrikos/core/dry_run.hpp"
#include "metrikos/io/formats/hdf5/writer.hpp"
#include "metrikos/os/pending_file.hpp"

namespace metrikos::cli {

/// The shortest text that reads back as the same number.
template <class T>
void append_number(std::string& text, T value);

/// Every member is collective unless its comment says otherwise.
class Output {
 public:
  enum class Kind { text, json, csv, hdf5 };
  struct Seconds {
    double read = 0, compute = 0, write = 0;
  } seconds;

  /// Fails at once if the file cannot be written.
  Output(const ComputeArguments& arguments, const std::vector<io::InputSpec>& inputs);

  /// Parquet is written through HDF5, and counts as that.
  Kind kind() const { return kind_; }
  const std::string& metric() const { return metric_; }

  /// Null without --checkpoint. Not collective.
  Checkpoint* checkpoint() { return job_ ? &job_->checkpoint() : nullptr; }
  /// The file that becomes the output. Not collective.
  const std::string& temporary() const { return temporary_; }
  /// Before it is opened: the HDF5 file is written as OUT.partial, which an earlier run may have left.
  void use_lasting_file();
  /// That file now holds progress, so it stays if the job stops. If it is not open yet, it will be opened as it
  /// is.
  void keep_lasting_file();

  /// Refuses, before any work, `count` numbers that would flood a terminal or not fit the disk.
  void expect(double count, int bytes_each) const;

  /// Refuses `count` numbers that would flood a terminal. Only rank 0 calls it.
  void check_terminal_limit(double count) const;

  /// Opens the HDF5 file for all ranks, or for rank 0 alone.
  void open_hdf5(bool shared);
  /// Null on a rank that has not opened it.
  io::Hdf5Writer* hdf5() { return writer_.get(); }
  /// Null unless the file is Parquet, and this is rank 0.
  const ParquetOutput* parquet() const { return parquet_.get(); }

  /// Text, JSON or CSV, in order of rank. JSON continues an open object, as in `,"value":1`.
  void print(const std::string& own);
  /// The same, for rank 0 alone.
  void print_from_root(std::string_view text);

  /// Collective. Under JSON, begins the member `value`; what is printed next is its value.
  void begin_json_value();

  /// Adds the times and makes the answer final. A dry run prints its forecast instead.
  void finish();

 private:
  void flush();
  void reserve_file(os::PendingFile::Temporary kind);
  void commit(const std::array<double, 3>& times);
  double forecast_size(DryRun& job);

  std::string metric_, path_, buffer_;
  bool json_, force_;
  Kind kind_;
  std::vector<std::string> input_files_;
  std::unique_ptr<ResumableJob> job_;
  io::Hdf5Writer::Opening opening_ = io::Hdf5Writer::Opening::plain;
  std::optional<os::PendingFile> file_;  ///< on rank 0
  std::string temporary_;
  std::optional<os::RemovedOnSignal> unfinished_;
  std::unique_ptr<ParquetOutput> parquet_;
  std::optional<os::RemovedOnSignal> unfinished_parquet_;
  std::unique_ptr<io::Hdf5Writer> writer_;
};

}  // namespace metrikos::cli
