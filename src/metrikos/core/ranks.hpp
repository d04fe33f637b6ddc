// The ranks that share a call, for code that does not depend on MPI.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <type_traits>
#include <vector>

#include "metrikos/core/portable.hpp"

namespace metrikos {

/// Part `part` of `count` elements that are split evenly into `parts`, at multiples of `granule`.
inline Range even_part(Index count, Index part, Index parts, Index granule = 1) {
  const Index granules = ceil_div(count, granule);
  const auto start = [&](Index k) {
    return lesser(count, (granules / parts * k + lesser(k, granules % parts)) * granule);
  };
  return {start(part), start(part + 1)};
}

/// This class is one rank, and Communicator extends it to MPI's. A member is collective unless its comment says
/// otherwise.
class Ranks {
 public:
  using Choices = std::vector<std::optional<double>>;

  Ranks() = default;
  virtual ~Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  // These four do not communicate.
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  /// This rank's part of `count` elements when they are split evenly at multiples of `granule`.
  Range share(Index count, Index granule = 1) const { return even_part(count, rank_, size_, granule); }

  /// Runs `work`, which must not communicate. If it throws on any rank, every rank throws an InputError with
  /// the message of the lowest such rank.
  virtual void together(const std::function<void()>& work) const { work(); }
  /// Starts a collective call: together(work), and then an InputError on every rank unless all passed the same
  /// `choices`, which the message calls `what`. Ranks that disagreed would wait for each other for ever, or add
  /// up unlike results.
  virtual void agree(const char* /*what*/, const Choices& /*choices*/,
                     const std::function<void()>& work) const {
    work();
  }

  /// An all-reduce: adds the ranks' counts, element by element.
  virtual void all_sum(std::vector<Index>& /*counts*/) const {}
  virtual void all_sum(std::vector<double>& /*sums*/) const {}
  virtual double all_max(double local) const { return local; }
  /// An exclusive scan: the sum of the lower ranks' counts.
  virtual Index sum_below(Index /*local*/) const { return 0; }

  /// The ranks' data joined in rank order, on every rank.
  template <class T>
  std::vector<T> all_concatenate(const std::vector<T>& local) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all;
    concatenate_bytes(local.data(), static_cast<Index>(local.size() * sizeof(T)), [&](Index bytes) {
      all.resize(bytes / sizeof(T));
      return all.data();
    });
    return all;
  }

 protected:
  /// Returns a receive buffer of this many bytes.
  using MakeRoom = std::function<void*(Index bytes)>;

  virtual void concatenate_bytes(const void* local, Index bytes, const MakeRoom& make_room) const {
    std::copy_n(static_cast<const char*>(local), bytes, static_cast<char*>(make_room(bytes)));
  }

  int rank_ = 0, size_ = 1;
};

}  // namespace metrikos
