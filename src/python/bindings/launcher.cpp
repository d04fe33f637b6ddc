#include "python/bindings/launcher.hpp"

#include <pthread.h>
#include <unistd.h>

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "metrikos/core/error.hpp"
#include "metrikos/core/runtime.hpp"

namespace metrikos::python {
namespace {

void run_here(const std::function<void()>& kernels) {
  static bool started = false;
  static thread_local bool ready = false;
  if (!ready) started ? adopt_runtime() : start_runtime(0, 0, {});
  started = ready = true;
  kernels();
}

/// Launches for every thread but the main one, so that they share one OpenMP pool. After a fork it launches for
/// the main thread too, whose pool did not survive.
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

  void run(const std::function<void()>& kernels) {
    std::unique_lock lock(mutex_);
    task_ = std::packaged_task<void()>([&] { run_here(kernels); });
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

std::mutex turn;
Worker* worker = nullptr;  // never freed: its thread lives as long as the process
bool launched = false, forked = false;

// A fork waits for the call in progress.
[[maybe_unused]] const int fork_handlers = pthread_atfork([] { turn.lock(); }, [] { turn.unlock(); },
                                                          [] {
                                                            worker = nullptr;
                                                            forked = launched;
                                                            turn.unlock();
                                                          });

}  // namespace

void launch(const std::function<void()>& kernels) {
  const std::lock_guard lock(turn);
  if (forked && !runtime_info().device.empty()) {
    throw InputError("a forked process cannot use its parent's GPU; use multiprocessing's spawn start method");
  }
  launched = true;
  if (!forked && gettid() == getpid()) return run_here(kernels);
  if (worker == nullptr) worker = new Worker;
  worker->run(kernels);
}

}  // namespace metrikos::python
