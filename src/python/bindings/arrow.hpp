// Columns of strings that Arrow, pandas and polars lend through Arrow's C data interface.
#pragma once

#include <nanobind/nanobind.h>

#include <deque>

#include "metrikos/strings/utf8_column.hpp"

namespace metrikos::python {

/// What each struct of the interface ends with. The consumer calls `release` once, unless it is null.
template <class Struct>
struct ArrowOwner {
  void (*release)(Struct*);
  void* private_data;
};

// The interface fixes these layouts.
struct ArrowArray {
  std::int64_t length, null_count, offset, n_buffers, n_children;
  const void** buffers;
  ArrowArray **children, *dictionary;
  ArrowOwner<ArrowArray> owner;
};

/// Releases an ArrowArray or an ArrowSchema that a producer has filled.
template <class Struct>
struct Received : Struct {
  Received() : Struct{} {}
  ~Received() {
    if (this->owner.release != nullptr) this->owner.release(this);
  }
  Received(const Received&) = delete;
  Received& operator=(const Received&) = delete;
};

/// `_core.Column`. It keeps the producer's buffers alive.
struct LentColumn {
  LentColumn() = default;
  LentColumn(const LentColumn&) = delete;
  LentColumn& operator=(const LentColumn&) = delete;

  strings::Utf8Column strings;
  std::deque<Received<ArrowArray>> chunks;
};

/// Adds Column and lend_column() to the module.
void bind_arrow(nanobind::module_& module);

}  // namespace metrikos::python
