// What the advisor learns of x86-64 loops, from code and snapshots written here.
#include <gtest/gtest.h>

#include <fstream>
#include <functional>
#include <random>

#include "metrikos/advise/cpu/costs.hpp"
#include "metrikos/advise/cpu/rules.hpp"
#include "metrikos/os/process.hpp"

namespace metrikos::advise {
namespace {

using Pattern = Walk::Pattern;
using Registers = decltype(Snapshot::registers);
constexpr int rcx = 1, rsi = 6, rdi = 7;
constexpr std::uint64_t array_a = 0x7f0000000000, array_b = 0x7f1000000000;

/// Skips the test on a node that has no compiler, as one that runs the bundle may not.
Routine assembled(const std::string& text) {
  if (os::find_program("cc").empty()) {
    [] { GTEST_SKIP() << "needs cc"; }();
    throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
  }
  const os::TemporaryFolder folder;
  os::output_of({"cc", "-shared", "-nostdlib", "-Wl,-Tbss=0x40000", "-xassembler", "-", "-o", folder / "f.so"},
                ".lcomm total, 8\n.type f, @function\nf: " + text + "\n.size f, . - f\n");
  return disassemble(folder / "f.so", "f");
}

Instruction instruction_from(const std::string& text) { return assembled(text).code.at(0); }

/// The body, with a branch back to its start. Every instruction has 100 samples.
Routine loop_of(const std::vector<std::string>& body) {
  std::string text;
  for (const std::string& line : body) text += line + "\n";
  Routine routine = assembled(text + "jne f\nret");
  for (Instruction& own : routine.code) {
    own.place = {"f", "f.cpp", 1};
    own.samples = 100;
  }
  return routine;
}

/// Adds 1,000 snapshots at the loop's head, a quarter of a millisecond and about `apart` iterations apart.
void sample(Routine& routine, std::uint64_t apart, const std::function<void(std::uint64_t, Registers&)>& set,
            int thread = 1) {
  std::mt19937_64 random(thread);
  for (std::uint64_t k = 0, iteration = 0; k < 1000;
       ++k, iteration += apart - apart / 20 + random() % (apart / 10)) {
    routine.snapshots.push_back({thread, 0, 0.00025 * static_cast<double>(k), k > 0});
    set(iteration, routine.snapshots.back().registers);
  }
}

Walk walk_at(const Routine& routine, int instruction) {
  for (const Walk& walk : observe(Iteration(routine, 0)).walks) {
    for (const Access& own : walk.accesses) {
      if (own.instruction == &routine.code[instruction]) return walk;
    }
  }
  throw std::logic_error("no such access");
}

std::uint64_t hashed(std::uint64_t value) { return std::mt19937_64(value)(); }

TEST(X86, AccessesHaveTheirWidth) {
  const std::map<std::string, int> widths = {{"vmovsd (%rax),%xmm0", 8},
                                             {"mulss 0x4(%rax),%xmm0", 4},
                                             {"vaddpd (%rax),%zmm1,%zmm0{%k1}", 64},
                                             {"movzbl (%rax),%r10d", 1},
                                             {"movslq (%rsi,%rax,4),%rdx", 4},
                                             {"addl $0x1,(%rax)", 4},
                                             {"movhpd (%rax),%xmm0", 8},
                                             {"vcvtps2pd (%rax),%ymm0", 16},
                                             {"vpminsd (%rax),%ymm1,%ymm0", 32},
                                             {"mov %r8w,-0x2(,%rax,2)", 2},
                                             {"vmulps (%rax){1to16},%zmm1,%zmm0", 4},
                                             {"vgatherdpd (%rax,%xmm1,8),%ymm0{%k1}", 8}};
  for (const auto& [text, bytes] : widths) EXPECT_EQ(decode(instruction_from(text)).bytes, bytes) << text;
}

TEST(X86, OnlyStoresWrite) {
  EXPECT_TRUE(decode(instruction_from("addq $0x1,0x8(%rax)")).stores);
  EXPECT_FALSE(decode(instruction_from("cmp %eax,(%rdi)")).stores);
  EXPECT_FALSE(decode(instruction_from("divq (%rdi)")).stores);
  EXPECT_FALSE(decode(instruction_from("lea 0x8(%rax),%rdx")).memory.has_value());
  EXPECT_EQ(decode(instruction_from("mov total(%rip),%rax")).sources.at(0).value, 0x40000);
}

TEST(X86, RegistersThatTheTextOmitsAreFollowed) {
  const auto numbers = [](const std::vector<Operand>& operands) {
    std::vector<int> all;
    all.reserve(operands.size());
    for (const Operand& own : operands) all.push_back(own.number);
    return all;
  };
  constexpr int v = first_vector;
  const std::map<std::string, std::pair<std::vector<int>, std::vector<int>>> read_and_written = {
      {"div %rcx", {{rcx, rax, rdx}, {rax, rdx, flags_register}}},
      {"cmovl %esi,%edi", {{rsi, rdi, flags_register}, {rdi}}},
      {"mulx %rsi,%rax,%rcx", {{rsi, rdx}, {rax, rcx}}},
      {"cmp %cl,%ah", {{rcx, rax}, {flags_register}}},
      {"movhpd (%rax),%xmm1", {{-1, v + 1}, {v + 1}}},
      {"vsqrtsd %xmm1,%xmm2,%xmm2", {{v + 1}, {v + 2}}},
      {"vpxor %xmm1,%xmm1,%xmm2", {{-1}, {v + 2}}},
      {"vfmadd231pd %zmm31,%zmm1,%zmm2{%k1}", {{v + 31, v + 1, v + 2}, {v + 2}}},
      {"kmovw %k1,%eax", {{first_mask + 1}, {rax}}}};
  for (const auto& [text, wanted] : read_and_written) {
    const Decoded decoded = decode(instruction_from(text));
    EXPECT_EQ(std::pair(numbers(decoded.sources), numbers(decoded.results)), wanted) << text;
  }
  EXPECT_TRUE(decode(instruction_from("xchg %rax,(%rdi)")).is_atomic);
  EXPECT_FALSE(decode(instruction_from("xchg %rax,%rdi")).is_atomic);
}

TEST(X86, CallsAreNamedAndBadBytesPassedOver) {
  const Routine routine = assembled("call pow\ncall *log@GOTPCREL(%rip)\n.byte 6\ncall f\ncall *%rax");
  std::vector<std::string> callees;
  callees.reserve(routine.code.size());
  for (const Instruction& own : routine.code) callees.push_back(callee_of(own));
  EXPECT_EQ(callees, (std::vector<std::string>{"pow", "log", "", "f", ""}));
  EXPECT_TRUE(disassemble("/dev/null", "f").code.empty());
}

TEST(Iterations, OnlySumsMayBeCarried) {
  const auto recurs = [](std::vector<std::string> body) {
    body.insert(body.end(), {"add $0x8,%rax", "cmp %rax,%rcx"});
    return Iteration(loop_of(body), 0).has_recurrence();
  };
  EXPECT_FALSE(recurs({"addsd (%rax),%xmm0"}));
  EXPECT_FALSE(recurs({"vfmadd231sd (%rax),%xmm1,%xmm0"}));
  EXPECT_TRUE(recurs({"vfmadd213sd (%rax),%xmm1,%xmm0"}));                                     // Horner's rule
  EXPECT_TRUE(recurs({"addsd (%rax),%xmm0", "movsd %xmm0,(%rax)"}));                           // a running sum
  EXPECT_TRUE(recurs({"movsd -0x8(%rax),%xmm0", "mulsd %xmm1,%xmm0", "movsd %xmm0,(%rax)"}));  // through memory
  EXPECT_FALSE(recurs({"movsd 0x8(%rax),%xmm0", "mulsd %xmm1,%xmm0", "movsd %xmm0,(%rax)"}));
}

TEST(Iterations, ADivisorAndARootAreFollowed) {
  const Routine routine =
      loop_of({"movsd (%rax),%xmm0", "divsd %xmm2,%xmm0", "divsd 0x800(%rax),%xmm0", "sqrtsd %xmm0,%xmm1",
               "sqrtsd %xmm0,%xmm4", "comisd %xmm1,%xmm3", "addsd %xmm4,%xmm5", "add $0x8,%rax"});
  const Iteration iteration(routine, 0);
  EXPECT_TRUE(iteration.has_constant_source(1));
  EXPECT_FALSE(iteration.has_constant_source(2));
  EXPECT_TRUE(iteration.only_feeds(3, "comisd"));
  EXPECT_FALSE(iteration.only_feeds(4, "comisd"));
  EXPECT_EQ(iteration.chain_cycles(), core_speed().sum);
}

/// Down the columns of 1,000 by 1,000 doubles, with the stride in a register or on the stack.
TEST(Walks, AColumnHasItsStrideAndLength) {
  for (const char* advance : {"add %rdx,%rax", "add 0x8(%rsp),%rax"}) {
    Routine routine = loop_of({"addsd (%rax),%xmm0", advance, "inc %esi", "cmp %esi,%ecx"});
    sample(routine, 30'000, [](std::uint64_t k, Registers& own) {
      own[rax] = array_a + k % 1000 * 8000 + k / 1000 % 1000 * 8;
      own[rdx] = 8000;
      own[rsi] = k % 1000;
      own[rcx] = 1000;
    });
    const Walk walk = walk_at(routine, 0);
    EXPECT_EQ(walk.pattern, Pattern::strided) << advance;
    EXPECT_EQ(walk.stride(), 8000) << advance;
    EXPECT_EQ(walk.sideways, 8) << advance;
    EXPECT_NEAR(walk.footprint, 8e6, 4e5);
    EXPECT_NEAR(observe(Iteration(routine, 0)).trips, 1000, 50);
  }
}

TEST(Walks, AColumnShowsWithNoCounterButRecordsInAnyOrderDoNot) {
  for (const bool columns : {true, false}) {
    Routine routine = loop_of({"addsd (%rax),%xmm0", "call next"});
    sample(routine, 30'000, [&](std::uint64_t k, Registers& own) {
      own[rax] = array_a + (columns ? k % 1000 * 8000 + k / 1000 % 1000 * 8 : hashed(k) % 1000 * 8000);
    });
    EXPECT_EQ(walk_at(routine, 0).pattern, columns ? Pattern::strided : Pattern::scattered);
    EXPECT_EQ(walk_at(routine, 0).stride(), columns ? 8000 : 0);
  }
}

