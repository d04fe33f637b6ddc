#include "python/bindings/interrupt.hpp"

#include <unistd.h>

#include <csignal>

namespace metrikos::python {
namespace {

std::atomic<bool> interrupted = false;
struct sigaction previous_action;

void note_interrupt(int number, siginfo_t* info, void* context) {
  (previous_action.sa_flags & SA_SIGINFO) != 0 ? previous_action.sa_sigaction(number, info, context)
                                               : previous_action.sa_handler(number);
  interrupted = true;  // after Python's handler, so that the signal is pending when the call ends
}

}  // namespace

InterruptWatch::InterruptWatch(bool wanted) {
  if (!wanted || gettid() != getpid() || sigaction(SIGINT, nullptr, &previous_action) != 0) return;
  if (previous_action.sa_handler == SIG_DFL || previous_action.sa_handler == SIG_IGN) return;
  struct sigaction ours = previous_action;
  ours.sa_sigaction = note_interrupt;
  ours.sa_flags |= SA_SIGINFO;
  interrupted = false;
  watching_ = sigaction(SIGINT, &ours, nullptr) == 0;
}

InterruptWatch::~InterruptWatch() {
  if (watching_) sigaction(SIGINT, &previous_action, nullptr);
}

const std::atomic<bool>* InterruptWatch::flag() const { return watching_ ? &interrupted : nullptr; }

}  // namespace metrikos::python
