// A loop over independent items, such as frames or catalogues, under a checkpoint.
#pragma once

#include "metrikos/checkpoint/checkpoint.hpp"

namespace metrikos::checkpoint {

/// Each is collective.
struct ItemWork {
  /// All ranks do one item, in steps that the checkpoint keeps.
  std::function<void(Index item)> share;
  /// This rank does these items alone, with no checkpoint. It may be empty, if ranks cannot do that.
  std::function<void(Range own)> deal;
  /// Keeps the state in the loop's slot, with all items before `next` done.
  std::function<void(Index next)> keep;
};

/// Collective. The first item is shared, so that every run advances. Later ones are dealt out in rounds if that
/// is faster, and if a round takes well under the time between saves. Nothing is kept after the last item.
void for_each_item(Checkpoint& checkpoint, const Ranks& ranks, Range items, const ItemWork& work);

}  // namespace metrikos::checkpoint
