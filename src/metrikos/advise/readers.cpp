#include "metrikos/advise/readers.hpp"

#include "metrikos/core/error.hpp"

namespace metrikos::advise {

std::vector<Profile> profiles_or_notes(const std::vector<std::string>& names,
                                       const std::function<Profile(std::size_t)>& make) {
  std::vector<Profile> profiles;
  std::vector<std::string> failures;
  for (std::size_t k = 0; k < names.size(); ++k) {
    try {
      profiles.push_back(make(k));
    } catch (const InputError& error) {
      profiles.push_back({names[k]});
      profiles.back().notes = {"Skipped, since " + failures.emplace_back(error.what()) + "."};
    }
  }
  if (!names.empty() && failures.size() == names.size()) throw InputError(failures[0]);
  return profiles;
}

}  // namespace metrikos::advise
