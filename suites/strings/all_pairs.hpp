// Every pair from two lists. The times include preparing the strings and allocating the result.
#pragma once

#include <fmt/format.h>

#include "metrikos/bench/poison.hpp"
#include "metrikos/core/memory.hpp"
#include "metrikos/distributed/strings.hpp"
#include "metrikos/strings/aligned_columns.hpp"
#include "strings/lists.hpp"
#include "strings/naive.hpp"
#include "strings/twins.hpp"
#include "strings/verify.hpp"

namespace metrikos::suites::of_strings {

using namespace bench;
using namespace strings;

class StringJob {
 public:
  StringJob(Harness& harness, const StringLists& lists, const std::string& metric)
      : harness_(harness),
        lists_(lists),
        metric_(find_metric(metric)),
        stride_(verified_stride(world(), lists.size(0))) {}

  template <class Real>
  void matrix() const {
    Group group = describe("", precision_of<Real>);
    world().together(
        [&] { require_memory(group.items * sizeof(Real) / world().size(), "a matrix of " + lists_.workload); });
    const double tolerance = sizeof(Real) == 4 ? 1e-6 : 1e-15;
    const Range own = share(0), columns = {0, lists_.size(1)};
    group.reference = checked_rows(own, [&](Index i) {
      Values row(columns.size());
      on_all_cores(columns.size(), [&](Index j) {
        row[j] = reference_score(metric_.id, lists_.decoded[0][i], lists_.decoded[1][j]);
      });
      return row;
    });
    const auto out = std::make_shared<View<Real>>();  // one for all cases, since it may fill the memory
    const auto matrix_case = [&](const std::string& variant, const std::string& implementation, auto score) {
      const auto poisons = std::make_shared<bool>(false);
      // A call allocates its own result, which may be given the memory of an earlier one.
      const auto allocate_scores = [this, out, poisons](Range rows) {
        *out = allocate<Real>("scores", rows.size() * lists_.size(1));
        if (std::exchange(*poisons, false)) poison(*out);
        return *out;
      };
      const auto row = [=](Index i) {
        const Index first = (i - own.begin) * columns.size();
        return download(ExecutionSpace(), slice(*out, {first, first + columns.size()}));
      };
      const auto value = [this, out, own, row] {
        return world().all_merge(count_poisoned(*out)) > 0 ? Values{not_a_number} : checked_rows(own, row);
      };
      Case timed{variant, implementation, [=](Phases&) { score(allocate_scores); }, value, tolerance};
      timed.poison = [poisons] { *poisons = true; };
      timed.reset = [out] { *out = {}; };
      return timed;
    };
    add_tuned(harness_, group,
              matrix_case("tuned", tuned_name(), [this, own, columns](const auto& allocate_scores) {
                Scorer(ExecutionSpace(), metric_.id, set_of(0, own), set_of(1, columns))
                    .matrix({0, own.size()}, allocate_scores(own));
              }));
    if (similarity::has_twins(metric_.id)) {
      add_twins(harness_, group, [&](Twin twin, const Tuning& tuning) {
        return matrix_case("", "", [this, twin, tuning, own](const auto& allocate_scores) {
          twin_lists(twin, tuning).matrix(allocate_scores(own));
        });
      });
    }
    group.cases.push_back(matrix_case("naive", naive_name, [this, own, columns](const auto& allocate_scores) {
      with_scorer(metric_.id, [&](auto kind) {
        naive_matrix(kind, set_of(0, own), set_of(1, columns), allocate_scores(own));
      });
    }));
    finish(group, {}, tolerance);
  }

  void list(const Selection& selection, Index blocks) const {
    Group group = describe(selection.top_k ? fmt::format(", top {}", *selection.top_k)
                                           : fmt::format(", from {}", *selection.min_score),
                           Precision::f64);
    if (blocks > 1) group.workload += fmt::format(", {} blocks", blocks);
    group.items /= static_cast<double>(blocks);
    group.reference =
        reference_matches(world(), metric_.id, own_part(0), own_part(1), selection, stride_, blocks);
    const auto search = [this, selection, blocks](Phases& phases) {
      Operands own{set_of(0, share(0)), set_of(1, share(1))};
      if (blocks > 1) own.a_keys = keys_of(0, blocks), own.b_keys = keys_of(1, blocks);
      const Stopwatch watch;
      distributed::StringGrid grid(world(), ExecutionSpace(), metric_.id, std::move(own));
      std::vector<Match> found = grid.matches({0, grid.rows()}, selection).value();
      if (world().size() > 1) phases.communication += watch.seconds() - grid.compute_seconds();
      return found;
    };
    const auto verified = [this](const std::vector<Match>& found) {
      return verified_matches(world(), found, stride_);
    };
    add_tuned(harness_, group, returning_case("tuned", tuned_name(), 1e-15, search, verified));
    if (similarity::has_twins(metric_.id) && !selection.top_k && blocks == 1) {
      add_twins(harness_, group, [&](Twin twin, const Tuning& tuning) {
        const auto scan = [this, twin, tuning, selection](Phases&) {
          std::vector<Match> found = twin_lists(twin, tuning).matches(*selection.min_score);
          for (Match& match : found) match.i += share(0).begin;
          return found;
        };
        return returning_case("", "", 1e-15, scan, verified);
      });
    }
    finish(group, selection, 1e-15, "blocks", blocks);
  }

