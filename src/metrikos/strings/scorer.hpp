// The similarity of every pair from two lists. Real is float or double.
#pragma once

#include <memory>

#include "metrikos/core/workspace.hpp"
#include "metrikos/strings/prepared_list.hpp"
#include "metrikos/strings/scorers.hpp"

namespace metrikos::strings {

/// Prepares a list to be the columns of many calls.
std::shared_ptr<const PreparedList> make_index(const ExecutionSpace& space, StringSet strings,
                                               bool fold = false);

/// The score or distance of a[k] and b[k], for each k. Throws InputError for lists of different lengths.
std::vector<double> aligned_scores(const ExecutionSpace& space, const Scoring& scoring, const StringSet& a,
                                   const StringSet& b, Workspace* workspace = nullptr);

/// Holds the lists, prepared for the back end that is chosen when it is made.
class Scorer {
 public:
  /// Without `b`, `a` is compared with itself. On a GPU the lists and all buffers are kept in `workspace`, if
  /// one is given, which then serves no other Scorer until this one is destroyed.
  Scorer(const ExecutionSpace& space, const Scoring& scoring, StringSet a, std::optional<StringSet> b = {},
         Workspace* workspace = nullptr);
  /// Throws InputError for keys that do not fit the lists.
  Scorer(const ExecutionSpace& space, const Scoring& scoring, Operands operands,
         Workspace* workspace = nullptr);
  ~Scorer();

  Index rows() const;
  Index columns() const;

  /// These rows of the matrix, one after another, at the start of `out`. It waits for them. Throws InputError
  /// if the rows are out of range or `out` is too small.
  template <class Real>
  void matrix(Range rows, View<Real> out);

  /// The selected pairs of these rows, in the order of keep_best(), or nothing when more than `capacity` would
  /// have to be held. Throws InputError if the rows or the selection are out of range. With two lists and no
  /// top-k, a `slope` lets it skip the pairs with j below floor(slope * i); some of them may still be listed.
  std::optional<std::vector<Match>> matches(Range rows, const Selection& selection,
                                            Index capacity = std::numeric_limits<Index>::max(),
                                            double slope = 0);

  /// Part `part` of `parts` consecutive ranges of `rows` that cost about the same.
  Range share(Range rows, const std::optional<Selection>& selection, int part, int parts) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace metrikos::strings
