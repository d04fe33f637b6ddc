// Scores the candidates of the filter or the index on a CPU, and keeps the wanted ones.
#pragma once

#include <atomic>

#include "metrikos/core/caller.hpp"
#include "metrikos/strings/search/filter.hpp"

namespace metrikos::strings::search {

/// One thread's. It serves up to tile_size rows at a time, and holds their candidates until it has enough to
/// fetch their letters ahead.
class Verifier {
 public:
  /// Verifiers share `room`, the matches that may still be held. Once it is negative they all give up.
  Verifier(const Join& join, bool triangle, std::atomic<Index>& room)
      : join_(join), columns_(join.b.list().strings.text()), triangle_(triangle), room_(room) {}

  void begin_row(Index slot, std::uint32_t i) {
    rows_[slot].i = i;
    rows_[slot].bar = 0;
  }

  /// No pair may be added twice.
  void add(Index slot, std::uint32_t j) {
    constexpr Index most_pending = 2048;
    __builtin_prefetch(columns_.starts + j);
    rows_[slot].pending.push_back(j);
    if (++pending_ == most_pending) flush();
  }

  /// Finishes the rows that were begun.
  void end_rows();

  bool gives_up() const { return room_.load(std::memory_order_relaxed) < 0 || limits_.must_stop(); }
  MatchLists take() { return std::move(found_); }

 private:
  struct Row {
    std::uint32_t i = 0;
    double bar = 0;  ///< the lowest merit still wanted, which rises under top-k
    std::vector<std::uint32_t> pending;
    std::vector<Match> best;
  };

  void flush();
  template <class S>
  void score(const S& scorer);
  void put(Row& row, std::uint32_t j, double merit);

  const Join& join_;
  Text columns_;
  bool triangle_;
  std::atomic<Index>& room_;
  CallLimits limits_ = call_limits();
  std::array<Row, tile_size> rows_;
  Index pending_ = 0;
  std::vector<std::uint64_t> places_;  ///< for each letter, where the current row has it
  MatchLists found_;
  Index unreported_ = 0;  ///< of those, the ones not yet taken from the room
};

}  // namespace metrikos::strings::search
