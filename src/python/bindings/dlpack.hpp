// Arrays cross between Python and the module as DLPack tensors.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>

#include "metrikos/distributions/inputs.hpp"
#include "metrikos/distributions/passes/source.hpp"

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

/// `_core.Sparse`: a CSR matrix if `by_rows`, and otherwise a CSC one.
struct BorrowedSparse {
  Shape shape;
  bool by_rows;
  Borrowed starts, indices, values;
};

/// A contiguous vector of floats or 64-bit integers, lent by Python's buffer protocol, which costs less than
/// DLPack. `size` is 0 for any other object.
class LentVector {
 public:
  explicit LentVector(nanobind::handle array);
  ~LentVector() { PyBuffer_Release(&buffer_); }
  LentVector(const LentVector&) = delete;
  LentVector& operator=(const LentVector&) = delete;

  distributions::Source source;
  Index size = 0;

 private:
  Py_buffer buffer_ = {};
};

/// `lent` is an Array or a Sparse.
distributions::Operand operand_of(nanobind::handle lent);

/// An Array itself, or the values of a Sparse. It tells which device holds the operand.
const Borrowed& values_of(nanobind::handle lent);

/// Adds Array, Sparse, empty() and the device queries to the module.
void bind_dlpack(nanobind::module_& module);

}  // namespace metrikos::python
