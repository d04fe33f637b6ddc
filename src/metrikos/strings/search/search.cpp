#include "metrikos/strings/search/search.hpp"

#include <algorithm>

namespace metrikos::strings::search {
namespace {

/// The estimates are rough, so the scan is left only for what should take at most this share of its time.
constexpr double most_of_scan = 0.7;

Index size_of(const Indices& indices) { return static_cast<Index>(indices.size()); }

Matches scan(const Call& call, const List& a, Range rows, const Query& query) {
  return merged(call.backend.threads(), call.scan(a, rows, call.b, query), rows, query.selection.top_k);
}

/// Top-k has no threshold to filter by. But a row with k matches above some merit has its best k among them. So
/// passes at falling merits settle most rows, and the scan takes the rest.
///
/// A pass is run if it saves more than it costs. For many rows, the scan of a few shows how many it will
/// settle. For a few rows, each pass's candidates show that for the next, and a small allowance pays for the
/// first.
class Descent {
 public:
  Descent(const Call& call, Planner& planner, Indices rows)
      : call_(call),

        planner_(planner),
        top_k_(call.query.selection.top_k.value_or(1)),
        left_(std::move(rows)) {}

  Matches run() {
    constexpr Index pilot_rows = 48, fewest_for_pilot = 2048;
    constexpr double risked_share = 0.08;
    const bool is_named = call_.query.selection.strategy != Strategy::automatic;
    const bool has_pilot = size_of(left_) >= fewest_for_pilot;
    if (has_pilot) {
      Indices pilot(pilot_rows);
      for (Index k = 0; k < pilot_rows; ++k) pilot[k] = left_[k * size_of(left_) / pilot_rows];
      const Matches found = scan_rows(pilot, 0);
      if (!found) return std::nullopt;
      known_ = last_merits(*found, pilot);
    }
    double allowance = is_named    ? infinity
                       : has_pilot ? 0
                                   : risked_share * planner_.scan_cost(size_of(left_), 1 - 2 * step());
    for (double above = 2; !left_.empty();) {
      double merit = next_merit(above, allowance);
      if (merit < 0 && has_pilot) merit = merit_for_index();
      if (merit < 0) break;
      const Index before = size_of(left_);
      const Plan plan = planner_.cheapest(left_, merit, infinity);
      if (!settle(planner_.run(plan, left_, merit, !has_pilot), merit, has_pilot)) return std::nullopt;
      if (!has_pilot) allowance += saving(before, before - size_of(left_), merit) - plan.cost;
      above = merit;
    }
    // What the passes found spares the scan the time that its floors take to rise.
    const double lowest = has_pilot || known_.empty() ? 0 : *std::min_element(known_.begin(), known_.end());
    if (!left_.empty() && !settle(scan_rows(left_, lowest), 0, false)) return std::nullopt;
    keep_best(found_, {});
    return std::move(found_);
  }

 private:
  /// Between the merits that are tried on a guess.
  double step() const { return planner_.wanted().by_distance ? Criterion::merit_per_edit : 0.04; }

  /// A row that is left has no k matches with this merit, so the scan could skip no more than at that.
  double saving(Index rows, Index settled, double merit) const {
    return most_of_scan * (planner_.scan_cost(rows, merit) - planner_.scan_cost(rows - settled, merit));
  }

  /// The next merit below `above`, or -1 if the allowance does not cover it. Merits that cost hardly more than
  /// that are taken in the same pass, and so is all that the allowance covers if this may be the last.
  double next_guess(double above, double allowance) const {
    constexpr double most_steps = 8, hardly_more = 1.5;
    const auto cost_at = [&](double merit) {
      return merit < 1 - most_steps * step() ? infinity : planner_.filter(size_of(left_), merit).cost;
    };
    double guess = lesser(above, 1.0) - step();
    const double least = cost_at(guess);
    if (least >= allowance) return -1;
    const double most = allowance < 2 * hardly_more * least ? allowance : hardly_more * least;
    while (cost_at(guess - step()) < most) guess -= step();
    return guess;
  }

  /// The merit for the next pass, or -1 if none is worth its cost.
  double next_merit(double above, double allowance) const {
    constexpr std::size_t most_tried = 12;

    const Index rows = size_of(left_);
    std::vector<double> known = known_;
    std::sort(known.begin(), known.end());
    const double guess = next_guess(above, allowance);
    const bool may_guess = guess >= 0;
    double best = -1, best_gain = 0;
    for (std::size_t k = 0; k < known.size(); k += known.size() / most_tried + 1) {
      const Index settled = rows * static_cast<Index>(known.size() - k) / static_cast<Index>(known.size());
      const double cost = planner_.filter(rows, known[k]).cost, gain = saving(rows, settled, known[k]) - cost;
      // A pass at a low known merit is sure to settle rows, but one at the guess may cost far less.
      if (gain <= best_gain || (may_guess && known[k] < guess - step())) continue;
      best = known[k];
      best_gain = gain;
    }
    return best < 0 && may_guess ? guess : best;
  }

