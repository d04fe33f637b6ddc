// The similarity of every pair of strings from two lists, or from one.
//
//   metrikos::jaro(space, a, b, out);  // out(i, j) for a[i] and b[j]
//   metrikos::jaro(space, a, out);     // a against itself
//   std::vector<metrikos::Match> best = metrikos::jaro_matches(space, a, b, {5});     // each row's best five
//   std::vector<metrikos::Match> near = metrikos::jaro_matches(space, a, {{}, 0.9});  // the pairs from 0.9 up
//   std::vector<double> s = metrikos::jaro_aligned(space, a, b);                      // a[k] against b[k]
//
// jaro_winkler, levenshtein, indel and osa have the same forms.
//
// A list is a range of UTF-8 strings on the host (std::string, std::string_view or const char*), or a
// strings::StringSet. The second may be a StringIndex. A null pointer is a missing string, which matches
// nothing. Strings are compared by code point, and have at most 100,000 of them. Each call runs on `space` and
// returns when it has finished. Bad strings, sizes or options throw InputError.
#pragma once

#include "metrikos/core/views.hpp"
#include "metrikos/strings/groups.hpp"
#include "metrikos/strings/keys.hpp"
#include "metrikos/strings/scorer.hpp"

namespace metrikos {

using strings::Match;

/// The last argument of a call that fills a matrix.
struct StringOptions {
  Workspace* workspace = nullptr;            ///< keeps the call's buffers for the next
  std::optional<double> prefix_weight = {};  ///< only for jaro_winkler; 0.1 by default
  bool fold = false;                         ///< compares the strings after NFC and case folding
  bool distance = false;  ///< for the edit metrics: the number of edits, or NaN for a missing string
};

/// The last argument of a call that lists matches. A pair is listed if it meets each condition that is set.
struct MatchOptions {
  std::optional<Index> top_k = {};       ///< it is among its row's best k; ties go to the lower index
  std::optional<double> min_score = {};  ///< it scores at least this
  Workspace* workspace = nullptr;        ///< keeps the call's buffers for the next
  std::optional<double> prefix_weight = {};
  /// From keys(), for each string of `a` and of any `b`. Only strings with equal keys are compared.
  std::optional<strings::StringSet> block = {}, block2 = {};
  bool fold = false;                    ///< as in StringOptions; it folds the keys too
  std::optional<Index> max_edits = {};  ///< for the edit metrics: it is at most so many edits apart
  bool distance = false;  ///< a Match's score is its number of edits, and the fewest edits are the best
};

/// A list that is prepared once, to be `b` in many calls. It holds only host memory. Copies share it, and any
/// thread may use it.
class StringIndex {
 public:
  /// With `fold`, every query is folded too.
  template <class List>
  StringIndex(const ExecutionSpace& space, const List& list, bool fold = false);

  Index size() const { return columns_->size(); }
  const std::shared_ptr<const strings::PreparedList>& columns() const { return columns_; }

