#include <algorithm>
#include <tuple>

#include "each_isa.hpp"
#include "metrikos/arrays/calls.hpp"
#include "metrikos/core/error.hpp"
#include "property.hpp"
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
  Metric metric;
  bool alone;
  List a, b;
  std::optional<double> weight;
  std::vector<int> a_keys, b_keys;  ///< none, or for each string; 0 is missing
  bool indexed = false, distance = false;

  Case(Metric which, List rows, List columns)
      : metric(which), alone(false), a(std::move(rows)), b(std::move(columns)) {}

  explicit Case(std::mt19937_64& random)
      : metric(metrics.at(random() % metrics.size()).id), alone(random() % 4 == 0) {
    const int alphabet = one_of(random, {2, 5, 26, 5000});
    a = random_list(random, 1 + random() % (on_model ? 12 : 70), alphabet);
    b = alone ? a : random_list(random, one_of(random, {1, 40, on_model ? 70 : 300}), alphabet, a);
    if (metric == Metric::jaro_winkler && random() % 2 == 0) weight = one_of(random, {0.0, 0.2, 0.25, 0.7});
    indexed = !alone && random() % 4 == 0;
  }

  double score(std::size_t i, std::size_t j) const {
    return suites::reference_score({metric, weight}, a[i], b[j]);
  }

  /// The number of edits.
  double edits(std::size_t i, std::size_t j) const {
    const std::size_t x = a[i].size(), y = b[j].size();
    return std::round((1 - score(i, j)) *
                      static_cast<double>(metric == Metric::indel ? x + y : std::max(x, y)));
  }

  arrays::StringJob job() const {
    StringSet sets[2];
    for (const auto& text : a) sets[0].add(text);
    for (const auto& text : b) sets[1].add(text);
    arrays::StringJob job{{metric, weight, distance}, {sets[0]}};
    if (indexed) job.lists.index = arrays::string_index(sets[1]);
    if (!indexed && !alone) job.lists.b = sets[1];
    const auto keys = [](const std::vector<int>& numbers) {
      StringSet set;
      for (const int key : numbers) key == 0 ? set.add_missing() : set.add_utf8(std::to_string(key));
      return set;
    };
    if (!a_keys.empty()) job.lists.a_keys = keys(a_keys);
    if (!a_keys.empty() && !alone) job.lists.b_keys = keys(b_keys);
    return job;
  }

  std::vector<Match> listed(const Selection& selection) const {
    std::vector<Match> all;
    for (Index i = 0; i < static_cast<Index>(a.size()); ++i) {
      std::vector<Match> row;
      for (Index j = alone && !selection.top_k ? i : 0; j < static_cast<Index>(b.size()); ++j) {
        if ((alone && i == j) || (!a_keys.empty() && (a_keys[i] == 0 || a_keys[i] != b_keys[j]))) continue;
        const double own = score(i, j);
        if (own < selection.min_score.value_or(0)) continue;
        if (selection.max_edits && edits(i, j) > static_cast<double>(*selection.max_edits)) continue;
        row.push_back({i, j, distance ? edits(i, j) : own});
      }
      std::stable_sort(row.begin(), row.end(), [&](const Match& x, const Match& y) {
        return distance ? x.score < y.score : x.score > y.score;
      });
      row.resize(std::min<std::size_t>(row.size(), selection.top_k.value_or(row.size())));
      all.insert(all.end(), row.begin(), row.end());
    }
    return all;
  }
};

void assert_matrix(const Case& c) {
  std::vector<double> wide(c.a.size() * c.b.size(), -1);
  std::vector<float> narrow(wide.size(), -1);
  const Shape shape = {static_cast<Index>(c.a.size()), static_cast<Index>(c.b.size())};
  arrays::string_matrix(c.job(), packed_array(wide.data(), shape));
  arrays::string_matrix(c.job(), packed_array(narrow.data(), shape));
  for (std::size_t k = 0; k < wide.size(); ++k) {
    const double wanted = (c.*(c.distance ? &Case::edits : &Case::score))(k / c.b.size(), k % c.b.size());
    ASSERT_EQ(wide[k], wanted) << "at " << k;
    ASSERT_NEAR(narrow[k], wanted, wanted == 0 || wanted == 1 ? 0 : 1e-6) << "at " << k;
  }
}

void assert_list(const Case& c, const Selection& selection) {
  const std::vector<Match> got = arrays::string_matches(c.job(), selection), wanted = c.listed(selection);
  ASSERT_EQ(got.size(), wanted.size());
  for (std::size_t k = 0; k < got.size(); ++k)
    ASSERT_EQ(std::tie(got[k].i, got[k].j, got[k].score), std::tie(wanted[k].i, wanted[k].j, wanted[k].score));
}

TEST_P(Strings, TheMatrixIsTheTextbooks) {
  for_all_seeds([](auto& random) { assert_matrix(Case(random)); });
}

