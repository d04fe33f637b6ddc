#include "metrikos/checkpoint/items.hpp"

#include "metrikos/checkpoint/pace.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos::checkpoint {

void for_each_item(Checkpoint& checkpoint, const Ranks& ranks, Range items, const ItemWork& work) {
  constexpr double least_gain = 1.02;
  double shared_seconds = 0, alone_seconds = infinity;  // of one item
  Pace each_rank(1);
  for (Index next = items.begin; next < items.end;) {
    const Index left = items.end - next;
    const double shared_round = shared_seconds * static_cast<double>(lesser<Index>(left, ranks.size()));
    const bool deals =
        work.deal &&
        (alone_seconds < checkpoint.step_seconds() ||
         (alone_seconds < checkpoint.every_seconds() / 2 && least_gain * alone_seconds < shared_round));
    const Index count = deals ? lesser(left, each_rank.size() * ranks.size()) : 1;
    const double stepped_before = checkpoint.stepped_seconds();
    const Stopwatch working;
    if (const Range own = ranks.share(count); deals) {
      work.deal({next + own.begin, next + own.end});
    } else {
      work.share(next);
    }
    const double seconds = ranks.all_max(working.seconds());
    const bool was_whole = next > items.begin || !checkpoint.is_resumed();
    next += count;
    if (next == items.end) return;
    const Stopwatch keeping;
    work.keep(next);
    const double keeping_seconds = ranks.all_max(keeping.seconds());
    checkpoint.stop_if_requested();
    if (deals) {
      alone_seconds = seconds / static_cast<double>(ceil_div(count, ranks.size()));
      each_rank.adapt(seconds, greater(checkpoint.step_seconds(), work_per_keep * keeping_seconds));
    } else if (was_whole) {  // only the steps were divided among the ranks
      shared_seconds = seconds;
      alone_seconds = seconds + (ranks.size() - 1) * (checkpoint.stepped_seconds() - stepped_before);
    }
  }
}

}  // namespace metrikos::checkpoint
