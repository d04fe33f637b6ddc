// What messages cost: between pairs of hosts, and in collectives. The buffers are in host memory.
#include <algorithm>
#include <numeric>

#include "machine/pairing.hpp"
#include "machine/tests.hpp"
#include "metrikos/core/error.hpp"
#include "metrikos/core/memory_limit.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::suites {
namespace {

using namespace bench;

/// Short messages are repeated within a call, since ranks leave a barrier at slightly different times.
int repeats_for(Index bytes) { return static_cast<int>(std::clamp<Index>((Index{1} << 21) / bytes, 2, 32)); }

/// Never 0, which is what a cleared buffer holds.
char payload_byte(int from, int to = 0) { return static_cast<char>((from * 7 + to) % 127 + 1); }

/// A group whose cases give the number of wrong elements that they received.
Group network_group(const char* metric, const char* title, Index bytes) {
  Group group{metric, title, "bytes", Precision::f64, bytes};
  group.bytes = static_cast<double>(bytes);
  group.reference = {0};
  group.smallest = 1;
  group.repeats = repeats_for(bytes);
  return group;
}

Values on_all_ranks(Index wrong) { return {static_cast<double>(world().all_merge(wrong))}; }

/// `received` is cleared before each verified call.
template <class Buffer>
void measure_on_ranks(Harness& harness, Group group, Case timed, Buffer& received) {
  timed.poison = [&received] { std::fill(received.begin(), received.end(), 0); };
  group.cases.push_back(
      world().size() > 1 ? timed : absent_case(timed.variant, timed.implementation, "it needs two ranks"));
  harness.measure(group);
}

void require_buffers(double bytes, const char* key) {
  world().together([&] { require_memory_on_node(2 * bytes, distributed::placement().local_size, key); });
}

/// The first rank of each host or, if there is one host, every rank.
std::vector<int> ping_pong_ranks() {
  const std::vector<int> local_ranks = world().all_gather(distributed::placement().local_rank);
  const bool one_host = std::count(local_ranks.begin(), local_ranks.end(), 0) == 1;
  std::vector<int> ranks;
  for (int rank = 0; rank < world().size(); ++rank) {
    if (one_host || local_ranks[rank] == 0) ranks.push_back(rank);
  }
  return ranks;
}

/// This rank's side of the pairs. All pairs of one step run at once.
class PingPong {
 public:
  PingPong(Index bytes, Index pairings)
      : trips_(repeats_for(bytes)), sent_(bytes, payload_byte(world().rank())), received_(bytes) {
    const std::vector<int> ranks = ping_pong_ranks();
    const auto own = std::find(ranks.begin(), ranks.end(), world().rank());
    const int count = static_cast<int>(ranks.size());
    steps_ = static_cast<int>(lesser<Index>(pairings, pairing_steps(count)));
    for (int step = 0; step < steps_ && own != ranks.end(); ++step) {
      const int other = partner_in(static_cast<int>(Index{step} * pairing_steps(count) / steps_),
                                   static_cast<int>(own - ranks.begin()), count);
      if (other >= 0) totals_.push_back({world().rank(), ranks[other], 0});
    }
  }

  int messages() const { return 2 * trips_ * steps_; }

  std::vector<char>& received() { return received_; }

  /// Returns the mean time of one message.
  double run() {
    double sum = 0;
    for (Link& link : totals_) {
      received_.back() = 0;
      round_trip(link.second);  // untimed: it waits for the partner, and opens the connection
      const Stopwatch watch;
      for (int trip = 0; trip < trips_; ++trip) round_trip(link.second);
      const double seconds = watch.seconds() / (2 * trips_);
      link.seconds += seconds;
      sum += seconds;
      wrong_ += received_.back() == payload_byte(link.second) ? 0 : 1;
    }
    ++calls_;
    return totals_.empty() ? 0 : sum / static_cast<double>(totals_.size());
  }

  /// The last byte from each partner is checked as it comes, and here the whole of the last message.
  Index wrong() const {
    if (totals_.empty()) return 0;
    const auto right = std::count(received_.begin(), received_.end(), payload_byte(totals_.back().second));
    return wrong_ + static_cast<Index>(received_.size()) - right;
  }

  std::vector<Link> links() const {
    std::vector<Link> own;
    for (const Link& link : totals_) {
      if (link.first < link.second) own.push_back({link.first, link.second, link.seconds / calls_});
    }
    return world().gather(own);
  }

