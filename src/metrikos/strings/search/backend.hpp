// What a back end does for the filter and the index. Its Engine does the scan.
#pragma once

#include "metrikos/strings/search/filter.hpp"
#include "metrikos/strings/search/table.hpp"

namespace metrikos::strings::search {

/// How long each kind of work takes on a back end, as a multiple of its time on a core with AVX-512.
struct Slowness {
  double scan = 1, sift = 1, verify = 1;
  double host = 1;  ///< preparing the lists, which a GPU leaves to the host
};

/// A pass gives nothing if it would have to hold more matches than its query allows.
class Backend {
 public:
  explicit Backend(Threads threads) : threads_(std::move(threads)) {}
  virtual ~Backend() = default;

  const Threads& threads() const { return threads_; }
  virtual Slowness slowness() const = 0;

  /// Makes the forms of the list that filter() reads.
  virtual void prepare(const PreparedList& b) const { filter_of(threads_, b); }

  /// In a `triangle` the rows are the columns' own form, and a pair is listed once, with i < j.
  virtual Unordered filter(const Join& join, const SortedList& rows, bool triangle) = 0;

  /// As sorted_signatures().
  virtual KeyedValues sign(const Signing& columns) = 0;

  virtual Unordered probe(const Join& join, const Signing& rows, const SignatureTable& table) = 0;

 private:
  Threads threads_;
};

std::unique_ptr<Backend> make_cpu_backend(Threads threads);

}  // namespace metrikos::strings::search
