// Shares the cells of a count among the host's threads.
#include "metrikos/points/backend.hpp"

#include <deque>
#include <mutex>
#include <utility>

#include "metrikos/points/cpu/count.hpp"

namespace metrikos::points::cpu {
namespace {

template <class Real>
class CpuCounter : public Counter<Real> {
 public:
  CpuCounter(const Context& context, const Plan& plan) : Counter<Real>(context, plan) {}

  /// Visits only the slots that were added to, since a small frame fills few of many.
  std::vector<FilledBin> take_filled() override {
    finish();
    if (!this->earlier_.counts.empty()) {
      filled_slots_.clear();
      return Counter<Real>::take_filled();
    }
    std::vector<FilledBin> filled;
    filled.reserve(filled_slots_.size());
    for (const Index slot : filled_slots_) {
      const auto pairs = static_cast<Index>(std::exchange(this->counts_.data()[slot], 0));
      const double weight =
          size_of(this->weights_) > 0 ? std::exchange(this->weights_.data()[slot], {}).value() : 0;
      if (const Index bin = this->bin_of(slot); bin >= 0) filled.push_back({bin, pairs, weight});
    }
    filled_slots_.clear();
    return filled;
  }

 private:
  using Schedule = typename Counter<Real>::Schedule;

  /// A histogram outlives a thread's task, since clearing and adding up many bins costs more than a task does.
  struct Worker {
    std::optional<Histogram> histogram;
    std::array<Index, 3> blocks = {};  ///< that its counts are for
  };

  void count(const Schedule& schedule, Range cells) override {
    const Index each = ceil_div(cells.size(), Index{64} * host_threads(this->space_));
    for_each_on_host(this->space_, schedule.label(), ceil_div(cells.size(), each), [&](Index part) {
      Worker& worker = take_worker();
      this->for_each_task(schedule,
                          {cells.begin + part * each, lesser(cells.end, cells.begin + (part + 1) * each)},
                          this->table_.bins(), [&](const TreePair<Real>& pair, const Task<Real>& task) {
                            run(worker, schedule.kernel(), pair, task);
                          });
      const std::lock_guard lock(mutex_);
      idle_.push_back(&worker);
    });
  }

  void finish() override {
    for (Worker& worker : workers_) worker.histogram->flush();
  }

  Worker& take_worker() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return workers_.emplace_back();
    Worker& worker = *idle_.back();
    idle_.pop_back();
    return worker;
  }

  void run(Worker& worker, Kernel kernel, const TreePair<Real>& pair, const Task<Real>& task) {
    if (!worker.histogram) {
      worker.histogram.emplace(this->slots_, size_of(this->weights_) > 0,
                               [this, &worker](const auto& partials) { receive(worker.blocks, partials); });
    } else if (worker.blocks != this->blocks_of(pair)) {
      worker.histogram->flush();
    }
    worker.blocks = this->blocks_of(pair);
    const Range all = {0, task.count};
    if (!this->grid_) {
      count_function<Real>(this->norm_, kernel)(task, all, this->table_, *worker.histogram);
    } else if constexpr (std::is_same_v<Real, double>) {
      grid_function(this->grid_->grid)(task, all, *this->grid_, *worker.histogram);
    }
  }

  void receive(const std::array<Index, 3>& blocks, const std::vector<Histogram::Partial>& partials) {
    const std::lock_guard lock(mutex_);
    for (const Index block : blocks) {
      if (block < 0) continue;
      for (const auto& [slot, count, weight] : partials) {
        if (block == 0 && this->counts_.data()[slot] == 0) filled_slots_.push_back(slot);
        this->counts_.data()[block + slot] += count;
        if (size_of(this->weights_) > 0) this->weights_.data()[block + slot] += weight;
      }
    }
  }

  std::mutex mutex_;
  std::deque<Worker> workers_;
  std::vector<Worker*> idle_;
  std::vector<Index> filled_slots_;  ///< of the first block
};

template <class Real>
std::unique_ptr<Counter<Real>> make_counter(const Context& context, const Plan& plan) {
  return std::make_unique<CpuCounter<Real>>(context, plan);
}

}  // namespace

template <class Real>
const Backend<Real>& backend() {
  static constexpr Backend<Real> functions = {make_cells<Real>, true, make_counter<Real>, nullptr};
  return functions;
}

template const Backend<float>& backend();
template const Backend<double>& backend();

}  // namespace metrikos::points::cpu
