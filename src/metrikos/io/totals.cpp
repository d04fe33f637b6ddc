#include "metrikos/io/totals.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "metrikos/io/row_set.hpp"

namespace metrikos::io {
namespace {

/// A name alone refuses nothing, so the list can be generous.
constexpr std::array<std::string_view, 30> total_words = {
    "total",     "totals",         "sum",     "sums",    "all",    "overall",  "subtotal", "grandtotal",
    "rowtotal",  "rowsum",         "rowsums", "colsums", "margin", "marginal", "summe",    "gesamt",
    "insgesamt", "gesamtergebnis", "totaal",  "totale",  "totalt", "somme",    "suma",     "soma",
    "Итого",     "Всего",          "合計",    "合计",    "总计",   "総計"};

/// Every label of a table is tested, and these rule out nearly all: for each first byte, a bit for each length.
constexpr auto total_lengths = [] {
  std::array<std::uint32_t, 256> lengths{};
  for (const std::string_view word : total_words)
    lengths[static_cast<unsigned char>(word[0])] |= 1U << word.size();
  return lengths;
}();

bool is_total_word(std::string_view word) {
  const auto lower = [](char c) {
    return static_cast<unsigned char>(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
  };
  if (word.empty() || word.size() >= 32 || (total_lengths[lower(word[0])] >> word.size() & 1) == 0)
    return false;
  return std::any_of(total_words.begin(), total_words.end(), [&](std::string_view total) {
    return std::equal(total.begin(), total.end(), word.begin(), word.end(),
                      [&](char a, char b) { return lower(a) == lower(b); });
  });
}

/// Counts the places in which a row or column is the sum of the others.
struct Agreement {
  Index places = 0, agreeing = 0;

  /// Published figures are rounded, so their total is off by a little.
  void add(double total, double others) {
    constexpr double tolerance = 0.02;
    if (!std::isfinite(total) || (total == 0 && others == 0)) return;
    ++places;
    agreeing += std::abs(total - others) <= tolerance * std::abs(others) ? 1 : 0;
  }
  void operator+=(const Agreement& other) {
    places += other.places;
    agreeing += other.agreeing;
  }
  /// Not in all, since a row of totals has an average under a column of rates.
  bool holds() const { return agreeing > 0 && 2 * agreeing >= places; }
};

/// Each would sum two or more. Half of the rows may well be of a group called ALL, and hold half of the sum.
bool may_be_subtotals(Index named, Index all) { return 3 * named <= all; }

double or_zero(double value) { return std::isfinite(value) ? value : 0; }

Index width_of(const Array& table) { return table.shape.size() > 1 ? table.shape[1] : 1; }

/// Calls `take(row, values)` for each of these rows.
template <class Take>
void for_each_row(const Array& table, Range rows, const Take& take) {
  const Index width = width_of(table), step = ceil_div(Index{1} << 16, width);
  std::vector<double> values;
  for (Index first = rows.begin; first < rows.end; first += step) {
    const Index end = lesser(first + step, rows.end);
    values.resize((end - first) * width);
    table.read_flat({first * width, end * width}, values.data());
    for (Index row = first; row < end; ++row) take(row, &values[(row - first) * width]);
  }
}

void refuse_among_all(const Array& table, Range own, const std::vector<TotalRow>& named,
                      const std::string& file, const Communicator& ranks) {
  const Index count = ranks.all_merge(static_cast<Index>(named.size()));
  if (count == 0 || count == table.shape[0]) return;
  const Index width = width_of(table);
  std::vector<double> of_named(width), of_others(width), named_values;
  ranks.together([&] {
    auto next = named.begin();
    for_each_row(table, own, [&](Index row, const double* values) {
      const bool is_named = next != named.end() && next->row == row;
      for (Index k = 0; k < width; ++k) (is_named ? of_named : of_others)[k] += or_zero(values[k]);
      if (!is_named) return;
      named_values.insert(named_values.end(), values, values + width);
      ++next;
    });
  });
  ranks.all_sum(of_named);
  ranks.all_sum(of_others);
  const auto refuse = [&](const TotalRow& total, const char* what) {
    throw InputError(fmt::format(
        "{}, {}: the row '{:.80}' {} the sum of the others; remove it, or rename it if it is data", file,
        total.line > 0 ? fmt::format("line {}", total.line) : fmt::format("index {}", total.row), total.label,
        what));
  };
  ranks.together([&] {
    for (std::size_t i = 0; i < named.size(); ++i) {
      Agreement beside_subtotals, beside_data;  // what the other named rows may be
      for (Index k = 0; k < width; ++k) {
        const double value = named_values[i * width + k];
        beside_subtotals.add(value, of_others[k]);
        beside_data.add(value, of_others[k] + of_named[k] - value);
      }
      if (beside_subtotals.holds() || beside_data.holds()) refuse(named[i], "is");
    }
  });
  if (!may_be_subtotals(count, table.shape[0])) return;
  Agreement subtotals;
  for (Index k = 0; k < width; ++k) subtotals.add(of_named[k], of_others[k]);
  ranks.together([&] {
    if (subtotals.holds() && !named.empty()) refuse(named[0], "and those named like it make up");
  });
}

}  // namespace

bool names_a_total(std::string_view label) {
  const auto is_letter = [](char c) { return (c & 0x80) != 0 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); };
  const auto first = std::find_if(label.begin(), label.end(), is_letter);
  const auto first_end = std::find_if_not(first, label.end(), is_letter);
  if (is_total_word(label.substr(first - label.begin(), first_end - first))) return true;
  const auto last = std::find_if(label.rbegin(), label.rend(), is_letter);
  const auto last_start = std::find_if_not(last, label.rend(), is_letter);
  return last.base() > first_end && is_total_word(label.substr(label.rend() - last_start, last_start - last));
}

std::string total_words_pattern() { return fmt::format("{}", fmt::join(total_words, "|")); }

void refuse_total_rows(const Array& table, Range own, const std::vector<TotalRow>& named,
                       const std::string& file, const Communicator& ranks,
                       const std::shared_ptr<const RowSet>& kept) {
  if (!kept || kept->rows() != table.shape[0]) return refuse_among_all(table, own, named, file, ranks);
  std::vector<TotalRow> among_kept;
  for (const TotalRow& total : named) {
    if (kept->has(total.row)) among_kept.push_back({kept->count_below(total.row), total.line, total.label});
  }
  const std::shared_ptr<const Array> unowned(std::shared_ptr<const Array>(), &table);
  refuse_among_all(*rows_in(kept, unowned), {kept->count_below(own.begin), kept->count_below(own.end)},
                   among_kept, file, ranks);
}

void refuse_total_columns(const Array& table, const Communicator& ranks) {
  const std::vector<std::string>& headings = table.headings;
  if (table.shape.size() != 2 || table.shape[1] != static_cast<Index>(headings.size())) return;
  std::vector<std::size_t> named, others;
  for (std::size_t k = 0; k < headings.size(); ++k) (names_a_total(headings[k]) ? named : others).push_back(k);
  // Of two columns, such as total and valid, one is often within the tolerance of the other.
  if (named.empty() || others.empty() || headings.size() < 3) return;
  // As for rows: two for each named column, and a last one for them all as subtotals.
  std::vector<Agreement> found(2 * named.size() + 1);
  ranks.together([&] {
    for_each_row(table, ranks.share(table.shape[0]), [&](Index /*row*/, const double* values) {
      double of_named = 0, of_others = 0;
      for (const std::size_t k : named) of_named += or_zero(values[k]);
      for (const std::size_t k : others) of_others += or_zero(values[k]);
      for (std::size_t i = 0; i < named.size(); ++i) {
        found[2 * i].add(values[named[i]], of_others);
        found[2 * i + 1].add(values[named[i]], of_others + of_named - values[named[i]]);
      }
      if (may_be_subtotals(static_cast<Index>(named.size()), table.shape[1]))
        found.back().add(of_named, of_others);
    });
  });
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!ranks.all_merge(found[i]).holds()) continue;
    const bool as_subtotals = i + 1 == found.size();
    throw InputError(fmt::format(
        "{}: the column '{:.80}' {} the sum of the others; name the columns without it, or rename it if it is "
        "data",
        table.name, headings[named[as_subtotals ? 0 : i / 2]],
        as_subtotals ? "and those named like it make up" : "is"));
  }
}

}  // namespace metrikos::io
