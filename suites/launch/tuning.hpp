// How a portable or native kernel is launched, and how its loops get the processor's instruction set.
#pragma once

#include "metrikos/core/isa.hpp"
#include "metrikos/core/portable.hpp"

namespace metrikos::suites {

struct Tuning {
  int team_size = 0, vector_length = 0;  ///< 0 leaves the choice to the back end
  int threads = 1;                       ///< on a CPU
  Isa isa = Isa::scalar;
};

#if defined(__x86_64__) && !defined(METRIKOS_GPU)
// `flatten` inlines all that the body calls, so the compiler vectorises a copy of it for each instruction set.
// A -march flag would instead put those instructions into inline functions that the whole program shares.
template <class Body>
__attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,avx2,fma,bmi,bmi2"), flatten)) void run_avx512(
    const Body& body) {
  body();
}

template <class Body>
__attribute__((target("avx2,fma,bmi,bmi2"), flatten)) void run_avx2(const Body& body) {
  body();
}

template <class Body>
__attribute__((noinline, flatten)) void run_baseline(const Body& body) {
  body();
}

/// Calls `body()`, compiled for this instruction set. In a program built for one machine, call it directly.
template <class Body>
void run_as(Isa isa, const Body& body) {
  isa == Isa::avx512 ? run_avx512(body) : isa == Isa::avx2 ? run_avx2(body) : run_baseline(body);
}
#else
template <class Body>
METRIKOS_FN void run_as(Isa /*isa*/, const Body& body) {
  body();
}
#endif

}  // namespace metrikos::suites
