// The `strings` suite: its settings, and the work that they ask for.
#include "strings/all_pairs.hpp"
#include "strings/join.hpp"

namespace metrikos::suites::of_strings {

/// The K of the output within-K.
std::optional<Index> max_edits_of(const std::string& output) {
  const std::string prefix = "within-";
  if (output.size() != prefix.size() + 1 || !io::starts_with(output, prefix) ||
      std::isdigit(output.back()) == 0)
    return std::nullopt;
  return output.back() - '0';
}

/// Nothing for a matrix or aligned lists.
std::optional<Selection> selection_of(const Settings& settings, const std::string& output) {
  if (output == "matrix" || output == "aligned" || output == "columns") return std::nullopt;
  if (const std::optional<Index> edits = max_edits_of(output)) return Selection{{}, {}, edits};
  if (output != "threshold" && output != "top-k" && output != "blocks" && output != "query")
    throw InputError(
        "strings.outputs takes matrix, threshold, top-k, aligned, columns, blocks, query and within-0 to "
        "within-9, not '" +
        output + "'");
  return output == "top-k" || output == "query" ? Selection{settings.counts("top_k")[0]}
                                                : Selection{{}, settings.number("min_score")};
}

/// Each rank holds both lists, as text, decoded and at most once prepared, and rank 0 the verified rows. How
/// many pairs pass a threshold is not known beforehand, and they are left out.
Needs string_needs(const Settings& settings, double size, double longest) {
  Needs needs = file_needs(settings, 2 * size * longest);
  for (const std::string& output : settings.texts("outputs")) {
    Needs workload = {0, 2 * size * (160 + 12 * longest)};
    if (const std::optional<Selection> selection = selection_of(settings, output)) {
      const double kept = lesser(size, static_cast<double>(selection->top_k.value_or(0)));
      workload.split_memory = workload.device_memory = 2 * size * kept * sizeof(Match);
    } else if (output == "matrix") {
      for (const Precision precision : settings.precisions())
        workload.split_memory = workload.device_memory =
            greater(workload.split_memory, size * size * bytes_of(1, precision));
      workload.root_memory = 2560 * size;
    }
    needs.then(workload);
  }
  return needs;
}

std::optional<Needs> check_strings(const Settings& settings) {
  for (const std::string& name : settings.texts("metrics")) {
    const Metric metric = find_metric(name).id;
    for (const std::string& output : settings.texts("outputs"))
      selection_of(settings, output).value_or(Selection()).check(metric);
  }
  settings.precisions();
  settings.counts("blocks");
  check_tuning(settings);
  const std::size_t files = settings.texts("inputs").size();
  if (files > 2) throw InputError("strings.inputs takes one list or two");
  if (files > 0) return std::nullopt;
  Needs needs;
  for (const Index size : settings.counts("sizes")) {
    for (const std::string& data : settings.texts("data"))
      needs.then(string_needs(settings, static_cast<double>(size), longest_string(data)));
  }
  return needs;
}

void measure_strings(Harness& harness, const StringLists& lists) {
  for (const std::string& metric : harness.texts("metrics")) {
    const StringJob job(harness, lists, metric);
    for (const std::string& output : harness.texts("outputs")) {
      if (const std::optional<Index> edits = max_edits_of(output)) {
        measure_join(harness, lists, find_metric(metric), *edits);
      } else if (const std::optional<Selection> selection = selection_of(harness, output)) {
        output == "query" ? job.query(*selection)
                          : job.list(*selection, output == "blocks" ? harness.counts("blocks")[0] : 1);
      } else if (output != "matrix") {
        job.aligned(output == "columns");
      } else {
        for (const Precision precision : harness.precisions())
          with_real(precision, [&](auto real) { job.matrix<decltype(real)>(); });
      }
    }
  }
}

void run_strings(Harness& harness) {
  const std::vector<std::string> files = harness.texts("inputs");
  if (!files.empty()) {
    StringLists lists("your data", files[0], files.back());
    lists.checksum = checksum_of(lists.utf8);
    return measure_strings(harness, lists);
  }
  const std::vector<std::string> kinds = harness.texts("data");
  for (const Index size : harness.counts("sizes")) {
    for (const std::string& data : kinds) {
      const StringLists lists = generated_lists(harness, data, size);
      // The stand-in for a missing dictionary may be among the kinds itself.
      if (lists.workload == data || std::count(kinds.begin(), kinds.end(), lists.workload) == 0)
        measure_strings(harness, lists);
    }
  }
}

const Registration string_suite(
    {"strings",
     "the similarity of strings from two lists",
     {"tuned", "portable", "native", "naive", "python", "rapidfuzz", "symscan", "polars-ds"},
     std::string(R"(metrics = ["jaro"]               # or jaro-winkler, levenshtein, indel, osa
sizes = [4096]                   # strings in each list
data = ["dictionary", "names", "addresses"]  # or words, people, sentences
dictionary = "/usr/share/dict/american-english"
inputs = []                      # one or two lists of your own, in place of sizes and data
outputs = ["matrix", "threshold"]  # or top-k, aligned, columns, blocks, query, within-1, within-2
precisions = ["f32"]             # of the matrix
min_score = 0.9
top_k = 5
blocks = 100                     # how many, under the output `blocks`
)") + tuning_keys,
     run_strings,
     "RapidFuzz",
     "pairs",
     false,
     check_strings});

}  // namespace metrikos::suites::of_strings
