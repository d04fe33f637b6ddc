// From Python's lists to the kernels' sets of strings. The caller holds the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include "metrikos/strings/string_set.hpp"

namespace metrikos::python {

/// Whether every item is a str or None.
bool holds_only_strings(const nanobind::list& items);

/// For a list that has passed holds_only_strings(). It only reads memory, so another thread may run it while
/// the caller keeps the GIL.
strings::StringSet set_of(PyObject* list, const char* name);

}  // namespace metrikos::python
