// A C interface to the harness's statistics and tables, which tools/harness.py loads with ctypes. It needs no
// Kokkos, so it loads on a login node too.
#include <algorithm>

#include "metrikos/bench/statistics.hpp"
#include "metrikos/core/display_table.hpp"
#include "metrikos/core/log.hpp"

namespace {

/// Valid until the thread's next call.
const char* as_c_string(std::string text) {
  thread_local std::string last;
  last = std::move(text);
  return last.c_str();
}

std::size_t store(const std::vector<double>& numbers, double* to) {
  std::copy(numbers.begin(), numbers.end(), to);
  return numbers.size();
}

/// `cells` is row-major, and its first row is the headings.
metrikos::DisplayTable table_of(const char* const* cells, std::size_t count, std::size_t columns) {
  metrikos::DisplayTable table{{cells, cells + columns}};
  for (std::size_t first = columns; first < count; first += columns)
    table.rows.emplace_back(cells + first, cells + first + columns);
  return table;
}

}  // namespace

extern "C" {

double slow_ratio() { return metrikos::bench::slow_ratio; }

// These two store their results over `numbers`, which has room for at least one, and return how many there are.

std::size_t over_the_others(double* numbers, std::size_t count) {
  return store(metrikos::bench::over_the_others({numbers, numbers + count}), numbers);
}

std::size_t by_period(double* numbers, std::size_t count) {
  return store(metrikos::bench::by_period({numbers, numbers + count}), numbers);
}

const char* printable(const char* text) { return as_c_string(metrikos::printable(text)); }

const char* markdown_text(const char* text) { return as_c_string(metrikos::markdown_text(text)); }

const char* csv_text(const char* text) { return as_c_string(metrikos::csv_text(text)); }

const char* text_table(const char* const* cells, std::size_t count, std::size_t columns) {
  return as_c_string(table_of(cells, count, columns).text());
}

const char* markdown_table(const char* const* cells, std::size_t count, std::size_t columns) {
  return as_c_string(table_of(cells, count, columns).markdown());
}
}
