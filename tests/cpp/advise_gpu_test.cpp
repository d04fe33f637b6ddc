// The GPU rules on small kernels written here, in the form in which ncu prints them.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>

#include "metrikos/advise/advice.hpp"
#include "metrikos/advise/gpu/sass.hpp"
#include "metrikos/advise/labels.hpp"
#include "metrikos/advise/readers.hpp"
#include "metrikos/core/error.hpp"

namespace metrikos::advise {
namespace {

struct Line {
  int number;
  std::string sass;
  std::map<std::string, double> figures = {};
};

/// Instruction k is at 0x10 k. Each is executed and selected 100 times.
Profile kernel(const std::vector<Line>& lines, const std::map<std::string, double>& metrics = {}) {
  const std::vector<std::string> columns = {"stall_long_sb",
                                            "stall_short_sb",
                                            "stall_barrier",
                                            "stall_mio",
                                            "stall_wait",
                                            "L1 Wavefronts Shared",
                                            "L1 Wavefronts Shared Excessive",
                                            "L2 Theoretical Sectors Global",
                                            "L2 Theoretical Sectors Global Excessive",
                                            "Avg. Threads Executed"};
  std::string source =
      "\"File Path\",\"k.cu\"\n\"Function Name\",\"k<int>()\"\nLine No,Source,Address,Source,# "
      "Samples,Instructions Executed,stall_selected";
  for (const std::string& column : columns) source += "," + column;
  for (std::size_t k = 0; k < lines.size(); ++k) {
    std::map<std::string, double> own = lines[k].figures;
    own.emplace("Avg. Threads Executed", 32);
    double samples = 100;
    for (const auto& [name, value] : own) samples += starts_with(name, "stall_") ? value : 0;
    source += fmt::format("\n{},a < b,-,-,-\n,,{:#x},\"  {}\",{},100,100", lines[k].number, 16 * k + 16,
                          lines[k].sass, samples);
    for (const std::string& column : columns) source += fmt::format(",{}", own[column]);
  }
  std::string names = "ID", values = "0";
  for (const auto& [name, value] : metrics) {
    names += "," + name;
    values += fmt::format(",{}", value);
  }
  return parse_ncu_pages(source + "\n", names + "\n\"\"\n" + values + "\n");
}

Suggestion expect_first(const Profile& profile, const std::string& rule, int line) {
  Suggestion first = suggestions_for(profile).at(0);
  EXPECT_EQ(first.rule, rule);
  EXPECT_EQ(first.place.line, line);
  return first;
}

const std::vector<Line> loop = {{1, "MOV R4, RZ"},     {2, "LDG.E.64 R2, [R8.64]"},
                                {3, "@P1 MOV R3, RZ"}, {4, "FADD R4, R4, R3", {{"stall_long_sb", 3000}}},
                                {5, "@P0 BRA 0x20"},   {6, "EXIT"}};

TEST(Sass, LoopsComeFromTheBranches) {
  const Routine routine = kernel(loop).routines[0];
  ASSERT_EQ(routine.loops.size(), 1U);
  EXPECT_EQ(routine.loops[0].body, std::vector<int>({1, 2, 3, 4}));
}

TEST(Sass, ProducersAreFoundThroughWideRegistersPredicatesAndTheBackEdge) {
  std::vector<Line> lines = loop;
  lines[3].figures["stall_wait"] = 900;
  lines.insert(lines.begin() + 3, {3, "LDG.E R9, [R8.64]"});  // nearer, but no producer
  std::vector<double> blamed(lines.size());
  const std::vector<Blame> blames = blame_stalls(kernel(lines).routines[0]);
  std::transform(blames.begin(), blames.end(), blamed.begin(), [](const Blame& own) { return own.dependency; });
  EXPECT_EQ(blamed, std::vector<double>({300, 3000, 300, 0, 300, 0, 0}));
}

TEST(Sass, AStallMovesToTheLoadThatCausedIt) {
  const std::vector<Blame> blames = blame_stalls(kernel(loop).routines[0]);
  EXPECT_EQ(blames[1].dependency, 3000);
  EXPECT_EQ(blames[3].stalls(), 0);
}

TEST(GpuRules, HidingLatencyIsBoundedByTheActiveSamples) {
  EXPECT_DOUBLE_EQ(expect_first(kernel(loop), "unrolling", 2).speedup, 3600.0 / (3600 - 400));
}

TEST(GpuRules, TheNextLimitCapsAnEstimate) {
  const std::vector<Line> lines = {
      {1,
       "LDG.E R2, [R8.64]",
       {{"L2 Theoretical Sectors Global", 800}, {"L2 Theoretical Sectors Global Excessive", 400}}},
      {2, "FADD R4, R2, R2", {{"stall_long_sb", 1800}}}};
  EXPECT_DOUBLE_EQ(expect_first(kernel(lines), "uncoalesced", 1).speedup, 2000.0 / 1100);
  const Profile busy = kernel(lines, {{"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", 75}});
  EXPECT_DOUBLE_EQ(expect_first(busy, "uncoalesced", 1).speedup, 1.2);
}

TEST(GpuRules, EachPatternIsNamedAtItsCause) {
  expect_first(kernel({{1, "DMUL R2, R4, R6"}, {2, "F2F.F32.F64 R0, R2", {{"stall_short_sb", 2000}}}}),
               "double-precision", 1);
  expect_first(
      kernel({{1, "S2R R0, SR_TID.X", {{"stall_mio", 5000}}},
              {2, "LDS R1, [R0]", {{"L1 Wavefronts Shared", 3200}, {"L1 Wavefronts Shared Excessive", 3100}}}}),
      "bank-conflicts", 2);
  expect_first(kernel({{1, "BAR.SYNC 0x0"}, {2, "MOV R0, RZ", {{"stall_barrier", 900}}}}), "barrier", 1);
  expect_first(kernel({{1, "LDL R0, [R1]"}, {2, "FADD R2, R0, R0", {{"stall_long_sb", 900}}}}), "spills", 1);
  expect_first(
      kernel({{1, "@P0 BRA 0x30"}, {2, "FADD R2, R0, R0", {{"Avg. Threads Executed", 2}}}, {3, "EXIT"}}),
      "divergence", 1);
  expect_first(kernel({{1, "LDG.E R0, [R2.64]"}, {2, "FADD R2, R0, R0", {{"stall_long_sb", 900}}}}),
               "reordering", 1);
}

TEST(GpuRules, ExpandedArithmeticIsFound) {
  std::vector<Line> lines(10, {7, "FFMA R0, R1, R2, R3"});
  lines[0].sass = "MUFU.RCP R1, R2";
  expect_first(kernel(lines), "fast-math", 7);
  lines[1].sass = "I2F.U32.RP R2, R5";
  lines[2].sass = "F2I.FTZ.U32.TRUNC.NTZ R3, R1";
  expect_first(kernel(lines), "strength-reduction", 7);
}

TEST(GpuRules, TheLaunchIsJudged) {
  const std::vector<Line> lines = {{3, "MOV R0, RZ"}, {4, "EXIT"}};
  const Profile few =
      kernel(lines, {{"launch__grid_size", 33}, {"device__attribute_multiprocessor_count", 132}});
  EXPECT_DOUBLE_EQ(expect_first(few, "too-few-blocks", 3).speedup, 4);
  const Profile crowded = kernel(lines, {{"sm__maximum_warps_per_active_cycle_pct", 50},
                                         {"launch__waves_per_multiprocessor", 9},
                                         {"sm__issue_active.avg.pct_of_peak_sustained_elapsed", 50}});
  EXPECT_DOUBLE_EQ(expect_first(crowded, "occupancy", 3).speedup, 1.5);
}

TEST(Advice, AKernelAtItsCeilingHasNothingToGain) {
  Profile profile = kernel(loop);
  profile.figures["ceiling_fraction"] = 0.95;
  EXPECT_EQ(expect_first(profile, "at-ceiling", 4).speedup, 1);
}

TEST(Advice, ARangeIsAroundItsEstimateAndWithinAFactorOfTwoAndAHalf) {
  for (const double stalls : {20, 200, 2000, 20'000, 2'000'000}) {
    const Suggestion own = expect_first(
        kernel({{1, "BAR.SYNC 0x0"}, {2, "MOV R0, RZ", {{"stall_barrier", stalls}}}}), "barrier", 1);
    EXPECT_LT(own.low, own.speedup);
    EXPECT_GT(own.high, own.speedup);
    EXPECT_LE(own.high, 2.5 * own.low);
    EXPECT_TRUE(stalls < 2e4 || !own.bound) << "a range that was narrowed is no bound";
  }
}

TEST(Advice, UnderFivePerCentIsANoteIfALimitHoldsItThere) {
  const Advice held =
      advice_for(kernel(loop, {{"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", 88}}));
  EXPECT_TRUE(held.suggestions.empty());
  EXPECT_TRUE(contains(as_text({held}), "unrolling at k.cu:2 is held under 5% by DRAM"));
  const Advice small = advice_for(kernel({{1, "BAR.SYNC 0x0"}, {2, "MOV R0, RZ", {{"stall_barrier", 8}}}}));
  EXPECT_TRUE(small.suggestions.empty() && small.profile.notes.empty());
}

TEST(Advice, ANearTieGoesToTheEarlierLine) {
  for (const auto& [stalls, rule] : {std::pair(950, "barrier"), {1050, "barrier"}, {2000, "spills"}}) {
    const Profile profile = kernel({{1, "BAR.SYNC 0x0"},
                                    {2, "MOV R0, RZ", {{"stall_barrier", 1100}}},
                                    {3, "LDL R0, [R1]"},
                                    {4, "FADD R2, R0, R0", {{"stall_long_sb", stalls}}}});
    EXPECT_EQ(suggestions_for(profile).at(0).rule, rule) << stalls;
  }
}

TEST(Advice, SourceStaysTextInThePage) {
  const Profile profile = kernel(loop);
  const std::string page = as_html({{profile, suggestions_for(profile)}});
  EXPECT_NE(page.find("a &lt; b"), std::string::npos);
  EXPECT_EQ(page.find("<int>"), std::string::npos);
}

TEST(Advice, ABoundIsCalledOne) {
  const Profile estimated = kernel(loop),
                bounded = kernel({{1, "BAR.SYNC 0x0"}, {2, "MOV R0, RZ", {{"stall_barrier", 900}}}});
  EXPECT_TRUE(contains(as_text({{estimated, suggestions_for(estimated)}}), "unrolling: about"));
  EXPECT_TRUE(contains(as_text({{bounded, suggestions_for(bounded)}}), "barrier: at most"));
}

TEST(Advice, AKernelThatCannotBeReadLeavesTheOthers) {
  const auto make = [](std::size_t k) { return k == 0 ? parse_ncu_pages("", "") : kernel(loop); };
  std::vector<Advice> all;
  for (const Profile& own : profiles_or_notes({"bare", "k"}, make)) all.push_back({own, suggestions_for(own)});
  for (const std::string& output : {as_text(all), as_json(all), as_html(all)})
    EXPECT_TRUE(contains(output, "Skipped, since the kernel has no source lines") &&
                contains(output, "unrolling"))
        << output;
  EXPECT_THROW(profiles_or_notes({"bare"}, make), InputError);
}

TEST(Advice, AKernelTakesTheLabelThatIsWrittenAroundIt) {
  const os::TemporaryFolder folder;
  std::ofstream(folder / "k.cpp")
      << "parallel_for(\"first\", n, KOKKOS_LAMBDA(int i) { a(i) = 0; });\n"
         "Kokkos::parallel_reduce(\n  \"second\", n, KOKKOS_LAMBDA(int i, double& s) {\n"
         "  s += a(i);\n}, sum);\nfinish();\n";
  for (const auto& [line, label] : {std::pair(1, "first"), {4, "second"}, {6, ""}}) {
    Routine routine{"k", {Instruction()}};
    routine.code[0].place = {"operator()", folder / "k.cpp", line};
    EXPECT_EQ(label_in_source(routine), label);
  }
}

TEST(Advice, AReportWithoutLinesIsRefused) { EXPECT_THROW(parse_ncu_pages("", ""), InputError); }

}  // namespace
}  // namespace metrikos::advise
