#include "metrikos/strings/scorer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrikos/core/error.hpp"
#include "metrikos/strings/criterion.hpp"
#include "metrikos/strings/engine.hpp"
#include "metrikos/strings/fold.hpp"
#include "metrikos/strings/search/search.hpp"

namespace metrikos::strings {

/// Copies the scores of distinct strings to every place where they occur. On a CPU a call takes a whole row.
template <class Real>
struct CopyScores {
  const Real* from;
  Real* to;
  const Index *from_rows, *to_rows, *from_columns;
  Index from_width, width;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Index row = on_gpu ? item / width : item, first = on_gpu ? item % width : 0;
    const Real* const source = from + from_rows[row] * from_width;
    Real* const target = to + to_rows[row] * width;
    for (Index j = first; j < (on_gpu ? first + 1 : width); ++j) target[j] = source[from_columns[j]];
  }
};

/// Turns a matrix of scores into distances. A missing string's length is -1. On a CPU a call takes a whole row.
template <class Real>
struct CountEdits {
  Edit kind;
  Real* values;
  const int *row_lengths, *column_lengths;
  Index width;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Index row = on_gpu ? item / width : item, first = on_gpu ? item % width : 0;
    const int length = row_lengths[row];
    for (Index j = first; j < (on_gpu ? first + 1 : width); ++j) {
      Real& value = values[row * width + j];
      const auto edits = static_cast<Real>(edits_of(kind, value, length, column_lengths[j]));
      value = lesser(length, column_lengths[j]) < 0 ? static_cast<Real>(not_a_number) : edits;
    }
  }
};

struct Scorer::State {
  ExecutionSpace space;
  Scoring scoring;
  WorkspaceScope workspace;
  std::unique_ptr<Engine> engine;
  std::unique_ptr<search::Backend> searcher;
  bool one_list;
  List row_list;
  std::shared_ptr<const PreparedList> b;

  State(const ExecutionSpace& space, const Scoring& scoring, Operands given, Workspace* kept)
      : space(space),
        scoring(scoring),
        workspace(kept),
        engine(make_engine(space, scoring, *workspace)),
        searcher(make_search_backend(space, *workspace)),
        one_list(!given.b && !given.index) {
    given.check_keys();
    if (given.index && given.a_keys) given.b = given.index->list().strings;
    row_list.strings = std::move(given.a);
    List second{given.b ? std::move(*given.b) : StringSet()};
    List& columns = one_list ? row_list : second;
    if (given.a_keys) number_blocks(row_list, *given.a_keys, columns, one_list ? *given.a_keys : *given.b_keys);
    b = one_list || given.b ? std::make_shared<PreparedList>(std::move(columns)) : given.index;
    if (!given.a_keys) engine->hold(a().strings, *b);
  }

  const List& a() const { return one_list ? b->list() : row_list; }
  Pairs pairs(const Selection& selection) const {
    return !one_list ? Pairs::all : selection.top_k ? Pairs::distinct : Pairs::upper;
  }

  void check(Range rows) const {
    if (rows.begin < 0 || rows.end < rows.begin || rows.end > a().size()) {
      throw InputError(fmt::format("the rows from {} up to {} are not a range of a list of {} strings",
                                   rows.begin, rows.end, a().size()));
    }
  }

  /// The repeats among the rows, if scoring only distinct strings leaves at most this `share` of the pairs.
  /// Finding them takes as long for each string as scoring some dozens of pairs does.
  std::optional<Repeats> repeats_if_worth(Range rows, double share) const {
    if (search::count_pairs(a(), rows, *b) < 64 * static_cast<double>(rows.size() + b->size()))
      return std::nullopt;
    const bool is_whole = one_list && rows.size() == b->size();
    if (b->distinct_share() * (is_whole ? b->distinct_share() : distinct_share(a(), rows)) > share)
      return std::nullopt;
    return is_whole ? b->repeats() : Repeats(a(), rows);
  }

