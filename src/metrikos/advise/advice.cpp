#include "metrikos/advise/advice.hpp"

#include <algorithm>
#include <cmath>

namespace metrikos::advise {

void Finding::add(const Instruction& instruction, double samples, std::optional<double> weight) {
  samples_ += samples;
  if (instruction.place.line > 0) weights_[instruction.place] += weight.value_or(samples);
}

Suggestion Finding::suggest(const Profile& profile, std::string rule, double kept, std::string evidence,
                            std::string change) const {
  const double share = std::min(samples_ / profile.samples, 1.0);
  const double speedup = 1 / std::max(1 - share * (1 - kept), 1 / profile.samples);
  Suggestion suggestion{std::move(rule), {}, share, speedup, speedup, std::move(evidence), std::move(change)};
  suggestion.bound = kept == 0;
  if (weights_.empty()) return suggestion;
  suggestion.place = most_voted(weights_);
  for (const auto& [place, weight] : weights_) {
    if (place.file == suggestion.place.file && weight >= 0.2 * weights_.at(suggestion.place))
      suggestion.lines.push_back(place.line);
  }
  return suggestion;
}

void cap(Suggestion& suggestion, double most, const std::string& limit) {
  if (suggestion.speedup <= std::max(most, 1.0)) return;
  suggestion.speedup = std::max(most, 1.0);
  suggestion.limit = limit;
  suggestion.bound = true;
}

std::string share_of_time(const Profile& profile, double samples) {
  return std::to_string(std::lround(100 * samples / profile.samples)) + "% of the time";
}

std::vector<Suggestion> suggestions_for(const Profile& profile) {
  if (profile.routines.empty()) return {};
  std::vector<Suggestion> all = profile.on_gpu ? apply_gpu_rules(profile) : apply_cpu_rules(profile);
  const auto negligible = [&](const Suggestion& s) {
    if (s.rule == "memory-bandwidth") return s.place.line == 0 || s.share < 0.1;  // it says where not to work
    return s.place.line == 0 || (profile.on_gpu ? s.uncapped : s.speedup) < least_speedup(profile);
  };
  all.erase(std::remove_if(all.begin(), all.end(), negligible), all.end());
  if (const double fraction = profile.figures("ceiling_fraction"); fraction > 0) {
    for (Suggestion& own : all) cap(own, 1 / fraction, "the measured read ceiling");
    if (fraction >= 0.9) {
      Finding whole;
      for (const Routine& routine : profile.routines) {
        for (const Instruction& own : routine.code) whole.add(own, own.samples);
      }
      all = {whole.suggest(profile, "at-ceiling", 1,
                           "It runs at " + std::to_string(std::lround(100 * fraction)) +
                               "% of the speed of only reading its input.",
                           "Nothing is left to gain here. Only fewer bytes would help: f32, or one pass shared "
                           "with other work.")};
    }
  }
  std::stable_sort(all.begin(), all.end(), [](const Suggestion& a, const Suggestion& b) {
    return std::tie(a.speedup, a.uncapped) > std::tie(b.speedup, b.uncapped);
  });
  return all;
}

}  // namespace metrikos::advise
