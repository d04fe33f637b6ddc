// Chooses between the exchange of signatures and the grid, from a sample that all ranks share.
#pragma once

#include "metrikos/distributed/rank_grid.hpp"
#include "metrikos/strings/engine.hpp"
#include "metrikos/strings/search/bags.hpp"

namespace metrikos::distributed {

struct ExchangePlan {
  int signatures;  ///< for each column
  strings::search::BagMaker maker;
};

/// Collective, with the same result on every rank. Nothing if the grid is faster, or the index does not serve
/// the selection. Adds the time that it spends computing to `seconds`.
std::optional<ExchangePlan> plan_exchange(const RankGrid& grid, const ExecutionSpace& space,
                                          const strings::Scoring& scoring, const strings::Operands& own,
                                          const strings::Selection& selection, double& seconds);

}  // namespace metrikos::distributed
