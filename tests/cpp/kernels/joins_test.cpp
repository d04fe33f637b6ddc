// Holds the filter and the index to the scan, which strings_test.cpp holds to the definitions.
#include <algorithm>
#include <tuple>

#include "each_isa.hpp"
#include "metrikos/arrays/calls.hpp"
#include "metrikos/strings/search/search.hpp"
#include "property.hpp"

namespace metrikos::strings::search {
namespace {

METRIKOS_ON_EACH_ISA(Joins);

using Texts = std::vector<std::u32string>;

/// Most strings are a few edits from an earlier one. Letters 1024 apart share a class, and 256 apart a prefix.
Texts related_texts(std::mt19937_64& random, std::size_t size, int alphabet, int longest) {
  const int spacing = one_of(random, {1, 1, 37, 256, 1024});
  const auto letter = [&] { return static_cast<char32_t>((U'a' + random() % alphabet * spacing) % 0x110000); };
  Texts texts;
  while (texts.size() < size) {
    std::u32string text(random() % 100 == 0 ? one_of(random, {64, 65, 129, 200}) : random() % (longest + 1), 0);
    std::generate(text.begin(), text.end(), letter);
    if (!texts.empty() && random() % 4 != 0) text = texts[random() % texts.size()];
    for (auto edits = random() % 4; edits > 0; --edits) {
      const std::size_t at = random() % (text.size() + 1),
                        kind = at + 1 < text.size() ? random() % 4 : random() % 3;
      kind == 3 ? std::swap(text[at], text[at + 1])
                : static_cast<void>(text.replace(at, kind > 0 ? 1 : 0, kind < 2 ? 1 : 0, letter()));
    }
    texts.push_back(text);
  }
  std::shuffle(texts.begin(), texts.end(), random);
  return texts;
}

StringSet set_with_gaps(std::mt19937_64& random, Texts::const_iterator begin, Texts::const_iterator end) {
  StringSet set;
  for (; begin != end; ++begin) random() % 50 == 0 ? set.add_missing() : set.add(*begin);
  return set;
}

arrays::StringJob random_join(std::mt19937_64& random, Metric metric, std::size_t size, std::size_t rows) {
  const Texts texts =
      related_texts(random, size, one_of(random, {2, 4, 26, 3000}), one_of(random, {4, 12, 24, 45}));
  arrays::StringJob job{metric, {set_with_gaps(random, texts.begin(), texts.begin() + rows)}};
  if (metric == Metric::jaro_winkler && random() % 2 == 0)
    job.scoring.prefix_weight = one_of(random, {0.0, 0.25, 0.7});
  job.scoring.distance = job.scoring.counts_edits() && random() % 3 == 0;
  if (rows < size) job.lists.b = set_with_gaps(random, texts.begin() + rows, texts.end());
  const auto keys_for = [&](const StringSet& set) {
    StringSet keys;
    for (Index k = 0; k < set.size(); ++k) keys.add_utf8(one_of(random, {"", "x", "x", "x", "x", "y", "z"}));
    return keys;
  };
  if (random() % 4 == 0) {
    job.lists.a_keys = keys_for(job.lists.a);
    if (job.lists.b) job.lists.b_keys = keys_for(*job.lists.b);
  } else if (job.lists.b && random() % 2 == 0) {
    job.lists.index = arrays::string_index(*std::exchange(job.lists.b, std::nullopt));
  }
  return job;
}

/// Mostly the score of some pair, which is the hardest.
Selection random_threshold(std::mt19937_64& random, arrays::StringJob job) {
  Selection selection;
  if (job.scoring.counts_edits() && random() % 2 == 0)
    selection.max_edits = one_of(random, {0, 1, 1, 2, 2, 3, 5, 9});
  if (selection.max_edits && random() % 4 != 0) return selection;
  job.scoring.distance = false;
  const std::vector<Match> best = arrays::string_matches(job, {3, {}, {}, Strategy::scan});
  selection.min_score = best.empty() || random() % 4 == 0 ? one_of(random, {0.0, 0.7, 0.8, 0.9, 0.95, 1.0})
                                                          : best[random() % best.size()].score;
  return selection;
}

void assert_as_scanned(const arrays::StringJob& job, Selection selection,
                       std::initializer_list<Strategy> strategies) {
  selection.strategy = Strategy::scan;
  const std::vector<Match> wanted = arrays::string_matches(job, selection);
  for (const Strategy strategy : strategies) {
    selection.strategy = strategy;
    const std::vector<Match> got = arrays::string_matches(job, selection);
    const auto fields = [](const Match& match) { return std::tie(match.i, match.j, match.score); };
    ASSERT_EQ(got.size(), wanted.size()) << "strategy " << static_cast<int>(strategy);
    const auto [x, y] = std::mismatch(got.begin(), got.end(), wanted.begin(),
                                      [&](const Match& p, const Match& q) { return fields(p) == fields(q); });
    if (x != got.end())
      FAIL() << testing::PrintToString(fields(*x)) << " for " << testing::PrintToString(fields(*y));
  }
}

TEST_P(Joins, TheFilterAndTheIndexListWhatTheScanDoes) {
  for_all_seeds([](auto& random) {
    const std::size_t size = on_model ? 24 : one_of(random, {2, 60, 120});
    const arrays::StringJob job = random_join(random, metrics.at(random() % metrics.size()).id, size,
                                              one_of(random, {size, size, size / 2, std::size_t{1}}));
    Selection selection = random() % 5 == 0 ? Selection{2} : random_threshold(random, job);
    if (random() % 4 == 0) selection.top_k = one_of(random, {1, 3, 1000});
    selection.signatures = one_of(random, {1, 3, 6, 10, most_signatures});
    assert_as_scanned(job, selection, {Strategy::filter, Strategy::split, Strategy::index});
  });
}

/// Several leaves for a length, long buckets, several threads' parts, and enough rows for top-k to take a
/// pilot.
TEST_P(Joins, LongListsGiveWhatTheScanDoesByAnyChoice) {
  if (on_model || (GetParam() != available_isas().front() && GetParam() != "simt"))
    GTEST_SKIP() << "it is long, so it runs once for each back end, and not on the model of a GPU";
  std::mt19937_64 random(test_setting("METRIKOS_TEST_SEED", 1));
  const bool is_slow = GetParam() == "simt" || GetParam() == "scalar";
  const Texts texts = related_texts(random, is_slow ? 1200 : 17000, 26, is_slow ? 3 : 14);
  const auto all = {Strategy::automatic, Strategy::filter, Strategy::split, Strategy::index};
  const StringSet columns = set_with_gaps(random, texts.begin(), texts.end());
  const StringSet rows = set_with_gaps(random, texts.begin(), texts.begin() + (is_slow ? 100 : 2200));
  assert_as_scanned({Metric::osa, {rows, columns}}, {{}, 0.75, 2}, all);
  assert_as_scanned({Metric::jaro_winkler, {rows}}, {{}, 0.9}, all);
  StringSet queries;
  for (int k = 0; k < 3; ++k) queries.add(texts[k] + U"e");
  assert_as_scanned({Metric::jaro_winkler, {queries, {}, arrays::string_index(columns)}}, {2}, all);
  assert_as_scanned({{Metric::levenshtein, {}, true}, {rows}}, {1}, all);
}

/// Notes which strategy a search chose, and finds nothing.
struct NotingBackend : Backend {
  NotingBackend() : Backend({}) {}

