#include "metrikos/points/steps.hpp"

#include "metrikos/checkpoint/checkpoint.hpp"
#include "metrikos/checkpoint/pace.hpp"
#include "metrikos/checkpoint/pack.hpp"
#include "metrikos/core/dry_run.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/points/parts.hpp"
#include "metrikos/points/sets.hpp"

namespace metrikos::points {
namespace {

/// The cells of the first trees of some pairs, in the order in which steps take them. Runs of neighbouring
/// cells share their neighbours in the cache. The runs are scattered, so that each step samples voids and
/// clusters alike, and the time of one predicts the next.
template <class Real>
class CellOrder {
 public:
  explicit CellOrder(std::vector<TreePair<Real>> pairs) : pairs_(std::move(pairs)) {
    for (std::size_t k = 0; k < pairs_.size(); ++k) {
      for (Index first = 0; first < pairs_[k].a->tree().cells(); first += run_size) runs_.push_back({k, first});
    }
    order_ = scattered_order(static_cast<Index>(runs_.size()));
  }

  /// The places in the order. Those beyond the end of a tree's last run have no cell.
  Index size() const { return static_cast<Index>(runs_.size()) * run_size; }

  /// It differs for trees that another back end has built.
  std::uint64_t hash() const {
    std::uint64_t hash = run_size;
    const Cells<Real>* last = nullptr;
    for (const TreePair<Real>& pair : pairs_) {
      if (std::exchange(last, pair.a) == pair.a) continue;
      const Tree<Real>& tree = pair.a->host();
      std::vector<Bounds<Real>> boxes(tree.cells());
      for (Index cell = 0; cell < tree.cells(); ++cell) boxes[cell] = tree.bounds(0, cell);
      hash = checkpoint::hash_of(checkpoint::bytes_of(boxes.data(), tree.cells()), hash);
    }
    return hash;
  }

  /// Counts this rank's cells among these places. The ranks take them in turn, as neighbours cost about the
  /// same.
  void count(Counter<Real>& counter, Range places, const Ranks& ranks) const {
    std::vector<std::pair<Index, Index>> chosen;  // each run, and its first place
    for (Index k = places.begin / run_size; k * run_size < places.end; ++k)
      chosen.emplace_back(order_[k], k * run_size);
    std::sort(chosen.begin(), chosen.end());
    std::vector<TreePair<Real>> listed;
    Index total = 0;
    for (const auto& [number, start] : chosen) {
      const Run& run = runs_[number];
      TreePair<Real> pair = pairs_[run.pair];
      const Index cells = lesser(lesser(run_size, pair.a->tree().cells() - run.first), places.end - start);
      Index first = greater<Index>(places.begin - start, 0);
      first += (ranks.rank() + ranks.size() - (start + first + start / run_size) % ranks.size()) % ranks.size();
      if (first >= cells) continue;
      pair.first = run.first + first;
      pair.start = std::exchange(total, total + ceil_div(cells - first, ranks.size()));
      listed.push_back(pair);
    }
    counter.add_runs(std::move(listed), ranks.size(), total);
  }

 private:
  static constexpr Index run_size = on_gpu ? 4096 : 64;  // on a GPU, each is a launch

  struct Run {
    std::size_t pair;
    Index first;
  };

  std::vector<TreePair<Real>> pairs_;
  std::vector<Run> runs_;
  std::vector<Index> order_;
};

/// How far a count has come.
struct CountPosition {
  Index part = 0, place = 0;  ///< all earlier parts are done, and this one up to this place of its CellOrder
  std::uint64_t order_hash = 0;
  Index is_whole = 0;
};

template <class Real>
class SteppedCount {
 public:
  SteppedCount(const Context& context, const Plan& plan, Counter<Real>& counter)
      : context_(context),
        ranks_(*context.ranks),
        checkpoint_(*context.checkpoint),
        plan_(plan),
        counter_(counter),
        slot_(checkpoint_.next_slot()) {
    checkpoint::unpack(slot_.saved, saved_, earlier_.counts, earlier_.weighted);
    const auto size = static_cast<std::size_t>(plan.bins() * (plan.patches + 1));
    if (!slot_.saved.empty() && (earlier_.counts.size() != size || earlier_.weighted.empty() == plan.weighted))
      throw InputError("the checkpoint is of a count with other bins, weights or regions");
  }

  void add(const std::vector<Term<Real>>& terms, const Progress& progress) {
    while (saved_.is_whole == 0 && !add_terms(terms, progress)) {
      saved_ = {};  // another back end has built other trees, so this count starts again
      earlier_ = {};
    }
    if (saved_.is_whole == 0) keep({0, 0, 0, 1});
    if (ranks_.is_root()) counter_.include(std::move(earlier_));
  }