  /// `list` is these `rows` of a(), or their distinct strings.
  Matches find(Range rows, const List& list, Range part, const PreparedList& columns, const Query& query) {
    const double share = static_cast<double>(rows.size()) / static_cast<double>(a().size());
    const auto scan = [&](const auto&... arguments) { return engine->matches(arguments...); };
    return search::matches({*searcher, scan, scoring, list, part, columns, query, share});
  }

  /// A few million scores at a time.
  template <class Real>
  void matrix_of_repeats(const Repeats& repeats, Range rows, Real* out) {
    const PreparedList& columns = b->distinct();
    const Index height = lesser(ceil_div(Index{1} << 22, columns.size()), repeats.count());
    Real* const scores = workspace->get<Real>("strings::distinct_scores", height * columns.size()).data();
    const Index* const from_columns =
        workspace->upload(space, "strings::from_columns", b->repeats().numbers).data();
    for (Index first = 0; first < repeats.count(); first += height) {
      const Range part = {first, lesser(first + height, repeats.count())};
      engine->matrix(repeats.distinct.strings, part, columns, scores);
      std::vector<Index> from, to;
      for (Index k = repeats.starts[part.begin]; k < repeats.starts[part.end]; ++k) {
        to.push_back(repeats.members[k] - rows.begin);
        from.push_back(repeats.numbers[to.back()] - first);
      }
      const CopyScores<Real> copy{scores,
                                  out,
                                  workspace->upload(space, "strings::from_rows", from).data(),
                                  workspace->upload(space, "strings::to_rows", to).data(),
                                  from_columns,
                                  columns.size(),
                                  b->size()};
      spread(space, "metrikos::strings::copy_scores", static_cast<Index>(to.size()) * (on_gpu ? b->size() : 1),
             b->size(), copy);
      space.fence();
    }
  }

  template <class Real>
  void count_edits(Range rows, Real* out) {
    const auto lengths_of = [&](const char* label, Text text, Range range) {
      std::vector<int> lengths;
      for (Index i = range.begin; i < range.end; ++i)
        lengths.push_back(is_missing(text[i]) ? -1 : text[i].length);
      return workspace->upload(space, label, lengths).data();
    };
    const CountEdits<Real> count{
        criterion_of(scoring).kind, out, lengths_of("strings::row_lengths", a().strings.text(), rows),
        lengths_of("strings::column_lengths", b->list().strings.text(), {0, b->size()}), b->size()};
    spread(space, "metrikos::strings::count_edits", rows.size() * (on_gpu ? b->size() : 1), b->size(), count);
    space.fence();
  }

  Matches matches_of_repeats(const Repeats& repeats, Range rows, const Query& query) {
    const PreparedList& columns = b->distinct();
    const bool mirrors = query.pairs == Pairs::upper && rows.size() == b->size();
    const List& distinct = one_list && rows.size() == b->size() ? columns.list() : repeats.distinct;
    Matches found = find(rows, distinct, {0, repeats.count()}, columns,
                         {query.selection, mirrors ? Pairs::upper : Pairs::all, query.capacity, 0});
    if (found && mirrors) mirror(*found, distinct);
    return found ? expand(*found, repeats, rows, b->repeats(), query) : found;
  }

  Matches matches(Range rows, const Query& query) {
    const bool scores_half = query.slope > 0 || (query.pairs == Pairs::upper && rows.size() < b->size());
    const std::optional<Repeats> repeats = repeats_if_worth(rows, scores_half ? 0.45 : 0.9);
    if (!repeats && a().blocks.empty()) return find(rows, a(), rows, *b, query);
    const Query wider =
        with_own_pairs(query, rows.size(), b->size());  // repeats and blocks renumber the strings
    Matches found = repeats ? matches_of_repeats(*repeats, rows, wider) : find(rows, a(), rows, *b, wider);
    if (found) drop_own_pairs(*found, query);
    return found;
  }
};

