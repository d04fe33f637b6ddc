// Scores any number of pairs in rounds of rows. The ranks share each round by cost and write it in order.
#include "cli/array_output.hpp"
#include "cli/compute.hpp"
#include "cli/match_output.hpp"
#include "cli/progress.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/strings/kernels.hpp"

namespace metrikos::cli {
namespace {

using namespace strings;
using Lists = std::vector<io::StringList>;

std::vector<std::string> labels_of(const io::StringList& list) {
  std::vector<std::string> labels;
  for (const std::string& text : list.ids.empty() ? list.text : list.ids) labels.push_back(io::csv_text(text));
  return labels;
}

template <class Real>
void write_matrix(Scorer& scorer, const Lists& lists, Output& output) {
  typename ArrayOutput<Real>::Labels labels;
  if (output.kind() == Output::Kind::csv) labels = {labels_of(lists[0]), labels_of(lists.back())};
  const Index columns = scorer.columns();
  ArrayOutput<Real> out(output, {scorer.rows(), columns}, std::move(labels));
  if (output.kind() == Output::Kind::hdf5) put_ids(*output.hdf5(), lists[0], lists.back());
  const Index scores = Index{1} << (output.kind() == Output::Kind::hdf5 ? 24 : 21);
  const Index most_rows = std::clamp<Index>(scores / columns, 1, scorer.rows());
  const Staged<Real> buffer("scores", most_rows * columns);
  Progress progress(output.metric());
  for (Index first = 0; first < scorer.rows();) {
    // A share of cheap rows may be longer than the buffer. The round then shrinks until every share fits.
    Range round, own;
    for (Index size = most_rows * world().size(); round.size() == 0; size = size * 3 / 4) {
      round = {first, lesser(first + greater<Index>(size, 1), scorer.rows())};
      own = scorer.share(round, {}, world().rank(), world().size());
      if (world().all_max(static_cast<double>(own.size())) > static_cast<double>(most_rows)) round = {};
    }
    world().together([&] {
      const Timed timed(output.seconds.compute);
      scorer.matrix(own, buffer.device());
    });
    out.write({own.begin * columns, own.end * columns}, buffer.receive(ExecutionSpace(), own.size() * columns));
    first = round.end;
    progress.update(static_cast<double>(first) / static_cast<double>(scorer.rows()));
  }
}

/// How many pairs a row gives is not known beforehand, so a round that gives too many is halved and run again.
void write_matches(Scorer& scorer, const Selection& selection, bool triangle, MatchOutput& out,
                   Output& output) {
  constexpr Index capacity = Index{1} << 21;
  const Index pairs_a_round = lesser<Index>(ExecutionSpace().concurrency(), 256)
                              << 29;  // about a second's worth
  const Index most_rows = greater<Index>(32, pairs_a_round / scorer.columns());
  Progress progress(output.metric());
  for (Index first = 0, each = lesser<Index>(most_rows, 4096); first < scorer.rows();) {
    const Range round = {first, lesser(first + each * world().size(), scorer.rows())};
    const Range own = each == 1 ? Range{lesser(first + world().rank(), round.end),
                                        lesser(first + world().rank() + 1, round.end)}
                                : scorer.share(round, selection, world().rank(), world().size());
    std::optional<std::vector<Match>> found;
    world().together([&] {
      const Timed timed(output.seconds.compute);
      found = each == 1 ? scorer.matches(own, selection) : scorer.matches(own, selection, capacity);
    });
    const double most = world().all_max(found ? static_cast<double>(found->size()) : infinity);
    if (most == infinity) {
      each = ceil_div(ceil_div(round.size(), world().size()), 2);
      continue;
    }
    out.write(*found);
    if (8 * most < capacity) each = lesser(2 * each, most_rows);
    first = round.end;
    const double left = 1 - static_cast<double>(first) / static_cast<double>(scorer.rows());
    progress.update(1 - (triangle ? left * left : left));
  }
  out.close();
}

}  // namespace

void compute_strings(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output) {
  const ComputeArguments::Strings& own = arguments.strings;
  const Selection selection{own.top_k, own.min_score};
  selection.check();
  const std::vector<std::string> ids = io::split(own.id, ',');
  if (ids.size() > inputs.size()) throw InputError("--id names more columns than there are inputs");
  Lists lists;
  std::vector<std::optional<StringSet>> sets(2);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Timed timed(output.seconds.read);
    lists.push_back(io::read_string_input(inputs[k], own.id.empty() ? "" : ids[lesser(k, ids.size() - 1)]));
    sets[k] = io::as_string_set(lists[k], own.fold);
  }
  const Stopwatch preparing;
  Scorer scorer(ExecutionSpace(), arguments.metric == "jaro" ? Metric::jaro : Metric::jaro_winkler,
                std::move(*sets[0]), std::move(sets[1]));
  output.seconds.compute += preparing.seconds();
  const Precision precision = arguments.precision.value_or(Precision::f64);
  if (!own.top_k && !own.min_score) {
    return with_real(precision, [&](auto real) { write_matrix<decltype(real)>(scorer, lists, output); });
  }
  MatchOutput out(output, lists[0], lists.back(), precision);
  write_matches(scorer, selection, inputs.size() == 1 && !own.top_k, out, output);
}

}  // namespace metrikos::cli
