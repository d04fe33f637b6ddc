#include "metrikos/io/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "metrikos/io/hdf5_read.hpp"
#include "metrikos/io/layout.hpp"
#include "metrikos/io/table.hpp"

namespace metrikos::io {
namespace {

using Strings = std::vector<std::string>;

Strings checked_hdf5_strings(const std::string& file, const std::string& selector) {
  Strings strings = read_hdf5_strings(file, selector);
  for (std::size_t i = 0; i < strings.size(); ++i) {
    if (find_invalid_utf8(strings[i]) != std::string::npos) {
      throw InputError(fmt::format("{}:{}: the string at index {} is not UTF-8", file, selector, i));
    }
  }
  return strings;
}

Strings hdf5_ids(const std::string& file, const std::string& selector, const std::string& id) {
  const std::size_t colon = selector.rfind(':');
  const std::string path = id[0] == '/'                 ? id
                           : colon == std::string::npos ? "/" + id
                                                        : selector.substr(0, colon + 1) + id;
  const std::vector<Entry> entries = list_datasets(file);
  if (std::any_of(entries.begin(), entries.end(),
                  [&](const Entry& e) { return e.path == path && e.kind == Entry::Kind::string; })) {
    return checked_hdf5_strings(file, path);
  }
  const std::unique_ptr<Array> array = open_hdf5_array(file, path, 1);
  std::vector<double> numbers(element_count(array->shape));
  array->read_flat({0, static_cast<Index>(numbers.size())}, numbers.data());
  Strings ids;
  for (const double number : numbers) {
    if (std::abs(number) >= 0x1p53)
      throw InputError(array->name + " has keys past 2^53; store them as strings");
    ids.push_back(fmt::format("{}", number));
  }
  return ids;
}

Strings lines_of(const std::string& text, const std::string& file, const TextOptions& options) {
  if (const auto extension = std::filesystem::path(file).extension();
      extension == ".csv" || extension == ".tsv") {
    if (const Layout layout = find_layout(text, file, {}, options);
        layout.width > 1 && layout.delimiter != ' ') {
      throw InputError(fmt::format("{0} has {1} columns; choose one, as in {0}:{2}", file, layout.width,
                                   layout.header.empty() ? "1" : layout.header.back()));
    }
  }
  Strings strings;
  Lines lines(text);
  while (const auto line = lines.next()) {
    if (!trim(*line).empty()) strings.emplace_back(*line);
  }
  return strings;
}

/// The strings and, with `id`, their keys.
std::vector<Strings> read_file(const std::string& file, const InputSpec& spec, const std::string& id) {
  if (is_hdf5(file, spec.selector)) {
    return {checked_hdf5_strings(file, spec.selector),
            id.empty() ? Strings{} : hdf5_ids(file, spec.selector, id)};
  }
  const std::string text = read_text(file);
  if (spec.selector.empty()) {
    if (!id.empty())
      throw InputError(fmt::format("--id needs a table: name the strings' column as {}:COLUMN", file));
    return {lines_of(text, file, spec.text), {}};
  }
  std::vector<Strings> lists =
      parse_columns(text, file, id.empty() ? Strings{spec.selector} : Strings{spec.selector, id}, spec.text);
  lists.resize(2);
  return lists;
}

}  // namespace

StringList read_strings(const InputSpec& spec, const std::string& id) {
  StringList list;
  list.name = spec.files[0] + (spec.selector.empty() ? "" : ":" + spec.selector);
  list.empty_is_missing = !spec.selector.empty() && !is_hdf5(spec.files[0], spec.selector);
  for (const std::string& file : spec.files) {
    std::vector<Strings> lists = read_file(file, spec, id);
    if (!id.empty() && lists[1].size() != lists[0].size()) {
      throw InputError(
          fmt::format("{} has {} strings but {} keys in {}", file, lists[0].size(), lists[1].size(), id));
    }
    std::move(lists[0].begin(), lists[0].end(), std::back_inserter(list.text));
    std::move(lists[1].begin(), lists[1].end(), std::back_inserter(list.ids));
  }
  if (list.text.empty()) throw InputError(list.name + " has no strings");
  return list;
}

}  // namespace metrikos::io
