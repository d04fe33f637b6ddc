#include "metrikos/strings/aligned_columns.hpp"

#include "metrikos/core/error.hpp"
#include "metrikos/core/host_tasks.hpp"
#include "metrikos/strings/cpu/aligned.hpp"
#include "metrikos/strings/fold.hpp"
#include "metrikos/strings/matches.hpp"

namespace metrikos::strings {
namespace {

/// Whether one thread scores the rows in less time than waking another may take.
bool is_short_column(const Utf8Column& column) {
  constexpr Index most_bytes = 40'000, bytes_a_row = 4;
  Index bytes = bytes_a_row * column.size();
  if (bytes < most_bytes)
    column.for_each(
        [&](std::optional<std::string_view> text) { bytes += text ? static_cast<Index>(text->size()) : 0; });
  return bytes < most_bytes;
}

}  // namespace

void score_columns(const ExecutionSpace& space, const Scoring& scoring, const Utf8Column& a,
                   const Utf8Column& b, bool fold, double* scores) {
  scoring.check();
  require_aligned("a", a.size(), "b", b.size());
  const LimitedCalls limits(alone_if(is_short_column(a) && is_short_column(b)));
  const Index each = greater<Index>(ceil_div(a.size(), Index{8} * host_threads(space)), 1);
  std::atomic<bool> failed{false};
  for_each_on_host(space, "metrikos::strings::aligned", ceil_div(a.size(), each), [&](Index k) {
    if (!score_aligned(scoring, a, b, {k * each, lesser((k + 1) * each, a.size())}, fold, scores))
      failed = true;
  });
  if (!failed) return;
  // A copy names the first bad string, whichever thread met one first.
  for (const StringSet& set : {a.decoded("a"), b.decoded("b")}) {
    if (fold) folded(set);
  }
  throw InputError("a column changed during the call");
}

}  // namespace metrikos::strings
