// The lists that the strings suite compares.
#pragma once

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "metrikos/bench/suite.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/hdf5/writer.hpp"
#include "metrikos/io/generate.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::suites {

struct StringLists {
  std::string workload;
  std::array<std::vector<std::string>, 2> utf8 = {};
  std::array<std::vector<std::u32string>, 2> decoded = {};
  double read_seconds = 0;

  StringLists(std::string name, const std::string& a, const std::string& b) : workload(std::move(name)) {
    const Timed timed(read_seconds);
    utf8 = {io::read_string_input(io::resolve_input(a)).text, io::read_string_input(io::resolve_input(b)).text};
    for (const int k : {0, 1}) {
      for (const std::string& text : utf8.at(k)) decoded.at(k).push_back(io::code_points(text));
    }
  }

  Index size(int k) const { return static_cast<Index>(utf8.at(k).size()); }
};

/// Two lists of `size`, through an HDF5 file. `dictionary` is drawn from a word list, in a seeded order.
inline StringLists generated_lists(bench::Harness& harness, const std::string& data, Index size) {
  const std::string file = harness.scratch() + "/strings.h5", dictionary = harness.text("dictionary");
  if (data != "dictionary" && data != "words" && data != "names" && data != "addresses") {
    throw InputError("strings.data takes dictionary, words, names and addresses, not '" + data + "'");
  }
  const bool from_list =
      data == "dictionary" && world().all_max(std::filesystem::exists(dictionary) ? 0 : 1) == 0;
  const std::string kind = data == "dictionary" && !from_list ? "words" : data;
  if (kind != data)
    harness.note(dictionary + " is missing (Debian's wamerican has it), so the words are generated.");
  if (!from_list) io::generate("strings", {2 * size, harness.seed()}, file);
  const auto all = io::read_string_input(io::resolve_input(from_list ? dictionary : file + ":/" + kind)).text;
  std::vector<Index> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  const Random random(harness.seed());
  std::sort(order.begin(), order.end(), [&](Index i, Index j) { return random.bits(i) < random.bits(j); });
  world().on_root([&] {
    io::Hdf5Writer writer(file, file, false);
    for (const int k : {0, 1}) {
      std::vector<std::string> list;
      for (Index i = 0; i < size; ++i) list.push_back(all[order[(k * size + i) % order.size()]]);
      writer.put_strings(k == 0 ? "a" : "b", {size}, list);
    }
    writer.close();
  });
  return {kind, file + ":/a", file + ":/b"};
}

}  // namespace metrikos::suites
