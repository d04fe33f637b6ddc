// The tests of the machine suite. Each is collective.
#pragma once

#include "metrikos/bench/suite.hpp"

namespace metrikos::suites {

void measure_peak(bench::Harness& harness);
/// STREAM's triad, or its copy.
void measure_stream(bench::Harness& harness, bool triad);
void measure_launches(bench::Harness& harness);
void measure_atomics(bench::Harness& harness);

void measure_ping_pong(bench::Harness& harness, Index bytes);
void measure_all_reduce(bench::Harness& harness, Index bytes);
/// `bytes` go from each rank to each.
void measure_all_to_all(bench::Harness& harness, Index bytes);
/// The first and the last rank, which are the farthest apart, swap messages.
void measure_swaps(bench::Harness& harness, Index bytes);

}  // namespace metrikos::suites
