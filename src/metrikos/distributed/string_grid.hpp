// Distributes the pairs of two lists over a grid of ranks. A rank holds about 1 / sqrt(ranks) of each list.
#pragma once

#include "metrikos/distributed/rank_grid.hpp"
#include "metrikos/strings/scorer.hpp"

namespace metrikos::distributed {

class SignatureExchange;

/// One part of a cyclic distribution of a list, so that every part costs about the same however the list is
/// sorted. Each cycle starts at a random part, in case the list is periodic.
struct CyclicPart {
  int part, parts;

  static int part_of(Index index, int parts);
  /// The index in the whole list of this part's string `local`. It increases with `local`.
  Index index_of(Index local) const;
  /// How many of this part's strings come before `index`.
  Index count_below(Index index) const;
};

/// The rank in row r and column c of the grid scores part r of the first list against part c of the second.
/// Strings and matches move along the grid's rows and columns only. That divides work that grows with the
/// pairs evenly. Where an index makes it grow with the strings, a SignatureExchange takes the grid's place.
class StringGrid {
 public:
  /// Collective. The lists are the ranks' shares, of any size, joined in rank order. Keys travel with their
  /// strings, so each block is spread over all ranks, however large it is.
  StringGrid(const Communicator& comm, const ExecutionSpace& space, const strings::Scoring& scoring,
             strings::Operands own, Workspace* workspace = nullptr);
  ~StringGrid();

  // The lengths of the whole lists.
  Index rows() const { return starts_.back(); }
  Index columns() const { return columns_; }

  /// Collective. The selected pairs of these rows. Each rank gets those of the strings that it passed in, as
  /// one process would list them. All get nothing if the ranks would have to hold more than `capacity` in all.
  std::optional<std::vector<strings::Match>> matches(Range rows, const strings::Selection& selection,
                                                     Index capacity = std::numeric_limits<Index>::max());

  /// The time that this rank has spent preparing and scoring its own parts.
  double compute_seconds() const { return compute_seconds_; }

 private:
  void plan(const strings::Selection& selection);
  strings::Pairs pairs_for(const strings::Selection& selection) const;
  std::optional<std::vector<strings::Match>> score_parts(Range rows, const strings::Selection& selection,
                                                         Index capacity);
  std::vector<strings::Match> route_to_owners(std::vector<strings::Match> found,
                                              std::optional<Index> top_k) const;

  const Communicator& comm_;
  ExecutionSpace space_;
  strings::Scoring scoring_;
  Workspace* workspace_;
  strings::Operands own_;
  bool one_list_;
  std::vector<Index> starts_;  ///< each rank's first row, and then their end
  Index columns_;
  RankGrid grid_;
  std::optional<strings::Selection> planned_;  ///< what `exchange_` was made or declined for
  std::unique_ptr<SignatureExchange> exchange_;
  std::optional<strings::Scorer> scorer_;
  double compute_seconds_ = 0;
};

}  // namespace metrikos::distributed
