// Patterns in one kernel launch on an NVIDIA GPU.
#include <fmt/format.h>

#include "metrikos/advise/advice.hpp"
#include "metrikos/advise/gpu/sass.hpp"

namespace metrikos::advise {
namespace {

struct Resource {
  const char *name, *metric;
  double attainable;  ///< in per cent of the nominal peak
};

/// Refresh and bus turnaround keep DRAM near nine tenths of its pin rate.
constexpr std::array<Resource, 6> resources{{
    {"DRAM bandwidth", "gpu__dram_throughput", 90},
    {"L2 bandwidth", "lts__throughput", 100},
    {"L1 and shared-memory bandwidth", "l1tex__data_pipe_lsu_wavefronts", 100},
    {"the FP64 pipeline", "sm__pipe_fp64_cycles_active", 100},
    {"the special-function pipeline", "sm__inst_executed_pipe_xu", 100},
    {"the instruction issue rate", "sm__issue_active", 100},
}};

class Kernel {
 public:
  explicit Kernel(const Profile& profile)
      : profile_(profile), routine_(profile.routines.at(0)), blames_(blame_stalls(routine_)) {}

  std::vector<Suggestion> apply() {
    doubles();
    expanded_math();
    excess("uncoalesced", "L2 Theoretical Sectors Global", "sectors of global memory",
           "Have neighbouring threads touch neighbouring addresses: a structure of arrays, or a flat index "
           "over the elements.");
    excess("bank-conflicts", "L1 Wavefronts Shared", "shared-memory wavefronts",
           "Pad each row of the shared array by one element, or swizzle the index, so that a warp's threads "
           "use different banks.");
    stalls_of(Unit::barrier, "barrier", "waits at this barrier",
              "Give a block's warps equal work before it, use smaller blocks, or use __syncwarp where that is "
              "enough.");
    stalls_of(Unit::local, "spills", "goes to local memory",
              "Allow more registers (__launch_bounds__), keep fewer values alive, or index local arrays by "
              "constants only.");
    divergence();
    for (int loop = -1; loop < static_cast<int>(routine_.loops.size()); ++loop) latency(loop);
    parallelism();
    return found_;
  }

 private:
  const Blame& blame(const Instruction& instruction) const {
    return blames_[&instruction - routine_.code.data()];
  }
  std::string percent(double samples) const { return share_of_time(profile_, samples); }

  /// Each resource caps the estimate at its peak. `relief` is the share of a resource's work that the change
  /// leaves.
  void add(Suggestion suggestion, const std::map<std::string, double>& relief = {}) {
    for (const auto& [name, metric, attainable] : resources) {
      const double used = profile_.figures(metric + std::string(".avg.pct_of_peak_sustained_elapsed"));
      const double after = used * (relief.count(metric) > 0 ? relief.at(metric) : 1);
      if (after > 0)
        cap(suggestion, attainable / after, fmt::format("{}, now at {:.0f}% of its peak", name, used));
    }
    found_.push_back(suggestion);
  }

  /// The f32 instructions still have to issue, so only the stalls go. The place is arithmetic, as a compiler
  /// moves conversions far from the line that asked for them.
  void doubles() {
    Finding finding;
    for (const Instruction& instruction : routine_.code) {
      if (blame(instruction).unit == Unit::fp64)
        finding.add(instruction, blame(instruction).stalls(),
                    instruction.opcode[0] == 'D' ? blame(instruction).stalls() : 0);
    }
    add(finding.suggest(
            profile_, "double-precision", 0, percent(finding.samples()) + " waits for FP64 instructions.",
            "If single precision is meant, use float variables, literals (1.0f) and functions (sqrtf)."),
        {{"sm__pipe_fp64_cycles_active", 0}});
  }

  /// An accurate division, root or logarithm is one MUFU in a dozen or more instructions; the intrinsic is the
  /// MUFU.
  void expanded_math() {
    std::map<Place, std::vector<const Instruction*>> lines;
    for (const Instruction& instruction : routine_.code) lines[instruction.place].push_back(&instruction);
    for (const auto& [place, code] : lines) {
      const auto count = [&code = code](const char* opcode) {
        return static_cast<double>(std::count_if(
            code.begin(), code.end(), [&](const Instruction* i) { return starts_with(i->opcode, opcode); }));
      };
      const auto size = static_cast<double>(code.size());
      if (count("MUFU") == 0 || size < 6 * count("MUFU")) continue;
      Finding finding;
      for (const Instruction* instruction : code) {
        if (blame(*instruction).unit >= Unit::fp64)
          finding.add(*instruction, blame(*instruction).active + blame(*instruction).stalls());
      }
      const bool integer = count("I2F") > 0 && count("F2I") > 0 && count("MUFU.RCP") > 0,
                 wide = count("MUFU.RCP64H") > 0;
      const double kept = 2 * count("MUFU") / size,
                   left = 1 - finding.samples() / profile_.samples * (1 - kept);
      add(finding.suggest(profile_, integer || wide ? "strength-reduction" : "fast-math", kept,
                          fmt::format("{} is in {} instructions around {} special-function ones.",
                                      percent(finding.samples()), size, count("MUFU")),
                          integer ? "Make the divisor a compile-time constant, or a power of two and shift."
                          : wide  ? "Multiply by a reciprocal that is computed once."
                                  : "Use an intrinsic (__fdividef, __expf, rsqrtf) or --use_fast_math, if its "
                                    "error is acceptable."),
          {{"sm__issue_active", left}, {"sm__pipe_fp64_cycles_active", left}});
    }
  }

