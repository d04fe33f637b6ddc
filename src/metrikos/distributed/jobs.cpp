#include "metrikos/distributed/jobs.hpp"

#include <cmath>
#include <queue>
#include <set>

#include "metrikos/core/dry_run.hpp"
#include "metrikos/core/error.hpp"

namespace metrikos::distributed {
namespace {

double speed_of(Index ranks) {
  constexpr double loss_per_doubling = 0.1;  // to halos, collectives and imbalance
  const auto size = static_cast<double>(ranks);
  return size / (1 + loss_per_doubling * std::log2(size));
}

/// Shares the first `shared` jobs of `order`, and gives each later one to the group that is free first. Returns
/// the expected time too.
std::pair<double, Deal> deal_in_order(const std::vector<double>& costs, const std::vector<Index>& order,
                                      Index shared, Index groups, int ranks) {
  Deal deal{{order.begin(), order.begin() + shared}, std::vector<std::vector<Index>>(groups)};
  double together = 0, longest = 0;
  for (const Index job : deal.shared) together += costs[job] / speed_of(ranks);
  using Busy = std::pair<double, Index>;
  std::priority_queue<Busy, std::vector<Busy>, std::greater<>> busy_until;
  for (Index group = 0; group < groups; ++group) busy_until.emplace(0, group);
  for (auto job = order.begin() + shared; job != order.end(); ++job) {
    auto [time, group] = busy_until.top();
    busy_until.pop();
    time += costs[*job] / speed_of(even_part(ranks, group, groups).size());
    longest = greater(longest, time);
    deal.of_group[group].push_back(*job);
    busy_until.emplace(time, group);
  }
  return {together + longest, std::move(deal)};
}

}  // namespace

int Deal::group_of(int rank, int ranks) const {
  int group = 0;
  while (even_part(ranks, group, static_cast<Index>(of_group.size())).end <= rank) ++group;
  return group;
}

Deal deal_out(const std::vector<double>& costs, int ranks, int least_group) {
  const auto jobs = static_cast<Index>(costs.size());
  std::vector<Index> order(jobs);
  std::iota(order.begin(), order.end(), 0);
  std::pair<double, Deal> best = deal_in_order(costs, order, jobs, 0, ranks);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return costs[a] > costs[b]; });
  for (Index groups = lesser<Index>(jobs, ranks / least_group); groups > 1; groups = groups * 3 / 4) {
    std::set<Index> choices = {0, jobs % groups};
    for (Index shared = 1; shared < groups; shared *= 2) choices.insert(shared);
    for (const Index shared : choices) {
      std::pair<double, Deal> next = deal_in_order(costs, order, shared, groups, ranks);
      if (next.first < best.first) best = std::move(next);
    }
  }
  return best.second;
}

void run_dealt_jobs(const Communicator& comm, const Communicator& group, const Deal& deal,
                    const std::function<void(Index job)>& body) {
  const Communicator signals(comm, 0);
  const auto is_told_to_stop = [&] {
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, signals.handle(), &found, MPI_STATUS_IGNORE);
    return found != 0;
  };
  std::exception_ptr failure;
  try {
    const std::vector<Index>& jobs = deal.of_group[deal.group_of(comm.rank(), comm.size())];
    DryRun::for_each(group, static_cast<Index>(jobs.size()), [&](Index k) {
      if (!group.decide_on_root(is_told_to_stop)) body(jobs[k]);
    });
  } catch (const InputError&) {
    failure = std::current_exception();
  }
  const auto groups = static_cast<Index>(deal.of_group.size());
  const char has_failed = failure && group.is_root() ? 1 : 0;
  std::vector<char> signal_from(comm.size());
  Transfers transfers(signals.handle());
  for (Index other = 0; has_failed != 0 && other < groups; ++other)
    transfers.send(&has_failed, 1, static_cast<int>(even_part(comm.size(), other, groups).begin));
  const std::vector<char> failed = comm.all_gather(has_failed);
  for (int rank = 0; group.is_root() && rank < comm.size(); ++rank)
    transfers.receive(&signal_from[rank], failed[rank], rank);
  transfers.wait();
  comm.rethrow_together(failure);
}

}  // namespace metrikos::distributed
