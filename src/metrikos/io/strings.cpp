#include "metrikos/io/strings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/io/formats/input_format.hpp"

namespace metrikos::io {

StringList read_strings(const InputSpec& spec, const std::string& id) {
  StringList list;
  list.name = spec.files[0] + (spec.selector.empty() ? "" : ":" + spec.selector);
  for (const std::string& file : spec.files) {
    StringList part = format_of(file, spec.selector).read_strings(file, spec, id);
    if (!id.empty() && part.ids.size() != part.text.size()) {
      throw InputError(
          fmt::format("{} has {} strings but {} keys in {}", file, part.text.size(), part.ids.size(), id));
    }
    if (file == spec.files[0]) list.empty_is_missing = part.empty_is_missing;
    std::move(part.text.begin(), part.text.end(), std::back_inserter(list.text));
    std::move(part.ids.begin(), part.ids.end(), std::back_inserter(list.ids));
  }
  if (list.text.empty()) throw InputError(list.name + " has no strings");
  return list;
}

}  // namespace metrikos::io