TEST(Walks, TwoIndicesInOneLoadBothMove) {
  const Routine routine = loop_of({"mov (%rsi),%rax", "mov %eax,%edx", "shr $0x20,%rax",
                                   "movsd (%rdi,%rdx,8),%xmm0", "subsd (%rdi,%rax,8),%xmm0", "add $0x8,%rsi"});
  const Iteration iteration(routine, 0);
  EXPECT_TRUE(iteration.moves(3));
  EXPECT_TRUE(iteration.moves(4));
}

TEST(Walks, AnUnrolledFieldOfAStructureIsOneStride) {
  Routine routine =
      loop_of({"addsd (%rax),%xmm0", "addsd 0x60(%rax),%xmm0", "add $0xc0,%rax", "cmp %rax,%rcx"});
  sample(routine, 10'000, [](std::uint64_t k, Registers& own) { own[rax] = array_a + k % 500'000 * 192; });
  const Walk walk = walk_at(routine, 1);
  EXPECT_EQ(walk.stride(), 96);
  EXPECT_EQ(walk.sideways, std::nullopt);
}

TEST(Walks, AGlobalIsWhereItsBinaryWasLoaded) {
  Routine routine = loop_of({"incq total(%rip)", "dec %rcx"});
  sample(routine, 1000, [](std::uint64_t, Registers& own) { own[image_base] = array_a; });
  EXPECT_EQ(walk_at(routine, 0).accesses[0].seen.at(0).address, array_a + 0x40000);
}

