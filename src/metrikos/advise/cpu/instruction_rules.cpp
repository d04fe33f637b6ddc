// The rules about a loop's instructions, in x86-64 code.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "metrikos/advise/cpu/costs.hpp"
#include "metrikos/advise/cpu/rules.hpp"
#include "metrikos/core/isa.hpp"

namespace metrikos::advise {
namespace {

/// Cycles that each takes when nothing waits for its result. A loop's measured time takes their place.
constexpr double pow_cycles = 60, call_cycles = 30, contended_lock_cycles = 100;
/// A call on a vector costs about this many scalar calls, or this many cycles if that is less.
constexpr double vector_call_cost = 1.8, vector_call_cycles = 25;

/// The widest vector that compilers use here. For AMD they take AVX-512, which gains most by halving the calls.
int vector_bytes([[maybe_unused]] bool of_calls = false) {
#ifdef __x86_64__
  if (of_calls && best_isa() == Isa::avx512 && __builtin_cpu_is("amd")) return 64;
#endif
  return best_isa() <= Isa::avx2 ? 32 : 16;
}

class InstructionRules {
 public:
  InstructionRules(const Profile& profile, const HotLoop& loop, const MemoryVerdict& memory)
      : profile_(profile),
        loop_(loop),
        iteration_(loop.iteration),
        routine_(iteration_.routine()),
        memory_(memory) {
    for (const Instruction& instruction : routine_.code) {
      if (instruction.loop == iteration_.loop()) code_.push_back(&instruction);
    }
  }

  std::vector<Suggestion> apply() {
    waiting();
    atomics();
    allocation();
    if (memory_.explained || routine_.is_library_code) return found_;
    powers();
    math_calls();
    slow_operation("division", "v?div[sp][sd]", "Multiply by a reciprocal that is computed outside the loop.");
    slow_operation("division", "i?div",
                   "Make the divisor a power of two, and use a mask or a shift. Any other compile-time "
                   "constant gains less.");
    slow_operation("square-root", "v?sqrt[sp][sd]", "Compare squares, or take the root once after the loop.");
    scalar_loop();
    return found_;
  }

 private:
  int index_of(const Instruction& instruction) const {
    return static_cast<int>(&instruction - routine_.code.data());
  }
  double on_and_after(const Instruction& instruction, int following = 1) const {
    return instruction.samples - instruction.figures("kernel") +
           stall_samples(routine_, index_of(instruction), following);
  }
  std::string percent(double samples) const { return share_of_time(profile_, samples); }

  /// The instructions that a change takes out of the loop, and their samples.
  struct Removed : Finding {
    std::vector<const Instruction*> code;
    double cycles = 0;  ///< of each, beyond what Iteration counts

    void remove(const Instruction& instruction, double samples) {
      add(instruction, samples);
      code.push_back(&instruction);
    }
  };

  /// Samples show where the core waits, but other work goes on meanwhile. So the samples saved are at most
  /// those that the loop would not need at the pace of its remaining critical path and ports.
  double most_saved(const Removed& removed) const {
    constexpr double window_cycles = 150, sampling_cost = 1.25;
    if (removed.code.empty()) return HUGE_VAL;
    const HotLoop& loop = decode(*removed.code[0]).is_atomic ? loop_.around_retries() : loop_;
    const Iteration& iteration = loop.iteration;
    Iteration::Replaced replaced;
    for (const Instruction* own : removed.code) {
      if (const auto position = iteration.position_of(index_of(*own))) replaced.insert(*position);
    }
    if (replaced.empty()) return HUGE_VAL;
    const double chain = iteration.chain_cycles(replaced), issue = iteration.issue_cycles();
    double before = std::max(iteration.cycles(), issue + removed.cycles * static_cast<double>(replaced.size()));
    if (const double measured = loop.seconds / cycle_seconds(); removed.cycles > 0 && measured > 0) {
      before = std::clamp(before, measured / sampling_cost, measured);
    } else if (removed.cycles > 0) {  // a call hides no more of the rest than the out-of-order window holds
      before = std::max(before, std::max(chain - window_cycles, issue / 2) /
                                    std::max(0.01, 1 - removed.samples() / loop.inclusive));
    }
    const double after = overlapped(std::max(chain, iteration.divider_cycles(replaced)), issue);
    return loop.inclusive * std::max(0.0, 1 - after / before);
  }

