#include "metrikos/points/counter.hpp"

#include "metrikos/core/dry_run.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/core/stopwatch.hpp"

namespace metrikos::points {

void add_to(Tally& sum, const Tally& term) {
  for (std::size_t k = 0; k < term.counts.size(); ++k) sum.counts[k] += term.counts[k];
  for (std::size_t k = 0; k < term.weighted.size(); ++k) sum.weighted[k] += term.weighted[k];
}

template <class Real>
Counter<Real>::Counter(const Context& context, const Plan& plan)
    : space_(context.space), norm_(plan.norm), table_(plan), patches_(plan.patches) {
  if (!plan.is_plain() && sizeof(Real) == 4) throw InputError("weights and 2-D bins are counted in f64");
  set_box(plan);
  if (!plan.is_plain()) grid_ = std::make_unique<GridTable>(plan);
  slots_ = grid_ ? grid_->grid.slots() : plan.rows() + 2;
  const Index all = slots_ * (patches_ > 0 ? patches_ + 2 : 1);
  counts_ = context.workspace.get<unsigned long long>("points::slots", all);
  if (plan.weighted) weights_ = context.workspace.get<DoubleDouble>("points::sums", all);
  clear();
}

template <class Real>
void Counter<Real>::clear() {
  earlier_ = {};
  simt::fill(space_, counts_, 0);
  if (size_of(weights_) > 0) simt::fill(space_, weights_, {});
}

template <class Real>
void Counter<Real>::set_box(const Plan& plan) {
  // An open side of a box is finite, so that the infinity that pads a cell gives no NaN.
  const auto open = static_cast<Real>(plan.box ? std::numeric_limits<Real>::max() : infinity);
  for (int axis = 0; axis < 3; ++axis)
    sides_[axis] = plan.period(axis) > 0 ? static_cast<Real>(lesser<double>(plan.period(axis), open)) : open;
}

template <class Real>
std::vector<TreePair<Real>> Counter<Real>::pairs_of(const Forest<Real>& a, const Forest<Real>& b) const {
  std::vector<TreePair<Real>> pairs;
  for (const auto& left : a.patches()) {
    for (const auto& right : b.patches()) {
      if (patches_ > 0 &&
          ((&a == &b && right.number < left.number) || !may_have_pairs(left.bounds, right.bounds)))
        continue;
      pairs.push_back({left.cells.get(), right.cells.get(), left.number, right.number});
    }
  }
  return pairs;
}

template <class Real>
void Counter<Real>::add(const Forest<Real>& a, const Forest<Real>& b, Index first, Index stride,
                        const Progress& progress) {
  if (std::vector<TreePair<Real>> pairs = pairs_of(a, b); !pairs.empty())
    add(std::move(pairs), first, stride, progress);
}

template <class Real>
void Counter<Real>::add_runs(std::vector<TreePair<Real>> runs, Index stride, Index total) {
  if (total > 0) count({std::move(runs), 0, stride}, {0, total});
}

template <class Real>
void Counter<Real>::add(std::vector<TreePair<Real>> pairs, Index first, Index stride,
                        const Progress& progress) {
  Index total = 0;
  for (TreePair<Real>& pair : pairs) {
    if (first == 0 && stride == 1) orient(pair);
    pair.start = total;
    total += ceil_div(greater<Index>(pair.a->tree().cells() - first, 0), stride);
  }
  const Schedule schedule{std::move(pairs), first, stride};
  if (DryRun::is_sampling()) {
    // Neighbouring cells share their neighbours in the cache, and a launch must keep every thread busy.
    // The device's kernel splits the cells of a shorter launch, and walks the tree once for each part.
    const Index threads = space_.concurrency(),
                unsplit = on_gpu ? threads / 16 : 2 * greater<Index>(threads, 128);
    const Index granule = uses_device_kernels() ? unsplit : 8 * threads - 7;
    return DryRun::run(Ranks(), {total, Sampling::short_runs, granule},
                       [&](Range cells) { count(schedule, cells); });
  }
  const bool is_triangle = schedule.pairs.size() == 1 && schedule.pairs[0].a == schedule.pairs[0].b &&
                           schedule.kernel() == Kernel::all_pairs;
  // With progress to report, launches grow until they take long enough to hide the load imbalance at their
  // ends.
  Index size = progress ? greater<Index>(space_.concurrency(), 16) : total;
  for (Index done = 0; done < total;) {
    const Range cells = {done, lesser(total, done + size)};
    const Stopwatch watch;
    count(schedule, cells);
    done = cells.end;
    if (watch.seconds() < 0.25) size *= 4;
    const double left = 1 - static_cast<double>(done) / static_cast<double>(total);
    if (progress) progress(1 - (is_triangle ? left * left : left));
  }
}

template <class Real>
std::array<Index, 3> Counter<Real>::blocks_of(const TreePair<Real>& pair) const {
  const auto block = [&](int patch) { return patch < 0 ? -1 : (patch + 1) * slots_; };
  return {0, block(pair.patch_a), pair.patch_b == pair.patch_a ? -1 : block(pair.patch_b)};
}

/// Leaves out the slots below the first edge and from the last on.
template <class Real>
Tally Counter<Real>::tally() {
  finish();
  const std::vector<unsigned long long> pairs = download(space_, counts_);
  const std::vector<DoubleDouble> weights = download(space_, weights_);
  const Index stride = grid_ ? grid_->grid.stride : 1, margin = stride > 1 ? 1 : 0;
  Tally tally;
  tally.counts.reserve(pairs.size());
  for (Index block = 0; block <= patches_ * slots_; block += slots_) {
    for (Index row = block + stride; row < block + slots_ - stride; row += stride) {
      for (Index slot = row + margin; slot < row + stride - margin; ++slot) {
        tally.counts.push_back(static_cast<Index>(pairs[slot]));
        if (!weights.empty()) tally.weighted.push_back(weights[slot].value());
      }
    }
  }
  add_to(tally, earlier_);
  return tally;
}

template <class Real>
std::vector<FilledBin> Counter<Real>::take_filled() {
  const Tally all = tally();
  clear();
  std::vector<FilledBin> filled;
  for (Index bin = 0; bin < static_cast<Index>(all.counts.size()); ++bin) {
    if (all.counts[bin] != 0)
      filled.push_back({bin, all.counts[bin], all.weighted.empty() ? 0 : all.weighted[bin]});
  }
  return filled;
}

template <class Real>
Index Counter<Real>::bin_of(Index slot) const {
  const Index stride = grid_ ? grid_->grid.stride : 1;
  if (slot < stride || slot >= slots_ - stride) return -1;
  if (stride == 1) return slot - 1;
  const Index column = slot % stride - 1, columns = stride - 2;
  return column >= 0 && column < columns ? (slot / stride - 1) * columns + column : -1;
}

template <class Real>
bool Counter<Real>::may_have_pairs(const Bounds<Real>& a, const Bounds<Real>& b) const {
  if (!(a.low[0] <= a.high[0] && b.low[0] <= b.high[0])) return false;
  const auto nearest = [&](const auto& shape) {
    return scalar::reach_by(shape, a.low, a.high, b.low, b.high, sides_).near;
  };
  if constexpr (std::is_same_v<Real, double>) {
    if (grid_)
      return scalar::with_binning(grid_->grid, [&](auto shape) { return nearest(shape) < shape.reach; });
  }
  return with_norm(norm_, [&](auto norm) { return nearest(scalar::Binning<decltype(norm)::value>()); }) <
         table_.reach();
}

/// Sorting pays when distant cells can be skipped, or when a pair of cells straddles few edges. Neither holds
/// for many bins that span the whole set.
template <class Real>
bool prefers_cells(const Plan& plan, const Bounds<Real>& bounds) {
  if (plan.kernel != Kernel::automatic) return plan.kernel == Kernel::cells;
  double widest = 0;
  for (int axis = 0; axis < 3; ++axis) widest = greater<double>(widest, bounds.high[axis] - bounds.low[axis]);
  return !plan.is_plain() || plan.reach() < widest || plan.edges.size() < 64;
}

template class Counter<float>;
template class Counter<double>;
template bool prefers_cells(const Plan&, const Bounds<float>&);
template bool prefers_cells(const Plan&, const Bounds<double>&);

}  // namespace metrikos::points
