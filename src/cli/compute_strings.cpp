// `compute` for strings: reads the lists, and writes each round of the driver's results as it comes.
#include <fmt/format.h>

#include <utility>

#include "cli/array_output.hpp"
#include "cli/compute.hpp"
#include "cli/group_output.hpp"
#include "cli/keyed_lists.hpp"
#include "cli/match_output.hpp"
#include "cli/progress.hpp"
#include "cli/resumed_array.hpp"
#include "cli/resumed_matches.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/distributed/string_samples.hpp"
#include "metrikos/distributed/strings.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/inputs.hpp"

namespace metrikos::cli {
namespace {

using namespace strings;
using Lists = std::vector<io::StringList>;

std::vector<std::string> labels_of(const io::StringList& list) {
  std::vector<std::string> labels;
  for (std::size_t k = 0; k < list.text.size(); ++k)
    labels.push_back(list.ids.empty() ? csv_string(list, k) : csv_id(list, k));
  return labels;
}

/// Collective. Rank 0's labels on every rank, since each formats its own rows.
std::vector<std::string> share_labels(const std::vector<std::string>& labels) {
  std::string text;
  std::vector<std::size_t> lengths;
  for (const std::string& label : labels) {
    text += label;
    lengths.push_back(label.size());
  }
  text = world().broadcast(text);
  std::vector<std::string> shared;
  std::size_t start = 0;
  for (const std::size_t length : world().all_concatenate(lengths)) {
    shared.push_back(text.substr(start, length));
    start += length;
  }
  return shared;
}

/// Leaves out the first rows, but not as columns. Rank 0 holds the lists.
void skip_rows(Operands& sets, Index count) {
  if (count == 0) return;
  if (!sets.b) sets.b = sets.a;
  StringSet rest(sets.a.name());
  for (Index i = count; i < sets.a.size(); ++i) rest.add_letters(sets.a.text()[i]);
  sets.a = std::move(rest);
}

/// Collective. Rank 0 holds the list.
double mean_length(const StringSet& set) {
  return world().all_max(1 + static_cast<double>(set.starts().back()) /
                                 static_cast<double>(greater<Index>(set.size(), 1)));
}

/// Collective. About as many as one thread scores in a second, from the mean lengths.
Index pairs_in_a_step(const Operands& sets) {
  constexpr double letter_pairs_a_second = 4e10;
  const double length = mean_length(sets.a);
  return static_cast<Index>(letter_pairs_a_second / length / mean_length(sets.second()));
}

template <class Real>
void write_matrix(const Scoring& scoring, Operands sets, const Lists& lists, Output& output) {
  typename ArrayOutput<Real>::Labels labels;
  if (output.kind() == Output::Kind::csv) labels = {share_labels(labels_of(lists[0])), labels_of(lists.back())};
  const Index rows = world().all_merge(static_cast<Index>(lists[0].text.size()));
  const Index columns = world().all_merge(static_cast<Index>(lists.back().text.size()));
  ResumedArray<Real> out(output, {rows, columns}, std::move(labels));
  const Index before = out.values_before() / columns;
  skip_rows(sets, before);
  if (output.kind() == Output::Kind::hdf5) put_ids(*output.hdf5(), lists[0], lists.back(), world());
  Index scores = Index{1} << (output.kind() == Output::Kind::hdf5 ? 24 : 21);
  if (output.checkpoint() != nullptr) scores = lesser(scores, pairs_in_a_step(sets));
  const Index most_rows = std::clamp<Index>(scores / columns, 1, ceil_div(rows, world().size()));
  const Staged<Real> buffer("scores", most_rows * columns);
  Progress progress(output.metric());
  distributed::score_matrix<Real>(
      world(), ExecutionSpace(), scoring, std::move(sets.a), std::move(sets.b), most_rows, buffer.device(),
      [&](Range own, Index rows_done) {
        out.write({(before + own.begin) * columns, (before + own.end) * columns},
                  buffer.receive(ExecutionSpace(), own.size() * columns));
        progress.update(static_cast<double>(before + rows_done) / static_cast<double>(rows));
      },
      output.seconds.compute);
  out.close();
}

template <class Real>
void write_aligned(const Scoring& scoring, Operands sets, Output& output) {
  const std::vector<double> scores = distributed::score_aligned(
      world(), ExecutionSpace(), scoring, std::move(sets.a), std::move(sets.b).value(), output.seconds.compute);
  const auto count = static_cast<Index>(scores.size()), first = world().sum_below(count);
  ArrayOutput<Real> out(output, {world().all_merge(count)});
  out.write({first, first + count}, std::vector<Real>(scores.begin(), scores.end()).data());
}

/// `Out` is a MatchOutput or a GroupOutput.
template <class Out>
void write_matches(const Scoring& scoring, Operands sets, const Selection& selection, Out& out,
                   Output& output) {
  const bool has_blocks = sets.a_keys.has_value(), triangle = !sets.b && !selection.top_k;
  const double row_length = mean_length(sets.a);
  std::optional<distributed::ScatteredRows> scattered;
  if (DryRun::current() != nullptr) scattered = distributed::scatter_rows(sets);
  distributed::StringGrid grid(world(), ExecutionSpace(), scoring, std::move(sets));
  const Index columns_per_row = has_blocks ? lesser<Index>(grid.columns(), 1024) : grid.columns();  // a guess
  if (scattered) {
    distributed::sample_matches(world(), grid, selection,
                                distributed::streaming_rounds(world(), ExecutionSpace(), columns_per_row),
                                *scattered, [&](const std::vector<Match>& found) { out.write(found); });
    return out.close();
  }
  std::optional<Progress> progress;  // from the end of the first round, which also prepares the lists
  ResumedMatches resumed(
      output, [&](const std::vector<Match>& found) { out.write(found); }, grid.rows(),
      std::is_same_v<Out, GroupOutput>);
  distributed::Rounds rounds = distributed::streaming_rounds(world(), ExecutionSpace(), columns_per_row);
  if (const Checkpoint* const checkpoint = output.checkpoint()) {
    constexpr double first_letters = 2048;  // of a rank's rows in the shortest round
    rounds.first_rows =
        lesser(rounds.first_rows, static_cast<Index>(1 + first_letters / row_length) * world().size());
    rounds = short_rounds(rounds, world(), grid.columns(), resumed.rows_before(), checkpoint->step_seconds());
  }
  distributed::list_matches(
      world(), grid, selection, rounds, [&](const std::vector<Match>& found, Index rows_done) {
        resumed.write(found, rows_done);
        const double left = 1 - static_cast<double>(rows_done) / static_cast<double>(grid.rows());
        if (!progress) progress.emplace(output.metric());
        progress->update(1 - (triangle ? left * left : left));
      });
  output.seconds.compute += grid.compute_seconds();
  resumed.close();
  out.close();
}

/// A line that was left out of one file would shift all the later pairs.
void check_alignment(const Lists& lists, const InputSpecs& inputs) {
  for (const io::StringList& list : lists) {
    if (list.empty_rows == 0 || inputs[0].files == inputs[1].files) continue;
    throw InputError(list.name +
                     " has empty lines, so its rows cannot be aligned; remove them, or in a CSV write "
                     "\"\" for a missing string");
  }
  require_aligned(lists[0].name, static_cast<Index>(lists[0].text.size()), lists[1].name,
                  static_cast<Index>(lists[1].text.size()));
}

/// Keys that make each row a block of its own.
StringSet row_numbers(Index count) {
  StringSet keys;
  for (Index k = 0; k < count; ++k) keys.add_utf8(std::to_string(k));
  return keys;
}

}  // namespace

void compute_strings(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output) {
  const ComputeArguments::Strings& options = arguments.strings;
  const Scoring scoring(find_metric(arguments.metric).id, options.prefix_weight, options.distance);
  const Selection selection{options.top_k, options.min_score, options.max_edits};
  scoring.check();
  selection.check(scoring);
  if (options.aligned && inputs.size() != 2) throw InputError("--aligned needs two inputs");
  if (options.groups && inputs.size() != 1) throw InputError("--groups takes one input");
  if (options.groups && !options.top_k && !options.min_score && !options.max_edits && options.block.empty())
    throw InputError("--groups needs --min-score, --max-edits, --top-k or --block");
  Lists lists;
  Operands sets;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Timed timed(output.seconds.read);
    // Rank 0 writes the strings beside the results, so it reads them all. The drivers distribute them.
    const io::StringList& list =
        lists.emplace_back(read_keyed_list(options, inputs, k, k == 0 ? sets.a_keys : sets.b_keys));
    DryRun::count_input(static_cast<Index>(list.text.size()));
    world().together([&] { (k == 0 ? sets.a : sets.b.emplace()) = io::as_string_set(list); });
  }
  world().together([&] { sets.fold(options.fold); });
  world().on_root([&] { check_shared_keys(options.block, inputs, sets); });
  if (options.aligned) world().on_root([&] { check_alignment(lists, inputs); });
  if (options.groups) {
    GroupOutput out(output, lists[0]);
    if (!options.top_k) out.link_repeats(sets);
    return write_matches(scoring, std::move(sets), selection, out, output);
  }
  const Precision precision = arguments.precision.value_or(Precision::f64);
  if (!options.top_k && !options.min_score && !options.max_edits && options.block.empty() &&
      (!options.aligned || options.id.empty())) {
    return with_real(precision, [&](auto real) {
      using Real = decltype(real);
      if (options.aligned) return write_aligned<Real>(scoring, std::move(sets), output);
      write_matrix<Real>(scoring, std::move(sets), lists, output);
    });
  }
  if (options.aligned) sets.a_keys = sets.b_keys = row_numbers(sets.a.size());
  MatchOutput out(output, lists[0], lists.back(), precision, options.distance);
  write_matches(scoring, std::move(sets), selection, out, output);
}

}  // namespace metrikos::cli
