// Arrays cross between Python and the module as DLPack tensors.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>

#include "metrikos/distributions/operand.hpp"

namespace metrikos::python {

/// `_core.Array`: an array that its producer has lent, and keeps alive for as long as this lives.
struct Borrowed {
  /// `source` is a DLPack capsule or a NumPy array. Throws InputError, using `name`, if the kernels cannot read
  /// it or, for an output, write it.
  Borrowed(nanobind::handle source, const std::string& name, bool output);

  nanobind::ndarray<nanobind::ro> tensor;
  AnyArray array;
  std::optional<int> device;  ///< the GPU that holds it
};

/// `_core.Sparse`: the three arrays of a compressed matrix.
struct BorrowedSparse {
  Shape shape;
  bool by_rows;
  Borrowed starts, indices, values;
};

/// Of an Array or a Sparse.
distributions::Operand operand_of(nanobind::handle lent);

/// The array that says where an Array or a Sparse lies.
const Borrowed& values_of(nanobind::handle lent);

/// Adds Array, Sparse, empty() and the questions about devices to the module.
void bind_dlpack(nanobind::module_& module);

}  // namespace metrikos::python
