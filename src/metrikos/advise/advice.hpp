// Ranked suggestions from a profile, for a terminal, a program or a browser.
#pragma once

#include <cmath>

#include "metrikos/advise/profile.hpp"

namespace metrikos::advise {

/// A range of addresses, empty at first.
struct Extent {
  std::uint64_t first = UINT64_MAX, last = 0;

  void add(std::uint64_t address) { *this = {std::min(first, address), std::max(last, address)}; }
  bool overlaps(const Extent& other) const {
    return std::max(first, other.first) <= std::min(last, other.last);
  }
};
constexpr Extent all_addresses = {0, UINT64_MAX};

struct Suggestion {
  std::string rule;
  Place place;
  double share = 0;  ///< of the profile's samples
  double speedup = 1;
  std::string evidence, change;
  std::string limit = {};       ///< what caps the estimate, if anything does
  std::vector<int> lines = {};  ///< all that take part, in the place's file
  bool bound = false;           ///< a limit keeps the gain from exceeding `high`
  double most = HUGE_VAL;       ///< the gain that the tightest limit allows
  double low = 1, high = 1;     ///< the range around `speedup`, which suggestions_for() fills
  Extent array = {};            ///< that the change rearranges, for every loop that uses it
};

struct Advice {
  Profile profile;
  std::vector<Suggestion> suggestions;
};

/// The least gain that is worth a suggestion.
constexpr double least_speedup = 1.05;
/// Figures that differ by less than this factor would change places from run to run.
constexpr double tie = 0.8;

/// Best first, each for that change alone. Those that a limit holds under `least_speedup` come last.
std::vector<Suggestion> suggestions_for(const Profile& profile);

/// The same, with those last ones turned into notes.
Advice advice_for(const Profile& profile);

std::string as_text(const std::vector<Advice>& all);
std::string as_json(const std::vector<Advice>& all);
/// A self-contained page, with the source annotated.
std::string as_html(const std::vector<Advice>& all);

/// Samples that one change would affect, and where they are.
class Finding {
 public:
  /// The place is the line with the most `weight`, which is the samples unless it is given.
  void add(const Instruction& instruction, double samples, std::optional<double> weight = {});
  double samples() const { return samples_; }

  /// Estimates the speed-up by Amdahl's law. `kept` is the share of these samples that the replacement would
  /// still cost.
  Suggestion suggest(const Profile& profile, std::string rule, double kept, std::string evidence,
                     std::string change) const;

 private:
  double samples_ = 0;
  std::map<Place, double> weights_;
};

/// Lowers an estimate to what another resource allows.
void cap(Suggestion& suggestion, double most, const std::string& limit);

/// Such as "1 thread" or "2 threads".
inline std::string counted(int count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

/// Such as "12% of the time".
std::string share_of_time(const Profile& profile, double samples);

std::vector<Suggestion> apply_cpu_rules(const Profile& profile);
std::vector<Suggestion> apply_gpu_rules(const Profile& profile);

}  // namespace metrikos::advise
