// Matrices in common storage formats, with a distribution in each row. They depend on the seed alone, not on
// the ranks.
#pragma once

#include <cmath>
#include <utility>

#include "metrikos/core/element.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos::suites {

enum class Storage { rows, columns, f16, bf16, i32, sparse };

struct Workload {
  const char* name;
  Index length;
  Storage storage;
  bool logs;
  /// The elements of p and q, from their flat index and the draws that they may use.
  std::pair<double, double> (*element)(const Random& random, Index i);
};

namespace elements {

inline double draw(const Random& random, Index i, int which) { return random.uniform(4 * i + which); }

/// Triangular, with a deviation near 1: a sum of two uniform draws has 1/sqrt(6), or about 1/2.4.
inline double bell(const Random& random, Index i, int which) {
  return 2.4 * (draw(random, i, which) + draw(random, i, which + 1) - 1);
}

inline std::pair<double, double> uniform(const Random& random, Index i) {
  return {draw(random, i, 0), draw(random, i, 1)};
}

/// Once normalised, these rows are uniform on the simplex.
inline std::pair<double, double> exponential(const Random& random, Index i) {
  return {-std::log(draw(random, i, 0)), -std::log(draw(random, i, 1))};
}

inline std::pair<double, double> similar(const Random& random, Index i) {
  return {draw(random, i, 0), draw(random, i, 0) * std::exp(0.01 * bell(random, i, 2))};
}

inline std::pair<double, double> confident(const Random& random, Index i) {
  const double logit = 16 * bell(random, i, 0) - 40;
  return {std::exp(logit), std::exp(logit + bell(random, i, 2))};
}

inline std::pair<double, double> one_hot(const Random& random, Index i) {
  return {random.below(i / 10 * 2, 10) == i % 10, random.below(i / 10 * 2 + 1, 10) == i % 10};
}

inline std::pair<double, double> logits(const Random& random, Index i) {
  return {3 * bell(random, i, 0), 3 * bell(random, i, 0) + 0.3 * bell(random, i, 2)};
}

inline BFloat16 as_bfloat(double x) {
  return {static_cast<std::uint16_t>(bit_cast<std::uint32_t>(static_cast<float>(x)) >> 16)};
}

/// Cut to the digits that bf16 holds.
inline std::pair<double, double> short_logits(const Random& random, Index i) {
  const auto [p, q] = logits(random, i);
  return {static_cast<double>(as_bfloat(p)), static_cast<double>(as_bfloat(q))};
}

/// Whole numbers that f16 holds.
inline std::pair<double, double> counts(const Random& random, Index i) {
  return {std::ceil(2000 * draw(random, i, 0)), std::ceil(2000 * draw(random, i, 1))};
}

/// One in 20 is stored, and q has a weight wherever p has.
inline std::pair<double, double> sparse(const Random& random, Index i) {
  const double kept = draw(random, i, 2);
  return {kept < 0.04 ? counts(random, i).first : 0, kept < 0.05 ? counts(random, i).second : 0};
}

}  // namespace elements

constexpr Workload workloads[] = {{"uniform", 10, Storage::rows, false, elements::uniform},
                                  {"similar", 10, Storage::rows, false, elements::similar},
                                  {"confident", 10, Storage::rows, false, elements::confident},
                                  {"one-hot", 10, Storage::rows, false, elements::one_hot},
                                  {"long", 2000, Storage::rows, false, elements::counts},
                                  {"fortran", 2000, Storage::columns, false, elements::counts},
                                  {"f16", 2000, Storage::f16, false, elements::counts},
                                  {"integers", 2000, Storage::i32, false, elements::counts},
                                  {"logits", 2000, Storage::rows, true, elements::logits},
                                  {"bf16-logits", 2000, Storage::bf16, true, elements::short_logits},
                                  {"sparse", 2000, Storage::sparse, false, elements::sparse}};

/// For all pairs of rows.
inline constexpr Workload paired_workloads[] = {
    {"pairwise", 200, Storage::rows, false, elements::uniform},
    {"long-pairwise", 50'000, Storage::rows, false, elements::uniform}};

/// For pairwise KL beside a matrix product.
constexpr Workload product_workload = {"product", 500, Storage::rows, false, elements::exponential};

/// For a whole number from 1 to 2048, which f16 holds exactly. The exponent's bias goes from 127 to 15, and 13
/// mantissa bits are dropped.
inline Float16 as_half(double count) {
  const auto bits = bit_cast<std::uint32_t>(static_cast<float>(count));
  return {static_cast<std::uint16_t>((bits - (112U << 23)) >> 13)};
}

}  // namespace metrikos::suites
