#include "metrikos/advise/cpu/instruction_rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "metrikos/advise/cpu/costs.hpp"

namespace metrikos::advise {
namespace {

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
    const char* const reciprocal = "Multiply by a reciprocal that is computed outside the loop.";
    const char* const squares = "Compare squares, or take the root once after the loop.";
    slow_operation("division", "v?div[sp]d", SlowOperation::divide_f64, reciprocal);
    slow_operation("division", "v?div[sp]s", SlowOperation::divide_f32, reciprocal);
    const bool is_wide = std::any_of(code_.begin(), code_.end(), [](const Instruction* instruction) {
      return matches(instruction->opcode, "i?div[lq]?") && decode(*instruction).bytes == 8;
    });
    slow_operation("division", "i?div[lq]?", is_wide ? SlowOperation::divide_u64 : SlowOperation::divide_u32,
                   "Make the divisor a power of two, and use a mask or a shift. Any other compile-time "
                   "constant gains less.");
    slow_operation("square-root", "v?sqrt[sp]d", SlowOperation::root_f64, squares);
    slow_operation("square-root", "v?sqrt[sp]s", SlowOperation::root_f32, squares);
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

  void suggest(const Finding& finding, const char* rule, double kept, const std::string& evidence,
               const std::string& change) {
    if (finding.samples() <= 0 || kept >= 1) return;
    Suggestion& suggestion = found_.emplace_back(finding.suggest(profile_, rule, kept, evidence, change));
    const double left = std::max(0.0, 1 - finding.samples() * (1 - kept) / loop_.samples);
    const double with_memory = std::min(1.0, overlapped(left, memory_.floor));
    suggestion.speedup =
        std::min(suggestion.speedup,
                 1 / std::max(1 - loop_.samples / profile_.samples * (1 - with_memory), 1 / profile_.samples));
    if (memory_.floor > left && suggestion.speedup < 0.95 * suggestion.uncapped)
      suggestion.limit = memory_.limit;
  }

  Finding calls(const std::string& pattern, std::set<std::string>* names = nullptr) const {
    Finding finding;
    for (const Instruction* instruction : code_) {
      if (instruction->samples == 0 || !matches(callee_of(*instruction), pattern)) continue;
      finding.add(*instruction, instruction->samples);
      if (names != nullptr) names->insert(callee_of(*instruction));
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
          starts_with(own->opcode, "call") && !matches(callee_of(*own), math_functions + "|(pow|sqrt)f?");
      if (calls_other || own->guard == "lock" || matches(own->opcode, "i?div[lq]?")) return false;
    }
    return std::all_of(loop_.data.walks.begin(), loop_.data.walks.end(), [&](const Walk& own) {
      using Pattern = Walk::Pattern;
      const bool is_sampled = iteration_.position_of(own.accesses[0].instruction).has_value();
      return own.pattern == Pattern::fixed || own.pattern == Pattern::dense ||
             (!is_sampled && own.pattern != Pattern::scattered);
    });
  }

  /// The trip count with vectors of `lanes`, including the remainder loop and any horizontal sum, over the
  /// scalar trip count.
  double share_in_vectors(int lanes) const {
    const double extra = lanes / 4.0 + (iteration_.has_reduction() ? 1.5 : 0.5);
    return std::min(1.0, 1.0 / lanes + extra / loop_.data.trips);
  }

  /// How to vectorise this loop, with only those of the `wanted` flags that it was not built with.
  std::string how_to_vectorise(std::vector<std::string> wanted) const {
    const std::string& flags = routine_.flags;
    const bool fast = matches(flags, ".* -(ffast-math|Ofast) .*");
    wanted.insert(wanted.begin(), {"-fopenmp-simd", "-march=native"});
    const auto is_there = [&](const std::string& flag) {
      if (flag == "-march=native") return matches(flags, ".* -march=(?!x86-64 ).*") || any_opcode("v.*");
      if (flag == "-fopenmp-simd") return contains(flags, " -fopenmp") || contains(routine_.name, "omp_");
      return fast || contains(flags, " " + flag + " ");
    };
    wanted.erase(std::remove_if(wanted.begin(), wanted.end(), is_there), wanted.end());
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
                       : fmt::format(" {} {}.", flags.empty() ? "Its flags are not recorded; it needs" : "Add",
                                     fmt::join(wanted, " ")));
  }

  void powers() {
    // The multiplications that replace it cost about what setting up the call does, and that is not counted.
    const Finding finding = calls("powf?");
    suggest(finding, "math-call", 0, percent(finding.samples()) + " is inside pow.",
            "If the exponent is a small whole number, multiply; if it is a half, use sqrt. Otherwise hoist the "
            "call or use a vector pow.");
  }