std::shared_ptr<const PreparedList> make_index(const ExecutionSpace& space, StringSet strings, bool fold) {
  auto index =
      std::make_shared<const PreparedList>(List{fold ? folded(strings) : std::move(strings)}, true, fold);
  Workspace unused;
  make_engine(space, Metric::jaro, unused)->prepare(*index);  // the form is the same for every metric
  make_search_backend(space, unused)->prepare(*index);
  return index;
}

std::vector<double> aligned_scores(const ExecutionSpace& space, const Scoring& scoring, const StringSet& a,
                                   const StringSet& b, Workspace* workspace) {
  require_aligned(a.name(), a.size(), b.name(), b.size());
  WorkspaceScope scope(workspace);
  std::vector<double> values = make_engine(space, scoring, *scope)->aligned(a, b);
  const Edit kind = criterion_of(scoring).kind;
  for (Index k = 0; k < a.size() && scoring.distance; ++k) {
    const String x = a.text()[k], y = b.text()[k];
    values[k] = is_missing(x) || is_missing(y) ? not_a_number : edits_of(kind, values[k], x.length, y.length);
  }
  return values;
}

Scorer::Scorer(const ExecutionSpace& space, const Scoring& scoring, StringSet a, std::optional<StringSet> b,
               Workspace* workspace)
    : Scorer(space, scoring, Operands{std::move(a), std::move(b)}, workspace) {}

Scorer::Scorer(const ExecutionSpace& space, const Scoring& scoring, Operands operands, Workspace* workspace)
    : state_(std::make_unique<State>(space, scoring, std::move(operands), workspace)) {}

Scorer::~Scorer() = default;

Index Scorer::rows() const { return state_->a().size(); }

Index Scorer::columns() const { return state_->b->size(); }

template <class Real>
void Scorer::matrix(Range rows, View<Real> out) {
  state_->check(rows);
  if (size_of(out) < rows.size() * columns()) {
    throw InputError(fmt::format("the output has room for {} scores, but {} rows of {} need {}", size_of(out),
                                 rows.size(), columns(), rows.size() * columns()));
  }
  if (rows.size() == 0 || columns() == 0) return;
  if (const std::optional<Repeats> repeats = state_->repeats_if_worth(rows, 0.5)) {
    state_->matrix_of_repeats(*repeats, rows, out.data());
  } else {
    state_->engine->matrix(state_->a().strings, rows, *state_->b, out.data());
  }
  if (state_->scoring.distance) state_->count_edits(rows, out.data());
}

template void Scorer::matrix(Range, View<float>);
template void Scorer::matrix(Range, View<double>);

std::optional<std::vector<Match>> Scorer::matches(Range rows, const Selection& selection, Index capacity,
                                                  double slope) {
  state_->check(rows);
  selection.check(state_->scoring);
  if (rows.size() == 0 || columns() == 0) return std::vector<Match>();
  Matches found =
      state_->matches(rows, {selection, state_->pairs(selection), capacity, selection.top_k ? 0 : slope});
  if (found && state_->scoring.distance) {
    for (Match& match : *found) match.score = Criterion::edits_at(match.score);
  }
  return found;
}

Range Scorer::share(Range rows, const std::optional<Selection>& selection, int part, int parts) const {
  state_->check(rows);
  if (part < 0 || part >= parts) throw InputError(fmt::format("there is no part {} of {}", part, parts));
  if (parts == 1) return rows;
  const bool upper = selection && state_->pairs(*selection) == Pairs::upper;
  const auto cost = [&](Index i) {
    return static_cast<double>(state_->a().strings.text()[i].length + 4) *
           static_cast<double>(columns() - (upper ? i : 0));
  };
  double total = 0, before = 0;
  for (Index i = rows.begin; i < rows.end; ++i) total += cost(i);
  Range range = {rows.begin, rows.begin};
  for (Index i = rows.begin; i < rows.end; before += cost(i++)) {
    const int owner =
        total > 0 ? lesser(parts - 1, static_cast<int>((before + cost(i) / 2) / total * parts)) : 0;
    if (owner < part) range.begin = i + 1;
    if (owner <= part) range.end = i + 1;
  }
  return range;
}

}  // namespace metrikos::strings
