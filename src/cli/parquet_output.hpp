// Matches as Parquet, which pyarrow writes from an HDF5 `value` and the lists that it indexes.
#pragma once

#include "metrikos/os/process.hpp"

namespace metrikos::cli {

/// Only rank 0 has one.
class ParquetOutput {
 public:
  /// Throws InputError at once if Python lacks a package. Messages call the file `shown_as`. `score` names
  /// its third column.
  ParquetOutput(std::string shown_as, std::string score);

  /// It is temporary.
  std::string folder() const { return folder_ / ""; }
  /// Where `value` is to be written.
  std::string hdf5_path() const { return folder_ / "value.h5"; }

  /// `column` is a, b, a_id or b_id. An empty list gives no column.
  void put_strings(const std::string& column, const std::vector<std::string>& strings) const;

  /// `path` must exist.
  void write(const std::string& path) const;

 private:
  void run_exporter(std::vector<std::string> words) const;

  std::string shown_as_, score_;
  os::TemporaryFolder folder_;
};

}  // namespace metrikos::cli