  void math_calls() {
    std::set<std::string> names;
    Finding finding = calls(math_functions, &names);
    const auto is_library_call = [](const Instruction* instruction) {
      return matches(callee_of(*instruction), math_functions) && !is_user_code(*instruction);
    };
    if (names.empty() || std::any_of(code_.begin(), code_.end(), is_library_call)) return;
    const double inside = finding.samples();
    const int lanes = vector_bytes() / (takes_f32(*names.begin()) ? 4 : 8);
    const double ratio = vector_over_scalar(*names.begin()).value_or(1.0 / lanes);
    const std::string evidence =
        fmt::format("{} is inside {}, one value a call.", percent(inside), fmt::join(names, " and "));
    if (!could_vectorise()) {
      if (iteration_.has_recurrence_through(math_functions)) return;
      suggest(finding, "math-call", ratio, evidence,
              "This loop cannot take vectors as it stands. Collect the arguments in an array, and call a "
              "vector version on that: glibc's libmvec, or SLEEF.");
      if (!found_.empty() && found_.back().rule == "math-call") found_.back().bound = true;
      return;
    }
    finding.add(*code_[0], loop_.samples - inside, 0);
    const double rest = (loop_.samples - inside) * 2 * share_in_vectors(lanes);
    suggest(finding, "math-call", (inside * ratio * lanes * share_in_vectors(lanes) + rest) / loop_.samples,
            evidence,
            fmt::format("Take {} values a call, with glibc's libmvec or SLEEF. {}", lanes,
                        how_to_vectorise({"-ffast-math"})));
  }

  /// A division is avoidable if its divisor is loop-invariant, and a square root if it is only compared.
  bool is_avoidable(const Instruction& instruction, SlowOperation operation) const {
    const std::optional<std::size_t> position = iteration_.position_of(index_of(instruction));
    if (!position || !is_user_code(instruction)) return false;
    if (operation != SlowOperation::root_f32 && operation != SlowOperation::root_f64)
      return iteration_.has_constant_source(*position);
    return iteration_.only_feeds(*position, "v?(u?comis|cmp|min|max).*");
  }

  /// The operation's latency was hiding the rest of the loop, so the loop cannot shrink below a loop that
  /// multiplies, nor below the time that it takes to issue.
  void slow_operation(const char* rule, const char* pattern, SlowOperation operation, const char* change) {
    Finding finding;
    std::string opcode;
    std::set<std::size_t> replaced;
    for (const Instruction* instruction : code_) {
      if (!matches(instruction->opcode, pattern) || !is_avoidable(*instruction, operation)) continue;
      // The wait may show only where the result is first used.
      finding.add(*instruction, std::min(on_and_after(*instruction, 4), loop_.samples - finding.samples()));
      replaced.insert(*iteration_.position_of(index_of(*instruction)));
      opcode = instruction->opcode;
    }
    if (finding.samples() < 0.1 * loop_.samples) return;
    const double by_model = iteration_.cycles(replaced) / iteration_.cycles();
    const double left =
        std::max({loop_.samples - finding.samples(),
                  loop_.samples * multiplication_over(operation) / static_cast<double>(replaced.size()),
                  loop_.samples * by_model});
    suggest(finding, rule, 1 - (loop_.samples - left) / finding.samples(),
            fmt::format("{} waits for {}.", percent(finding.samples()), opcode), change);
  }

  /// A sum kept in order is scalar even where the products before it are not.
  void scalar_loop() {
    Finding finding;
    int scalar = 0, packed = 0, lanes = vector_bytes() / 4;
    for (const Instruction* instruction : code_) {
      const bool arithmetic =
          matches(instruction->opcode, "v?(add|sub|mul|div|sqrt|min|max|fn?m(add|sub)\\d+)[sp][sd]");
      if (starts_with(instruction->opcode, "call") && !matches(callee_of(*instruction), "sqrtf?")) return;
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
                        how_to_vectorise(any_opcode("v?sqrt.*") ? std::vector<std::string>{"-fno-math-errno"}
                                                                : std::vector<std::string>())));
  }

  void atomics() {
    Finding finding = calls("pthread_(mutex|spin)_(un)?lock|GOMP_(critical|atomic).*|__kmpc_(end_)?critical");
    for (const Instruction* instruction : code_) {
      if (decode(*instruction).is_atomic) finding.add(*instruction, on_and_after(*instruction));
    }
    suggest(finding, "atomics", 0,
            fmt::format("{} is in atomic updates or locks, on {}.", percent(finding.samples()),
                        counted(loop_.data.threads, "thread")),
            "Give each thread its own copy, by a reduction or in team scratch, and merge once at the end.");
    // No bound: a lock also slows the code around it, and a thread that sleeps on one leaves no samples.
    if (!found_.empty() && found_.back().rule == "atomics") found_.back().bound = false;
  }

  void allocation() {
    const Finding finding =
        calls("malloc|calloc|realloc|free|aligned_alloc|posix_memalign|_Zn[wa]m.*|_Zd[la]Pv.*");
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
