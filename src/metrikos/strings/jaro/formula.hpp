// From the counts of Jaro's matching to a score, and to upper bounds on it.
#pragma once

#include <cmath>

#include "metrikos/strings/string_set.hpp"

namespace metrikos::strings {

constexpr int longest_prefix = 4;
constexpr double prefix_weight = 0.1, boost_above = 0.7;

/// How far an f32 score can be from the true one, with room to spare.
constexpr float f32_margin = 1e-5F;

/// Letters match when they are equal and at most this far apart.
METRIKOS_FN int window_of(int a_length, int b_length) {
  return greater(greater(a_length, b_length) / 2 - 1, 0);
}

/// `transpositions` is already halved. The operations and their order are RapidFuzz's, so that a score of seven
/// tenths rounds to the same side.
METRIKOS_FN double score_of(int matches, int transpositions, int prefix, int a_length, int b_length,
                            double weight) {
  if (matches == 0) return a_length + b_length == 0 ? 1 : 0;
  const double m = matches, jaro = (m / a_length + m / b_length + (m - transpositions) / m) / 3;
#ifdef __CUDA_ARCH__
  const double boost = __dmul_rn(prefix * weight, 1 - jaro);  // nvcc would fuse it with the sum
#else
  const double boost = prefix * weight * (1 - jaro);
#endif
  return jaro > boost_above ? lesser(jaro + boost, 1.0) : jaro;
}

/// The length of the common prefix, up to `most`.
METRIKOS_FN int common_prefix(String a, String b, int most) {
  most = lesser(lesser(a.length, b.length), most);
  int prefix = 0;
  while (prefix < most && a.letters[prefix] == b.letters[prefix]) ++prefix;
  return prefix;
}

/// To score `floor` with a prefix of up to `most_prefix`, m/a_length + m/b_length must reach this. The margin
/// covers rounding in f32.
METRIKOS_FN float coverage_for(double floor, int most_prefix, double weight) {
  const double boost = most_prefix * weight, boosted = boost < 0.999 ? (floor - boost) / (1 - boost) : 0;
  const double jaro = floor > 1 ? floor : greater(boosted, lesser(floor, 0.7));
  return static_cast<float>(3 * jaro - 1 - 1e-5);
}

/// No score is higher with a prefix of at most `prefix`, if this f32 estimate of the Jaro score is not too low.
METRIKOS_FN float boosted_bound(float jaro, int prefix, double weight) {
  jaro += f32_margin;
  const float boost = lesser(static_cast<float>(weight) * static_cast<float>(prefix), 1.0F);
  return jaro > 0.7F ? jaro + boost * (1 - jaro) + f32_margin : jaro;
}

/// Two lengths, with what the f32 formulas need of them.
class JaroLengths {
 public:
  METRIKOS_FN JaroLengths(int a, int b, double weight)
      : weight_(weight),
        a_(a),
        b_(b),
        inverses_(1 / static_cast<float>(greater(a, 1)) + 1 / static_cast<float>(greater(b, 1))) {}

  /// No Jaro score is higher with this many matches.
  METRIKOS_FN float jaro_bound(int matches) const {
    return static_cast<float>(matches) * (inverses_ * (1.0F / 3)) + (a_ + b_ == 0 ? 1 : 1.0F / 3 + f32_margin);
  }

  /// No score is higher with these counts.
  METRIKOS_FN float bound(int matches, int transpositions, int prefix) const {
    if (matches == 0) return a_ + b_ == 0 ? 1 : 0;
    const float lost =
        transpositions == 0 ? 0 : static_cast<float>(transpositions) / static_cast<float>(3 * matches);
    return boosted_bound(jaro_bound(matches) - lost, prefix, weight_);
  }

  /// A double is score_of(). A float takes one division, with the operations of the CPU's vectors.
  template <class Real>
  METRIKOS_FN Real score(int matches, int transpositions, int prefix) const {
    if constexpr (sizeof(Real) == 4) {
      const auto m = static_cast<float>(matches);
      // Zero stays out of the division, which has a slow path for it on a GPU.
      const float order = static_cast<float>(greater(matches - transpositions, 1)) / greater(m, 1.0F);
      float jaro = matches == 0 ? 0 : fmaf(m, inverses_, order) * (1.0F / 3);
      const bool in_doubt = prefix > 0 && jaro > 0.7F - f32_margin && jaro < 0.7F + f32_margin;
      if (!in_doubt && a_ > 0 && greater(a_, b_) <= 128) {
        if (jaro > 1 - f32_margin) jaro = 1;  // at these lengths, only identical strings come so close
        return jaro > 0.7F
                   ? lesser(fmaf(static_cast<float>(prefix) * static_cast<float>(weight_), 1 - jaro, jaro),
                            1.0F)
                   : jaro;
      }
    }
    return static_cast<Real>(score_of(matches, transpositions, prefix, a_, b_, weight_));
  }

 private:
  double weight_;
  int a_, b_;
  float inverses_;
};

}  // namespace metrikos::strings
