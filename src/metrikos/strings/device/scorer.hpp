// Scores two lists on the device: uploads the lists once, and launches a kernel for each block of the pairs.
#pragma once

#include <algorithm>
#include <memory>

#include "metrikos/core/error.hpp"
#include "metrikos/strings/device/matrix.hpp"
#include "metrikos/strings/device/order.hpp"
#include "metrikos/strings/device/search.hpp"
#include "metrikos/strings/scorers.hpp"

namespace metrikos::strings::device {

class Scorer {
 public:
  /// Null `rows` are the columns themselves. The lists are copied into the workspace; `columns` must outlast
  /// this.
  Scorer(const ExecutionSpace& space, Workspace& workspace, const Scoring& scoring, const StringSet* rows,
         const Image& columns)
      : space_(space),
        workspace_(workspace),
        scoring_(scoring),
        row_image_(rows == nullptr ? nullptr : std::make_unique<Image>(*rows, columns)),
        rows_((row_image_ ? *row_image_ : columns).arrangement),
        columns_(columns.arrangement) {
    const bool has_long_rows = rows_.places({first_long_bin, bin_count}).size() > 0;
    const bool sorts =
        has_long_rows && with_scorer(scoring, [](auto scorer) { return is_jaro<decltype(scorer)>; });
    const auto upload = [&](const Image& image, const std::string& label) {
      List list = image.arrangement.list_at(
          reinterpret_cast<std::byte*>(workspace.upload(space, label, image.bytes).data()));
      if (sorts) {
        list.sorted = sort_letters(space, workspace, label + "_sorted", list,
                                   image.arrangement.padded_letters(), image.alphabet);
      }
      return list;
    };
    b_ = upload(columns, "strings::columns");
    a_ = row_image_ ? upload(*row_image_, "strings::rows") : b_;
    if (row_image_) row_image_->bytes = std::vector<Entry>();
  }

  template <class Real>
  void matrix(Range rows, Real* scores) const {
    const Matrix<Real> out{scores, rows.begin, b_.size};
    for (Block& block : make_blocks(rows_, columns_, rows, missing_bin)) {
      block.split(8 * resident_teams());
      with_scorer(scoring_, [&](auto scorer) {
        launch_matrix(Job<decltype(scorer)>{scorer, a_, b_, block}, out);
      });
    }
    space_.fence();
  }

  Matches matches(Range rows, const Query& query) const {
    const Index capacity = query.capacity;
    const Plan plan = make_plan(rows, query.selection, query.pairs, query.slope);
    if (plan.launches.empty()) return std::vector<Match>();
    if (plan.fewest_kept > capacity) return std::nullopt;
    // Under top-k, each segment of a row hands over its own best k, so more pairs are found than kept.
    const Index most_found = plan.top_k > 0 ? most_sorted : lesser(capacity, most_sorted);
    for (Index room = lesser(plan.room, most_found);;) {
      const Ordering ordering = search(plan, room, most_found);
      const Totals totals = fetch(space_, View<Totals>(ordering.findings.totals, 1));
      const auto found = static_cast<Index>(totals.found);
      if (found > most_found && capacity > most_sorted)
        throw InputError("a device lists fewer than 2^32 pairs at a time; ask for fewer rows");
      if (found > most_found) return std::nullopt;
      if (found <= room) {
        if (static_cast<Index>(totals.kept) > capacity) return std::nullopt;
        return download(space_, put_in_order(space_, workspace_, ordering, totals, rows.size(), b_.size));
      }
      room = found;
    }
  }

 private:
  static constexpr Index most_sorted = (Index{1} << 32) - 1;

  struct Launch {
    Block block;
    Index teams, shortlist_size;
  };

  struct Plan {
    Range rows;
    Pairs pairs;
    double slope;
    Criterion criterion;
    Index top_k;  ///< 0 if no row can have more
    std::vector<Launch> launches = {};
    Index shortlisted = 0;  ///< the most pairs that one launch's shortlists hold
    Index room = 0, fewest_kept = 0;
  };

  /// The teams that fill the device. A host gets several too, so that it cuts the work in the same way.
  Index resident_teams() const { return greater(8, space_.concurrency() / simt::team_shape().threads); }