TEST(Walks, AStreamHasItsRate) {
  Routine routine =
      loop_of({"movsd (%rsi,%rax,8),%xmm0", "movsd %xmm0,(%rdi,%rax,8)", "inc %rax", "cmp %rax,%rcx"});
  sample(routine, 100'000, [](std::uint64_t k, Registers& own) {
    own = {k % 4'000'000, 4'000'000, 0, 0, 0, 0, array_a, array_b};
  });
  EXPECT_EQ(walk_at(routine, 0).pattern, Pattern::dense);
  EXPECT_NEAR(walk_at(routine, 0).rate.value_or(0), 3.2e9, 1e8);
  EXPECT_NEAR(observe(Iteration(routine, 0)).footprint, 64e6, 3e6);
}

TEST(Walks, IndicesReachAsFarAsTheirNeighboursDiffer) {
  const auto reach_with = [](std::uint64_t band) {
    Routine routine =
        loop_of({"addsd (%rdi,%rdx,8),%xmm0", "mov (%rsi,%rax,4),%edx", "inc %rax", "cmp %rax,%rcx"});
    sample(routine, 1'700'000, [&](std::uint64_t k, Registers& own) {
      own = {k % 4'000'000, 4'000'000, (k + hashed(k) % band) % 4'000'000, 0, 0, 0, array_a, array_b};
    });
    const Walk walk = walk_at(routine, 0);
    return walk.pattern == Pattern::scattered ? walk.reach : 0;
  };
  EXPECT_NEAR(reach_with(4'000'000), 32e6, 5e6);
  EXPECT_LT(reach_with(10'000), 2e5);
}

/// The list is passed through more than once between two snapshots.
TEST(Walks, AListIsScatteredOnlyIfItsNodesAre) {
  for (const bool shuffled : {true, false}) {
    Routine routine = loop_of({"mov (%rax),%rax", "test %rax,%rax"});
    sample(routine, 140'000, [&](std::uint64_t k, Registers& own) {
      own[rax] = array_a + (shuffled ? hashed(k) : k) % 100'000 * 32;
    });
    EXPECT_TRUE(walk_at(routine, 0).accesses[0].chases);
    EXPECT_EQ(walk_at(routine, 0).pattern, shuffled ? Pattern::scattered : Pattern::swept);
  }
}

TEST(Sharing, IsFalseOnlyForOtherBytesOfOneLine) {
  for (const auto& [apart, is_false] : {std::pair(8, true), {0, false}, {64, false}}) {
    Profile profile{"p", false, 500, {loop_of({"addq $0x1,(%rdi)", "dec %rcx"})}};
    profile.figures["threads"] = 2;
    for (const int thread : {1, 2}) {
      sample(
          profile.routines[0], 1000,
          [&, apart = apart](std::uint64_t, Registers& own) { own[rdi] = array_a + apart * thread; }, thread);
    }
    const Iteration iteration(profile.routines[0], 0);
    const std::deque<HotLoop> loops = {{iteration, observe(iteration), 300}};
    EXPECT_EQ(loops[0].data.threads, 2);
    EXPECT_EQ(find_false_sharing(profile, loops).size(), is_false ? 1U : 0U) << apart;
  }
}

TEST(Launches, KernelsAreFusedAndALoneOneIsBatched) {
  Profile profile{"p", false, 1000, {loop_of({"dec %rcx"})}};
  profile.figures["launch_share"] = 0.5;
  profile.short_launches["row"] = profile.short_launches["Kokkos::fence"] = 5000;
  const Suggestion lone = judge_launches(profile);
  EXPECT_TRUE(contains(lone.evidence, "5000 kernels and 5000 fences") && contains(lone.change, "ten or more"));
  profile.short_launches["sum"] = 5000;
  profile.short_launches["once"] = 1;
  const Suggestion pair = judge_launches(profile);
  EXPECT_EQ(pair.place.function, "row, sum");
  EXPECT_NEAR(pair.speedup, 1 / (1 - pair.share / 2), 1e-3);
  EXPECT_GT(lone.speedup, pair.speedup);
  profile.short_launches.clear();
  profile.short_launches["Kokkos::fence"] = 5000;
  EXPECT_EQ(judge_launches(profile).place.function, "Kokkos::fence");
}

/// A function inlined into an inlined one, and a library's template, however the debugging data is kept.
TEST(Places, AreTheInnermostOfTheUsersInAnyKindOfBinary) {
  assembled("ret");
  const os::TemporaryFolder folder;
  std::ofstream(folder / "Kokkos_Own.hpp")
      << "double log(double); static double own(double x) { return log(x); }";
  std::ofstream(folder / "a.c") << "#include \"Kokkos_Own.hpp\"\ndouble exp(double);\n"
                                   "static double inner(double x) { return 2 * own(x); }\n"
                                   "double f(double x) { return exp(x) + inner(x); }\nint main() {}\n";
  const std::string separate =
      "objcopy --only-keep-debug $0 a.debug && objcopy -S --add-gnu-debuglink=a.debug $0";
  std::vector<std::string> builds = {"cc -g a.c -lm -o $0", "cc -gdwarf-4 -no-pie -fno-pie a.c -lm -o $0",
                                     "cc -g1 -shared -fPIC -fno-plt a.c -o $0",
                                     "cc -g -fcf-protection -Wl,-z,ibtplt a.c -lm -o $0",
                                     "cc -g a.c -lm -o $0 && " + separate};
  if (!os::find_program("clang").empty()) builds.emplace_back("clang -O2 -gdwarf-5 a.c -lm -o $0");
  for (std::size_t k = 0; k < builds.size(); ++k) {
    const std::string file = folder / std::to_string(k);
    os::output_of({"sh", "-c", "cd \"${0%/*}\"; cc() { command cc -O2 \"$@\"; }; " + builds[k], file});
    std::map<std::string, Instruction> calls;
    for (const Instruction& own : disassemble(file, "f").code) calls[callee_of(own)] = own;
    const Place &exp = calls["exp"].place, &log = calls["log"].place;
    EXPECT_EQ(std::tie(exp.function, exp.line, log.function, log.line), std::tuple("f", 4, "inner", 3))
        << builds[k];
    EXPECT_TRUE(std::filesystem::exists(log.file) && contains(calls["log"].header, "Kokkos_Own")) << builds[k];
  }
}

TEST(Iterations, ACounterGivesThePaceEvenIfItWrapsAround) {
  for (const std::uint32_t step : {1U, 0x61C88647U}) {
    Routine routine = loop_of({"add $" + std::to_string(step) + ",%eax", "cmp %eax,%ecx"});
    sample(routine, 100'000, [&](std::uint64_t k, Registers& own) {
      own[rax] = static_cast<std::uint32_t>(k % 4'000'000 * step);
      own[rcx] = 4'000'000 * step;
    });
    const LoopData data = observe(Iteration(routine, 0));
    EXPECT_NEAR(data.trips, 4e6, 2e5) << step;
    EXPECT_NEAR(data.pace, 4e8, 1e7) << step;
  }
  Routine brief = loop_of({"inc %eax", "cmp %eax,%ecx"});
  sample(brief, 100'000, [](std::uint64_t k, Registers& own) { own = {k % 1000, 1000}; });
  EXPECT_EQ(observe(Iteration(brief, 0)).pace, 0);
}

TEST(Iterations, ANestedLoopRepeatsOnlyTheChainThatItCarries) {
  for (const auto& [inner, products] : {std::pair("mulsd %xmm1,%xmm0", 10), {"vmulsd %xmm0,%xmm1,%xmm2", 1}}) {
    const Routine routine = loop_of({"nop", std::string("1: ") + inner, "dec %rax", "jne 1b", "xor %eax,%eax",
                                     "addsd %xmm2,%xmm0", "dec %rcx"});
    Iteration outer(routine, 0);
    outer.repeat(Iteration(routine, 1), 10);
    EXPECT_EQ(outer.chain_cycles(), products * core_speed().product + core_speed().sum) << inner;
  }
}

std::optional<Suggestion> found_by(const std::string& rule, const Profile& profile) {
  for (const Suggestion& own : apply_cpu_rules(profile)) {
    if (own.rule == rule) return own;
  }
  return {};
}

/// The samples are the same in both loops: two thirds are in the lock's shadow.
TEST(Estimates, AChainThatRemainsLeavesNothingToGain) {
  for (const bool is_chain : {true, false}) {
    std::vector<std::string> body = {"lock incq (%rdi)", "dec %rcx"};
    body.insert(body.end(), 8, is_chain ? "mulsd %xmm1,%xmm0" : "vmulsd %xmm1,%xmm2,%xmm0");
    Profile profile{"p", false, 3300, {loop_of(body)}};
    profile.routines[0].code[1].samples = 2200;
    const Suggestion atomics = found_by("atomics", profile).value();
    EXPECT_EQ(atomics.limit, is_chain ? "the rest of the loop" : "");
    EXPECT_TRUE(is_chain ? atomics.speedup < 1.05 : atomics.speedup > 2.5) << atomics.speedup;
  }
}

/// Two loops take turns over 32 MB arrays at %rdi and %rsi. Each has the same ones, unless `apart`.
bool would_fuse(const std::vector<std::string>& first, const std::vector<std::string>& second,
                bool apart = false) {
  constexpr std::uint64_t length = 4'000'000;
  Profile profile{"p"};
  for (std::vector<std::string> body : {first, second}) {
    const std::size_t turn = profile.routines.size();
    body.insert(body.end(), {"inc %rax", "cmp %rax,%rcx"});
    Routine routine = loop_of(body);
    sample(routine, 100'000, [&](std::uint64_t k, Registers& own) {
      const std::uint64_t shift = apart ? turn << 30 : 0;
      own = {k % length, length, 0, 0, 0, 0, array_a + shift, array_b + shift};
    });
    double passes = 0;
    for (std::size_t k = 0; k < routine.snapshots.size(); ++k) {  // other code runs after each second pass
      Snapshot& own = routine.snapshots[k];
      own.follows = k > 0 && own.registers[rax] > routine.snapshots[k - 1].registers[rax];
      passes += k > 0 && !own.follows ? 1 : 0;
      own.time = 0.1 * passes + 0.01 * static_cast<double>(turn) +
                 0.01 * static_cast<double>(own.registers[rax]) / length;
    }
    profile.samples += 100 * static_cast<double>(routine.code.size());
    profile.routines.push_back(routine);
  }
  return found_by("loop-fusion", profile).has_value();
}