  /// `kept` is the share of the finding's samples that its replacement costs.
  void suggest(Removed finding, const char* rule, double kept, const std::string& evidence,
               const std::string& change) {
    if (finding.samples() <= 0 || kept >= 1) return;
    const double by_the_rest = most_saved(finding) - finding.samples() * kept;
    if (kept == 0 && finding.cycles >= lock_cycles)  // the spills and waits around a call or a lock go with it
      finding.add(*code_[0], 0.4 * std::min(loop_.samples - finding.samples(), finding.samples()), 0);
    Suggestion& suggestion = found_.emplace_back(finding.suggest(profile_, rule, kept, evidence, change));
    double saved = finding.samples() * (1 - kept);
    const auto hold_to = [&](double most, const std::string& limit) {
      if (most < tie * saved) suggestion.limit = limit;
      saved = std::min(saved, most);
    };
    hold_to(by_the_rest, "the rest of the loop");
    const double left = std::max(0.0, 1 - saved / loop_.samples);
    hold_to(loop_.samples * (1 - overlapped(left, memory_.floor)), memory_.limit);
    suggestion.speedup = profile_.samples / std::max(1.0, profile_.samples - std::max(0.0, saved));
  }

  Removed calls(const std::string& pattern, double cycles) const {
    Removed finding;
    finding.cycles = cycles;
    for (const Instruction* own : code_) {
      if (own->samples > 0 && matches(callee_of(*own), pattern)) finding.remove(*own, own->samples);
    }
    return finding;
  }

  bool any_opcode(const std::string& pattern) const {
    return std::any_of(code_.begin(), code_.end(),
                       [&](const Instruction* instruction) { return matches(instruction->opcode, pattern); });
  }

  /// A library's own arithmetic is not the user's to change, but its wrappers of math functions are only names.
  static bool is_user_code(const Instruction& instruction) {
    return instruction.header.empty() || matches(instruction.header, ".*(cmath|Math).*");
  }

  /// Whether several iterations could be done at once, with no gathers and no early exit.
  bool could_vectorise() const {
    if (iteration_.path().empty() || !routine_.loops[iteration_.loop()].innermost) return false;
    if (loop_.data.trips == 0 || iteration_.exit_tests().size() > 1 || iteration_.has_recurrence())
      return false;
    for (const Instruction* own : code_) {
      const bool calls_other =
          own->opcode == "call" && !matches(callee_of(*own), math_functions + "|(pow|sqrt)f?");
      if (calls_other || decode(*own).is_atomic || matches(own->opcode, "i?div")) return false;
    }
    return std::all_of(loop_.data.walks.begin(), loop_.data.walks.end(), [&](const Walk& own) {
      using Pattern = Walk::Pattern;
      return own.pattern == Pattern::fixed || own.pattern == Pattern::dense ||
             (!own.accesses[0].position && own.pattern != Pattern::scattered);
    });
  }

  /// The trip count with vectors of `lanes`, including the remainder loop and any horizontal sum, over the
  /// scalar trip count.
  double share_in_vectors(int lanes) const {
    const double extra = lanes / 4.0 + (iteration_.has_reduction() ? 1.5 : 0.5);
    return std::min(1.0, 1.0 / lanes + extra / loop_.data.trips);
  }

