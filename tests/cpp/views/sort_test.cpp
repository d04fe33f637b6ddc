#include "metrikos/core/sort.hpp"

#include <algorithm>
#include <numeric>

#include "property.hpp"

namespace metrikos {
namespace {

TEST(Sort, OrdersByTheChosenBitsAndKeepsTiesInOrder) {
  for_all_seeds([](auto& random) {
    const ExecutionSpace space;
    const auto bits = one_of<Range>(random, {{0, 64}, {0, 5}, {20, 43}});
    const auto key_of = [&](std::uint64_t key) { return key << (64 - bits.end) >> (64 - bits.size()); };
    std::vector<std::uint64_t> keys(one_of(random, {0, 1, 31, 257, 2100}));
    for (std::uint64_t& key : keys) key = random() % 4 == 0 ? 7 : random();
    std::vector<std::uint32_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    const View<std::uint64_t> sorted = upload(space, "keys", keys);
    const View<std::uint32_t> values = upload(space, "values", order);
    Workspace workspace;
    simt::sort_by_key(space, workspace, sorted, values, bits);
    std::stable_sort(order.begin(), order.end(),
                     [&](auto i, auto j) { return key_of(keys[i]) < key_of(keys[j]); });
    ASSERT_EQ(download(space, values), order);
    const std::vector<std::uint64_t> got = download(space, sorted);
    for (std::size_t k = 0; k < keys.size(); ++k) ASSERT_EQ(got[k], keys[order[k]]);
  });
}

}  // namespace
}  // namespace metrikos
