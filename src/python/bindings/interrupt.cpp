#include "python/bindings/interrupt.hpp"

#include <unistd.h>

#include <csignal>

namespace metrikos::python {
namespace {

std::atomic<bool> interrupted = false;
struct sigaction theirs;

void note_interrupt(int number, siginfo_t* info, void* context) {
  (theirs.sa_flags & SA_SIGINFO) != 0 ? theirs.sa_sigaction(number, info, context) : theirs.sa_handler(number);
  interrupted = true;  // last, so that Python knows of the signal when the call ends
}

}  // namespace

InterruptWatch::InterruptWatch() {
  if (gettid() != getpid() || sigaction(SIGINT, nullptr, &theirs) != 0) return;
  if (theirs.sa_handler == SIG_DFL || theirs.sa_handler == SIG_IGN) return;
  struct sigaction ours = theirs;
  ours.sa_sigaction = note_interrupt;
  ours.sa_flags |= SA_SIGINFO;
  interrupted = false;
  watching_ = sigaction(SIGINT, &ours, nullptr) == 0;
}

InterruptWatch::~InterruptWatch() {
  if (watching_) sigaction(SIGINT, &theirs, nullptr);
}

const std::atomic<bool>* InterruptWatch::flag() const { return watching_ ? &interrupted : nullptr; }

}  // namespace metrikos::python