  /// Stalls shrink with the transactions that a better access pattern would not need.
  void excess(const char* rule, const std::string& figure, const char* what, const char* change) {
    Finding finding;
    double all = 0, excessive = 0;
    for (const Instruction& instruction : routine_.code) {
      if (instruction.figures(figure) == 0) continue;
      all += instruction.figures(figure);
      excessive += instruction.figures(figure + " Excessive");
      finding.add(instruction, blame(instruction).stalls() * instruction.figures(figure + " Excessive") /
                                   instruction.figures(figure));
    }
    if (excessive == 0) return;
    const double left = 1 - excessive / all;
    add(finding.suggest(
            profile_, rule, 0,
            fmt::format("{:.0f}% of the {} are more than the data needs.", 100 * excessive / all, what),
            change),
        {{"l1tex__data_pipe_lsu_wavefronts", left}, {"lts__throughput", starts_with(figure, "L2") ? left : 1}});
  }

  void stalls_of(Unit unit, const char* rule, const char* what, const char* change) {
    Finding finding;
    for (const Instruction& instruction : routine_.code) {
      if (blame(instruction).unit == unit)
        finding.add(instruction,
                    blame(instruction).stalls() + (unit == Unit::local ? blame(instruction).active : 0));
    }
    add(finding.suggest(profile_, rule, 0, percent(finding.samples()) + " " + what + ".", change));
  }

  /// Time on idle threads goes to the last branch that a full warp reached.
  void divergence() {
    Finding finding;
    const Instruction* branch = nullptr;
    for (const Instruction& instruction : routine_.code) {
      const double threads = instruction.figures("Avg. Threads Executed");
      if (instruction.target && instruction.falls_through && (branch == nullptr || threads >= 31))
        branch = &instruction;
      if (branch != nullptr && threads > 0)
        finding.add(*branch, (blame(instruction).active + blame(instruction).stalls()) * (1 - threads / 32));
    }
    const double left = 1 - finding.samples() / profile_.samples;
    add(finding.suggest(profile_, "divergence", 0,
                        percent(finding.samples()) + " goes to threads that sit out a branch.",
                        "Group the work so that a warp takes one side, or compute both sides and select."),
        {{"sm__issue_active", left}, {"sm__pipe_fp64_cycles_active", left}});
  }

  /// Only instructions that issue can fill a wait, so the gain is bounded by the active samples.
  void latency(int loop) {
    Finding finding;
    double active = 0;
    for (const Instruction& instruction : routine_.code) {
      if (instruction.loop != loop) continue;
      finding.add(instruction, blame(instruction).dependency);
      active += blame(instruction).active;
    }
    if (finding.samples() == 0) return;
    add(finding.suggest(
        profile_, loop < 0 ? "reordering" : "unrolling", std::max(0.0, 1 - active / finding.samples()),
        fmt::format("{} waits for results from here, and {} has work to overlap.", percent(finding.samples()),
                    percent(active)),
        loop < 0 ? "Start this earlier, and put independent work before its first use."
                 : "Unroll the loop (#pragma unroll) and start several iterations' loads before using any."));
  }

  /// More warps fill the idle issue slots, and more blocks the idle multiprocessors.
  void parallelism() {
    Finding whole;
    for (const Instruction& instruction : routine_.code)
      whole.add(instruction, instruction.samples, &instruction == routine_.code.data() ? 1 : 0);
    const Figures& launch = profile_.figures;
    const double blocks = launch("launch__grid_size"),
                 processors = launch("device__attribute_multiprocessor_count");
    const double occupancy = launch("sm__maximum_warps_per_active_cycle_pct");
    if (blocks > 0 && blocks < processors) {
      add(whole.suggest(
          profile_, "too-few-blocks", blocks / processors,
          fmt::format("It has {} blocks for {} multiprocessors.", blocks, processors),
          "Launch smaller blocks or give each less work, so that every multiprocessor has several."));
    } else if (occupancy > 0 && occupancy < 75 && launch("launch__waves_per_multiprocessor") > 1) {
      const bool registers =
          launch("launch__occupancy_limit_registers") <= launch("launch__occupancy_limit_shared_mem");
      const bool small =
          launch("launch__occupancy_limit_blocks") <=
          std::min(launch("launch__occupancy_limit_registers"), launch("launch__occupancy_limit_shared_mem"));
      const double idle = 1 - launch("sm__issue_active.avg.pct_of_peak_sustained_elapsed") / 100;
      add(whole.suggest(profile_, "occupancy", (1 - idle) / (1 - std::pow(idle, 100 / occupancy)),
                        fmt::format("At most {:.0f}% of the warps can be resident.", occupancy),
                        small       ? "Use larger blocks."
                        : registers ? "Use fewer registers a thread (__launch_bounds__)."
                                    : "Use less shared memory a block."));
    }
  }

  const Profile& profile_;
  const Routine& routine_;
  std::vector<Blame> blames_;
  std::vector<Suggestion> found_;
};

}  // namespace

std::vector<Suggestion> apply_gpu_rules(const Profile& profile) { return Kernel(profile).apply(); }

}  // namespace metrikos::advise
