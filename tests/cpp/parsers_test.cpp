// Mutated text either parses or is refused with InputError. The sanitize preset makes any other fault fatal.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "metrikos/core/error.hpp"
#include "metrikos/io/decimal.hpp"
#include "metrikos/io/point_options.hpp"
#include "metrikos/io/strings.hpp"
#include "metrikos/io/text.hpp"
#include "property.hpp"

namespace metrikos::io {
namespace {

template <class Parse>
void fuzz(std::initializer_list<std::string> seeds, const Parse& parse) {
  int accepted = 0, refused = 0;
  for_all_seeds([&](auto& random) {
    for (int round = 0; round < 200; ++round) {
      std::string text = one_of(random, seeds);
      for (auto edits = random() % 5; edits > 0; --edits) {
        const std::size_t at = random() % (text.size() + 1);
        text.replace(at, random() % 3,
                     one_of<std::string>(random, {"",
                                                  ",",
                                                  ";",
                                                  "\t",
                                                  " ",
                                                  "\"",
                                                  "\n",
                                                  "\r",
                                                  "#",
                                                  ".",
                                                  "e",
                                                  "-",
                                                  ":",
                                                  "*",
                                                  "[",
                                                  "/",
                                                  "9",
                                                  "1e999",
                                                  "nan",
                                                  "é",
                                                  std::string(1, '\0'),
                                                  text.substr(at / 2, 9)}));
      }
      if (find_invalid_utf8(text) != std::string::npos) continue;
      try {
        parse(text, random);
        ++accepted;
      } catch (const InputError&) {
        ++refused;
      }
    }
  });
  EXPECT_GT(accepted, 1000);
  EXPECT_GT(refused, 1000);
}

/// Reads the text as a file with this extension, as numbers or as strings.
void read_as_file(const std::string& text, const char* extension, const std::string& selector,
                  bool as_strings) {
  const std::string path = testing::TempDir() + "metrikos-" + std::to_string(getpid()) + extension;
  const std::shared_ptr<void> removed(nullptr, [&](void* /*none*/) { std::filesystem::remove(path); });
  std::ofstream(path, std::ios::binary) << text;
  if (as_strings) {
    const StringList list = read_strings({{path}, selector}, selector.empty() ? "" : "y");
    ASSERT_TRUE(list.ids.size() == (selector.empty() ? 0 : list.text.size()));
    return;
  }
  const std::unique_ptr<Array> array = open_array({{path}, selector}, 0, Communicator());
  std::vector<double> values(element_count(array->shape), not_a_number);
  array->read_flat({0, static_cast<Index>(values.size())}, values.data());
  ASSERT_TRUE(std::none_of(values.begin(), values.end(), [](double x) { return std::isnan(x); }));
}

TEST(Fuzz, Tables) {
  const char* const dump =
      "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS pp pp pp\n0 4\n0 4\n0 4\n"
      "ITEM: ATOMS id x y z\n1 0.5 1 2\n";
  fuzz({"x,y\n1,2\n3.5,4e-1\n", "Title\n\nx;y\r\n1,5;2\r\n\"3\";4\r\n", "# x y\n 1  2\n 3  4\n", "x\ty\n1\t2\n",
        "1\n2\n3\n", "\"x\" \"y\"\n\"1\" 5 6\n\"2\" 7 8\n", "#x(0) y(1)\n2\n1 2\n3 4\n",
        "2\nLattice=\"4 0 0 0 4 0 0 0 4\" Properties=species:S:1:pos:R:3\nH 0 0 1\nO 1 2 3\n", dump},
       [](const std::string& text, auto& random) {
         const auto selector = one_of<std::string>(random, {"", "x", "Y,x", "2"});
         read_as_file(text, one_of(random, {".csv", ".xyz"}), selector, random() % 4 == 0);
       });
}

TEST(Fuzz, Bins) {
  fuzz({"lin:0:20:10", "log:0.1:2e1:14", "0,1,2.5"}, [](const std::string& text, auto& /*random*/) {
    const points::Plan plan{parse_edges(text)};
    plan.check();
    ASSERT_TRUE(plan.edges.front() < plan.edges.back());
  });
}

TEST(Fuzz, InputSpecs) {
  const std::string folder = testing::TempDir() + "metrikos-" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  std::ofstream(folder + "/a.h5").put('x');
  fuzz({"a.h5:/group/set:field", "a.h5", "a.*:x,y"}, [&](const std::string& text, auto& /*random*/) {
    if (text.find("..") == std::string::npos) {
      ASSERT_TRUE(!resolve(folder + "/" + text).files.empty());
    }
  });
  std::filesystem::remove_all(folder);
}

TEST(Numbers, AreRoundedAsByTheCLibrary) {
  int known = 0, all = 0;
  for_all_seeds([&](auto& random) {
    for (int round = 0; round < 2000; ++round, ++all) {
      // Odd numbers just past 2^53 are ties.
      std::string text = random() % 50 == 0 ? std::to_string((1ULL << 53) + random() % 99) : "";
      for (auto digits = text.empty() ? 1 + random() % 20 : 0; digits > 0; --digits)
        text += static_cast<char>('0' + random() % 10);
      if (random() % 9 == 0) text.insert(0, random() % 9, '0');
      if (random() % 4 > 0) text.insert(random() % (text.size() + 1), ".");
      if (random() % 3 == 0)
        text += one_of<std::string>(random, {"e", "E+", "e-", "e-0"}) + std::to_string(random() % 330);
      if (random() % 3 == 0) text.insert(0, "-");
      const std::string line =
          text + one_of<std::string>(random, {",", "\n", "é"}) + std::string(decimal::overread, '7');
      const decimal::Number number = decimal::take(line.data(), '.');
      ASSERT_EQ(number.end, line.data() + text.size()) << text;
      if (std::isnan(number.value)) continue;
      ASSERT_EQ(number.value, std::strtod(text.c_str(), nullptr)) << text;
      ++known;
    }
  });
  EXPECT_GT(known, all / 5 * 4);
  for (const char* text : {".,        ", "-,        ", "-.e5,        ", "1e,        ", "e5,        "})
    EXPECT_EQ(decimal::take(text, '.').end, nullptr) << text;
}

TEST(Numbers, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_number("+1.5D2"), 150);
  EXPECT_EQ(parse_number("-1,25", ','), -1.25);
  EXPECT_EQ(parse_number("1.5x"), std::nullopt);
  EXPECT_EQ(parse_number(""), std::nullopt);
}

}  // namespace
}  // namespace metrikos::io
