#include "metrikos/advise/profile.hpp"

#include <regex>
#include <set>

#include "metrikos/core/error.hpp"

namespace metrikos::advise {
namespace {

/// The natural loop of the edge from `tail` to `head`: all that reaches the tail without passing the head.
/// Empty unless the head dominates the tail.
std::vector<int> natural_loop(const Routine& routine, int head, int tail) {
  std::vector<bool> seen(routine.code.size());
  std::vector<int> body = {tail};
  seen[tail] = true;
  for (std::size_t k = 0; k < body.size(); ++k) {
    if (body[k] == head) continue;
    if (body[k] == 0) return {};
    for (const int earlier : routine.predecessors[body[k]]) {
      if (!seen[earlier]) body.push_back(earlier);
      seen[earlier] = true;
    }
  }
  return seen[head] ? body : std::vector<int>();
}

}  // namespace

void find_loops(Routine& routine) {
  std::vector<Instruction>& code = routine.code;
  const int size = static_cast<int>(code.size());
  routine.predecessors.assign(size, {});
  for (int i = 0; i < size; ++i) {
    for (const int next : successors_of(routine, i)) {
      if (next != i) routine.predecessors[next].push_back(i);
    }
  }
  for (int head = 0; head < size; ++head) {
    if (head > 0 && routine.predecessors[head].size() < 2) continue;
    std::set<int> body;
    for (const int tail : routine.predecessors[head]) {
      for (const int own : natural_loop(routine, head, tail)) body.insert(own);
    }
    if (!body.empty()) routine.loops.push_back({{body.begin(), body.end()}, head});
  }
  std::sort(routine.loops.begin(), routine.loops.end(),
            [](const Loop& a, const Loop& b) { return a.body.size() > b.body.size(); });
  for (std::size_t loop = 0; loop < routine.loops.size(); ++loop) {
    if (const int outer = code[routine.loops[loop].body[0]].loop; outer >= 0)
      routine.loops[outer].innermost = false;
    for (const int i : routine.loops[loop].body) code[i].loop = static_cast<int>(loop);
  }
}

bool is_library_header(const std::string& file) {
  return matches(
      file,
      "/usr/include/.*|.*/(include/c\\+\\+|lib(64)?/gcc|lib/clang|hwy|desul|Eigen/src|boost|thrust|cub)/.*|"
      "(.*/)?Kokkos(Exp|Blas\\d?|Sparse|Batched|Kernels)?_[^/]*\\.hpp|.*/experimental/__p[^/]*/.*|"
      ".*/cuda[^/]*/(.*/)?include/.*");
}

std::size_t first_from(const Routine& routine, std::uint64_t address) {
  const auto is_before = [&](const Instruction& own) { return own.address < address; };
  return std::partition_point(routine.code.begin(), routine.code.end(), is_before) - routine.code.begin();
}

std::vector<int> successors_of(const Routine& routine, int instruction) {
  const Instruction& inst = routine.code[instruction];
  std::vector<int> next;
  if (inst.falls_through && &inst != &routine.code.back()) next.push_back(instruction + 1);
  const std::size_t target = inst.target ? first_from(routine, *inst.target) : routine.code.size();
  if (target < routine.code.size() && routine.code[target].address == inst.target)
    next.push_back(static_cast<int>(target));
  return next;
}

void fill_places(Routine& routine) {
  std::vector<Instruction>& code = routine.code;
  std::vector<int> placed;
  for (std::size_t k = 0; k < code.size(); ++k) {
    if (code[k].place.line > 0) placed.push_back(static_cast<int>(k));
  }
  for (int k = 0; !placed.empty() && k < static_cast<int>(code.size()); ++k) {
    if (code[k].place.line > 0) continue;
    const auto distance = [&](int other) {
      return std::pair(code[other].loop != code[k].loop, std::abs(other - k));
    };
    code[k].place = code[*std::min_element(placed.begin(), placed.end(), [&](int a, int b) {
                      return distance(a) < distance(b);
                    })].place;
  }
}

bool matches(const std::string& text, const std::string& pattern) {
  struct Pattern {
    std::regex compiled;
    std::map<std::string, bool> answers;
  };
  static std::map<std::string, Pattern> patterns;
  const auto [entry, is_new] = patterns.try_emplace(pattern);
  if (is_new) entry->second.compiled = pattern;
  const auto [answer, is_first] = entry->second.answers.try_emplace(text);
  if (is_first) answer->second = std::regex_match(text, entry->second.compiled);
  return answer->second;
}

std::map<Place, double> samples_by_line(const Profile& profile) {
  std::map<Place, double> lines;
  for (const Routine& routine : profile.routines) {
    for (const Instruction& instruction : routine.code) {
      if (instruction.place.line > 0 && instruction.samples > 0)
        lines[instruction.place] += instruction.samples;
    }
  }
  return lines;
}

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
