// Patterns in x86-64 code. A timer's sample lands on the instruction after the one that held up the processor.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <regex>
#include <set>

#include "metrikos/advise/advice.hpp"
#include "metrikos/advise/costs.hpp"

namespace metrikos::advise {
namespace {

bool matches(const std::string& text, const std::string& pattern) {
  static std::map<std::string, std::regex> compiled;
  return std::regex_match(text, compiled.try_emplace(pattern, pattern).first->second);
}

std::string callee_of(const Instruction& own) {
  const std::size_t open = own.operands.find('<');
  if (!starts_with(own.opcode, "call") || open == std::string::npos) return "";
  return own.operands.substr(open + 1, own.operands.find_first_of("@>", open) - open - 1);
}

/// The instructions of one loop that are in no deeper one, or those of a routine that are in none.
class Region {
 public:
  Region(const Profile& profile, const Routine& routine, int loop, std::vector<Suggestion>& found)
      : profile_(profile), routine_(routine), loop_(loop), found_(found) {
    for (const Instruction& own : routine.code) {
      if (own.loop != loop) continue;
      code_.push_back(&own);
      samples_ += own.samples;
    }
  }

  void apply() {
    waiting();
    if (samples_ < 0.01 * profile_.samples) return;
    powers();
    math_calls();
    slow_operation("division", "v?div[sp]d", SlowOperation::divide_f64,
                   "Multiply by a reciprocal that is computed outside the loop.");
    slow_operation("division", "v?div[sp]s", SlowOperation::divide_f32,
                   "Multiply by a reciprocal that is computed outside the loop.");
    slow_operation("division", "i?div[lq]?", SlowOperation::divide_integer,
                   "Make the divisor a compile-time constant, or a power of two and use a mask or shift.");
    slow_operation("square-root", "v?sqrt[sp]d", SlowOperation::root_f64,
                   "Compare squares, or take the root once after the loop.");
    slow_operation("square-root", "v?sqrt[sp]s", SlowOperation::root_f32,
                   "Compare squares, or take the root once after the loop.");
    scalar_loop();
    atomics();
    allocation();
  }

 private:
  /// The samples on an instruction and on the few after it.
  double held_up(const Instruction& own, int following = 1) const {
    double samples = 0;
    for (const Instruction* next = &own; next <= &routine_.code.back() && next <= &own + following; ++next)
      samples += next->samples;
    return samples;
  }

  template <class... Rest>
  void suggest(const Finding& finding, const char* rule, double kept, const Rest&... rest) {
    if (finding.samples() > 0) found_.push_back(finding.suggest(profile_, rule, kept, rest...));
  }

  std::string percent(double samples) const {
    return fmt::format("{:.0f}% of the time", 100 * samples / profile_.samples);
  }

  Finding calls(const std::string& pattern, std::set<std::string>* names = nullptr) const {
    Finding finding;
    for (const Instruction* own : code_) {
      if (own->samples == 0 || !matches(callee_of(*own), pattern)) continue;
      finding.add(*own, own->samples);
      if (names != nullptr) names->insert(callee_of(*own));
    }
    return finding;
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
    Finding finding = calls(
        "(log|log2|log10|log1p|exp|exp2|expm1|sin|cos|sincos|tan|tanh|atan2?|erfc?|cbrt|hypot)f?", &names);
    if (names.empty()) return;
    const double inside = finding.samples();
    for (const Instruction* own : code_)
      finding.add(*own, loop_ >= 0 && callee_of(*own).empty() ? own->samples : 0, 0);
    const int lanes = vector_bytes() / (takes_f32(*names.begin()) ? 4 : 8);
    suggest(finding, "math-call", vector_over_scalar(*names.begin()).value_or(1.0 / lanes),
            fmt::format("{} is inside {}, one value a call.", percent(inside), fmt::join(names, " and ")),
            fmt::format("Take {} values a call with a vector version: `#pragma omp simd` with -march=native "
                        "-ffast-math (glibc's libmvec), or SLEEF.",
                        lanes));
  }

  /// The rest of the loop was running in the operation's shadow, so it cannot shrink below a loop that
  /// multiplies.
  void slow_operation(const char* rule, const char* pattern, SlowOperation operation, const char* change) {
    Finding finding;
    std::string opcode;
    for (const Instruction* own : code_) {
      if (!matches(own->opcode, pattern)) continue;
      // The wait may show only where the result is first used.
      finding.add(*own, std::min(held_up(*own, 4), samples_ - finding.samples()));
      opcode = own->opcode;
    }
    if (finding.samples() < 0.1 * samples_) return;
    const double left = std::max(samples_ - finding.samples(), samples_ * multiplication_over(operation));
    suggest(finding, rule, 1 - (samples_ - left) / finding.samples(),
            fmt::format("{} waits for {}.", percent(finding.samples()), opcode), change);
  }

