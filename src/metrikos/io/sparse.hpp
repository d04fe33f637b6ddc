// A CSR or CSC matrix in a file.
#pragma once

#include "metrikos/io/array.hpp"

namespace metrikos::io {

/// It can be read as a dense array too.
class SparseArray : public Array {
 public:
  /// Throws InputError unless the three arrays fit the shape and each other.
  SparseArray(std::string array_name, Shape array_shape, bool by_rows, std::unique_ptr<Array> starts,
              std::unique_ptr<Array> indices, std::unique_ptr<Array> values);

  std::optional<Sparsity> sparsity() const override { return Sparsity{by_rows_, values_->shape[0]}; }

  /// It reads in full every row (CSR) or column (CSC) that the box touches.
  SparsePart read_sparse(const Box& box) const override;

  void survey(const Communicator& ranks) override;
  void read(const Box& box, Target target) const override;

 private:
  [[noreturn]] void refuse(const std::string& why) const;

  bool by_rows_;
  std::unique_ptr<Array> starts_, indices_, values_;
};

}  // namespace metrikos::io
