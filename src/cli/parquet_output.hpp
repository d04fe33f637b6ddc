// Matches as Parquet, which pyarrow writes from an HDF5 `value` and the lists that it indexes.
#pragma once

#include "metrikos/os/process.hpp"

namespace metrikos::cli {

/// Only rank 0 has one.
class ParquetOutput {
 public:
  /// Throws InputError at once if Python lacks a package. Messages call the file `shown_as`.
  explicit ParquetOutput(std::string shown_as);

  /// It is temporary.
  std::string folder() const { return folder_ / ""; }
  /// Where `value` is to be written.
  std::string hdf5_path() const { return folder_ / "value.h5"; }

  /// `column` is a, b, a_id or b_id. An empty list gives no column.
  void put_strings(const std::string& column, const std::vector<std::string>& strings) const;

  /// `path` must exist. `score` names the third column.
  void write(const std::string& path, const std::string& score) const;

 private:
  void run_exporter(std::vector<std::string> words) const;

  std::string shown_as_;
  os::TemporaryFolder folder_;
};

}  // namespace metrikos::cli