  Plan make_plan(Range rows, const Selection& selection, Pairs pairs, double slope) const {
    constexpr Index most_shortlisted = Index{1} << 25;
    const Index listed = columns_.places({missing_bin + 1, bin_count}).size() - (pairs == Pairs::all ? 0 : 1);
    const Index k = lesser(selection.top_k.value_or(listed), listed);
    Plan plan{rows, pairs, slope, criterion_of(scoring_, selection), k < listed ? k : 0};
    Index most_found = 0;
    for (Block& block : make_blocks(rows_, columns_, rows, missing_bin + 1)) {
      // Under top-k, each segment of a row starts with no floor, so there are only enough to fill the device.
      block.split(plan.top_k > 0 ? resident_teams() / 2 : 4 * resident_teams());
      Launch launch{block, lesser(block.tasks(), resident_teams()), 0};
      Index each_row = block.columns.size();
      if (plan.top_k > 0) {
        const Index in_segment = (ceil_div(block.chunks(), block.segments) + 1) * block.width;
        launch.shortlist_size = lesser(2 * plan.top_k + block.width, in_segment);
        const Index each_team = launch.shortlist_size * block.groups.height();
        launch.teams = lesser(launch.teams, ceil_div(most_shortlisted, each_team));
        plan.shortlisted = greater(plan.shortlisted, launch.teams * each_team);
        each_row = lesser(each_row, plan.top_k * block.segments);
      }
      most_found += each_row * block.groups.rows();
      plan.launches.push_back(launch);
    }
    if (plan.criterion.takes_every_pair() && pairs != Pairs::upper && slope == 0)
      plan.fewest_kept = k * (rows.size() - rows_.places(missing_bin, rows).size());
    // How many pairs reach a threshold is not known. If they overflow this guess, the search runs again, but so
    // many take longer to copy to the host than to find.
    const Index guess = plan.top_k > 0 ? Index{1} << 26 : std::clamp<Index>(most_found / 256, 1 << 17, 1 << 24);
    plan.room = plan.criterion.takes_every_pair() ? most_found : lesser(most_found, guess);
    return plan;
  }

  /// Queues the search, and the sums over its rows.
  Ordering search(const Plan& plan, Index room, Index most_found) const {
    // One buffer, since an allocation takes longer than a small search. The counters come last.
    const Index rows = plan.rows.size(), half = ceil_div(rows, 2), pairs = room + plan.shortlisted;
    constexpr Index totals_size = sizeof(Totals) / sizeof(Counter);
    const Index counters = totals_size + most_blocks + 3 * half;
    Found* const found = workspace_.get<Found>("strings::found", pairs + ceil_div(counters, 2)).data();
    auto* const first_counter = reinterpret_cast<Counter*>(found + pairs);
    simt::fill(space_, View<Counter>(first_counter, counters), 0);
    Counter* next_task = first_counter + totals_size;
    auto* const row_counts = reinterpret_cast<unsigned*>(next_task + most_blocks);

    const Findings findings{found, static_cast<Counter>(room), reinterpret_cast<Totals*>(first_counter),
                            row_counts, static_cast<unsigned>(plan.rows.begin)};
    const auto top_k = static_cast<unsigned>(plan.top_k);
    for (const Launch& launch : plan.launches) {
      const Wanted wanted{plan.pairs, plan.criterion, top_k, found + room, launch.shortlist_size, plan.slope};
      with_scorer(scoring_, [&](auto scorer) {
        launch_search(Job<decltype(scorer)>{scorer, a_, b_, launch.block}, launch.teams, wanted, findings,
                      next_task++, static_cast<Counter>(most_found));
      });
    }
    return sum_rows(space_, findings, top_k, rows);
  }

  template <class Body>
  void launch(const char* label, Index teams, const Body& body) const {
    simt::for_each_team(space_, label, teams, Body::scratch_bytes(), body);
  }

  template <class S, class Real>
  void launch_matrix(const Job<S>& job, const Matrix<Real>& out) const {
    const char* const label = "metrikos::strings::short_matrix";
    const Index teams = job.block.tasks();
    switch (job.block.kernel) {
      case Kernel::word32: return launch(label, teams, ShortMatrix<S, std::uint32_t, Real>{job, out});
      case Kernel::word64: return launch(label, teams, ShortMatrix<S, std::uint64_t, Real>{job, out});
      case Kernel::word128: return launch(label, teams, ShortMatrix<S, Word128, Real>{job, out});
      case Kernel::long_pairs:
        return launch("metrikos::strings::long_matrix", teams, LongMatrix<S, Real>{job, out});
    }
  }

  template <class S, class... Rest>
  void launch_search(const Job<S>& job, Index teams, const Rest&... rest) const {
    const char* const label = "metrikos::strings::short_search";
    switch (job.block.kernel) {
      case Kernel::word32: return launch(label, teams, Search<S, ShortTile<std::uint32_t>>{job, rest...});
      case Kernel::word64: return launch(label, teams, Search<S, ShortTile<std::uint64_t>>{job, rest...});
      case Kernel::word128: return launch(label, teams, Search<S, ShortTile<Word128>>{job, rest...});
      case Kernel::long_pairs:
        return launch("metrikos::strings::long_search", teams, Search<S, LongTile>{job, rest...});
    }
  }

  ExecutionSpace space_;
  Workspace& workspace_;
  Scoring scoring_;
  std::unique_ptr<Image> row_image_;
  const Arrangement &rows_, &columns_;
  List a_ = {}, b_ = {};
};

}  // namespace metrikos::strings::device
