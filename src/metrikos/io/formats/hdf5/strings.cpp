#include "metrikos/io/formats/hdf5/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/hdf5/array.hpp"
#include "metrikos/io/formats/hdf5/listing.hpp"
#include "metrikos/io/keys.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/io/tiles.hpp"

namespace metrikos::io {
namespace {

std::vector<std::string> strings_of(Dataset& dataset) {
  if (H5Tget_class(dataset.type) != H5T_STRING) throw InputError(dataset.name + " does not hold strings");
  return cell_texts(dataset, {0, element_count(dataset.shape)});
}

Dataset open_strings(const std::string& file, const std::string& selector) {
  if (selector.empty())
    return {file, only_match(file, {[](const Entry& entry) { return entry.kind == Entry::Kind::string; }})};
  try {
    return {file, selector};
  } catch (const InputError&) {
    if (const std::size_t colon = selector.rfind(':'); colon != std::string::npos)
      require_one_column(selector.substr(colon + 1), file + ":" + selector.substr(0, colon));
    throw;
  }
}

}  // namespace

std::vector<std::string> cell_texts(Dataset& dataset, Range cells) {
  const bool is_text = H5Tget_class(dataset.type) == H5T_STRING,
             is_signed = !is_text && H5Tget_sign(dataset.type) != H5T_SGN_NONE;
  const Handle element(is_text ? H5Tget_native_type(dataset.type, H5T_DIR_DEFAULT)
                               : H5Tcopy(is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64));
  const Index each = element_count(dataset.inner), width = static_cast<Index>(H5Tget_size(element));
  require_memory(
      static_cast<double>(cells.size() * each) * static_cast<double>(2 * width + sizeof(std::string)),
      dataset.name);
  std::vector<char> stored(cells.size() * each * width);
  char* place = stored.data();
  for (const Box& box : boxes_of(dataset.shape, cells)) {
    dataset.for_each_part(box, cells.size(), [&](const Box& part) { dataset.read(part, element, place, box); });
    place += element_count(box.count) * each * width;
  }
  std::vector<std::string> texts = is_text ? take_strings(stored, element) : std::vector<std::string>();
  require_utf8_strings(texts, dataset.name, cells.begin * each);
  for (std::size_t at = 0; !is_text && at < stored.size(); at += width) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &stored[at], sizeof bits);
    texts.push_back(is_signed ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits));
  }
  return texts;
}

std::vector<std::string> texts_of(Dataset keys, InputSpec spec) {
  keys.require_complete({0, keys.sources.size()}, true);
  if (H5Tget_class(keys.type) == H5T_STRING) return strings_of(keys);
  spec.text.gaps_are_nan = true;
  if (H5Tget_class(keys.type) != H5T_INTEGER || H5Tget_size(keys.type) < 8 || !keys.inner.empty())
    return numbers_as_keys(*dataset_array(std::move(keys), spec));
  const std::vector<std::string> digits = cell_texts(keys, {0, element_count(keys.shape)});
  return numbers_as_keys(*dataset_array(std::move(keys), spec), [&](Index k) { return digits[k]; });
}

StringList read_hdf5_list(const std::string& file, const InputSpec& spec, const std::string& id) {
  Dataset dataset = open_strings(file, spec.selector);
  StringList list;
  if (const std::string note = dataset.require_complete({0, dataset.sources.size()}, true); !note.empty())
    list.notes.push_back(note);
  list.text = strings_of(dataset);
  list.empty_is_missing = !dataset.field.empty();
  if (!id.empty()) {
    Dataset keys(file, id[0] == '/' || dataset.field.empty() ? id : dataset.path + ":" + id);
    list.ids_are_text = H5Tget_class(keys.type) == H5T_STRING;
    list.ids = texts_of(std::move(keys), spec);
  }
  // A table of pandas stores a missing string as this word, which its group names.
  const std::string group = dataset.path.substr(0, dataset.path.rfind('/') + 1);
  if (const std::string gap = text_attribute(dataset.file, group.c_str(), "nan_rep"); !gap.empty()) {
    list.empty_is_missing = list.has_nulls = true;
    if (const auto count = std::count(list.text.begin(), list.text.end(), gap); count > 0) {
      list.notes.push_back(fmt::format("{}: '{}' is the table's nan_rep, and is read as missing in {} row{}",
                                       dataset.name, gap, count, count == 1 ? "" : "s"));
    }
    std::replace(list.text.begin(), list.text.end(), gap, std::string());
    std::replace(list.ids.begin(), list.ids.end(), gap, std::string());
  }
  return list;
}

}  // namespace metrikos::io
