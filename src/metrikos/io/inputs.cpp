#include "metrikos/io/inputs.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "metrikos/core/dry_run.hpp"
#include "metrikos/io/imports.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/io/tiles.hpp"

namespace metrikos::io {
namespace {

/// Prints each note once, since a table is often opened twice, for two of its columns.
void print_new(const std::vector<std::string>& notes) {
  static std::set<std::string> printed;
  for (const std::string& note : notes) {
    if (printed.insert(note).second) distributed::note(note);
  }
}

}  // namespace

InputSpec resolve_input(const std::string& text, const TextOptions& options,
                        const std::vector<std::string>& keys) {
  std::string found;
  world().on_root([&] {
    const InputSpec spec = resolve(text);
    for (const std::string& file : spec.files) found += file + '\0';
    found += spec.selector + '\0' + (spec.is_pattern ? "pattern" : "");
  });
  const std::vector<std::string> parts = split(world().broadcast(found), '\0');
  InputSpec spec{{parts.begin(), parts.end() - 2}, parts.end()[-2], options, !parts.back().empty()};
  if (world().decide_on_root([&] { return !importer_of(spec.files[0]).empty(); }))
    spec.imports = std::make_shared<Imports>(spec, keys, world());
  return spec;
}

std::unique_ptr<Array> open_input(const InputSpec& spec, int columns) {
  std::unique_ptr<Array> array = open_array(spec, columns, world());
  print_new(array->notes);
  return array;
}

StringList read_string_input(const InputSpec& spec, const std::string& id) {
  StringList list;
  world().together([&] { list = read_strings(spec, id); });
  print_new(list.notes);
  return list;
}

StringList read_string_input_on_root(const InputSpec& spec, const std::string& id) {
  StringList list;
  world().on_root([&] { list = read_strings(spec, id); });
  print_new(list.notes);
  return list;
}

strings::StringSet as_string_set(const StringList& list) {
  strings::StringSet set(list.name);
  for (const std::string& text : list.text) {
    text.empty() && list.empty_is_missing ? set.add_missing() : set.add(code_points(text));
  }
  return set;
}

bool fits_f32(const Array& array, bool logs) {
  constexpr double least = std::numeric_limits<float>::min(), most = std::numeric_limits<float>::max();
  const Range own = array.share(world(), 1);
  std::vector<double> values;
  double lost = 0;  // 1 for an underflow, 2 for an overflow
  const auto check = [&](const Box& tile) {
    values.resize(element_count(tile.count));
    array.read(tile, values.data());
    for (const double value : values) {
      const double size = std::fabs(value);
      lost = greater(lost, size > most && size < infinity      ? 2.0
                           : size < least && size > 0 && !logs ? 1.0
                                                               : 0.0);
    }
  };
  world().together([&] {
    constexpr Index tile_size = Index{1} << 19;
    DryRun::run(Ranks(), {own.size(), Sampling::long_runs, greater(tile_size, element_count(array.chunk))},
                [&](Range part) {
                  for (const Box& box : boxes_of(array.shape, {own.begin + part.begin, own.begin + part.end}))
                    for_each_tile(box, array.chunk, tile_size, check);
                });
  });
  lost = world().all_max(lost);
  if (lost > 0) {
    distributed::note(fmt::format("{} has a weight that {} in f32, so the arithmetic is f64", array.name,
                                  lost > 1 ? "overflows" : "underflows"));
  }
  return lost == 0;
}

}  // namespace metrikos::io
