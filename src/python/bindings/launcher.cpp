#include "python/bindings/launcher.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <future>
#include <iostream>
#include <mutex>
#include <thread>

#include "metrikos/core/error.hpp"
#include "metrikos/core/runtime.hpp"
#include "python/bindings/device_choice.hpp"

namespace metrikos::python {
namespace {

/// Launches for every thread but the main one, so that they share one OpenMP pool. It launches for the main
/// thread too after a fork, which that thread's pool does not survive, and while another GPU is current there:
/// switching to ours and back would create a context on the other.
class Worker {
 public:
  Worker() {
    std::thread([this] {
      for (std::unique_lock lock(mutex_);;) {
        posted_.wait(lock, [this] { return task_.valid(); });
        std::packaged_task<void()>(std::move(task_))();
      }
    }).detach();
  }

  void run(const std::function<void()>& task) {
    std::unique_lock lock(mutex_);
    task_ = std::packaged_task<void()>(task);
    std::future<void> done = task_.get_future();
    lock.unlock();
    posted_.notify_one();
    done.get();
  }

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  std::packaged_task<void()> task_;
};

std::timed_mutex launch_mutex;
std::atomic<bool> ending = false;

/// Guarded by `launch_mutex`.
struct State {
  Worker* worker = nullptr;  ///< never freed: its thread lives as long as the process
  std::optional<int> setting;
  int device = -1;  ///< stays -1 on a CPU
  bool started = false, started_on_worker = false;
  bool inherited = false;  ///< Kokkos was started before a fork, by an ancestor of this process
} state;

// A fork waits for the call in progress.
[[maybe_unused]] const int fork_handlers =
    pthread_atfork([] { launch_mutex.lock(); }, [] { launch_mutex.unlock(); },
                   [] {
                     state.worker = nullptr;
                     state.inherited = state.started;
                     launch_mutex.unlock();
                   });

/// Asked once, as the two system calls would be a tenth of a small call. The answer is not used after a fork.
bool is_main_thread() {
  static thread_local const bool is_main = gettid() == getpid();
  return is_main;
}

void prepare_this_thread(bool is_worker) {
  static thread_local bool ready = false;
  if (!state.started) {
    start_runtime(0, state.device, {});
    state.started = true;
    state.started_on_worker = is_worker;
  } else if (!ready) {
    adopt_runtime();
  }
  ready = true;
}

}  // namespace

void launch(const std::function<void()>& kernels, std::optional<int> array_device, const CallLimits& limits) {
  std::unique_lock lock(launch_mutex, std::try_to_lock);
  while (!lock && !lock.try_lock_for(std::chrono::milliseconds(50))) {
    if (limits.must_stop()) throw Interrupted();
  }
  if (ending) throw InputError("the process is exiting, and Kokkos has been finalised");
  if (state.inherited && gpu_kind() != GpuKind::none)
    throw InputError("a forked process cannot use its parent's GPU; use multiprocessing's spawn start method");
  if (!state.started && gpu_kind() != GpuKind::none)
    state.device = choose_device({device_count(), current_device(), state.setting, array_device});
  if (array_device && *array_device != state.device) {
    throw InputError(
        fmt::format("an array is on GPU {}, but Metrikos runs on GPU {}; move the array, or call "
                    "set_device({}) before anything else",
                    *array_device, state.device, *array_device));
  }
  const auto run = [&](bool is_worker) {
    prepare_this_thread(is_worker);
    const LimitedCalls limited(limits);
    kernels();
  };
  if (!state.inherited && is_main_thread() && current_device() == state.device) return run(false);
  if (state.worker == nullptr) state.worker = new Worker;
  state.worker->run([&] { run(true); });
}

void set_device(int device) {
  const std::lock_guard lock(launch_mutex);
  if (gpu_kind() == GpuKind::none) throw InputError("this build of Metrikos runs on the CPU, and uses no GPU");
  if (state.started && device != state.device) {
    throw InputError(
        fmt::format("Metrikos already runs on GPU {}; call set_device before anything else", state.device));
  }
  if (!state.started) state.setting = choose_device({device_count(), 0, device});
}

std::optional<int> device_in_use() {
  const std::lock_guard lock(launch_mutex);
  return state.started && state.device >= 0 ? std::optional(state.device) : std::nullopt;
}

void shut_down() noexcept {
  ending = true;  // before the lock, so that calls which are waiting for it do not run
  const std::lock_guard lock(launch_mutex);
  if (!state.started) return;
  if (state.inherited) {
    // Only the process that started Kokkos may finalise it. A GPU back end's static destructor would call that
    // an error on std::cerr. Python has ended by now, so none of its output is lost.
    if (gpu_kind() != GpuKind::none) std::cerr.setstate(std::ios::failbit);
    return;
  }
  try {
    // Kokkos 3 keeps its OpenMP instance in a variable of the thread that started it.
    state.started_on_worker ? state.worker->run(stop_runtime) : stop_runtime();
  } catch (const std::exception& error) {
    // A fault in any library's kernel leaves the GPU unusable. The exit status stays the program's.
    std::cerr << "metrikos: Kokkos could not be finalised: " << error.what() << "\n";
  }
}

}  // namespace metrikos::python
