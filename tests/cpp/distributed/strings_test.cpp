#include "metrikos/distributed/strings.hpp"

#include <algorithm>
#include <tuple>

#include "metrikos/distributed/groups.hpp"
#include "property.hpp"
#include "views/caller.hpp"

namespace metrikos {
namespace {

using List = std::vector<std::string>;
using Scores = Kokkos::View<double**, Kokkos::LayoutRight, MemorySpace>;

List random_list(std::mt19937_64& random, int size) {
  List list(size);
  for (std::string& text : list) {
    for (int left = one_of(random, {0, 3, 4, 5, 6, 40, 140}); left > 0; --left)
      text += one_of(random, {"a", "b", "é", "京"});
  }
  return list;
}

/// Every rank draws the same cuts. Shares are often empty.
Range random_share(std::mt19937_64& random, const Communicator& comm, const List& list) {
  const auto size = static_cast<Index>(list.size());
  std::vector<Index> cuts = {size, 0};
  while (static_cast<int>(cuts.size()) <= comm.size())
    cuts.push_back(one_of(random, {static_cast<Index>(random() % (size + 1)), cuts.back()}));
  std::sort(cuts.begin(), cuts.end());
  return {cuts[comm.rank()], cuts[comm.rank() + 1]};
}

List part_of(const List& list, Range own) { return {list.begin() + own.begin, list.begin() + own.end}; }

auto in_rows(const std::vector<Match>& matches, Range rows) {
  std::vector<std::tuple<Index, Index, double>> kept;
  for (const Match& match : matches) {
    if (match.i >= rows.begin && match.i < rows.end) kept.emplace_back(match.i, match.j, match.score);
  }
  return kept;
}

constexpr Range every_row = {0, 1000};

void check_shares(std::mt19937_64& random, const Communicator& comm) {
  const ExecutionSpace space;
  const List a = random_list(random, one_of(random, {0, 1, 3, 30})),
             b = random_list(random, one_of(random, {0, 2, 25}));
  const Range rows = random_share(random, comm, a);
  const List own_a = part_of(a, rows), own_b = part_of(b, random_share(random, comm, b));
  const auto n = static_cast<Index>(a.size()), m = static_cast<Index>(b.size());
  const View<double> whole = allocate<double>("test", n * greater(n, m)),
                     own = allocate<double>("test", n * greater(n, m));

  jaro_winkler(space, a, b, Scores(whole.data(), n, m));
  jaro_winkler(comm, space, own_a, own_b, Scores(own.data(), rows.size(), m));
  EXPECT_EQ(download(space, slice(own, {0, rows.size() * m})),
            download(space, slice(whole, {rows.begin * m, rows.end * m})));
  jaro(space, a, Scores(whole.data(), n, n));
  jaro(comm, space, own_a, Scores(own.data(), rows.size(), n));
  EXPECT_EQ(download(space, slice(own, {0, rows.size() * n})),
            download(space, slice(whole, {rows.begin * n, rows.end * n})));

  for (const MatchOptions& options : {MatchOptions{2}, MatchOptions{{}, 0.6}}) {
    EXPECT_EQ(in_rows(jaro_matches(comm, space, own_a, own_b, options), every_row),
              in_rows(jaro_matches(space, a, b, options), rows));
    EXPECT_EQ(in_rows(jaro_matches(comm, space, own_a, options), every_row),
              in_rows(jaro_matches(space, a, options), rows));
  }
}

TEST(Strings, AnySharesGiveTheValuesOfOneProcess) {
  const Communicator comm(MPI_COMM_WORLD);
  for_all_seeds([&](auto& random) { check_shares(random, comm); });
}

TEST(Strings, ExchangedSignaturesGiveWhatOneProcessScans) {
  using strings::Strategy;
  const Communicator comm(MPI_COMM_WORLD);
  const ExecutionSpace space;
  for_all_seeds([&](auto& random) {
    const List a = random_list(random, one_of(random, {0, 1, 50})),
               b = random_list(random, one_of(random, {2, 40}));
    const Range rows = random_share(random, comm, a), columns = random_share(random, comm, b);
    strings::Operands whole{detail::string_set(a, "a")}, own{detail::string_set(part_of(a, rows), "a")};
    if (random() % 2 == 0) {
      whole.b = detail::string_set(b, "b");
      own.b = detail::string_set(part_of(b, columns), "b");
    }
    const strings::Scoring scoring(
        one_of(random, {strings::Metric::levenshtein, strings::Metric::indel, strings::Metric::osa}), {},
        random() % 2 == 0);
    auto selection =
        one_of<strings::Selection>(random, {{{}, {}, 1}, {{}, {}, 2}, {{}, 0.75}, {2, {}, 3}, {2}});
    selection.strategy = Strategy::scan;
    strings::Scorer scorer(space, scoring, whole);
    const std::vector<Match> wanted = scorer.matches({0, scorer.rows()}, selection).value();
    selection.strategy = one_of(random, {Strategy::index, Strategy::index, Strategy::filter});
    distributed::StringGrid grid(comm, space, scoring, own);
    std::vector<Match> got;
    distributed::list_matches(comm, grid, selection, {7, 30, 100}, [&](const std::vector<Match>& found, Index) {
      got.insert(got.end(), found.begin(), found.end());
    });
    EXPECT_EQ(in_rows(got, every_row), in_rows(wanted, rows));
  });
}

TEST(Strings, GroupsJoinTheMatchesOfAllRanks) {
  const Communicator comm(MPI_COMM_WORLD);
  for_all_seeds([&](auto& random) {
    std::vector<Match> all(random() % 60), own;
    for (Match& match : all) {
      match = {static_cast<Index>(random() % 50), static_cast<Index>(random() % 50), 1};
      if (static_cast<int>(random() % comm.size()) == comm.rank()) own.push_back(match);
    }
    EXPECT_EQ(groups(comm, own, 50), groups(all, 50));
  });
  EXPECT_THROW(groups(comm, std::vector<Match>(comm.is_root() ? 1 : 0, {0, 9, 1}), 5), InputError);
}

TEST(Strings, SubCommunicatorsWorkApart) {
  const int rank = Communicator(MPI_COMM_WORLD).rank();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  const Communicator comm(half);
  std::mt19937_64 random(rank % 2);
  for (int k = 0; k < 4 + rank % 2; ++k) check_shares(random, comm);
  MPI_Comm_free(&half);
}

TEST(Strings, BadInputOnOneRankIsAnErrorOnAll) {
  const Communicator comm(MPI_COMM_WORLD);
  const ExecutionSpace space;
  const bool last = comm.rank() == comm.size() - 1;
  try {
    jaro_matches(comm, space, {"a"}, {"b", last ? "\xff" : "c"}, {1});
    FAIL();
  } catch (const InputError& error) {
    EXPECT_EQ(error.what(), "b on rank " + std::to_string(comm.size() - 1) +
                                ": the string at index 1 is not UTF-8 at byte 0");
  }
  EXPECT_THROW(jaro(comm, space, {"a"}, Scores("test", last ? 2 : 1, comm.size())), InputError);
  EXPECT_THROW(jaro_matches(comm, space, {"a"}, {0}), InputError);
}

TEST(Strings, AMissingStringStaysMissingOnOtherRanks) {
  const Communicator comm(MPI_COMM_WORLD);
  strings::StringSet own;
  own.add_missing();
  own.add(U"");
  const std::vector<Match> found = jaro_matches(comm, ExecutionSpace(), own, own, {{}, 0});
  ASSERT_EQ(static_cast<int>(found.size()), comm.size());
  for (const Match& match : found) EXPECT_TRUE(match.i == 2 * comm.rank() + 1 && match.j % 2 == 1);
}

TEST(Strings, RanksThatDisagreeAreRefused) {
  const Communicator comm(MPI_COMM_WORLD);
  if (comm.size() == 1) GTEST_SKIP() << "it needs two ranks";
  const ExecutionSpace space;
  const bool last = comm.rank() == comm.size() - 1;
  const List a = {"MARTHA", "MARHTA"};
  const MatchOptions best = {1};
  const std::string differ = "every rank must pass the same metric, number of lists and options";
  EXPECT_EQ(refusal([&] { jaro_matches(comm, space, a, {last ? 1 : 2}); }), differ);
  EXPECT_EQ(refusal([&] { jaro_matches(comm, space, a, last ? MatchOptions{1, 0.0} : best); }), differ);
  EXPECT_EQ(refusal([&] { last ? jaro_matches(comm, space, a, a, best) : jaro_matches(comm, space, a, best); }),
            differ);
  EXPECT_EQ(
      refusal([&] { last ? jaro_winkler_matches(comm, space, a, best) : jaro_matches(comm, space, a, best); }),
      differ);
}

TEST(Strings, SmallRoundsKeepToTheirLimitsAndJoinToTheWhole) {
  const Communicator comm(MPI_COMM_WORLD);
  const ExecutionSpace space;
  std::mt19937_64 random(1);
  const List a = random_list(random, 40);
  strings::Scorer scorer(space, strings::Metric::jaro, detail::string_set(a, "a"));
  double seconds = 0;

  const View<double> whole = allocate<double>("test", 1600), room = allocate<double>("test", 120);
  scorer.matrix({0, 40}, whole);
  std::vector<double> scores;
  const strings::StringSet share = detail::string_set(part_of(a, random_share(random, comm, a)), "a");
  distributed::score_matrix<double>(
      comm, space, strings::Metric::jaro, share, {}, 3, room,
      [&](Range own, Index) {
        for (const double score : comm.all_concatenate(download(space, slice(room, {0, own.size() * 40}))))
          scores.push_back(score);
      },
      seconds);
  EXPECT_EQ(scores, download(space, whole));

  std::vector<Match> matches;
  const strings::StringSet own = comm.is_root() ? detail::string_set(a, "a") : strings::StringSet();
  distributed::StringGrid grid(comm, space, strings::Metric::jaro, {own});
  Index rows_before = 0;
  distributed::list_matches(comm, grid, {{}, 0.3}, {8, 16, 20},
                            [&](const std::vector<Match>& found, Index rows_done) {
                              EXPECT_TRUE(found.size() <= 20 || rows_done == rows_before + 1);
                              rows_before = rows_done;
                              for (const Match& match : comm.all_concatenate(found)) matches.push_back(match);
                            });
  EXPECT_EQ(in_rows(matches, every_row), in_rows(jaro_matches(space, a, {{}, 0.3}), every_row));
}

}  // namespace
}  // namespace metrikos
