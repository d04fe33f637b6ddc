// The parts of the CPU's kernel, in the order in which they need each other.

// clang-format off
#include "metrikos/points/cpu/neighbours-inl.hpp"
#include "metrikos/points/cpu/spacing-inl.hpp"
#include "metrikos/points/cpu/packed-inl.hpp"
#include "metrikos/points/cpu/bin_pass-inl.hpp"
#include "metrikos/points/cpu/lookup-inl.hpp"
#include "metrikos/points/cpu/batch-inl.hpp"
#include "metrikos/points/cpu/repeats-inl.hpp"
#include "metrikos/points/cpu/grid_batch-inl.hpp"
#include "metrikos/points/cpu/walk-inl.hpp"
// clang-format on
