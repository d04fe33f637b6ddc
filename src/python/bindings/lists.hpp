// From Python's lists and columns to the kernels' sets of strings. The caller holds the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include "metrikos/strings/utf8_column.hpp"

namespace metrikos::python {

/// Whether every item is a str or None.
bool holds_only_strings(const nanobind::list& items);

/// What as_strings() of _lists.py gives: a list that has passed holds_only_strings(), or a Column. Any other
/// object has no strings. The caller keeps the object alive.
class GivenStrings {
 public:
  explicit GivenStrings(nanobind::handle given);

  Index size() const { return size_; }
  /// Null unless it is a Column.
  const strings::Utf8Column* column() const { return column_; }
  /// A copy. It only reads memory, so another thread may run it while the caller keeps the GIL.
  std::optional<strings::StringSet> read(const char* name) const;

 private:
  PyObject* list_ = nullptr;
  const strings::Utf8Column* column_ = nullptr;
  Index size_ = 0;
};

}  // namespace metrikos::python
