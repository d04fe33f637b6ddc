// The lists that the strings suite compares.
#pragma once

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "metrikos/bench/suite.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/hdf5/writer.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/numerics/random.hpp"
#include "metrikos/strings/metric.hpp"
#include "metrikos/strings/utf8_column.hpp"
#include "metrikos/synthetic/recipes.hpp"
#include "scratch_file.hpp"

namespace metrikos::suites {

using ListPair = std::array<std::vector<std::string>, 2>;

inline std::vector<std::string> read_list(const std::string& input) {
  return io::read_string_input(io::resolve_input(input)).text;
}

inline bench::Checksum checksum_of(const ListPair& lists) {
  bench::Checksum sum;
  for (const int k : {0, 1}) {
    Index index = k;
    for (const std::string& text : lists.at(k)) sum.add(index += 2, text.data(), text.size());
  }
  return sum;
}

struct StringLists {
  std::string workload;
  ListPair utf8 = {};
  std::array<std::vector<std::u32string>, 2> decoded = {};
  double read_seconds = 0;
  std::optional<bench::Checksum> checksum = {};  ///< of the files that they come from

  StringLists(std::string name, ListPair lists) : workload(std::move(name)), utf8(std::move(lists)) {
    decode();
  }

  StringLists(std::string name, const std::string& a, const std::string& b) : workload(std::move(name)) {
    const Timed timed(read_seconds);
    utf8 = {read_list(a), read_list(b)};
    decode();
  }

  Index size(int k) const { return static_cast<Index>(utf8.at(k).size()); }

  strings::StringSet set_of(int k, Range range) const {
    strings::StringSet set;
    for (Index i = range.begin; i < range.end; ++i) set.add(decoded.at(k)[i]);
    return set;
  }

  /// A workload of every pair, whose name ends with `output`.
  bench::Group describe(const strings::MetricInfo& metric, const std::string& output,
                        Precision precision) const {
    bench::Group group{metric.name, metric.title, workload + output, precision, size(0)};
    group.items = static_cast<double>(size(0)) * static_cast<double>(size(1));
    group.read_seconds = read_seconds;
    group.smallest = 1;
    group.input_checksum = checksum;
    return group;
  }

 private:
  void decode() {
    for (const int k : {0, 1}) {
      for (const std::string& text : utf8.at(k)) decoded.at(k).push_back(io::code_points(text));
    }
  }
};

/// Some strings in the layout of Arrow's large_string.
class ArrowList {
 public:
  ArrowList(const std::vector<std::string>& list, Range range) {
    for (Index i = range.begin; i < range.end; ++i)
      offsets_.push_back(static_cast<Index>(text_.append(list[i]).size()));
    buffer_ = text_.data();
    column.add({strings::Utf8Chunk::Layout::offsets64, {0, range.size()}, nullptr, offsets_.data(), &buffer_});
  }
  ArrowList(const ArrowList&) = delete;
  ArrowList& operator=(const ArrowList&) = delete;

  strings::Utf8Column column;

 private:
  std::string text_;
  std::vector<Index> offsets_ = {0};
  const void* buffer_ = nullptr;
};

/// Throws InputError for an unknown kind of data.
inline double longest_string(const std::string& data) {
  if (data == "words") return 14;
  if (data == "dictionary" || data == "names" || data == "people") return 30;
  if (data == "addresses") return 100;
  if (data == "sentences") return 250;
  throw InputError("strings.data takes dictionary, words, names, people, addresses and sentences, not '" +
                   data + "'");
}

/// Two lists of `size`, drawn from `all` in a seeded order.
inline ListPair draw_lists(const std::vector<std::string>& all, std::uint64_t seed, Index size) {
  std::vector<Index> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  const Random random(seed);
  std::sort(order.begin(), order.end(), [&](Index i, Index j) { return random.bits(i) < random.bits(j); });
  ListPair lists;
  for (Index i = 0; i < 2 * size; ++i) lists.at(i / size).push_back(all[order[i % order.size()]]);
  return lists;
}

/// Two lists of `size`. `dictionary` is drawn from a word list.
inline StringLists generated_lists(bench::Harness& harness, const std::string& data, Index size) {
  const std::string dictionary = harness.text("dictionary");
  const std::uint64_t seed = harness.seed();
  const bool from_list =
      data == "dictionary" && world().all_max(std::filesystem::exists(dictionary) ? 0 : 1) == 0;
  const std::string kind = data == "dictionary" && !from_list ? "words" : data;
  if (kind != data)
    harness.note(dictionary + " is missing (Debian's wamerican has it), so the words are generated.");
  const std::vector<std::string> words = from_list ? read_list(dictionary) : std::vector<std::string>();
  world().together([&] { require_memory(250 * static_cast<double>(size), "this list of strings"); });
  const auto with_checksum = [&](StringLists lists) {
    if (from_list) lists.checksum = checksum_of({words, {}});
    return lists;
  };
  const auto make = [&] {
    return from_list ? draw_lists(words, seed, size)
                     : ListPair{synthetic::seeded_strings(kind, seed, {0, size}),
                                synthetic::seeded_strings(kind, seed, {size, 2 * size})};
  };
  if (harness.generates_in_memory()) return with_checksum({kind, make()});
  const std::string file = scratch_file(harness);
  world().on_root([&] {
    const ListPair lists = make();
    io::Hdf5Writer writer(file, file, false);
    for (const int k : {0, 1}) writer.put_strings(k == 0 ? "a" : "b", {size}, lists.at(k));
    writer.close();
  });
  return with_checksum({kind, file + ":/a", file + ":/b"});
}

}  // namespace metrikos::suites
