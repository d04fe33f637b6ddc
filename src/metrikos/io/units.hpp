// The units of length and angle that files name, as FITS, H5MD and NetCDF write them.
#pragma once

#include <optional>
#include <string>

namespace metrikos::io {

/// Whether the text names a unit, and is not empty or a placeholder such as "-".
bool names_a_unit(const std::string& text);

bool is_angle(const std::string& unit);

/// What a number in the unit `from` is multiplied by to be in `to`. Nothing if they measure different things,
/// or if they are spelt differently and one is not known.
std::optional<double> unit_ratio(const std::string& from, const std::string& to);

}  // namespace metrikos::io