  /// How to vectorise this loop, with only those flags that it was not built with.
  std::string how_to_vectorise(const std::string& math_flag) const {
    const std::string& flags = routine_.flags;
    std::string wanted;
    if (!contains(flags, " -fopenmp") && !contains(routine_.name, "omp_")) wanted += " -fopenmp-simd";
    if (!matches(flags, ".* -march=(?!x86-64 ).*") && !any_opcode("v.*")) wanted += " -march=native";
    if (!math_flag.empty() && !matches(flags, ".* (-ffast-math|-Ofast|" + math_flag + ") .*"))
      wanted += " " + math_flag;
    const std::vector<std::size_t> exits = iteration_.exit_tests();
    const bool is_library_loop =
        !exits.empty() &&
        matches(iteration_.at(exits[0]).header, ".*(Kokkos_(OpenMP|Serial|Threads)|Iterate|algo|numeric).*");
    return fmt::format(
        "{} `#pragma omp simd`{}, after copying any element that is constant in it, such as x[i] in a loop "
        "over j, to a local variable.{}",
        is_library_loop
            ? "The loop itself is a library's, so write one here, over a block of the elements, and give it"
            : "Give the loop",
        iteration_.has_reduction() ? " with a reduction clause" : "",
        wanted.empty() ? ""
                       : (flags.empty() ? " Its flags are not recorded; it needs" : " Add") + wanted + ".");
  }

  void powers() {
    const Removed finding = calls("powf?", pow_cycles);
    suggest(finding, "math-call", 0, percent(finding.samples()) + " is inside pow.",
            "If the exponent is a small whole number, multiply; if it is a half, use sqrt. Otherwise hoist the "
            "call or use a vector pow.");
  }

  void math_calls() {
    Removed finding = calls(math_functions, call_cycles);
    std::set<std::string> names;
    for (const Instruction* own : finding.code) names.insert(callee_of(*own));
    const auto must_stay = [&](const Instruction* call) {  // as does one that takes its own last result
      const std::optional<std::size_t> position = iteration_.position_of(index_of(*call));
      return !is_user_code(*call) || (position && iteration_.carries(*position));
    };
    if (names.empty() || std::any_of(finding.code.begin(), finding.code.end(), must_stay)) return;
    const double inside = finding.samples();
    const int lanes = vector_bytes(true) / (names.begin()->back() == 'f' && *names.begin() != "erf" ? 4 : 8);
    const double cycles =
        loop_.seconds / cycle_seconds() * inside / loop_.inclusive / static_cast<double>(finding.code.size());
    const double ratio =
        (cycles > 0 ? std::min(vector_call_cost, vector_call_cycles / cycles) : vector_call_cost) / lanes;
    const std::string evidence =
        fmt::format("{} is inside {}, one value a call.", percent(inside), fmt::join(names, " and "));
    if (!could_vectorise()) {
      return suggest(
          finding, "math-call", ratio, evidence,
          "This loop cannot take vectors as it stands. Collect the arguments in an array, and call a "
          "vector version on that: glibc's libmvec, or SLEEF.");
    }
    finding.code.clear();  // the whole loop changes
    finding.add(*code_[0], loop_.samples - inside, 0);
    const double rest = (loop_.samples - inside) * 2 * share_in_vectors(lanes);
    suggest(finding, "math-call", (inside * ratio * lanes * share_in_vectors(lanes) + rest) / loop_.samples,
            evidence,
            fmt::format("Take {} values a call, with glibc's libmvec or SLEEF. {}", lanes,
                        how_to_vectorise("-ffast-math")));
  }

  /// A division is avoidable if its divisor is loop-invariant, and a square root if it is only compared.
  bool is_avoidable(const Instruction& instruction) const {
    const std::optional<std::size_t> position = iteration_.position_of(index_of(instruction));
    if (!position || !is_user_code(instruction)) return false;
    return contains(instruction.opcode, "div") ? iteration_.has_constant_source(*position)
                                               : iteration_.only_feeds(*position, "v?(u?comis|cmp|min|max).*");
  }

  void slow_operation(const char* rule, const char* pattern, const char* change) {
    Removed finding;
    for (const Instruction* instruction : code_) {
      if (!matches(instruction->opcode, pattern) || !is_avoidable(*instruction)) continue;
      // The wait may show only where the result is first used.
      finding.remove(*instruction, std::min(on_and_after(*instruction, 4), loop_.samples - finding.samples()));
    }
    if (finding.samples() < 0.1 * loop_.samples) return;
    const std::string& opcode = finding.code[0]->opcode;
    finding.cycles = matches(opcode, "i?div") ? 3 : 0;  // of integers, it differs much between processors
    suggest(finding, rule, 0, fmt::format("{} waits for {}.", percent(finding.samples()), opcode), change);
  }