  /// Where letters tell little, as in DNA, the index may still settle half of the rows. Otherwise -1.
  double merit_for_index() {
    if (known_.empty()) return -1;
    const auto middle = known_.begin() + static_cast<Index>(known_.size() / 2);
    std::nth_element(known_.begin(), middle, known_.end());
    const double limit = saving(size_of(left_), size_of(left_) / 2, *middle);
    return planner_.cheapest(left_, *middle, limit).cost < limit ? *middle : -1;
  }

  /// For each of these rows, the merit of its k-th match, or 0 if it has fewer.
  std::vector<double> last_merits(const std::vector<Match>& found, const Indices& rows) const {
    std::vector<double> merits;
    auto next = found.begin();
    for (const Index i : rows) {
      const auto first = next;
      while (next != found.end() && next->i == i) ++next;
      merits.push_back(next - first == top_k_ ? next[-1].score : 0);
    }
    return merits;
  }

  /// Takes the rows whose best k are in a pass at this merit. Returns false if there is no room for them.
  bool settle(Matches found, double merit, bool has_pilot) {
    if (!found) return false;

    const std::vector<double> merits = last_merits(*found, left_);
    const Criterion &wanted = planner_.wanted(), reached = wanted.from(merit);
    const bool is_complete = reached.min_score == wanted.min_score && reached.max_edits == wanted.max_edits;
    const auto is_settled = [&](double last) { return is_complete || last >= merit; };
    Indices left;
    auto next = found->begin();
    for (std::size_t k = 0; k < left_.size(); ++k) {
      if (!is_settled(merits[k])) left.push_back(left_[k]);
      for (; next != found->end() && next->i == left_[k]; ++next) {
        if (is_settled(merits[k])) found_.push_back(*next);
      }
    }
    left_ = std::move(left);
    if (!has_pilot) known_ = merits;
    known_.erase(std::remove_if(known_.begin(), known_.end(), is_settled), known_.end());
    return static_cast<Index>(found_.size()) <= call_.query.capacity;
  }

  /// The scan takes consecutive rows, so it gets a copy of these, in which a row finds itself too.
  Matches scan_rows(const Indices& rows, double merit) const {
    if (size_of(rows) == call_.rows.size() && merit == 0) return scan(call_, call_.a, call_.rows, call_.query);
    List copy;
    for (const Index i : rows) copy.add(call_.a, i);
    Query query = with_own_pairs(call_.query, size_of(rows), call_.b.size());
    const Criterion reached = planner_.wanted().from(merit);
    query.selection.min_score = reached.min_score;
    query.selection.max_edits = reached.max_edits;
    Matches found = scan(call_, copy, {0, copy.size()}, query);
    if (!found) return found;
    for (Match& match : *found) match.i = rows[match.i];
    drop_own_pairs(*found, call_.query);
    return found;
  }

  const Call& call_;

  Planner& planner_;
  Index top_k_;
  Indices left_;
  /// For the rows that are left, or a sample of them: a merit that the row has k matches with.
  std::vector<double> known_;
  std::vector<Match> found_;
};

bool can_plan(const Call& call) {
  const Selection& selection = call.query.selection;
  const Bound bound(call.scoring, criterion_of(call.scoring, selection));
  constexpr Index most_strings = Index{1} << 31;
  if (selection.strategy == Strategy::scan || !bound.exists() ||
      greater(call.a.size(), call.b.size()) >= most_strings)
    return false;
  if (selection.strategy != Strategy::automatic)
    return selection.strategy != Strategy::index || bound.counts_edits();
  return (selection.top_k || !bound.criterion().takes_every_pair()) && Planner::is_worthwhile(call);
}

}  // namespace

Matches matches(const Call& call) {
  if (!can_plan(call)) return scan(call, call.a, call.rows, call.query);
  Indices rows = matchable(call.a, call.rows);
  if (rows.empty()) return std::vector<Match>();
  Planner planner(call, rows);
  const Selection& selection = call.query.selection;
  const bool is_named = selection.strategy != Strategy::automatic;
  if (!selection.top_k || !planner.wanted().takes_every_pair()) {
    // Under top-k, a pass at a higher merit may be better still.
    const double limit = (selection.top_k ? 0.2 : most_of_scan) * planner.scan_cost(size_of(rows), 0);
    if (const Plan plan = planner.cheapest(rows, 0, limit); is_named || plan.cost < limit)
      return planner.run(plan, rows, 0);
  }
  return selection.top_k ? Descent(call, planner, std::move(rows)).run()
                         : scan(call, call.a, call.rows, call.query);
}

}  // namespace metrikos::strings::search
