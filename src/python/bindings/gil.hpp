#pragma once

#include <Python.h>
#include <unistd.h>

#include <exception>

namespace metrikos::python {

/// Runs `body` while other Python threads run.
template <class Body>
void without_gil(const Body& body) {
  PyThreadState* const thread = PyEval_SaveThread();
  std::exception_ptr thrown;
  try {
    body();
  } catch (...) {
    thrown = std::current_exception();
  }
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    // Before 3.14, Python ends a daemon thread that wants the GIL at exit by unwinding its stack, which would
    // abort in the noexcept frames above. The thread sleeps until the process ends, as it does from 3.14 on.
    for (;;) pause();
  }
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace metrikos::python
