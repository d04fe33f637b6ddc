// The two ways to pair rows with those of b: as dense rows, or by their stored values alone.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "metrikos/distributions/sparse/csr.hpp"

namespace metrikos::distributions {

/// The rows of a matrix in the kernels' memory: CSR or, without `starts`, dense at any strides.
struct AnyRows : CsrMatrix {
  Index pitch = 0;  ///< from one dense row to the next

  METRIKOS_FN bool is_sparse() const { return starts != nullptr; }

  METRIKOS_FN Line operator[](Index row) const {
    if (is_sparse()) return line(row);
    return {width, {values.data, values.type, values.origin + row * pitch, values.step}, nullptr, false, 0};
  }

  AnyRows part(Range rows) const {
    AnyRows result = *this;
    result.count = rows.size();
    result.starts += is_sparse() ? rows.begin : 0;
    result.values.origin += rows.begin * pitch;
    return result;
  }
};

/// Throws InputError if some rows have a bad weight. It need not be called if preparing them has found none.
using CheckRows = std::function<void()>;

/// Holds b, prepared.
class Pairs {
 public:
  virtual ~Pairs() = default;

  /// The rows of a to take at a time.
  virtual Index batch() const = 0;
  /// Writes a row of values for each of a's. Returns the place there of the first pair that has nothing left
  /// without its NaNs, or no_flaw.
  virtual Index fill(const AnyRows& a, const CheckRows& check, double* values) = 0;
};

/// A sparse input is made dense. `rows_of_a` counts those of the whole first matrix.
std::unique_ptr<Pairs> dense_pairs(const Backend& backend, const Plan& plan, const AnyRows& b,
                                   const CheckRows& check, Index rows_of_a);
/// The rows of b have been checked.
std::unique_ptr<Pairs> sparse_pairs(const Backend& backend, const Plan& plan, const AnyRows& b);

/// The doubles that a batch may hold in each buffer. It takes 256 MB to fill a GPU.
constexpr Index batch_room = Index{1} << (on_gpu ? 25 : 22);

/// Whether the pairs can be summed from factors of their two rows.
bool has_product_form(const Plan& plan);

/// The product is always of normalised rows. This turns its results into those of the weights as given.
class AsGiven {
 public:
  /// A row's total weight. Both are NaN if the product cannot serve the row.
  struct Scale {
    double total, log;
  };

  AsGiven(const Backend& backend, const Plan& plan, const AnyRows& b);

  /// `values` has a row of core quantities for each of a's. One that would lose its accuracy becomes NaN.
  void finish(const AnyRows& a, double* values) const;

 private:
  const Scale* scales(const AnyRows& rows, const char* label) const;

  Backend backend_;
  Plan plan_;
  Index columns_;
  const Scale* of_b_;
};

/// Sums the listed pairs, each as a slice of its own, and writes their values in that order. Returns the key of
/// the first flaw, whose index is the pair's, or no_flaw.
using SumListed = std::function<Index(const View<const Index>& pairs, double* values)>;

/// Lists the values that are NaN, and has `sum` redo up to `most` at a time. Returns as Pairs::fill() does.
Index redo_refused(const Backend& backend, const View<double>& values, Index most, const SumListed& sum);

inline Index pair_of_flaw(Index key) { return key == no_flaw ? no_flaw : Outcome::from_key(key).index; }

}  // namespace metrikos::distributions
