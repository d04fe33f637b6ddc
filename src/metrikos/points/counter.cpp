#include "metrikos/points/counter.hpp"

#include <algorithm>
#include <deque>

#include "metrikos/core/stopwatch.hpp"
#include "metrikos/points/cpu/count.hpp"
#include "metrikos/points/device/count.hpp"
#include "metrikos/points/device/grid_count.hpp"

namespace metrikos::points {

/// One call of add(). It counts ranges of the meetings' cells, joined in order.
template <class Real>
class Counter<Real>::Launches {
 public:
  Launches(const Counter& counter, std::vector<Meeting> meetings, Index first, Index stride)
      : counter_(counter), meetings_(std::move(meetings)), first_(first), stride_(stride) {
    for (Meeting& meeting : meetings_) {
      // The larger set tends to have the smaller boxes, which filter out more points.
      if (is_simt() && first == 0 && stride == 1 && meeting.a->device().size < meeting.b->device().size)
        std::swap(meeting.a, meeting.b);
      meeting.start = cells_;
      cells_ += ceil_div(greater<Index>(meeting.a->device().cells() - first, 0), stride);
    }
  }

  Index cells() const { return cells_; }
  Kernel kernel() const {
    return meetings_[0].a->is_sorted() && meetings_[0].b->is_sorted() ? Kernel::cells : Kernel::all_pairs;
  }

  void count(Range cells) {
    if (is_simt()) {
      for_each_task(cells, [&](const Meeting& meeting, const Task<Real>& task) { on_device(meeting, task); });
      return counter_.space_.fence();
    }
    const Index each = ceil_div(cells.size(), Index{64} * host_threads(counter_.space_));
    for_each_on_host(counter_.space_, label(), ceil_div(cells.size(), each), [&](Index part) {
      Worker& worker = take_worker();
      for_each_task({cells.begin + part * each, lesser(cells.end, cells.begin + (part + 1) * each)},
                    [&](const Meeting& meeting, const Task<Real>& task) { on_host(worker, meeting, task); });
      const std::lock_guard lock(mutex_);
      idle_.push_back(&worker);
    });
  }

  void finish() {
    for (Worker& worker : workers_) worker.histogram->flush();
  }

 private:
  /// A histogram outlives a thread's task, since clearing and adding up many bins costs more than a task does.
  struct Worker {
    std::optional<Histogram> histogram;
    const Meeting* meeting = nullptr;  ///< whose pairs it holds
  };

  bool is_simt() const { return size_of(counter_.next_item_) > 0; }  // as it was when the Counter was made
  const char* label() const {
    return kernel() == Kernel::cells ? "metrikos::points::cells" : "metrikos::points::all_pairs";
  }

  /// Where the blocks of slots that a meeting adds to start, or -1.
  std::array<Index, 3> blocks_of(const Meeting& meeting) const {
    const auto block = [&](int patch) { return patch < 0 ? -1 : (patch + 1) * counter_.slots_; };
    return {0, block(meeting.patch_a), meeting.patch_b == meeting.patch_a ? -1 : block(meeting.patch_b)};
  }

  template <class Body>
  void for_each_task(Range cells, const Body& body) const {
    auto meeting = std::partition_point(meetings_.begin(), meetings_.end(),
                                        [&](const Meeting& own) { return own.start <= cells.begin; });
    for (--meeting; meeting != meetings_.end() && meeting->start < cells.end; ++meeting) {
      const Index begin = greater(cells.begin, meeting->start);
      const Index end = meeting + 1 == meetings_.end() ? cells.end : lesser(cells.end, meeting[1].start);
      if (begin == end) continue;
      const Real(&sides)[3] = counter_.sides_;
      body(*meeting, Task<Real>{meeting->a->device(),
                                meeting->b->device(),
                                meeting->a == meeting->b,
                                first_ + (begin - meeting->start) * stride_,
                                stride_,
                                end - begin,
                                is_simt() ? counter_.device_bins_ : counter_.table_.bins(),
                                {sides[0], sides[1], sides[2]}});
    }
  }

  Worker& take_worker() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return workers_.emplace_back();
    Worker& worker = *idle_.back();
    idle_.pop_back();
    return worker;
  }

  void receive(const Meeting& meeting, const std::vector<Histogram::Parcel>& parcels) {
    const std::lock_guard lock(mutex_);
    for (const Index block : blocks_of(meeting)) {
      if (block < 0) continue;
      for (const auto& [slot, pairs, weight] : parcels) {
        counter_.pairs_.data()[block + slot] += pairs;
        if (size_of(counter_.weights_) > 0) counter_.weights_.data()[block + slot] += weight;
      }
    }
  }

  void on_host(Worker& worker, const Meeting& meeting, const Task<Real>& task) {
    if (!worker.histogram) {
      worker.histogram.emplace(counter_.slots_, size_of(counter_.weights_) > 0,
                               [this, &worker](const auto& parcels) { receive(*worker.meeting, parcels); });
    } else if (worker.meeting != &meeting) {
      worker.histogram->flush();
    }
    worker.meeting = &meeting;
    const Range all = {0, task.count};
    if (!counter_.grid_) {
      count_function<Real>(counter_.norm_, kernel())(task, all, worker.histogram->counts());
    } else if constexpr (std::is_same_v<Real, double>) {
      grid_function(counter_.grid_->grid)(task, all, *counter_.grid_, *worker.histogram);
    }
  }

