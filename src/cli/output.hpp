// Where `compute` puts its answer: standard output as text or JSON, or a CSV or HDF5 file.
#pragma once

#include "cli/commands.hpp"
#include "metrikos/io/hdf5_write.hpp"
#include "metrikos/io/output.hpp"

namespace metrikos::cli {

/// The shortest text that reads back as the same number. JSON has infinities and NaN as strings.
template <class T>
void append_number(std::string& text, T value, bool json);

std::string json_text(const std::string& text);

/// All ranks make every call, unless it says otherwise.
class Output {
 public:
  enum class Kind { text, json, csv, hdf5 };
  struct Seconds {
    double read = 0, compute = 0, write = 0;
  } seconds;

  /// Fails at once if the file cannot be written.
  Output(const ComputeArguments& arguments, const std::vector<io::InputSpec>& inputs);

  Kind kind() const { return kind_; }
  const std::string& metric() const { return metric_; }

  /// Refuses, before any work, `count` numbers that would flood a terminal or not fit the disk.
  void expect(double count, int bytes_each) const;

  /// The terminal's part of that, for rank 0 alone.
  void refuse_flood(double count) const;

  /// Opens the HDF5 file for all ranks, or for rank 0 alone.
  void open_hdf5(bool shared);
  /// Null on a rank that has not opened it.
  io::Hdf5Writer* hdf5() { return writer_.get(); }

  /// Text, JSON or CSV, in order of rank. Under JSON it is what follows the metric: `, "value": 1`.
  void print(const std::string& own);
  /// The same, for rank 0 alone.
  void print_from_root(std::string_view text);

  /// Adds the times and makes the answer final.
  void finish();

 private:
  void flush();

  std::string metric_, path_, held_;
  bool json_;
  Kind kind_;
  std::optional<io::PendingFile> file_;
  std::unique_ptr<io::Hdf5Writer> writer_;
};

}  // namespace metrikos::cli
