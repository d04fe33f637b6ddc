#include "metrikos/advise/advice.hpp"

#include <fmt/format.h>

#include <set>

namespace metrikos::advise {
namespace {

/// The factors by which these may be wrong: the cost of the changed code, the odds that a sample falls in it,
/// and a measured limit.
constexpr double cost_error = 1.7, odds_error = 1.5, limit_error = 1.3;
constexpr double layout_error = 1.06;  ///< of any change, since it moves code and data
constexpr double widest_range = 2.5;

/// Amdahl's law, with both of its inputs at their worst and at their best. Even a replacement that seems free
/// may cost a little.
void add_range(Suggestion& own) {
  const double kept = std::max(0.0, 1 - (1 - 1 / own.speedup) / own.share);
  const auto speedup = [&](double odds, double cost) {
    const double changed = own.share * odds, rest = 1 - own.share;
    return (rest + changed) / std::max(rest + changed * cost, 1e-9);
  };
  own.low =
      std::min(own.speedup, speedup(1 / odds_error, std::min(1.0, kept * cost_error + 0.05))) / layout_error;
  own.high = std::max(own.speedup,
                      std::min(speedup(odds_error, kept / cost_error) * layout_error, own.most * limit_error));
  if (own.high < widest_range * own.low) return;
  own.low = std::max(own.low, own.speedup / std::sqrt(widest_range));
  own.bound = own.bound && own.high <= widest_range * own.low;
  own.high = std::min(own.high, 0.999 * widest_range * own.low);
}

/// By the time saved. Of those that tie for the lead, the first in the source takes it.
void rank(std::vector<Suggestion>& all) {
  const auto saved = [](const Suggestion& own) { return 1 - 1 / own.speedup; };
  const auto is_advice = [](const Suggestion& own) {  // the other only says where not to work
    return own.speedup >= least_speedup && own.rule != "memory-bandwidth";
  };
  std::stable_sort(all.begin(), all.end(), [&](const Suggestion& a, const Suggestion& b) {
    return std::pair(is_advice(a), a.speedup) > std::pair(is_advice(b), b.speedup);
  });
  const auto behind = std::find_if(all.begin(), all.end(), [&](const Suggestion& own) {
    return is_advice(own) != is_advice(all[0]) || own.speedup < least_speedup ||
           saved(own) < tie * saved(all[0]);
  });
  std::sort(all.begin(), behind, [](const Suggestion& a, const Suggestion& b) {
    return std::tie(a.place, a.rule) < std::tie(b.place, b.rule);
  });
}

}  // namespace

void Finding::add(const Instruction& instruction, double samples, std::optional<double> weight) {
  samples_ += samples;
  if (instruction.place.line > 0) weights_[instruction.place] += weight.value_or(samples);
}

Suggestion Finding::suggest(const Profile& profile, std::string rule, double kept, std::string evidence,
                            std::string change) const {
  const double share = std::min(samples_ / profile.samples, 1.0);
  const double speedup = 1 / std::max(1 - share * (1 - kept), 1 / profile.samples);
  Suggestion suggestion{std::move(rule), {}, share, speedup, std::move(evidence), std::move(change)};
  suggestion.bound = kept == 0 && profile.on_gpu;  // on a CPU the code around it may speed up too
  if (weights_.empty()) return suggestion;
  const double heaviest = weights_.at(most_voted(weights_));
  suggestion.place = std::find_if(weights_.begin(), weights_.end(), [&](const auto& own) {
                       return own.second >= tie * heaviest;
                     })->first;
  for (const auto& [place, weight] : weights_) {
    if (place.file == suggestion.place.file && weight >= 0.2 * heaviest) suggestion.lines.push_back(place.line);
  }
  return suggestion;
}

void cap(Suggestion& suggestion, double most, const std::string& limit) {
  suggestion.most = std::clamp(most, 1.0, suggestion.most);
  if (suggestion.speedup <= suggestion.most) return;
  suggestion.speedup = suggestion.most;
  suggestion.limit = limit;
  suggestion.bound = true;
}

std::string share_of_time(const Profile& profile, double samples) {
  return std::to_string(std::lround(100 * samples / profile.samples)) + "% of the time";
}

std::vector<Suggestion> suggestions_for(const Profile& profile) {
  if (profile.routines.empty()) return {};
  std::vector<Suggestion> all = profile.on_gpu ? apply_gpu_rules(profile) : apply_cpu_rules(profile);
  if (const double fraction = profile.figures("ceiling_fraction"); fraction > 0) {
    for (Suggestion& own : all) cap(own, 1 / fraction, "the measured read ceiling");
    if (fraction >= 0.9) {
      Finding whole;
      for (const Routine& routine : profile.routines) {
        for (const Instruction& own : routine.code) whole.add(own, own.samples);
      }
      all = {whole.suggest(profile, "at-ceiling", 1,
                           fmt::format("It runs at {:.0f}% of the speed of only reading its input. Only fewer "
                                       "bytes would help: f32, or one pass shared with other work.",
                                       100 * fraction),
                           "")};
      all[0].limit = "the measured read ceiling";
    }
  }
  const auto negligible = [](const Suggestion& own) {
    return own.place.line == 0 || (own.speedup < least_speedup && (own.limit.empty() || own.share < 0.1));
  };
  all.erase(std::remove_if(all.begin(), all.end(), negligible), all.end());
  std::for_each(all.begin(), all.end(), add_range);
  rank(all);
  return all;
}

Advice advice_for(const Profile& profile) {
  Advice advice{profile, {}};
  std::set<std::string> noted;
  for (const Suggestion& own : suggestions_for(profile)) {
    if (own.speedup >= least_speedup) {
      advice.suggestions.push_back(own);
    } else if (noted.insert(own.rule).second) {
      advice.profile.notes.push_back(fmt::format("{} at {}:{} is held under 5% by {}. {}", own.rule,
                                                 own.place.file, own.place.line, own.limit, own.evidence));
    }
  }
  return advice;
}

}  // namespace metrikos::advise
