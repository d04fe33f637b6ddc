#include "metrikos/distributed/jobs.hpp"

#include <gtest/gtest.h>

namespace metrikos::distributed {
namespace {

using Jobs = std::vector<Index>;

TEST(Jobs, UnequalOnesAreBalanced) {
  const Deal deal = deal_out({1, 4, 1, 1, 1}, 2);
  EXPECT_EQ(deal.shared, Jobs{});
  EXPECT_EQ(deal.of_group, (std::vector<Jobs>{{1}, {0, 2, 3, 4}}));
}

TEST(Jobs, OneThatWouldLeaveRanksIdleIsShared) {
  EXPECT_EQ(deal_out({1, 1, 1}, 2).shared.size(), 1U);
  EXPECT_EQ(deal_out({1, 1, 100, 1, 1}, 4).shared, Jobs{2});
  EXPECT_EQ(deal_out({1}, 64).shared, Jobs{0});
}

TEST(Jobs, GroupsUseEveryRankAndAreLargeEnough) {
  const Deal few = deal_out({1, 1, 1, 1}, 64);
  ASSERT_EQ(few.of_group.size(), 4U);
  for (int rank = 0; rank < 64; ++rank) EXPECT_EQ(few.group_of(rank, 64), rank / 16);
  EXPECT_EQ(deal_out(std::vector<double>(96, 1), 64, 8).of_group.size(), 8U);
}

}  // namespace
}  // namespace metrikos::distributed
