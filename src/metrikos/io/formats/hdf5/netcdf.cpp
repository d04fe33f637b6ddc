#include "metrikos/io/formats/hdf5/netcdf.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "metrikos/io/text.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::io {
namespace {

bool is_netcdf(const Dataset& dataset) {
  const std::filesystem::path extension = std::filesystem::path(dataset.file_name).extension();
  return H5Aexists(dataset.file, "_NCProperties") > 0 || H5Aexists(dataset.id, "_Netcdf4Dimid") > 0 ||
         H5Aexists(dataset.id, "_Netcdf4Coordinates") > 0 || extension == ".nc" || extension == ".nc4";
}

/// What NetCDF stores where nothing was written. By convention, bytes have no default fill value.
std::optional<double> default_fill(hid_t type) {
  const std::size_t bytes = H5Tget_size(type);
  if (H5Tget_class(type) == H5T_FLOAT) return 0x1.ep122;  // NC_FILL_FLOAT and NC_FILL_DOUBLE
  if (H5Tget_class(type) != H5T_INTEGER || bytes == 1) return std::nullopt;
  const double span = std::ldexp(1, 8 * static_cast<int>(bytes));
  return H5Tget_sign(type) == H5T_SGN_NONE ? span - 1 : 1 - span / 2;
}

H5T_class_t attribute_class(hid_t object, const char* name) {
  if (H5Aexists(object, name) <= 0) return H5T_NO_CLASS;
  return H5Tget_class(Handle(H5Aget_type(Handle(H5Aopen(object, name, H5P_DEFAULT)))));
}

/// Some writers give these as text.
std::vector<double> numbers_or_text(hid_t object, const char* name) {
  if (attribute_class(object, name) != H5T_STRING) return attribute(object, ".", name);
  std::vector<double> numbers;
  for (const std::string& text : text_attributes(object, ".", name)) {
    if (const std::optional<double> number = parse_number(trim(text))) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

Packing::Packing(const Dataset& dataset) {
  const hid_t id = dataset.id;
  const bool integers = H5Tget_class(dataset.type) == H5T_INTEGER;
  if (!integers && H5Tget_class(dataset.type) != H5T_FLOAT && H5Tget_class(dataset.type) != H5T_ENUM) return;
  single_ = !integers && H5Tget_size(dataset.type) == 4;
  if (integers && H5Tget_sign(dataset.type) != H5T_SGN_NONE &&
      strings::folded(text_attribute(id, ".", "_Unsigned")) == "true")
    unsigned_span_ = std::ldexp(1, 8 * static_cast<int>(H5Tget_size(dataset.type)));
  for (const double scale : attribute(id, ".", "scale_factor")) scale_ = scale;
  for (const double offset : attribute(id, ".", "add_offset")) offset_ = offset;

  for (const double value : numbers_or_text(id, "_FillValue"))
    markers_.push_back({as_stored(value), "its _FillValue"});
  if (const auto fill = default_fill(dataset.type); fill && markers_.empty() && is_netcdf(dataset))
    markers_.push_back({as_stored(*fill), "NetCDF's default fill value"});
  for (const double value : numbers_or_text(id, "missing_value"))
    markers_.push_back({as_stored(value), "its missing_value"});

  // A range of floats beside packed integers is in the true units.
  for (const char* name : {"valid_range", "valid_min", "valid_max"})
    range_is_unpacked_ |= integers && (scale_ != 1 || offset_ != 0) && attribute_class(id, name) == H5T_FLOAT;
  const auto limit = [&](double value) { return range_is_unpacked_ ? value : as_stored(value); };
  for (const double value : numbers_or_text(id, "valid_min")) least_ = limit(value);
  for (const double value : numbers_or_text(id, "valid_max")) most_ = limit(value);
  if (const std::vector<double> range = numbers_or_text(id, "valid_range"); range.size() == 2) {
    least_ = limit(range[0]);
    most_ = limit(range[1]);
  }
}

double Packing::as_stored(double value) const {
  return single_ ? static_cast<float>(value) : value < 0 ? value + unsigned_span_ : value;
}

bool Packing::is_plain() const {
  return markers_.empty() && unsigned_span_ == 0 && scale_ == 1 && offset_ == 0 && least_ == -infinity &&
         most_ == infinity;
}

std::optional<Packing::Gap> Packing::unpack(std::vector<double>& values) const {
  std::optional<Gap> first;
  for (double& value : values) {
    const double stored = value < 0 ? value + unsigned_span_ : value;
    value = stored * scale_ + offset_;
    const double ranged = range_is_unpacked_ ? value : stored;
    const auto marker = std::find_if(markers_.begin(), markers_.end(),
                                     [=](const Marker& other) { return other.value == stored; });
    if (marker == markers_.end() && !(ranged < least_ || ranged > most_)) continue;
    value = not_a_number;
    if (first) continue;
    const std::string shown = single_ ? fmt::format("{}", static_cast<float>(ranged))
                                      : fmt::format("{}", marker == markers_.end() ? ranged : stored);
    first = {&value - values.data(),
             marker != markers_.end()
                 ? fmt::format("{}, {},", marker->name, shown)
                 : fmt::format("{}, outside its valid_range of {} to {},", shown, least_, most_)};
  }
  return first;
}

}  // namespace metrikos::io
