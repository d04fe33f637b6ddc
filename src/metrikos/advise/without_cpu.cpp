// Takes the place of cpu/ in a build that lacks its libraries.
#include "metrikos/advise/advice.hpp"
#include "metrikos/advise/readers.hpp"
#include "metrikos/core/error.hpp"

namespace metrikos::advise {

std::vector<Profile> profile_on_cpu(const os::Command& /*program*/, double /*most_bytes*/) {
  throw InputError(
      "this build cannot advise on CPU code; on x86-64, install Zydis 4 and libdw (scripts/setup, or Debian's "
      "libzydis-dev and libdw-dev), and then configure and build Metrikos again");
}

std::vector<Suggestion> apply_cpu_rules(const Profile& /*profile*/) { return {}; }

}  // namespace metrikos::advise