  void on_device(const Meeting& meeting, const Task<Real>& task) const {
    const Counter& own = counter_;
    const auto totals_from = [&](Index block) {
      return simt::Totals{own.pairs_.data() + block,
                          size_of(own.weights_) > 0 ? own.weights_.data() + block : nullptr};
    };
    const Index block = meeting.patch_a < 0 ? 0 : (own.patches_ + 1) * own.slots_;
    if (!own.grid_) {
      simt::count(own.space_, label(), own.norm_, task, own.table_, own.quick_, own.quick_entries_.data(),
                  own.next_item_, totals_from(block).pairs);
    } else if constexpr (std::is_same_v<Real, double>) {
      simt::count_grid(own.space_, label(), task, own.device_grid_, own.next_item_, totals_from(block));
    }
    if (block == 0) return;
    const std::array<Index, 3> to = blocks_of(meeting);
    device::for_each(own.space_, "metrikos::points::fold", own.slots_,
                     simt::Fold{totals_from(0), block, {to[0], to[1], to[2]}});
  }

  const Counter& counter_;
  std::vector<Meeting> meetings_;
  Index first_, stride_, cells_ = 0;
  std::mutex mutex_;
  std::deque<Worker> workers_;
  std::vector<Worker*> idle_;
};

template <class Real>
Counter<Real>::Counter(const ExecutionSpace& space, const Plan& plan)
    : space_(space), norm_(plan.norm), own_(std::make_shared<Workspace>()), table_(plan) {
  prepare(plan, *own_);
}

template <class Real>
Counter<Real>::Counter(const ExecutionSpace& space, const Plan& plan, Workspace& workspace)
    : space_(space), norm_(plan.norm), table_(plan) {
  prepare(plan, workspace);
}

template <class Real>
void Counter<Real>::prepare(const Plan& plan, Workspace& workspace) {
  if (!plan.is_plain() && sizeof(Real) == 4)
    throw InputError("weights and bins of mu or pi are counted in f64");
  // An open side of a box is finite, so that the infinity that pads a cell gives no NaN.
  const auto open = static_cast<Real>(plan.box ? std::numeric_limits<Real>::max() : infinity);
  for (int axis = 0; axis < 3; ++axis)
    sides_[axis] = plan.period(axis) > 0 ? static_cast<Real>(lesser<double>(plan.period(axis), open)) : open;
  if (!plan.is_plain()) grid_ = std::make_shared<GridTable>(plan);
  patches_ = plan.patches;
  slots_ = grid_ ? grid_->grid.slots() : plan.rows() + 2;
  const Index all = slots_ * (patches_ > 0 ? patches_ + 2 : 1);
  pairs_ = workspace.get<unsigned long long>("points::slots", all);
  device::fill(space_, pairs_, 0);
  if (plan.weighted) {
    weights_ = workspace.get<DoubleDouble>("points::sums", all);
    device::fill(space_, weights_, {});
  }
  if (!counts_on_device()) return;
  next_item_ = workspace.get<unsigned>("points::next_item", 1);
  if (grid_) {
    const auto upload = [&](const RulerTable& table, const std::string& label, Ruler& ruler) {
      ruler.entries = workspace.upload(space_, label + "_entries", table.entries).data();
      ruler.limits = workspace.upload(space_, label + "_limits", table.limits).data();
    };
    device_grid_ = grid_->grid;
    upload(grid_->rows, "points::row", device_grid_.rows);
    upload(grid_->columns, "points::column", device_grid_.columns);
    return;
  }
  const simt::QuickTable quick = simt::quick_table(table_);
  quick_ = quick.bins;
  quick_entries_ = workspace.upload(space_, "points::quick_entries", quick.entries);
  device_bins_ = table_.bins();
  device_bins_.limits = workspace.upload(space_, "points::limits", table_.limits).data();
  device_bins_.guesses = workspace.upload(space_, "points::guesses", table_.guesses).data();
}

template <class Real>
void Counter<Real>::add(const Cells<Real>& a, const Cells<Real>& b, Index first, Index stride,
                        const Progress& progress) {
  if (a.device().size > 0 && b.device().size > 0) add({Meeting{&a, &b, -1, -1}}, first, stride, progress);
}

template <class Real>
void Counter<Real>::add(const Forest<Real>& a, const Forest<Real>& b, Index first, Index stride,
                        const Progress& progress) {
  std::vector<Meeting> meetings;
  for (const auto& own : a.patches()) {
    for (const auto& other : b.patches()) {
      if (patches_ > 0 && ((&a == &b && other.number < own.number) || !can_meet(own.bounds, other.bounds)))
        continue;
      meetings.push_back({own.cells.get(), other.cells.get(), own.number, other.number});
    }
  }
  if (!meetings.empty()) add(std::move(meetings), first, stride, progress);
}

template <class Real>
void Counter<Real>::add(std::vector<Meeting> meetings, Index first, Index stride, const Progress& progress) {
  const bool is_one_set = meetings.size() == 1 && meetings[0].a == meetings[0].b;
  Launches launches(*this, std::move(meetings), first, stride);
  const Index total = launches.cells();
  // With progress to report, launches grow until they take long enough for their ragged ends not to matter.
  Index size = progress ? greater<Index>(space_.concurrency(), 16) : total;
  for (Index done = 0; done < total;) {
    const Range cells = {done, lesser(total, done + size)};
    const Stopwatch watch;
    launches.count(cells);
    done = cells.end;
    if (watch.seconds() < 0.25) size *= 4;
    const double left = 1 - static_cast<double>(done) / static_cast<double>(total);
    if (progress) progress(1 - (is_one_set && launches.kernel() == Kernel::all_pairs ? left * left : left));
  }
  launches.finish();
}

/// Leaves out the slots below the first edge and from the last on.
template <class Real>
Tally Counter<Real>::tally() const {
  const std::vector<unsigned long long> pairs = download(space_, pairs_);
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
  return tally;
}

template <class Real>
bool Counter<Real>::can_meet(const Bounds<Real>& a, const Bounds<Real>& b) const {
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
