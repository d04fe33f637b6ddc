// A loop's memory access patterns, from the addresses in its register snapshots.
#pragma once

#include "metrikos/advise/advice.hpp"
#include "metrikos/advise/cpu/iteration.hpp"

namespace metrikos::advise {

constexpr std::int64_t line_bytes = 64;

/// The address that an access had at one snapshot.
struct SampledAddress {
  const Snapshot* snapshot = nullptr;
  std::uint64_t address = 0;
};

/// An instruction that loads or stores.
struct Access {
  const Instruction* instruction = nullptr;
  std::optional<std::size_t> position;  ///< on the loop's usual path
  double stalls = 0;                    ///< the samples that it causes
  int bytes = 0;
  bool stores = false, gathers = false, chases = false;
  bool steady = false;                    ///< its address moves by the same amount in each iteration
  std::optional<std::int64_t> step = {};  ///< that amount, where it could be found
  std::vector<SampledAddress> seen = {};  ///< in the order of the snapshots
};

/// The accesses that traverse one array together.
struct Walk {
  enum class Pattern {
    unknown,
    fixed,    ///< the same address in every iteration
    dense,    ///< it uses most of the bytes that it passes
    strided,  ///< it uses half or less
    swept,    ///< its addresses are loaded or computed, but come in order
    scattered
  };

  std::vector<Access> accesses;
  Pattern pattern = Pattern::unknown;
  bool stores = false, chases = false;
  double stalls = 0;
  double footprint = 0;  ///< bytes between its first and last addresses, without large gaps
  Extent extent;
  double reach = 0;            ///< a thread's working set within those, in bytes
  std::optional<double> rate;  ///< bytes a second by which one thread moves on, where that shows
  double used = 0;             ///< bytes in an iteration
  int places = 1;              ///< separate pieces that those are in
  int unrolled = 1;            ///< strides in an iteration
  /// For a strided walk, the bytes from one column to the next: 0 if it seldom changes column, nothing if
  /// never.
  std::optional<std::int64_t> sideways;

  std::int64_t step() const { return std::abs(accesses[0].step.value_or(0)); }
  std::int64_t stride() const { return step() / unrolled; }
};

struct LoopData {
  std::vector<Walk> walks;
  double footprint = 0;  ///< of them all
  double trips = 0;      ///< the trip count; 0 if it is unknown
  double pace = 0;       ///< a thread's iterations in a second, by the loop's counter; 0 if that does not show
  double complete_until = HUGE_VAL;  ///< the time up to which every snapshot of its first thread was used
  int threads = 1;                   ///< that are in it at the same time
  double presence = 1;               ///< the share of a thread's time that it has, while it is running at all
};

/// Of the instructions that are in this loop and in no deeper one.
LoopData observe(const Iteration& iteration);

/// Fills the walks and the footprint.
void find_walks(std::vector<Access> accesses, LoopData& data);

/// The bytes that addresses cover. A gap that is far wider than most lies between two arrays, and is not
/// counted.
double footprint_of(std::vector<SampledAddress> seen);

/// The value at this share of the sorted order, without interpolation. `values` must not be empty.
double quantile(std::vector<double> values, double share);

inline double distance(const SampledAddress& from, const SampledAddress& to) {
  return static_cast<double>(static_cast<std::int64_t>(to.address - from.address));
}

/// A loop, or the code of a routine outside any, that has enough samples to be studied or is around one.
struct HotLoop {
  Iteration iteration;
  LoopData data;
  double samples = 0;                       ///< of its own instructions, without page faults
  double waited_for = 0;                    ///< by other threads meanwhile
  bool is_hot = true;                       ///< by those two
  double inclusive = samples, library = 0;  ///< with its nested loops; and the part of that in libraries
  double seconds = 0;      ///< in an iteration, with its nested loops; 0 if no counter shows it
  double working_set = 0;  ///< the footprint of all the program's hot loops
  const HotLoop* outer = nullptr;

  double own_share() const { return std::max(0.02, 1 - library / inclusive); }
  /// As in LoopData, but with the libraries that it calls.
  double presence() const { return std::min(1.0, data.presence / own_share()); }
  /// The loop that an atomic update repeats in. One with no count only retries it, which is rare.
  const HotLoop& around_retries() const { return data.trips == 0 && outer != nullptr ? *outer : *this; }
};

}  // namespace metrikos::advise