 private:
  std::shared_ptr<const strings::PreparedList> columns_;
};

namespace detail {

/// The type of a list that is written in braces.
using BracedStrings = std::initializer_list<std::string_view>;

template <class V>
using IfView = std::enable_if_t<Kokkos::is_view<V>::value>;

/// Messages call the list `name`.
template <class List>
strings::StringSet string_set(const List& list, const std::string& name) {
  if constexpr (std::is_same_v<List, strings::StringSet>) {
    return list;
  } else if constexpr (std::is_same_v<List, StringIndex>) {
    return list.columns()->list().strings;
  } else {
    strings::StringSet set(name);
    for (const auto& text : list) {
      if constexpr (std::is_pointer_v<std::remove_reference_t<decltype(text)>>) {
        text == nullptr ? set.add_missing() : set.add_utf8(text);
      } else {
        set.add_utf8(text);
      }
    }
    return set;
  }
}

/// Fills `out` with these rows of the scorer's matrix.
template <class Out>
void fill_scores(const ExecutionSpace& space, Workspace& workspace, strings::Scorer& scorer, Range rows,
                 const Out& out) {
  static_assert(rank_of<Out> == 2, "out must be a View of rank 2");
  using Real = RealOf<Out>;
  require_shape(out, "out", {rows.size(), scorer.columns()});
  fill_packed<Real>(space, workspace, "values", out,
                    [&](const View<Real>& scores) { scorer.matrix(rows, scores); });
}

/// `b` is null for one list.
template <class A, class B>
strings::Operands operands_of(const A& a, const B* b) {
  strings::Operands operands{string_set(a, "a")};
  if constexpr (std::is_same_v<B, StringIndex>) {
    if (b != nullptr) operands.index = b->columns();
  } else {
    if (b != nullptr) operands.b = string_set(*b, "b");
  }
  return operands;
}

template <class Out>
void string_matrix(const ExecutionSpace& space, strings::Metric metric, strings::Operands operands,
                   const Out& out, const StringOptions& options) {
  WorkspaceScope workspace(options.workspace);
  operands.fold(options.fold);
  strings::Scorer scorer(space, {metric, options.prefix_weight, options.distance}, std::move(operands),
                         &*workspace);
  fill_scores(space, *workspace, scorer, {0, scorer.rows()}, out);
}

inline std::vector<Match> string_matches(const ExecutionSpace& space, strings::Metric metric,
                                         strings::Operands operands, const MatchOptions& options) {
  operands.a_keys = options.block;
  operands.b_keys = options.block2;
  operands.fold(options.fold);
  strings::Scorer scorer(space, {metric, options.prefix_weight, options.distance}, std::move(operands),
                         options.workspace);
  return scorer.matches({0, scorer.rows()}, {options.top_k, options.min_score, options.max_edits}).value();
}

inline std::vector<double> string_aligned(const ExecutionSpace& space, strings::Metric metric,
                                          strings::Operands operands, const StringOptions& options) {
  operands.fold(options.fold);
  return strings::aligned_scores(space, {metric, options.prefix_weight, options.distance}, operands.a,
                                 operands.second(), options.workspace);
}

}  // namespace detail

template <class List>
StringIndex::StringIndex(const ExecutionSpace& space, const List& list, bool fold)
    : columns_(strings::make_index(space, detail::string_set(list, "the index"), fold)) {}

/// The keys of blocks, from a range of integers or of strings. A null or empty one is in no block.
template <class List = detail::BracedStrings>
strings::StringSet keys(const List& list) {
  if constexpr (std::is_integral_v<std::decay_t<decltype(*std::begin(list))>>) {
    strings::StringSet set("the block");
    for (const auto key : list) set.add_utf8(std::to_string(key));
    return set;
  } else {
    return detail::string_set(list, "the block");
  }
}

/// A key of several columns. Rows meet only if they agree in all of them.
template <class A = detail::BracedStrings, class B = detail::BracedStrings, class... More>
strings::StringSet keys(const A& a, const B& b, const More&... more) {
  return strings::combine_keys({keys(a), keys(b), keys(more)...});
}

/// For each of `n` rows, the first row that the matches of one list connect it with, directly or through
/// others. A row with no match gets its own index.
inline std::vector<Index> groups(const std::vector<Match>& matches, Index n) {
  strings::Groups forest(n);
  forest.link(matches);
  return forest.firsts();
}

/// The same for the pairs (i[k], j[k]), from two ranges of integers on the host.
template <class I = std::initializer_list<Index>, class J = std::initializer_list<Index>>
std::vector<Index> groups(const I& i, const J& j, Index n) {
  if (std::size(i) != std::size(j)) throw InputError("i and j must have one length");
  strings::Groups forest(n);
  auto other = std::begin(j);
  for (const auto row : i) forest.link(static_cast<Index>(row), static_cast<Index>(*other++));
  return forest.firsts();
}

/// NAME fills `out`, a float or double View of any layout with a row for each string of `a` and a column for
/// each of `b`. NAME_matches returns pairs in order of i, then falling score, then j. With one list it leaves
/// out i = j and, unless top_k is set, gives only i < j. NAME_aligned scores a[k] against b[k].
#define METRIKOS_ROW(id, ...)                                                                                  \
  template <class A = detail::BracedStrings, class B = detail::BracedStrings, class Out,                       \
            class = detail::IfView<Out>>                                                                       \
  void id(const ExecutionSpace& space, const A& a, const B& b, const Out& out,                                 \
          const StringOptions& options = {}) {                                                                 \
    detail::string_matrix(space, strings::Metric::id, detail::operands_of(a, &b), out, options);               \
  }                                                                                                            \
  template <class A = detail::BracedStrings, class Out, class = detail::IfView<Out>>                           \
  void id(const ExecutionSpace& space, const A& a, const Out& out, const StringOptions& options = {}) {        \
    detail::string_matrix(space, strings::Metric::id, detail::operands_of<A, A>(a, nullptr), out, options);    \
  }                                                                                                            \
  template <class A = detail::BracedStrings, class B = detail::BracedStrings>                                  \
  std::vector<Match> id##_matches(const ExecutionSpace& space, const A& a, const B& b,                         \
                                  const MatchOptions& options) {                                               \
    return detail::string_matches(space, strings::Metric::id, detail::operands_of(a, &b), options);            \
  }                                                                                                            \
  template <class A = detail::BracedStrings>                                                                   \
  std::vector<Match> id##_matches(const ExecutionSpace& space, const A& a, const MatchOptions& options) {      \
    return detail::string_matches(space, strings::Metric::id, detail::operands_of<A, A>(a, nullptr), options); \
  }                                                                                                            \
  template <class A = detail::BracedStrings, class B = detail::BracedStrings>                                  \
  std::vector<double> id##_aligned(const ExecutionSpace& space, const A& a, const B& b,                        \
                                   const StringOptions& options = {}) {                                        \
    return detail::string_aligned(space, strings::Metric::id, detail::operands_of(a, &b), options);            \
  }
METRIKOS_STRING_SCORERS(METRIKOS_ROW)
#undef METRIKOS_ROW

}  // namespace metrikos
