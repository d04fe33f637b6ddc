#include <algorithm>

#include "each_isa.hpp"
#include "metrikos/core/error.hpp"
#include "property.hpp"
#include "python/bindings/calls.hpp"
#include "strings/reference.hpp"

namespace metrikos::strings {
namespace {

METRIKOS_ON_EACH_ISA(Strings);

using List = std::vector<std::u32string>;

/// Lengths around every lane width, and near copies, so that high scores and prefixes occur.
List random_list(std::mt19937_64& random, std::size_t size, int alphabet, const List& like = {}) {
  const int usual = one_of(random, {5, 16, 32, 70});
  const auto letter = [&] { return static_cast<char32_t>(random() % alphabet * (0x10ffff / alphabet)); };
  List list(size);
  for (std::u32string& text : list) {
    if (!like.empty() && random() % 3 == 0) {
      text = like[random() % like.size()];
      if (!text.empty()) std::swap(text[random() % text.size()], text[random() % text.size()]);
      if (random() % 2 == 0) text.insert(random() % (text.size() + 1), 1, letter());
      continue;
    }
    text.resize(random() % 12 == 0 ? one_of(random, {0, 1, 16, 17, 32, 33, 64, 65, 127, 128, 129, 300})
                                   : random() % (usual + 1));
    std::generate(text.begin(), text.end(), letter);
  }
  return list;
}

struct Case {
  bool winkler, alone;
  List a, b;

  explicit Case(std::mt19937_64& random) : winkler(random() % 2 == 0), alone(random() % 4 == 0) {
    const int alphabet = one_of(random, {2, 5, 26, 5000});
    a = random_list(random, 1 + random() % 70, alphabet);
    b = alone ? a : random_list(random, one_of(random, {1, 40, 300}), alphabet, a);
  }

  python::StringJob job() const {
    StringSet sets[2];
    for (const auto& text : a) sets[0].add(text);
    for (const auto& text : b) sets[1].add(text);
    return {winkler ? Metric::jaro_winkler : Metric::jaro, sets[0],
            alone ? std::nullopt : std::optional(sets[1])};
  }

  std::vector<Match> listed(const Selection& selection) const {
    std::vector<Match> all;
    for (Index i = 0; i < static_cast<Index>(a.size()); ++i) {
      std::vector<Match> row;
      for (Index j = alone && !selection.top_k ? i : 0; j < static_cast<Index>(b.size()); ++j) {
        const double score = suites::reference_jaro(a[i], b[j], winkler);
        if (!(alone && i == j) && score >= selection.min_score.value_or(0)) row.push_back({i, j, score});
      }
      std::stable_sort(row.begin(), row.end(),
                       [](const Match& x, const Match& y) { return x.score > y.score; });
      row.resize(std::min<std::size_t>(row.size(), selection.top_k.value_or(row.size())));
      all.insert(all.end(), row.begin(), row.end());
    }
    return all;
  }
};

TEST_P(Strings, TheMatrixIsTheTextbooks) {
  for_all_seeds([](auto& random) {
    const Case c(random);
    std::vector<double> wide(c.a.size() * c.b.size(), -1);
    std::vector<float> narrow(wide.size(), -1);
    python::string_matrix(c.job(), wide.data());
    python::string_matrix(c.job(), narrow.data());
    for (std::size_t k = 0; k < wide.size(); ++k) {
      const double wanted = suites::reference_jaro(c.a[k / c.b.size()], c.b[k % c.b.size()], c.winkler);
      ASSERT_TRUE(std::fabs(wide[k] - wanted) <= 1e-15);
      ASSERT_TRUE(std::fabs(narrow[k] - wanted) <= 1e-6);
    }
  });
}

void assert_same(const std::vector<Match>& got, const std::vector<Match>& wanted) {
  ASSERT_TRUE(got.size() == wanted.size());
  for (std::size_t k = 0; k < got.size(); ++k) {
    ASSERT_TRUE(got[k].i == wanted[k].i && got[k].j == wanted[k].j && got[k].score == wanted[k].score);
  }
}

TEST_P(Strings, PruningLosesNoPair) {
  for_all_seeds([](auto& random) {
    const Case c(random);
    // A threshold that equals some pair's score is the hardest.
    const double reached = suites::reference_jaro(c.a[0], c.b[random() % c.b.size()], c.winkler);
    const double floor = one_of(random, {0.0, 0.7, 0.75, 0.9, 1.0, reached, reached});
    const Index k = one_of<Index>(random, {1, 3, 1000});
    for (const Selection& selection : {Selection{{}, floor}, Selection{k}, Selection{k, floor}}) {
      assert_same(python::string_matches(c.job(), selection), c.listed(selection));
    }
  });
}

TEST_P(Strings, ColumnsOfSeveralPanelsMerge) {
  std::mt19937_64 random(3);
  Case c(random);
  c.alone = false;
  c.a.resize(3, U"abc");
  c.b = random_list(random, 35000, 5, c.a);
  EXPECT_NO_THROW(assert_same(python::string_matches(c.job(), {7}), c.listed({7})));
}

TEST_P(Strings, AMissingStringMatchesNothing) {
  StringSet set;
  set.add_missing();
  set.add(U"");
  set.add_missing();
  std::vector<double> scores(9);
  python::string_matrix({Metric::jaro_winkler, set, {}}, scores.data());
  EXPECT_EQ(scores, std::vector<double>({0, 0, 0, 0, 1, 0, 0, 0, 0}));
  EXPECT_TRUE(python::string_matches({Metric::jaro, set, {}}, {2}).empty());
}

TEST(StringSet, RefusesAStringPastTheLimit) {
  StringSet set;
  set.add(std::u32string(longest_string, U'a'));
  EXPECT_THROW(set.add(std::u32string(longest_string + 1, U'a')), InputError);
}

}  // namespace
}  // namespace metrikos::strings
