#include <list>

#include "each_isa.hpp"
#include "metrikos/strings.hpp"
#include "strings/reference.hpp"
#include "views/activity.hpp"
#include "views/caller.hpp"

namespace metrikos {
namespace {

METRIKOS_ON_EACH_ISA(StringCalls);

class StringCallsOnADevice : public EachIsa {};
INSTANTIATE_TEST_SUITE_P(Isa, StringCallsOnADevice, testing::Values("simt"));

using Rows = Kokkos::View<double**, Kokkos::LayoutRight, MemorySpace>;
using Columns = Kokkos::View<float**, Kokkos::LayoutLeft, MemorySpace>;
using Found = std::vector<std::pair<Index, Index>>;

Found pairs_of(const std::vector<Match>& matches) {
  Found pairs;
  for (const Match& match : matches) pairs.emplace_back(match.i, match.j);
  return pairs;
}

TEST_P(StringCalls, FoldingIgnoresCaseAndComposition) {
  const ExecutionSpace space;
  const std::vector<std::string> a = {"Straße", "Zoe\u0308"}, b = {"ZOË", "STRASSE"};
  MatchOptions options;
  options.min_score = 1;
  EXPECT_EQ(pairs_of(jaro_matches(space, a, b, options)), Found());
  EXPECT_EQ(pairs_of(jaro_matches(space, a, StringIndex(space, b, true), options)), (Found{{0, 1}, {1, 0}}));
  options.fold = true;
  EXPECT_EQ(pairs_of(jaro_matches(space, a, b, options)), (Found{{0, 1}, {1, 0}}));
}

TEST_P(StringCalls, FillAnyLayoutFromAnyRangeOfUtf8) {
  const ExecutionSpace space;
  const std::vector<std::string> a = {"Zoë", "東京都"};
  const std::list<std::string_view> b = {"Zoe", "東京", "Zoë\U0001F600"};
  const std::u32string decoded_a[] = {U"Zoë", U"東京都"}, decoded_b[] = {U"Zoe", U"東京", U"Zoë\U0001F600"};
  const View<double> wide = upload(space, "test", std::vector<double>(10, -1));
  const View<float> narrow = allocate<float>("test", 6);
  jaro(space, a, b, Kokkos::subview(Rows(wide.data(), 2, 5), Kokkos::ALL, std::make_pair(1, 4)));
  jaro_winkler(space, a, b, Columns(narrow.data(), 2, 3));
  const std::vector<double> plain = download(space, wide);
  const std::vector<float> boosted = download(space, narrow);
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(plain[5 * i] + plain[5 * i + 4], -2);
    for (int j = 0; j < 3; ++j) {
      EXPECT_EQ(plain[5 * i + 1 + j], suites::reference_jaro(decoded_a[i], decoded_b[j], 0));
      EXPECT_NEAR(boosted[2 * j + i], suites::reference_jaro(decoded_a[i], decoded_b[j], 0.1), 1e-6);
    }
  }
}

TEST_P(StringCalls, ANullPointerIsAMissingString) {
  const std::vector<const char*> a = {nullptr, "ab", nullptr, "ab"};
  EXPECT_EQ(pairs_of(jaro_matches(ExecutionSpace(), a, {{}, 0.1})), (Found{{1, 3}}));
}

TEST_P(StringCalls, TakeOneListOrEmptyOnes) {
  const ExecutionSpace space;
  const View<double> scores = allocate<double>("test", 4);
  jaro(space, {"ab", "cd"}, Rows(scores.data(), 2, 2));
  EXPECT_EQ(download(space, scores), std::vector<double>({1, 0, 0, 1}));
  const char* const names[] = {"martha", "zed", "marhta"};
  EXPECT_EQ(pairs_of(jaro_matches(space, names, {{}, 0.9})), Found({{0, 2}}));
  EXPECT_EQ(pairs_of(jaro_winkler_matches(space, names, {1})), Found({{0, 2}, {1, 0}, {2, 0}}));
  EXPECT_EQ(pairs_of(jaro_matches(space, {"ted"}, names, {1})), Found({{0, 1}}));
  const std::vector<std::string> none;
  EXPECT_TRUE(jaro_matches(space, none, names, {1}).empty());
  EXPECT_TRUE(jaro_matches(space, names, none, {1}).empty());
  EXPECT_TRUE(jaro_matches(space, {"alone"}, {1}).empty());
  jaro(space, names, none, Rows(scores.data(), 3, 0));
}

TEST(StringErrors, NameTheListAndTheIndexOfBadUtf8) {
  // A stray continuation, a cut sequence, a bad continuation, overlong forms, a surrogate, and past U+10FFFF.
  for (const char* bad : {"\x80", "\xe6\x9d", "\xc3(", "\xc0\xaf", "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf",
                          "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff"}) {
    EXPECT_EQ(refusal([&] {
                jaro_matches(ExecutionSpace(), {"a"}, {"b", "é" + std::string(bad)}, {1});
              }),
              "b: the string at index 1 is not UTF-8 at byte 2");
  }
  strings::StringSet decoded, given;
  decoded.add_utf8("\x7f\xc2\x80\xe0\xa0\x80\xed\x9f\xbf\xee\x80\x80\xf0\x90\x80\x80\xf4\x8f\xbf\xbf");
  given.add(std::u32string{0x7f, 0x80, 0x800, 0xd7ff, 0xe000, 0x10000, 0x10ffff});
  EXPECT_EQ(decoded.letters(), given.letters());
}

TEST(StringErrors, RefuseBadRangesAndOutputs) {
  const ExecutionSpace space;
  const View<double> scores = allocate<double>("test", 5);
  EXPECT_THROW(jaro(space, {"a", "b"}, {"c"}, Rows(scores.data(), 1, 2)), InputError);
  EXPECT_THROW(jaro_matches(space, {"a"}, {0}), InputError);
  strings::Scorer scorer(space, strings::Metric::jaro,
                         detail::string_set(detail::BracedStrings{"a", "b", "c"}, "a"));
  EXPECT_EQ(refusal([&] {
              scorer.matrix({0, 2}, scores);
            }),
            "the output has room for 5 scores, but 2 rows of 3 need 6");
  EXPECT_NO_THROW(scorer.matrix({2, 3}, scores));
  for (const Range rows : {Range{-1, 0}, Range{2, 1}, Range{3, 4}}) {
    EXPECT_THROW(scorer.matrix(rows, scores), InputError);
    EXPECT_THROW(scorer.matches(rows, {1}), InputError);
  }
}

std::vector<std::string> numbers(int count) {
  std::vector<std::string> list(count);
  for (int k = 0; k < count; ++k) list[k] = std::to_string(10007 * k % 100003);
  return list;
}

TEST_P(StringCalls, TakeAnIndexBlocksAndAlignedLists) {
  const ExecutionSpace space;
  const std::vector<std::string> names = {"abcd", "abdc", "abcd", "wxyz"};
  const StringIndex index(space, names);
  const View<double> scores = allocate<double>("test", 4);
  osa(space, {"abcé"}, index, Kokkos::View<double**, Kokkos::LayoutRight, MemorySpace>(scores.data(), 1, 4));
  EXPECT_EQ(download(space, scores), (std::vector<double>{0.75, 0.5, 0.75, 0}));
  MatchOptions options{1};
  EXPECT_EQ(levenshtein_matches(space, {"abcd"}, index, options).at(0).j, 0);
  options.block = keys({"7"});
  options.block2 = keys(std::vector{5, 7, 5, 7});
  EXPECT_EQ(levenshtein_matches(space, {"abcd"}, index, options).at(0).j, 1);
  EXPECT_EQ(refusal([&] { indel_matches(space, names, names, options); }),
            "the block has 1 keys, but a has 4 strings");
  MatchOptions by_two;
  by_two.fold = true;
  by_two.block = keys(std::vector{1, 11, 1, 1, 2, 2}, {"1É", "é", "1é", "x", "", ""});
  const std::vector<Match> met = osa_matches(space, std::vector<std::string>(6, "a"), by_two);
  ASSERT_EQ(met.size(), 1U);
  EXPECT_EQ(met[0].j, 2);
  EXPECT_EQ(indel_aligned(space, {"ab", ""}, {"ba", ""}), (std::vector<double>{0.5, 1}));
  EXPECT_EQ(jaro_winkler_aligned(space, {"abcdx"}, {"abcdy"}, {nullptr, 0.25}), std::vector<double>{1});
  EXPECT_EQ(refusal([&] {
              jaro_aligned(space, names, names, {nullptr, 0.2});
            }),
            "only Jaro-Winkler has a prefix weight");
}

TEST(StringGroups, EachRowGetsTheFirstThatItIsConnectedWith) {
  const std::vector<Index> wanted = {0, 1, 0, 1, 0};
  EXPECT_EQ(groups(osa_matches(ExecutionSpace(), {"abcd", "wx", "abee", "wx", "abce"}, {{}, 0.7}), 5), wanted);
  EXPECT_EQ(groups({4, 3, 4}, std::vector{2, 1, 0}, 5), wanted);
  EXPECT_EQ(refusal([] { groups({0}, {5}, 5); }), "the pair (0, 5) is not within a list of 5 rows");
  EXPECT_THROW(groups({0}, {1, 2}, 5), InputError);
}

TEST_P(StringCalls, ARepeatWithAWorkspaceAllocatesNothing) {
  const ExecutionSpace space;
  std::vector<std::string> a = numbers(2);
  a.emplace_back(130, '1');
  const std::vector<std::string> b = numbers(30);
  const View<float> scores = allocate<float>("test", 90);
  Workspace workspace;
  const auto calls = [&] {
    jaro(space, a, b, Columns(scores.data(), 3, 30), {&workspace});
    jaro_matches(space, a, b, {2, {}, &workspace});
    jaro_matches(space, a, {{}, 0.5, &workspace});
  };
  EXPECT_FALSE(activity_of(calls).allocations.empty());
  EXPECT_EQ(activity_of(calls).allocations, std::vector<std::string>());
}

TEST_P(StringCallsOnADevice, SearchOnceAndCopyOnlyTheResult) {
  const ExecutionSpace space;
  for (const int columns : {50, 600}) {
    strings::Scorer scorer(space, strings::Metric::jaro, detail::string_set(numbers(3), "a"),
                           detail::string_set(numbers(columns), "b"));
    const View<float> scores = allocate<float>("test", Index{3} * columns);
    const Activity matrix = activity_of([&] { scorer.matrix({0, 3}, scores); });
    EXPECT_EQ(matrix.launches, std::vector<std::string>({"metrikos::strings::short_matrix"}));
    EXPECT_EQ(matrix.bytes_copied, 0U);
    // Kokkos itself enlarges a host's team scratch at the first launch that needs more.
    for (const std::string& label : matrix.allocations) EXPECT_NE(label.substr(0, 10), "metrikos::") << label;
    EXPECT_EQ(activity_of([&] { scorer.matrix({0, 3}, scores); }).allocations, std::vector<std::string>());
    for (const strings::Selection& selection : {strings::Selection{1}, {40}, {{}, 0.6}}) {
      std::size_t found = 0;
      const Activity list = activity_of([&] { found = scorer.matches({0, 3}, selection).value().size(); });
      EXPECT_EQ(std::count(list.launches.begin(), list.launches.end(), "metrikos::strings::short_search"), 1);
      EXPECT_LE(list.launches.size(), 8U);
      if (!on_gpu) continue;
      EXPECT_EQ(list.bytes_copied, found * sizeof(Match) + 24);  // and three counts
    }
  }
}

TEST_P(StringCalls, ARangeOfRowsIsThatPartOfTheWhole) {
  const ExecutionSpace space;
  std::vector<std::string> a = numbers(20);
  a[3] = a[9] = std::string(140, '7');
  strings::Scorer scorer(space, strings::Metric::jaro, detail::string_set(a, "a"));
  const View<double> whole = allocate<double>("test", 400), part = allocate<double>("test", 140);
  scorer.matrix({0, 20}, whole);
  scorer.matrix({5, 12}, part);
  EXPECT_EQ(download(space, part), download(space, slice(whole, {100, 240})));
  const Found all = pairs_of(scorer.matches({0, 20}, {2}).value());
  EXPECT_EQ(pairs_of(scorer.matches({5, 12}, {2}, 1000).value()), Found(all.begin() + 10, all.begin() + 24));
}

TEST_P(StringCalls, AListLongerThanExpectedIsWhole) {
  if (std::getenv("METRIKOS_TEST_TEAM") != nullptr) GTEST_SKIP() << "too many matches for the model of a GPU";
  const std::vector<std::string> a(300, "a"), b(500, "a");
  const std::vector<Match> found = jaro_matches(ExecutionSpace(), a, b, {{}, 0.5});
  ASSERT_EQ(found.size(), 150000U);
  for (Index k = 0; k < 150000; ++k) ASSERT_EQ(found[k].i * 500 + found[k].j, k);
}

}  // namespace
}  // namespace metrikos
