// An array that is too large to hold, or is not in memory. Any rank can read any part of it.
#pragma once

#include <memory>
#include <variant>

#include "metrikos/core/precision.hpp"
#include "metrikos/core/ranks.hpp"
#include "metrikos/core/shape.hpp"

namespace metrikos {

/// How a rank will read an array: in row-major order, or slice by slice along an axis.
struct ReadingOrder {
  std::optional<std::size_t> axis;
  Index at_a_time;                          ///< elements, at most
  std::function<std::vector<Box>()> boxes;  ///< all that it will ask for; called only if they are needed
};

/// Some rows of a CSR matrix (`by_rows`), or some columns of a CSC one.
struct SparsePart {
  Shape shape;
  bool by_rows;
  std::vector<Index> starts, indices;
  std::vector<double> values;
};

/// Only `name`, `shape` and read() are needed. The rest make reading cheaper.
class ArrayReader {
 public:
  using Target = std::variant<float*, double*>;
  struct Sparsity {
    bool by_rows;
    Index stored;  ///< the number of stored entries
  };

  std::string name;  ///< for messages
  Shape shape;
  Precision precision = Precision::f64;  ///< f32 for floats of up to 32 bits
  bool parsed = false;                   ///< it is text: a rank parses whole rows, and keeps them

  virtual ~ArrayReader() = default;

  /// Stores the box's elements in row-major order.
  virtual void read(const Box& box, Target target) const = 0;

  /// The flat range that this rank should read of the whole, at multiples of `granule`.
  virtual Range share(const Ranks& ranks, Index granule) const {
    return ranks.share(element_count(shape), granule);
  }

  /// How many rows cost as much to read in part as whole.
  virtual Index chunk_rows() const { return 1; }

  /// A copy that is cheaper to read in this order, or null if this array will do.
  virtual std::unique_ptr<ArrayReader> rearranged(const ReadingOrder& /*order*/, Precision /*wanted*/) const {
    return nullptr;
  }

  /// Nothing for a dense array. Otherwise read_sparse() gives a box without its zeros.
  virtual std::optional<Sparsity> sparsity() const { return std::nullopt; }
  virtual SparsePart read_sparse(const Box& /*box*/) const { return {}; }

  /// A range of flat indices.
  template <class Real>
  void read_flat(Range range, Real* target) const {
    for (const Box& box : boxes_of(shape, range)) {
      read(box, target);
      target += element_count(box.count);
    }
  }
};

}  // namespace metrikos
