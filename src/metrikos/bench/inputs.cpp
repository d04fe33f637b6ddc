#include "metrikos/bench/inputs.hpp"

#include <numeric>

#include "metrikos/io/text.hpp"
#include "metrikos/mpi/messages.hpp"

namespace metrikos::bench {

io::InputSpec resolve_input(const std::string& text, const io::TextOptions& options) {
  std::string found;
  mpi::on_root([&] {
    const io::InputSpec spec = io::resolve(text);
    for (const std::string& file : spec.files) found += file + '\0';
    found += spec.selector;
  });
  const std::vector<std::string> parts = io::split(mpi::broadcast(found), '\0');
  return {{parts.begin(), parts.end() - 1}, parts.back(), options};
}

std::unique_ptr<io::Array> open_input(const io::InputSpec& spec, int columns) {
  std::unique_ptr<io::Array> array;
  mpi::together([&] { array = io::open_array(spec, columns); });
  if (!array->remark.empty()) mpi::note(array->remark);
  return array;
}

io::StringList read_string_input(const io::InputSpec& spec, const std::string& id) {
  io::StringList list;
  mpi::together([&] { list = io::read_strings(spec, id); });
  return list;
}

strings::StringSet as_string_set(const io::StringList& list, bool fold) {
  strings::StringSet set(list.name);
  for (const std::string& text : list.text) {
    text.empty() && list.empty_is_missing ? set.add_missing()
                                          : set.add(io::code_points(fold ? io::fold(text) : text));
  }
  return set;
}

Range share_of(const io::Array& array, Index granule) {
  const Index size = element_count(array.shape);
  if (size == 0 || array.shape.empty()) return mpi::share(size, granule);
  const Index both = std::lcm(granule, lesser(array.chunk_rows, array.shape[0]) * (size / array.shape[0]));
  return mpi::share(size, size / both >= Index{8} * mpi::size() ? both : granule);
}

}  // namespace metrikos::bench