TEST(Fusion, NeedsASharedArrayAndNoDependence) {
  const std::string load = "movsd (%rsi,%rax,8),%xmm0", store = "movsd %xmm0,(%rdi,%rax,8)";
  const std::vector<std::string> scale = {load, "mulsd %xmm1,%xmm0", store},
                                 sum = {"addsd (%rdi,%rax,8),%xmm2"},
                                 dot = {load, "mulsd (%rdi,%rax,8),%xmm0", "addsd %xmm0,%xmm2"},
                                 dot_in_memory = {load, "mulsd (%rdi,%rax,8),%xmm0", "addsd %xmm0,%xmm2",
                                                  "movsd %xmm2,(%rsp)"},
                                 stencil = {load, "addsd 8(%rsi,%rax,8),%xmm0", store},
                                 stencil_in_registers = {"movapd %xmm1,%xmm0", "movsd 8(%rsi,%rax,8),%xmm1",
                                                         "addsd %xmm1,%xmm0", store},
                                 copy_back = {"movsd (%rdi,%rax,8),%xmm0", "movsd %xmm0,(%rsi,%rax,8)"};
  EXPECT_TRUE(would_fuse(scale, dot));
  EXPECT_TRUE(would_fuse(scale, dot_in_memory));
  EXPECT_TRUE(would_fuse(stencil, dot));
  EXPECT_TRUE(would_fuse(sum, dot));
  EXPECT_TRUE(would_fuse(scale, copy_back));
  EXPECT_FALSE(would_fuse(scale, dot, true));
  EXPECT_FALSE(would_fuse(dot, scale));  // the factor may be the sum
  EXPECT_FALSE(would_fuse(stencil, copy_back));
  EXPECT_FALSE(would_fuse(copy_back, stencil));
  EXPECT_FALSE(would_fuse(copy_back, stencil_in_registers));
}

TEST(Places, LibrariesAreToldFromTheUsersFiles) {
  for (const char* file : {"/usr/include/c++/12/bits/stl_vector.h", "/opt/gcc/include/c++/14/cmath",
                           "/sw/include/impl/Kokkos_ViewMapping.hpp", "/sw/include/desul/atomics/Generic.hpp",
                           "/sw/cuda-12.4/targets/x86_64-linux/include/sm_60_atomic_functions.hpp"})
    EXPECT_TRUE(is_library_header(file)) << file;
  for (const char* file :
       {"/home/a/Kokkos_app/main.cpp", "/home/a/solver/include/mesh.hpp", "/home/a/cuda/kernels.cu"})
    EXPECT_FALSE(is_library_header(file)) << file;
}

}  // namespace
}  // namespace metrikos::advise