 private:
  /// Returns false, and counts nothing, if the saved position is not of these trees.
  bool add_terms(const std::vector<Term<Real>>& terms, const Progress& progress) {
    Index part = 0;
    bool fits = true;
    for (std::size_t k = 0; k < terms.size(); ++k) {
      const Term<Real>& term = terms[k];
      const auto report = [&](double fraction) {
        if (progress) progress((static_cast<double>(k) + fraction) / static_cast<double>(terms.size()));
      };
      if (!term.a_is_spread && !term.b_is_spread) {
        if (fits && part >= saved_.part) fits = add_part(part, *term.a, *term.b, report);
        ++part;
        continue;
      }
      for_each_part<Real>(context_, plan_, counter_, term, [&](const Part<Real>& next) {
        if (const Index number = part++; fits && number >= saved_.part) {
          std::vector<PointSet<Real>> sets = next.gather();
          const TreeOptions options{"points::part", sets.size() > 1};
          const std::vector<Trees<Real>> trees =
              trees_of(context_.alone(), plan_, nullptr, std::move(sets), options);
          fits = add_part(number, trees[0].points, trees.back().points,
                          [&](double fraction) { report(next.begin + next.width * fraction); });
        }
      });
    }
    return fits;
  }

  bool add_part(Index part, const Forest<Real>& a, const Forest<Real>& b, const Progress& progress) {
    // The larger set tends to have the smaller boxes, which filter out more points.
    const CellOrder<Real> order(a.size() < b.size() ? counter_.pairs_of(b, a) : counter_.pairs_of(a, b));
    CountPosition position = {part, part == saved_.part ? saved_.place : 0, order.hash(), 0};
    for (const std::uint64_t hash : ranks_.all_concatenate(std::vector<std::uint64_t>{position.order_hash})) {
      if (hash != position.order_hash) throw InputError("with a checkpoint, all ranks need the same back end");
    }
    if (position.place > 0 && position.order_hash != saved_.order_hash) return false;
    constexpr int most_threads = 1024;  // a GPU gives a cell to a warp
    const double threads = ranks_.all_max(lesser(context_.space.concurrency(), most_threads));
    for (checkpoint::Pace pace(static_cast<Index>(threads) * ranks_.size()); position.place < order.size();) {
      const Range places = {position.place, lesser(position.place + pace.size(), order.size())};
      const Stopwatch watch;
      order.count(counter_, places, ranks_);
      position.place = places.end;
      const Checkpoint::Step step = checkpoint_.end_step(watch.seconds());
      unkept_seconds_ += step.seconds;
      if (step.must_stop || unkept_seconds_ > seconds_between_keeps_) keep(position);
      if (step.must_stop) checkpoint_.stop();
      pace.adapt(step.seconds, checkpoint_.step_seconds());
      progress(static_cast<double>(places.end) / static_cast<double>(order.size()));
    }
    return true;
  }

  void keep(const CountPosition& position) {
    const Stopwatch watch;
    Tally tally = counter_.tally();
    ranks_.all_sum(tally.counts);
    if (plan_.weighted) ranks_.all_sum(tally.weighted);
    add_to(tally, earlier_);
    checkpoint_.keep(slot_, ranks_.is_root() ? checkpoint::pack(position, tally.counts, tally.weighted) : "");
    unkept_seconds_ = 0;
    seconds_between_keeps_ =
        lesser(checkpoint::work_per_keep * ranks_.all_max(watch.seconds()), checkpoint_.every_seconds() / 2);
  }

  const Context& context_;
  const Ranks& ranks_;
  Checkpoint& checkpoint_;
  const Plan& plan_;
  Counter<Real>& counter_;
  Checkpoint::Slot slot_;
  CountPosition saved_;
  Tally earlier_;  ///< the pairs up to `saved_`
  double unkept_seconds_ = 0, seconds_between_keeps_ = checkpoint_.step_seconds() / 4;
};

}  // namespace

template <class Real>
void add_in_steps(const Context& context, const Plan& plan, Counter<Real>& counter,
                  const std::vector<Term<Real>>& terms, const Progress& progress) {
  SteppedCount<Real>(context, plan, counter).add(terms, progress);
}

template void add_in_steps(const Context&, const Plan&, Counter<float>&, const std::vector<Term<float>>&,
                           const Progress&);
template void add_in_steps(const Context&, const Plan&, Counter<double>&, const std::vector<Term<double>>&,
                           const Progress&);

}  // namespace metrikos::points
