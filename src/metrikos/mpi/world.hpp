// The ranks of this job. A program started with no launcher is one rank and never starts MPI, which would cost
// more than a small computation does.
#pragma once

#include <functional>
#include <string>

#include "metrikos/math/portable.hpp"

namespace metrikos::mpi {

/// Starts MPI under mpirun, srun, PBS or Flux, or when METRIKOS_MPI is set.
class Session {
 public:
  Session();
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
};

bool is_launched();
int rank();
int size();
inline bool is_root() { return rank() == 0; }
std::string library_version();

/// The part of `count` elements that a rank holds. Boundaries fall on multiples of `granule`.
Range share(Index count, Index granule = 1, int of_rank = rank());

void barrier();

/// Runs `work`, which must not communicate. If it throws on any rank, every rank throws an InputError with the
/// message of the lowest such rank.
void together(const std::function<void()>& work);

/// The same for work that only rank 0 does.
void on_root(const std::function<void()>& work);

/// Prints an error that ends the program, once. If the other ranks have not failed too, it aborts them.
void report_failure(const std::string& message, int status);

/// A line on standard error, from rank 0.
void note(const std::string& message);

}  // namespace metrikos::mpi