TEST_P(Strings, PruningLosesNoPair) {
  for_all_seeds([](auto& random) {
    const Case c(random);
    // A threshold that equals some pair's score is the hardest.
    const double reached = c.score(0, random() % c.b.size());
    const double floor = one_of(random, {0.0, 0.7, 0.75, 0.9, 1.0, reached, reached});
    const Index k = one_of<Index>(random, {1, 3, 20, 1000});
    assert_list(c, {{}, floor});
    assert_list(c, random() % 2 == 0 ? Selection{k} : Selection{k, floor});
  });
}

TEST_P(Strings, AlignedListsGiveTheDiagonal) {
  for_all_seeds([](auto& random) {
    Case c(random);
    c.alone = false;
    c.b = random_list(random, c.a.size(), 5, c.a);
    std::vector<double> got(c.a.size());
    arrays::string_aligned(c.job(), packed_array(got.data(), {static_cast<Index>(got.size())}));
    for (std::size_t k = 0; k < got.size(); ++k) ASSERT_EQ(got[k], c.score(k, k)) << "at " << k;
  });
}

void add_blocks(std::mt19937_64& random, Case& c, int blocks) {
  for (std::size_t i = 0; i < c.a.size(); ++i) c.a_keys.push_back(static_cast<int>(random() % (blocks + 2)));
  for (std::size_t j = 0; j < c.b.size(); ++j) c.b_keys.push_back(static_cast<int>(random() % (blocks + 1)));
  if (c.alone) c.b_keys = c.a_keys;
}

TEST_P(Strings, OnlyStringsOfOneBlockMeet) {
  for_all_seeds([](auto& random) {
    Case c(random);
    add_blocks(random, c, one_of(random, {1, 3, 30}));
    assert_list(c, one_of<Selection>(random, {{}, {2}, {{}, 0.6}, {1000, 0.3}}));
  });
}

TEST_P(Strings, EditsAreLimitedAndCounted) {
  int turn = 0;
  for_all_seeds([&](auto& random) {
    if (turn++ % 3 != 0) return;
    Case c(random);
    c.metric = one_of(random, {Metric::levenshtein, Metric::indel, Metric::osa});
    c.weight = {};
    c.distance = random() % 3 != 0;
    if (random() % 4 == 0) assert_matrix(c);
    if (random() % 4 == 0) add_blocks(random, c, 2);
    using Count = std::optional<Index>;
    assert_list(c, {one_of<Count>(random, {{}, 1, 4}), one_of<std::optional<double>>(random, {{}, {}, 0.5}),
                    one_of<Count>(random, {{}, 0, 1, 2, 5, 40, Index{1} << 40})});
  });
}

std::u32string random_text(std::mt19937_64& random, std::size_t length, int alphabet) {
  std::u32string text(length, 0);
  for (char32_t& letter : text) letter = static_cast<char32_t>(U'a' + random() % alphabet);
  return text;
}

/// Few letters, so that most scores are ties. The columns make several panels on a CPU, and on a GPU several
/// segments of several tiles.
TEST_P(Strings, ARowsBestComeFromAllOfItsColumns) {
  std::mt19937_64 random(3);
  Case c(Metric::jaro_winkler, {U"abc", U"bcabbac"}, List(GetParam() == "simt" ? 3000 : 35000));
  for (std::u32string& text : c.b) text = random_text(random, random() % 10, 3);
  for (const Selection& selection : {Selection{7}, Selection{300}, Selection{{}, 0.75}})
    assert_list(c, selection);
  c.a.resize(1);
  assert_matrix(c);
}

/// Long enough for repeats to be looked for. Few letters, so that different strings tie too.
TEST_P(Strings, RepeatedStringsGiveWhatDistinctOnesWould) {
  int turn = 0;
  for_all_seeds([&](auto& random) {
    if (turn++ % 5 != 0) return;
    Case c(random);
    List pool(one_of(random, {1, 6, 40}));
    for (std::u32string& text : pool) text = random_text(random, random() % 5, 3);
    const bool has_blocks = random() % 3 == 0;
    for (List* list : {&c.a, &c.b}) {
      list->resize((has_blocks ? 800 : 135) + random() % 9);
      for (std::u32string& text : *list) text = pool[random() % pool.size()];
    }
    if (c.alone) c.b = c.a;
    has_blocks ? add_blocks(random, c, 1) : assert_matrix(c);
    assert_list(c, {one_of<Index>(random, {1, 3, 50})});
    assert_list(c, {{}, 0.7});
  });
}

/// A GPU searches a large block as it does two lists.
TEST_P(Strings, ALargeBlockLiesAmongSmallOnes) {
  if (on_model || GetParam() != "simt")
    GTEST_SKIP() << "it is for the device kernels, and too long for the model";
  std::mt19937_64 random(6);
  List list(2200);
  for (std::u32string& text : list) text = random_text(random, 4, 20);
  Case c(Metric::osa, list, list);
  c.alone = true;
  for (int i = 0; i < 2200; ++i) c.a_keys.push_back(i % 20 == 0 ? 2 + i % 7 : 1);
  c.b_keys = c.a_keys;
  assert_list(c, {{}, 0.7});
}

TEST_P(Strings, EqualStringsTieToTheLowerIndex) {
  const Case c(Metric::jaro, List(9, U"same"), List(700, U"sane"));
  assert_list(c, {3});
}

