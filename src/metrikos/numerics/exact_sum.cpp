#include "metrikos/numerics/exact_sum.hpp"

#include <cmath>

namespace metrikos {

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  for (int k = 0; k < word_count; ++k) words_[k] += other.words_[k];
  above_ += other.above_;
  below_ += other.below_;
  carry();
  return *this;
}

// Leaves digits from -2^31 to 2^31 - 1. Each number has one such form, and its leading digit has its sign.
void ExactSum::carry() {
  for (int k = 0; k + 1 < word_count; ++k) {
    const std::int64_t over = (words_[k] + (1LL << 31)) >> 32;
    words_[k] -= over * (1LL << 32);
    words_[k + 1] += over;
  }
}

DoubleDouble ExactSum::rounded() const {
  if (above_ > 0 || below_ > 0) return {below_ == 0 ? infinity : above_ == 0 ? -infinity : not_a_number, 0};
  ExactSum digits = *this;
  digits.carry();
  int top = word_count - 1;
  while (top > 0 && digits.words_[top] == 0) --top;
  // Digits are added at their own scale, so that a small term far below a large one reaches the low part.
  // Only a leading digit that would overflow makes the sum be formed at half scale.
  const int halved = top >= 65 ? 1 : 0;
  DoubleDouble sum;
  for (int k = top; k >= 0; --k) {
    if (digits.words_[k] != 0) sum += std::ldexp(static_cast<double>(digits.words_[k]), 32 * k - 1074 - halved);
  }
  if (std::isinf(sum.high) || std::isnan(sum.high)) return {digits.words_[top] > 0 ? infinity : -infinity, 0};
  sum = sum.tidy();
  return {sum.high * (1 + halved), sum.low * (1 + halved)};
}

}  // namespace metrikos
