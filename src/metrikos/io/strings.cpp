#include "metrikos/io/strings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/io/where.hpp"

namespace metrikos::io {
namespace {

/// Empties the strings that are markers, and flags such ids.
void apply_markers(StringList& list, const MissingMarkers& markers, const std::string& file) {
  const bool applies = markers.is_given() || !list.has_nulls;
  const auto is_marker = [&](std::string_view cell, const std::vector<bool>& is_quoted, std::size_t k) {
    return applies && (is_quoted.empty() || !is_quoted[k]) && !cell.empty() && markers.has(cell);
  };
  for (std::size_t k = 0; k < list.ids.size(); ++k)
    list.id_is_missing.push_back(trim(list.ids[k]).empty() || is_marker(list.ids[k], list.id_is_quoted, k));
  std::string first;
  Index count = 0;
  for (std::size_t k = 0; list.empty_is_missing && k < list.text.size(); ++k) {
    if (!is_marker(trim(list.text[k]), list.is_quoted, k)) continue;
    if (count++ == 0) first = trim(list.text[k]);
    list.text[k].clear();
  }
  if (count > 0 && !markers.is_given()) list.notes.push_back(file + ": " + marker_note(first, count, "string"));
}

}  // namespace

StringList read_strings(const InputSpec& spec, const std::string& id) {
  if (spec.where) return read_kept_strings(spec, id);
  StringList list;
  list.name = input_name(spec.files[0], spec.selector);
  for (const std::string& file : spec.files) {
    const InputFormat& format = format_of(file, spec.selector);
    if (format.read_strings == nullptr) throw InputError(file + " holds points, not strings");
    StringList part = format.read_strings(file, spec, id);
    if (!id.empty() && part.ids.size() != part.text.size()) {
      throw InputError(
          fmt::format("{} has {} strings but {} keys in {}", file, part.text.size(), part.ids.size(), id));
    }
    part.empty_is_missing |= !format.is_text && spec.text.missing.is_given();
    apply_markers(part, spec.text.missing, file);
    if (file == spec.files[0]) list.empty_is_missing = part.empty_is_missing;
    std::move(part.text.begin(), part.text.end(), std::back_inserter(list.text));
    list.ids_are_text |= part.ids_are_text;
    list.empty_rows += part.empty_rows;
    list.notes.insert(list.notes.end(), part.notes.begin(), part.notes.end());
    std::move(part.ids.begin(), part.ids.end(), std::back_inserter(list.ids));
    list.id_is_missing.insert(list.id_is_missing.end(), part.id_is_missing.begin(), part.id_is_missing.end());
  }
  if (list.text.empty()) throw InputError(list.name + " has no strings");
  return list;
}

void require_utf8_strings(const std::vector<std::string>& strings, const std::string& name, Index first) {
  for (std::size_t i = 0; i < strings.size(); ++i) {
    if (find_invalid_utf8(strings[i]) != std::string::npos)
      throw InputError(
          fmt::format("{}: the string at index {} is not UTF-8", name, first + static_cast<Index>(i)));
  }
}

std::string marker_note(const std::string& marker, Index count, const char* noun) {
  return fmt::format("{} {}{} {} read as missing; to keep such text, give --missing none", count, noun,
                     count == 1 ? "," : "s, such as", marker + (count == 1 ? ", is" : ", are"));
}

}  // namespace metrikos::io