  /// Whether a vector register carries anything from one iteration to the next but a sum, a minimum or a
  /// maximum.
  bool has_recurrence() const {
    static const std::regex vector_register("%xmm\\d+");
    std::set<std::string> written, carried;
    for (const Instruction* own : code_) {
      const std::vector<std::string> used(
          std::sregex_token_iterator(own->operands.begin(), own->operands.end(), vector_register), {});
      if (used.empty()) continue;
      const bool writes = own->operands.substr(own->operands.rfind(',') + 1) == used.back() &&
                          !matches(own->opcode, "v?u?comis.");
      const bool clears = matches(own->opcode, "v?p?xor.*") && used.front() == used.back();
      const bool only_writes = writes && (matches(own->opcode, "v?(mov|cvt|sqrt).*") ||
                                          (own->opcode[0] == 'v' && !matches(own->opcode, "vfn?m.*")));
      for (std::size_t k = 0; !clears && k + (only_writes ? 1 : 0) < used.size(); ++k) {
        if (written.count(used[k]) == 0) carried.insert(used[k]);
      }
      if (writes && carried.count(used.back()) > 0 &&
          !matches(own->opcode, "v?(add|sub|min|max|mov|fn?madd231).*"))
        return true;
      if (writes) written.insert(used.back());
    }
    return false;
  }

  /// Whether an address depends on a loaded value. Vectors gain little from gathering and scattering.
  bool has_indirection() const {
    static const std::regex load(R"(.*\(.*\),%[er](\w\w?)d?)");
    for (const Instruction* own : code_) {
      std::smatch loaded;
      if (!starts_with(own->opcode, "mov") || !std::regex_match(own->operands, loaded, load)) continue;
      const std::string name =
          "%r" +
          (std::isdigit(loaded.str(1)[0]) != 0 ? std::to_string(std::stoi(loaded.str(1))) : loaded.str(1));
      for (const Instruction* other : code_) {
        if (matches(other->operands, ".*\\([^)]*" + name + "[,)].*")) return true;
      }
    }
    return false;
  }

  /// A sum kept in order is scalar even where the products before it are not.
  void scalar_loop() {
    if (loop_ < 0 || !routine_.loops[loop_].innermost) return;
    Finding finding;
    int scalar = 0, packed = 0, lanes = vector_bytes() / 4;
    for (const Instruction* own : code_) {
      const bool arithmetic =
          matches(own->opcode, "v?(add|sub|mul|div|sqrt|min|max|fn?m(add|sub)\\d+)[sp][sd]");
      if (starts_with(own->opcode, "call") || own->guard == "lock") return;
      if (arithmetic && own->opcode.back() == 'd') lanes = vector_bytes() / 8;
      if (arithmetic) ++(matches(own->opcode, ".*p.") ? packed : scalar);
      finding.add(*own, own->samples, arithmetic ? held_up(*own) : 0);
    }
    if (scalar <= packed || has_recurrence() || has_indirection()) return;
    suggest(
        finding, "scalar-loop", 1.0 / lanes,
        fmt::format("{} is in a loop with {} scalar floating-point operation(s).", percent(samples_), scalar),
        fmt::format("Let it take {} values at a time: `#pragma omp simd`, with a reduction clause for "
                    "sums, and -march=native.",
                    lanes));
  }

  void atomics() {
    Finding finding = calls("pthread_(mutex|spin)_(un)?lock");
    for (const Instruction* own : code_) {
      if (own->guard == "lock" || (own->opcode == "xchg" && own->operands.find('(') != std::string::npos))
        finding.add(*own, held_up(*own));
    }
    suggest(finding, "atomics", 0,
            fmt::format("{} is in atomic updates or locks, on {} thread(s).", percent(finding.samples()),
                        profile_.figures("threads")),
            "Give each thread its own copy, by a reduction or in team scratch, and merge once at the end.");
  }

  void allocation() {
    const Finding finding =
        calls("malloc|calloc|realloc|free|aligned_alloc|posix_memalign|_Zn[wa]m.*|_Zd[la]Pv.*");
    suggest(finding, "allocation", 0, percent(finding.samples()) + " is in allocating and freeing.",
            "Allocate once outside the loop and reuse the buffer, or reserve its size.");
  }

  void waiting() {
    Finding finding;
    for (const Instruction* own : code_) finding.add(*own, own->figures("waited_for"));
    suggest(finding, "waiting", 0,
            "For " + percent(finding.samples()) + ", threads or ranks are in OpenMP or MPI while this runs.",
            "Share this work evenly: run it in parallel if it is serial, or use schedule(dynamic) or a split "
            "by cost.");
  }

  const Profile& profile_;
  const Routine& routine_;
  int loop_;
  std::vector<Suggestion>& found_;
  std::vector<const Instruction*> code_;
  double samples_ = 0;
};

}  // namespace

std::vector<Suggestion> apply_cpu_rules(const Profile& profile) {
  std::vector<Suggestion> found;
  for (const Routine& routine : profile.routines) {
    for (int loop = -1; loop < static_cast<int>(routine.loops.size()); ++loop)
      Region(profile, routine, loop, found).apply();
  }
  return found;
}

}  // namespace metrikos::advise