  Slowness slowness() const override { return {}; }
  Unordered filter(const Join&, const SortedList&, bool) override { return chose(Strategy::filter); }
  KeyedValues sign(const Signing&) override { return KeyedValues(); }
  Unordered probe(const Join&, const Signing&, const SignatureTable&) override {
    return chose(Strategy::index);
  }

  Unordered chose(Strategy strategy) {
    chosen = strategy;
    return MatchLists();
  }

  Strategy chosen = Strategy::automatic;
};

Strategy choice_for(Metric metric, const Selection& selection, Index size, int length, int alphabet) {
  std::mt19937_64 random(1);
  List list;
  std::u32string text(length, 0);
  for (Index k = 0; k < size; ++k) {
    for (char32_t& letter : text) letter = static_cast<char32_t>(U'a' + random() % alphabet);
    list.strings.add(text);
  }
  const PreparedList b(std::move(list));
  NotingBackend backend;
  const auto scan = [&](const auto&...) { return backend.chose(Strategy::scan); };
  matches({backend, scan, metric, b.list(), {0, size}, b, {selection, Pairs::upper, size, 0}, 1});
  return backend.chosen;
}

/// Long rows and short ones, few distinct scores and many, and rows far apart.
TEST(MatchOrder, IsThatOfAComparisonSort) {
  for_all_seeds([](auto& random) {
    const auto rows = one_of<Index>(random, {1, 7, 500, Index{1} << 40});
    const auto scores = one_of<Index>(random, {1, 3, 200, 1 << 30});
    const bool distances = random() % 2 == 0;
    std::vector<Match> got(one_of(random, {0, 30, 300, 2000}));
    Index j = 0;
    for (Match& match : got) {
      const double score = 1 / static_cast<double>(1 + random() % scores);
      match = {static_cast<Index>(random() % rows), j += 1 + static_cast<Index>(random() % 1000), score};
    }
    std::shuffle(got.begin(), got.end(), random);
    const auto fields = [&](const Match& match) {
      return std::tuple(match.i, distances ? match.score : -match.score, match.j);
    };
    std::vector<std::tuple<Index, double, Index>> wanted(got.size());
    std::transform(got.begin(), got.end(), wanted.begin(), fields);
    std::sort(wanted.begin(), wanted.end());
    keep_best(got, {}, distances);
    ASSERT_EQ(got.size(), wanted.size());
    for (std::size_t k = 0; k < got.size(); ++k) ASSERT_EQ(fields(got[k]), wanted[k]);
  });
}

TEST(JoinChoice, FollowsTheData) {
  EXPECT_EQ(choice_for(Metric::jaro, {{}, 0.9}, 100, 12, 26), Strategy::scan);
  EXPECT_EQ(choice_for(Metric::jaro, {{}, 0.9}, 30000, 12, 26), Strategy::filter);
  EXPECT_EQ(choice_for(Metric::jaro, {{}, 0.6}, 30000, 12, 26), Strategy::scan);
  // Any two strings of four letters share most of them.
  EXPECT_EQ(choice_for(Metric::jaro, {{}, 0.9}, 30000, 20, 4), Strategy::scan);
  EXPECT_EQ(choice_for(Metric::levenshtein, {{}, {}, 2}, 30000, 20, 4), Strategy::index);
  EXPECT_EQ(choice_for(Metric::levenshtein, {{}, 0.5}, 30000, 20, 4), Strategy::scan);
}

}  // namespace
}  // namespace metrikos::strings::search