 private:
  void round_trip(int partner) {
    const int bytes = static_cast<int>(sent_.size());
    const auto send = [&] { MPI_Send(sent_.data(), bytes, MPI_BYTE, partner, tag, world().handle()); };
    if (world().rank() < partner) send();
    MPI_Recv(received_.data(), bytes, MPI_BYTE, partner, tag, world().handle(), MPI_STATUS_IGNORE);
    if (world().rank() > partner) send();
  }

  static constexpr int tag = 32000;
  int trips_, steps_ = 0;
  std::vector<char> sent_, received_;
  std::vector<Link> totals_;
  Index wrong_ = 0;
  double calls_ = 0;
};

}  // namespace

void measure_ping_pong(Harness& harness, Index bytes) {
  require_buffers(static_cast<double>(bytes), "machine.message_bytes");
  PingPong pairs(bytes, harness.counts("pairings")[0]);
  Group group = network_group("ping-pong", "One message", bytes);
  group.repeats = pairs.messages();
  Case timed{"tuned", "MPI_Send, in pairs",
             [&](Phases& phases) { phases.own_clock = pairs.run() * pairs.messages(); },
             [&] { return on_all_ranks(pairs.wrong()); }};
  timed.links = [&] { return pairs.links(); };
  measure_on_ranks(harness, group, timed, pairs.received());
}

void measure_all_reduce(Harness& harness, Index bytes) {
  require_buffers(static_cast<double>(bytes), "machine.message_bytes");
  Group group = network_group("all-reduce", "All-reduce", bytes);
  group.even_work = false;
  const auto count = static_cast<int>(ceil_div(bytes, Index{8}));
  Values terms(count), sums(count);
  std::iota(terms.begin(), terms.end(), world().rank() + 1.0);
  const auto run = [&](Phases& phases) {
    const Timed timed(phases.communication);
    for (int k = 0; k < repeats_for(bytes); ++k)
      MPI_Allreduce(terms.data(), sums.data(), count, MPI_DOUBLE, MPI_SUM, world().handle());
  };
  const auto value = [&] {
    const double ranks = world().size();
    Index wrong = 0;
    for (int i = 0; i < count; ++i) wrong += sums[i] == ranks * (i + (ranks + 1) / 2) ? 0 : 1;
    return on_all_ranks(wrong);
  };
  measure_on_ranks(harness, group, {"tuned", "MPI_Allreduce", run, value}, sums);
}

void measure_all_to_all(Harness& harness, Index bytes) {
  const int ranks = world().size(), rank = world().rank(), each = static_cast<int>(bytes);
  require_buffers(static_cast<double>(bytes) * ranks, "machine.all_to_all_bytes");
  Group group = network_group("all-to-all", "All-to-all", bytes);
  group.even_work = false;
  group.bytes *= ranks * (ranks - 1.0);
  group.repeats = repeats_for(bytes * ranks);
  std::vector<char> sent(bytes * ranks), received(bytes * ranks);
  for (int to = 0; to < ranks; ++to) std::fill_n(sent.begin() + to * bytes, bytes, payload_byte(rank, to));
  const auto run = [&, repeats = group.repeats](Phases& phases) {
    const Timed timed(phases.communication);
    for (int k = 0; k < repeats; ++k)
      MPI_Alltoall(sent.data(), each, MPI_BYTE, received.data(), each, MPI_BYTE, world().handle());
  };
  const auto value = [&] {
    Index wrong = 0;
    for (int from = 0; from < ranks; ++from) {
      const auto first = received.begin() + from * bytes;
      wrong += bytes - std::count(first, first + bytes, payload_byte(from, rank));
    }
    return on_all_ranks(wrong);
  };
  measure_on_ranks(harness, group, {"tuned", "MPI_Alltoall", run, value}, received);
}

void measure_swaps(Harness& harness, Index bytes) {
  constexpr int swaps = 21;
  const int last = world().size() - 1, partner = world().rank() == 0 ? last : world().rank() == last ? 0 : -1;
  Group group{"message", "21 swaps of a message", "bytes", Precision::f64, bytes};
  group.even_work = false;
  group.items = swaps;
  group.bytes = group.items * static_cast<double>(bytes);
  group.reference = {static_cast<double>(last % 100 + 1)};
  std::vector<char> held(bytes), received(bytes);
  const auto exchange = [&](Phases&) {
    held.back() = static_cast<char>(world().rank() % 100 + 1);
    for (int k = 0; k < swaps && partner >= 0; ++k) {
      world().exchange(held.data(), received.data(), static_cast<int>(bytes), partner);
      held.swap(received);
    }
    return held.back();
  };
  measure_on_ranks(harness, group, scalar_case("tuned", "MPI_Sendrecv", 0, exchange), received);
}

}  // namespace metrikos::suites