  /// A sum kept in order is scalar even where the products before it are not.
  void scalar_loop() {
    Removed finding;
    int scalar = 0, packed = 0, lanes = vector_bytes() / 4;
    for (const Instruction* instruction : code_) {
      const bool arithmetic =
          matches(instruction->opcode, "v?(add|sub|mul|div|sqrt|min|max|fn?m(add|sub)\\d+)[sp][sd]");
      if (instruction->opcode == "call" && !matches(callee_of(*instruction), "sqrtf?")) return;
      if (arithmetic && instruction->opcode.back() == 'd') lanes = vector_bytes() / 8;
      if (arithmetic) ++(matches(instruction->opcode, ".*p.") ? packed : scalar);
      finding.add(*instruction, instruction->samples - instruction->figures("kernel"),
                  arithmetic ? on_and_after(*instruction) : 0);
    }
    if (scalar <= packed || !could_vectorise()) return;
    // The divider is narrower than a vector, and unaligned vectors take longer to load and store.
    const double cycles = iteration_.cycles(),
                 widened = std::max({iteration_.chain_cycles(), 1.3 * iteration_.issue_cycles(),
                                     iteration_.divider_cycles() * (lanes == 4 ? 2 : 1.7)});
    const double kept = share_in_vectors(lanes) * std::max(1.0, widened / cycles);
    if (kept > 0.75) return;
    suggest(finding, "scalar-loop", kept,
            fmt::format("The loop has {} on one value at a time.", counted(scalar, "floating-point operation")),
            fmt::format("Take {} values at a time. {}", lanes,
                        how_to_vectorise(any_opcode("v?sqrt.*") ? "-fno-math-errno" : "")));
  }

  void atomics() {
    Removed finding = calls("pthread_(mutex|spin)_(un)?lock|GOMP_(critical|atomic).*|__kmpc_(end_)?critical",
                            loop_.data.threads > 1 ? contended_lock_cycles : lock_cycles);
    for (const Instruction* instruction : code_) {
      if (decode(*instruction).is_atomic) finding.remove(*instruction, on_and_after(*instruction));
    }
    suggest(finding, "atomics", 0,
            fmt::format("{} is in atomic updates or locks, on {}.", percent(finding.samples()),
                        counted(loop_.data.threads, "thread")),
            "Give each thread its own copy, by a reduction or in team scratch, and merge once at the end.");
  }

  void allocation() {
    const Removed finding =
        calls("malloc|calloc|realloc|free|aligned_alloc|posix_memalign|_Zn[wa]m.*|_Zd[la]Pv.*", call_cycles);
    suggest(finding, "allocation", 0, percent(finding.samples()) + " is in allocating and freeing.",
            "Allocate once outside the loop and reuse the buffer, or reserve its size.");
  }

  void waiting() {
    Finding finding;
    for (const Instruction* instruction : code_) finding.add(*instruction, instruction->figures("waited_for"));
    if (loop_.waited_for < 0.25 * loop_.samples) return;  // threads never end quite together
    found_.push_back(finding.suggest(
        profile_, "waiting", 0,
        "For " + percent(finding.samples()) + ", threads or ranks are in OpenMP or MPI while this runs.",
        "Share this work evenly: run it in parallel if it is serial, or use schedule(dynamic) or a split by "
        "cost."));
    const double share = (finding.samples() + loop_.samples) / profile_.samples;
    if (memory_.scaling > 0)
      cap(found_.back(), 1 / (1 - std::min(share, 0.999) * (1 - memory_.floor / memory_.scaling)),
          memory_.limit);
    found_.back().bound = false;  // a split by cost also evens out cores that differ
  }

  const Profile& profile_;
  const HotLoop& loop_;
  const Iteration& iteration_;
  const Routine& routine_;
  const MemoryVerdict& memory_;
  std::vector<const Instruction*> code_;
  std::vector<Suggestion> found_;
};

}  // namespace

std::vector<Suggestion> judge_instructions(const Profile& profile, const HotLoop& loop,
                                           const MemoryVerdict& memory) {
  return InstructionRules(profile, loop, memory).apply();
}

}  // namespace metrikos::advise
