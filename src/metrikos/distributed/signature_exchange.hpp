// The index of the edit metrics over ranks. Each rank owns a share of the strings and a share of the hashes, so
// none holds all of either, and the work falls in proportion to the ranks.
#pragma once

#include "metrikos/distributed/rank_grid.hpp"
#include "metrikos/strings/engine.hpp"
#include "metrikos/strings/search/table.hpp"

namespace metrikos::distributed {

/// The signatures of the columns go to the ranks that own their hashes, and those of the rows follow. A
/// candidate goes from there to the owner of its column, and with that string to the owner of its row.
///
/// Every member is collective, and adds the time that it spends computing to `seconds`.
class SignatureExchange {
 public:
  /// Null if the grid's ranks would be faster each on its own parts of the lists. `own` is as for StringGrid.
  static std::unique_ptr<SignatureExchange> make_if_faster(const RankGrid& grid, const ExecutionSpace& space,
                                                           const strings::Scoring& scoring,
                                                           const strings::Operands& own,
                                                           const strings::Selection& selection,
                                                           double& seconds);

  /// The matches of those of these rows that this rank owns, in no order. All ranks get nothing if they would
  /// have to hold more than `capacity` in all.
  strings::Matches matches(Range rows, strings::Pairs pairs, Index capacity, double& seconds) const;

 private:
  /// The strings whose indices are this rank modulo the ranks.
  struct Share {
    strings::List list;
    strings::search::Lengths lengths;  ///< of the whole list
  };

  SignatureExchange(const RankGrid& grid, const ExecutionSpace& space, const strings::Scoring& scoring,
                    const strings::Selection& selection, strings::search::BagMaker maker);

  Share deal(const strings::StringSet& own) const;
  void build_table(const strings::search::Partitions& partitions, double& seconds);
  std::optional<Words> find_candidates(Range rows, strings::Pairs pairs, double& seconds) const;
  Words attach_columns(const Words& candidates) const;
  void verify(const Words& pairs, std::vector<strings::Match>& found) const;

  const Share& rows() const { return rows_ ? *rows_ : columns_; }
  std::uint32_t global_index(Index local) const;
  int owner_of(std::uint32_t index_or_hash) const;

  const RankGrid& grid_;
  ExecutionSpace space_;
  strings::Scoring scoring_;
  strings::Selection selection_;
  strings::search::BagMaker maker_;
  Share columns_;
  std::optional<Share> rows_;         ///< nothing for one list
  strings::search::Recipes recipes_;  ///< of the rows
  std::optional<strings::search::SignatureTable> table_;
};

}  // namespace metrikos::distributed
