#include "metrikos/io/inputs.hpp"

#include <numeric>

#include "metrikos/distributed/world.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {

InputSpec resolve_input(const std::string& text, const TextOptions& options) {
  std::string found;
  world().on_root([&] {
    const InputSpec spec = resolve(text);
    for (const std::string& file : spec.files) found += file + '\0';
    found += spec.selector;
  });
  const std::vector<std::string> parts = split(world().broadcast(found), '\0');
  return {{parts.begin(), parts.end() - 1}, parts.back(), options};
}

std::unique_ptr<Array> open_input(const InputSpec& spec, int columns) {
  std::unique_ptr<Array> array;
  world().together([&] { array = open_array(spec, columns); });
  if (!array->remark.empty()) distributed::note(array->remark);
  return array;
}

StringList read_string_input(const InputSpec& spec, const std::string& id) {
  StringList list;
  world().together([&] { list = read_strings(spec, id); });
  return list;
}

strings::StringSet as_string_set(const StringList& list, bool fold) {
  strings::StringSet set(list.name);
  for (const std::string& text : list.text) {
    text.empty() && list.empty_is_missing ? set.add_missing()
                                          : set.add(code_points(fold ? io::fold(text) : text));
  }
  return set;
}

Range share_of(const Array& array, Index granule) {
  const Index size = element_count(array.shape);
  if (size == 0 || array.shape.empty()) return world().share(size, granule);
  const Index both = std::lcm(granule, lesser(array.chunk_rows, array.shape[0]) * (size / array.shape[0]));
  return world().share(size, size / both >= Index{8} * world().size() ? both : granule);
}

}  // namespace metrikos::io
