// Mutated text either parses or is refused with InputError. The sanitize preset makes any other fault fatal.
#include <filesystem>
#include <fstream>

#include "metrikos/core/error.hpp"
#include "metrikos/io/formats/text/table.hpp"
#include "metrikos/io/point_options.hpp"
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

TEST(Fuzz, Tables) {
  fuzz({"x,y\n1,2\n3.5,4e-1\n", "Title\n\nx;y\r\n1,5;2\r\n\"3\";4\r\n", "# x y\n 1  2\n 3  4\n", "x\ty\n1\t2\n",
        "1\n2\n3\n"},
       [](const std::string& text, auto& random) {
         const auto selector = one_of<std::string>(random, {"", "x", "Y,x", "2"});
         if (selector == "x" && random() % 2 == 0) {
           const auto lists = parse_columns(text, "f", {"x", "y"}, {});
           ASSERT_TRUE(lists[0].size() == lists[1].size());
         } else {
           const NumberTable table = parse_numbers(text, "f", selector, {}, 0);
           ASSERT_TRUE(table.values.size() % table.columns == 0U);
         }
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

TEST(Numbers, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_number("+1.5D2"), 150);
  EXPECT_EQ(parse_number("-1,25", ','), -1.25);
  EXPECT_EQ(parse_number("1.5x"), std::nullopt);
  EXPECT_EQ(parse_number(""), std::nullopt);
}

}  // namespace
}  // namespace metrikos::io