  /// Row k against row k. With `in_columns`, each implementation starts from Arrow's layout.
  void aligned(bool in_columns) const {
    require_aligned("the first list", lists_.size(0), "the second", lists_.size(1));
    Group group = describe(in_columns ? ", aligned columns" : ", aligned", Precision::f64);
    group.items = static_cast<double>(lists_.size(0));
    const Range own = share(0);
    group.reference = checked_rows(own, [&](Index i) {
      return Values{reference_score(metric_.id, lists_.decoded[0][i], lists_.decoded[1][i])};
    });
    const ArrowList a(lists_.utf8[0], own), b(lists_.utf8[1], own);
    const auto score = [&](Phases&) {
      if (!in_columns) return aligned_scores(ExecutionSpace(), metric_.id, set_of(0, own), set_of(1, own));
      Values scores(own.size());
      score_columns(ExecutionSpace(), metric_.id, a.column, b.column, false, scores.data());
      return scores;
    };
    add_tuned(harness_, group, returning_case("tuned", tuned_name(), 1e-15, score, [&](const Values& scores) {
                return checked_rows(own, [&](Index i) { return Values{scores[i - own.begin]}; });
              }));
    finish(group, {}, 1e-15, in_columns ? "columns" : "aligned");
  }

  /// The first string's best matches in an index, which is made beforehand. Each rank indexes its share.
  void query(const Selection& selection) const {
    Group group = describe(", one query", Precision::f64);
    group.items = static_cast<double>(lists_.size(1));
    const auto first = world().is_root() ? std::vector{lists_.decoded[0][0]} : std::vector<std::u32string>();
    group.reference = reference_matches(world(), metric_.id, first, own_part(1), selection, 1);
    const auto index = make_index(ExecutionSpace(), set_of(1, share(1)));
    const auto search = [this, index, selection](Phases& phases) {
      std::vector<Match> found = Scorer(ExecutionSpace(), metric_.id, Operands{set_of(0, {0, 1}), {}, index})
                                     .matches({0, 1}, selection)
                                     .value();
      for (Match& match : found) match.j += share(1).begin;
      if (world().size() == 1) return found;
      const Timed timed(phases.communication);
      keep_best(found = world().gather(found), selection.top_k);
      return found;
    };
    add_tuned(harness_, group, returning_case("tuned", tuned_name(), 1e-15, search, as_values));
    finish(group, selection, 1e-15, "query");
  }

 private:
  std::vector<std::u32string> own_part(int k) const {
    return {lists_.decoded.at(k).begin() + share(k).begin, lists_.decoded.at(k).begin() + share(k).end};
  }

  /// A string's key is its index modulo the number of blocks.
  StringSet keys_of(int k, Index blocks) const {
    StringSet keys;
    for (Index i = share(k).begin; i < share(k).end; ++i) keys.add_utf8(std::to_string(i % blocks));
    return keys;
  }

  Range share(int k) const { return world().share(lists_.size(k)); }

  StringSet set_of(int k, Range range) const { return lists_.set_of(k, range); }

  /// This rank's share of the first list, and all of the second.
  similarity::Lists twin_lists(Twin twin, const Tuning& tuning) const {
    return {twin, tuning, metric_.id, set_of(0, share(0)), set_of(1, {0, lists_.size(1)})};
  }

  /// Collective. Rank 0 gets `row(i)` of the verified rows, each from its owner. peers.py picks the same ones.
  template <class Row>
  Values checked_rows(Range own, const Row& row) const {
    Values values;
    for (Index i = ceil_div(own.begin, stride_) * stride_; i < own.end; i += stride_) {
      for (const double score : row(i)) values.push_back(score);
    }
    return world().gather(values);
  }

  Group describe(const std::string& output, Precision precision) const {
    return lists_.describe(metric_, output, precision);
  }

  void finish(Group& group, const Selection& selection, double tolerance, const char* form = "blocks",
              Index count = 1) const {
    PeerInputs inputs{{}, {&lists_.utf8[0], &lists_.utf8[1]}, {{"stride", {static_cast<double>(stride_)}}}};
    inputs.parameters[form] = {static_cast<double>(count)};
    if (selection.top_k) inputs.parameters["top_k"] = {static_cast<double>(*selection.top_k)};
    if (selection.min_score) inputs.parameters["min_score"] = {*selection.min_score};
    harness_.add_peer(group, {"python", python_name, tolerance}, inputs);
    harness_.add_peer(group, {"rapidfuzz", "RapidFuzz", tolerance, Role::baseline}, inputs);
    if (inputs.parameters.count("columns") > 0)
      harness_.add_peer(group, {"polars-ds", "polars-ds", tolerance}, inputs);
    harness_.measure(group);
  }

  Harness& harness_;
  const StringLists& lists_;
  MetricInfo metric_;
  Index stride_;
};

}  // namespace metrikos::suites::of_strings
