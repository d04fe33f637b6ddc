#include "metrikos/strings/search/planner.hpp"

#include <algorithm>
#include <tuple>

#include "metrikos/core/caller.hpp"

namespace metrikos::strings::search {
namespace {

/// A sample may cost this share of the work that it could save.
constexpr double sampling_share = 0.02;

/// Below this cost, waking the other threads takes longer than they save.
constexpr double least_shared_cost = 1e6;

struct SignatureIndex {
  Criterion criterion;
  IndexPlan plan;
  Lengths lengths;
  SignatureTable table;
};

/// A list keeps its latest index, for the next round of rows or the next query.
class LatestIndex {
 public:
  std::shared_ptr<const SignatureIndex> find(const Criterion& criterion) const {
    const auto fields = [](const Criterion& c) { return std::tie(c.kind, c.min_score, c.max_edits); };
    const std::lock_guard lock(mutex_);
    return index_ && fields(index_->criterion) == fields(criterion) ? index_ : nullptr;
  }

  void keep(std::shared_ptr<const SignatureIndex> index) const {
    const std::lock_guard lock(mutex_);
    index_ = std::move(index);
  }

 private:
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const SignatureIndex> index_;
};

const LatestIndex& latest_index_of(const PreparedList& b) {
  return b.form<LatestIndex>([] { return LatestIndex(); });
}

double scan_columns_cost(const Call& call) {
  return static_cast<double>(call.b.size()) * call.backend.slowness().host *
         (call.b.is_index() ? kept_scan_column_cost : scan_column_cost);
}

double filter_columns_cost(const Call& call) {
  return static_cast<double>(call.b.size()) * call.backend.slowness().host * filter_column_cost * call.share;
}

double mean_length(const StringSet& set, Range range) {
  return static_cast<double>(set.starts()[range.end] - set.starts()[range.begin]) /
         static_cast<double>(range.size());
}

double mean_column_length(const Call& call) { return mean_length(call.b.list().strings, {0, call.b.size()}); }

/// From the mean lengths alone.
double rough_scan_cost(const Call& call) {
  constexpr double each_pair_of_letters = 0.005, narrowest_lane = 16, widest_lane = 64;
  const double each_pair = each_pair_of_letters * (mean_length(call.a.strings, call.rows) + 2) *
                           std::clamp(mean_column_length(call), narrowest_lane, widest_lane);
  return scan_columns_cost(call) +
         count_pairs(call.a, call.rows, call.b) * each_pair * call.backend.slowness().scan;
}

Index sample_size(const Call& call) {
  const double affordable = sampling_share * rough_scan_cost(call) / call.backend.slowness().host /
                            PairSample::pair_cost(mean_column_length(call));
  return static_cast<Index>(std::clamp(affordable, 64.0, 8192.0));
}

double listed_share(const Call& call) {
  const Index first = first_column(call.query.pairs, call.query.slope, (call.rows.begin + call.rows.end) / 2);
  return greater(1 - static_cast<double>(first) / static_cast<double>(call.b.size()), 0.0);
}

}  // namespace

double count_pairs(const List& a, Range rows, const PreparedList& b) {
  if (a.blocks.empty()) return static_cast<double>(rows.size()) * static_cast<double>(b.size());
  const std::vector<Index>& starts = b.blocks().starts;
  double pairs = 0;
  for (Index i = rows.begin; i < rows.end; ++i) {
    if (const Index block = a.blocks[i]; block >= 0)
      pairs += static_cast<double>(starts[block + 1] - starts[block]);
  }
  return pairs;
}

bool Planner::is_worthwhile(const Call& call) {
  constexpr double least_cost = 2e6;  // fitting the bags and drawing a sample take a tenth of this
  const double host = call.backend.slowness().host;
  const double preparation = (call.b.is_index() ? 0 : filter_columns_cost(call)) +
                             host * filter_row_cost * static_cast<double>(call.rows.size());
  return rough_scan_cost(call) > greater(least_cost * host, 2 * preparation);
}

Planner::Planner(const Call& call, const Indices& rows)
    : call_(call),
      bound_(call.scoring, criterion_of(call.scoring, call.query.selection)),
      slowness_(call.backend.slowness()),
      all_rows_(static_cast<Index>(rows.size())),
      listed_(listed_share(call)),
      sample_(bound_, slowness_, call.a, rows, call.b, sample_size(call)),
      has_filter_(call.b.is_index()) {}

double Planner::scan_cost(Index rows, double merit) const {
  return rows == 0
             ? 0
             : listed_ * (scan_columns_cost(call_) + static_cast<double>(rows) * sample_.from(merit).scan);
}

Plan Planner::filter(Index rows, double merit) const {
  const PairSample::Costs each = sample_.from(merit);
  const double sifted = call_.query.pairs == Pairs::upper && is_all_of_b(rows) ? listed_ : 1;
  const auto count = static_cast<double>(rows);
  // A few rows may have many more candidates than the mean, and no other rows to make up for that.
  const double caution = lesser(count, 16.0) * sample_.resolution();
  const double cost = caution + (has_filter_ ? 0 : filter_columns_cost(call_)) +
                      lesser(count, 6.0) * leaf_fetch_cost * static_cast<double>(call_.b.size()) +
                      count * (slowness_.host * filter_row_cost + sifted * each.sift + listed_ * each.verify);
  // A block is scanned less efficiently than a whole list, and only one list's is known to be a triangle.
  const double scanned = 1.5 * each.same_start_scan * (call_.query.pairs == Pairs::upper ? listed_ : 1);
  const double saving =
      count * (listed_ * each.same_start_verify - scanned) -
      slowness_.host * split_cost * (count + call_.share * static_cast<double>(call_.b.size()));
  return saving > 0 ? Plan{Strategy::split, cost - saving} : Plan{Strategy::filter, cost};
}

Plan Planner::index(const Indices& rows, const Bound& bound, double limit) const {
  const auto row_count = static_cast<double>(rows.size()), column_count = static_cast<double>(call_.b.size());
  // Top-k changes its threshold from pass to pass, so a table of its must pay for itself in this one.
  const double share = call_.query.selection.top_k ? 1 : call_.share;
  const auto plan_of = [&](const IndexPlan& index, double built) {
    return Plan{Strategy::index, built * index.build + row_count * (index.lookups + listed_ * index.tests),
                index};
  };
  if (const auto kept = latest_index_of(call_.b).find(bound.criterion())) return plan_of(kept->plan, 0);
  Plan best = {Strategy::index, infinity};
  if (least_index_cost * slowness_.host * (row_count + share * column_count) > limit) return best;
  const Index count = ListSamples::size_for(column_count);
  const Indices columns = matchable(call_.b.list(), {0, call_.b.size()});
  const ListSamples samples = {sample_of(call_.a, rows, lesser<Index>(count, 4 * rows.size()), 3),
                               sample_of(call_.b.list(), columns, 2 * count, 4), row_count,
                               static_cast<double>(columns.size())};
  for (const int signatures : signature_counts) {
    const Plan plan = plan_of(
        estimate_index(call_.backend.threads(), bound, slowness_, samples, bag_maker_of(call_.b), signatures),
        share);
    if (plan.cost < best.cost) best = plan;
    // More signatures save only tests, and cost at least half as much again.
    const double fixed = share * plan.index.build + row_count * plan.index.lookups;
    if (1.3 * fixed >= lesser(best.cost, limit)) break;
  }
  return best;
}

Plan Planner::cheapest(const Indices& rows, double merit, double limit) const {
  const Selection& selection = call_.query.selection;
  const Plan filtered = filter(static_cast<Index>(rows.size()), merit);
  if (selection.strategy == Strategy::filter || selection.strategy == Strategy::split)
    return {selection.strategy, filtered.cost};
  if (!bound_.counts_edits()) return filtered;
  if (selection.strategy == Strategy::index)
    return {Strategy::index, 0, {std::clamp(selection.signatures, 1, most_signatures), 0, 0, 0}};
  const Plan indexed = index(rows, bound_from(merit), lesser(limit, filtered.cost));
  return indexed.cost < filtered.cost ? indexed : filtered;
}

Unordered Planner::run_index(const Join& join, const IndexPlan& plan, const Indices& rows) const {
  Backend& backend = call_.backend;
  const List& b = call_.b.list();
  const BagMaker& maker = bag_maker_of(call_.b);
  const Partitions partitions(join.reach, plan.signatures);
  const LatestIndex& latest = latest_index_of(call_.b);
  std::shared_ptr<const SignatureIndex> index = latest.find(join.reach.criterion());
  if (!index || index->plan.signatures != plan.signatures) {
    latest.keep(index = nullptr);  // so that two tables are never held together
    const Indices columns = matchable(b, {0, b.size()});
    const Lengths lengths = lengths_of(b.strings, columns);
    KeyedValues sorted = backend.sign({b, columns, partitions.for_columns(lengths), maker});
    index = std::make_shared<SignatureIndex>(
        SignatureIndex{join.reach.criterion(), plan, lengths, {backend.threads(), std::move(sorted)}});
    latest.keep(index);
  }
  const std::optional<Recipes> recipes = partitions.for_rows(lengths_of(call_.a.strings, rows), index->lengths);
  if (recipes) return backend.probe(join, {call_.a, rows, *recipes, maker}, index->table);
  return backend.filter(join, {backend.threads(), call_.a, rows, maker},
                        false);  // the sample missed many lengths
}

Unordered Planner::run_filter(const Join& join, const Indices& rows) {
  Backend& backend = call_.backend;
  has_filter_ = true;
  Unordered found =
      is_all_of_b(static_cast<Index>(rows.size()))
          ? backend.filter(join, filter_of(backend.threads(), call_.b), call_.query.pairs == Pairs::upper)
          : backend.filter(join, {backend.threads(), call_.a, rows, bag_maker_of(call_.b)}, false);
  if (!found || !join.skips_same_start) return found;
  Unordered scanned = scan_same_starts(call_.scan, join, rows);
  if (!scanned) return scanned;
  std::move(scanned->begin(), scanned->end(), std::back_inserter(*found));
  return found;
}

Matches Planner::run(const Plan& plan, const Indices& rows, double merit, bool keeps_more) {
  const Selection& selection = call_.query.selection;
  const LimitedCalls limits(
      alone_if(plan.cost < least_shared_cost && selection.strategy == Strategy::automatic));
  const Criterion listed = keeps_more ? wanted() : wanted().from(merit);
  const Join join = {call_.scoring,
                     call_.a,
                     call_.b,
                     call_.query,
                     bound_from(merit),
                     listed,
                     plan.strategy == Strategy::split};
  Unordered lists =
      plan.strategy == Strategy::index ? run_index(join, plan.index, rows) : run_filter(join, rows);
  Matches found = merged(call_.backend.threads(), std::move(lists), call_.rows, selection.top_k);
  return found && static_cast<Index>(found->size()) <= call_.query.capacity ? std::move(found) : std::nullopt;
}

}  // namespace metrikos::strings::search
