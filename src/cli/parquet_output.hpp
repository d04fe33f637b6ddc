// Matches or groups as Parquet, which pyarrow writes from an HDF5 `value` and the lists that it indexes.
#pragma once

#include "metrikos/io/strings.hpp"
#include "metrikos/os/process.hpp"

namespace metrikos::cli {

/// Only rank 0 has one.
class ParquetOutput {
 public:
  /// Throws InputError at once if Python lacks a package. Messages call the file `shown_as`. `score` names
  /// the third column of matches.
  ParquetOutput(std::string shown_as, std::string score);

  /// It is temporary.
  std::string folder() const { return folder_ / ""; }
  /// Where `value` is to be written.
  std::string hdf5_path() const { return folder_ / "value.h5"; }

  /// The strings of the column a or b, and any keys.
  void put_list(const std::string& column, const io::StringList& list) const;

  /// `path` must exist.
  void write(const std::string& path) const;
  /// write() in a dry run. Returns the size of a file with `scale` times the matches.
  double forecast(const std::string& path, double scale) const;

 private:
  void run_exporter(std::vector<std::string> words) const;

  std::string shown_as_, score_;
  os::TemporaryFolder folder_;
  double starting_seconds_ = 0;
};

}  // namespace metrikos::cli
