// Non-blocking point-to-point messages.
#pragma once

#include <mpi.h>

#include <vector>

#include "metrikos/core/portable.hpp"

namespace metrikos::distributed {

/// Nothing here is collective. Both ends must know a message's size, which may be past MPI's 2 GB; an empty one
/// is not sent. Messages between two ranks match in the order in which they were started.
class Transfers {
 public:
  explicit Transfers(MPI_Comm ranks) : ranks_(ranks) {}
  ~Transfers() { wait(); }
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;

  /// The data must stay in place until wait() returns.
  template <class T>
  void send(const T* data, Index count, int to) {
    send_bytes(reinterpret_cast<const char*>(data), count * static_cast<Index>(sizeof(T)), to);
  }

  template <class T>
  void receive(T* room, Index count, int from) {
    receive_bytes(reinterpret_cast<char*>(room), count * static_cast<Index>(sizeof(T)), from);
  }

  /// Does not block. Most MPI libraries move a large message only while one of their functions runs.
  void advance();
  void wait();

  /// The most that goes in one MPI call, whose counts are ints.
  static constexpr Index most_bytes = Index{1} << 30;

 private:
  void send_bytes(const char* data, Index bytes, int to);
  void receive_bytes(char* room, Index bytes, int from);

  MPI_Comm ranks_;
  std::vector<MPI_Request> requests_;
};

}  // namespace metrikos::distributed
