// The attributes with which NetCDF packs a variable and marks missing values.
#pragma once

#include "metrikos/io/formats/hdf5/dataset.hpp"

namespace metrikos::io {

class Packing {
 public:
  struct Gap {
    Index index;
    std::string what;  ///< such as "its _FillValue, -999,"
  };

  explicit Packing(const Dataset& dataset);

  /// Whether the stored values are the true ones.
  bool is_plain() const;

  /// Turns stored values into true ones, and gaps into NaN. Returns the first gap.
  std::optional<Gap> unpack(std::vector<double>& values) const;

 private:
  struct Marker {
    double value;
    const char* name;
  };

  /// Of a value that an attribute gives, as the dataset would store it.
  double as_stored(double value) const;

  bool single_ = false;
  double unsigned_span_ = 0;  ///< what _Unsigned adds to a negative value
  double scale_ = 1, offset_ = 0;
  std::vector<Marker> markers_;
  double least_ = -infinity, most_ = infinity;
  bool range_is_unpacked_ = false;
};

}  // namespace metrikos::io
