// What a back end does for strings: it scores some rows against a prepared list. cpu/ has vector loops, and
// device/ has teams of threads.
#pragma once

#include <variant>

#include "metrikos/core/workspace.hpp"
#include "metrikos/strings/metric.hpp"
#include "metrikos/strings/prepared_list.hpp"
#include "metrikos/strings/search/backend.hpp"

namespace metrikos::strings {

class Engine {
 public:
  explicit Engine(const ExecutionSpace& space) : space_(space) {}
  virtual ~Engine() = default;

  /// Makes the form of the list that a search reads.
  virtual void prepare(const PreparedList& b) const = 0;

  /// A hint that these two lists will be scored repeatedly, so that a device uploads them once.
  virtual void hold(const StringSet& /*a*/, const PreparedList& /*b*/) {}

  /// `out` is in the kernels' memory. It waits.
  virtual void matrix(const StringSet& a, Range rows, const PreparedList& b,
                      std::variant<float*, double*> out) = 0;

  /// The scan. Under top-k, a row's best are among its matches. With blocks, the query's pairs are not
  /// Pairs::distinct.
  Unordered matches(const List& a, Range rows, const PreparedList& b, const Query& query);

  /// Row k against column k.
  virtual std::vector<double> aligned(const StringSet& a, const StringSet& b) = 0;

  /// matches() without blocks.
  virtual Unordered search(const StringSet& a, Range rows, const PreparedList& b, const Query& query) = 0;

  /// Row i meets the strings `wanted[i]` of b.blocks(). The matches have those indices.
  virtual Unordered search_blocks(const StringSet& a, std::vector<Range> wanted, const PreparedList& b,
                                  const Query& query) = 0;

 protected:
  ExecutionSpace space_;
};

/// The engine of the currently selected back end. Throws InputError for a bad Scoring.
std::unique_ptr<Engine> make_engine(const ExecutionSpace& space, const Scoring& scoring, Workspace& workspace);

Threads threads_of(const ExecutionSpace& space);

/// The filter and the index of the currently selected back end.
std::unique_ptr<search::Backend> make_search_backend(const ExecutionSpace& space, Workspace& workspace);

namespace cpu {
/// Stores the score of row k and column k. With `only_long`, just of the pairs that are too long for a device.
void store_aligned(const ExecutionSpace& space, const Scoring& scoring, const StringSet& a, const StringSet& b,
                   bool only_long, double* scores);

std::unique_ptr<Engine> make_engine(const ExecutionSpace& space, const Scoring& scoring);
}  // namespace cpu

namespace device {
std::unique_ptr<Engine> make_engine(const ExecutionSpace& space, const Scoring& scoring, Workspace& workspace);
std::unique_ptr<search::Backend> make_search_backend(const ExecutionSpace& space, Threads threads,
                                                     Workspace& workspace);
}  // namespace device

}  // namespace metrikos::strings