TEST_P(Strings, OneListOfSeveralTilesGivesEachPairOnce) {
  std::mt19937_64 random(4);
  List list(530);
  for (std::u32string& text : list) text = random_text(random, 3, 6);
  Case c(Metric::jaro, list, list);
  c.alone = true;
  assert_list(c, {{}, 1});
}

TEST_P(Strings, LettersNeedNotFitSixteenBits) {
  Case c(Metric::jaro_winkler, {U"\U00020001\U00030000b\U00020002"}, List(700));
  char32_t next = 0x20000;
  for (std::u32string& text : c.b) std::generate_n(std::back_inserter(text), 100, [&] { return next++; });
  c.b.push_back(U"\U00020001b\U00030000" + std::u32string(1, next - 1));
  c.a.push_back(c.b[699]);
  assert_list(c, {2});
}

/// On a GPU, 512 and 2048 letters are limits past which more threads share a pair.
TEST_P(Strings, LongStringsMeetStringsOfEveryLength) {
  std::mt19937_64 random(5);
  Case c(Metric::jaro_winkler, {}, {U"", U"abc", random_text(random, 100, 30)});
  for (const int length : {129, 512, 513, 520, 2049}) {
    std::u32string text = random_text(random, length, length == 513 ? 2 : 30);
    c.a.push_back(text);
    std::rotate(text.begin() + 2, text.begin() + length / 3, text.end());
    c.b.push_back(text);
  }
  c.a.emplace_back(U"cab");
  assert_matrix(c);
  assert_list(c, {2});
  assert_list(c, {{}, 0.7});
  // Swaps across the ends of words, which an edit distance carries.
  c.a = {c.a[0], c.a[3]};
  c.b = {U"", c.a[1], c.a[1].substr(1), c.b[5]};
  for (std::size_t k = 31; k < 500; k += 32) std::swap(c.b[1][k], c.b[1][k + 1]);
  for (const Metric metric : {Metric::levenshtein, Metric::indel, Metric::osa}) {
    c.metric = metric;
    assert_matrix(c);
  }
}

/// So many long columns are bit-sliced on a CPU, but for the longest few. The rotated copies' cheapest paths
/// run along the edge of the band.
TEST_P(Strings, HundredsOfLongColumnsMeetNearAndFarRows) {
  if (GetParam() == "simt") GTEST_SKIP() << "only a CPU slices bits";
  std::mt19937_64 random(7);
  Case c(Metric::osa, {U"", U"ab", random_text(random, 66, 3), random_text(random, 90, 40)}, {});
  for (int j = 0; j < 300; ++j) {
    std::u32string text = j % 3 == 0 ? random_text(random, j < 6 ? 500 : 60 + j % 50, 3) : c.a[2 + j % 2];
    if (j % 5 == 0) std::rotate(text.begin(), text.begin() + j % 59, text.end());
    for (std::size_t k = j % 7; k + 1 < text.size(); k += 2 + j % 31) std::swap(text[k], text[k + 1]);
    c.b.push_back(text.insert(j % 2 * text.size(), j % 11, U'z'));
  }
  for (const Metric metric : {Metric::levenshtein, Metric::indel, Metric::osa}) {
    c.metric = metric;
    assert_matrix(c);
    assert_list(c, {{}, c.score(3, 29)});
  }
}

/// The textbook's search would take 10^10 steps on these.
TEST_P(Strings, TheLongestStringsTakeLinearTime) {
  // The runs of "a" are one further apart than the window, so all but one of their letters match.
  const Index half = longest_string / 2;
  const Case c(Metric::jaro, {std::u32string(half, U'a') + std::u32string(half, U'b')},
               {std::u32string(half, U'c') + std::u32string(half, U'a')});
  double score = 0;
  arrays::string_matrix(c.job(), packed_array(&score, {1, 1}));
  const double share = static_cast<double>(half - 1) / longest_string;
  EXPECT_EQ(score, (share + share + 1) / 3);
}

TEST_P(Strings, AMissingStringMatchesNothing) {
  StringSet set;
  set.add_missing();
  set.add(U"");
  set.add_missing();
  std::vector<double> scores(9);
  for (const MetricInfo& metric : metrics) {
    arrays::string_matrix({metric.id, {set}}, packed_array(scores.data(), {3, 3}));
    EXPECT_EQ(scores, std::vector<double>({0, 0, 0, 0, 1, 0, 0, 0, 0}));
    arrays::string_aligned({metric.id, {set, set}}, packed_array(scores.data(), {3}));
    EXPECT_EQ(scores, std::vector<double>({0, 1, 0, 0, 1, 0, 0, 0, 0}));
    EXPECT_TRUE(arrays::string_matches({metric.id, {set}}, {2}).empty());
  }
}

TEST(StringSet, RefusesAStringPastTheLimit) {
  StringSet set;
  set.add(std::u32string(longest_string, U'a'));
  EXPECT_THROW(set.add(std::u32string(longest_string + 1, U'a')), InputError);
}

}  // namespace
}  // namespace metrikos::strings
