// Collective and point-to-point transfers of plain data in host memory. With one rank they are copies.
#pragma once

#include <exception>
#include <string>
#include <type_traits>
#include <vector>

#include "metrikos/mpi/world.hpp"

namespace metrikos::mpi {

namespace detail {
using MergeBytes = void (*)(void* into, const void* from);
void all_merge(void* value, int bytes, MergeBytes merge);
void all_gather(const void* own, int bytes, void* all);
/// Sends to one rank while receiving from another; -1 is no rank. `make_room(bytes)` gives the place to
/// receive.
void swap_bytes(const void* data, Index bytes, int to, int from, const std::function<void*(Index)>& make_room);
}  // namespace detail

std::string broadcast(std::string text, int from = 0);

/// Element by element, on every rank.
void all_sum(std::vector<Index>& counts);

/// The `+=` of every rank's value, which must not depend on order.
template <class T>
T all_merge(T value) {
  static_assert(std::is_trivially_copyable_v<T>);
  detail::all_merge(&value, sizeof(T), [](void* into, const void* from) {
    *static_cast<T*>(into) += *static_cast<const T*>(from);
  });
  return value;
}

template <class T>
std::vector<T> all_gather(const T& own) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T> all(size());
  detail::all_gather(&own, sizeof(T), all.data());
  return all;
}

double all_max(double own);

/// One bare message each way, of a size that both ranks know.
void exchange(const void* sent, void* received, int bytes, int partner);

/// Sends `data` to the rank `to`, and appends to `received` what the rank `from` sends.
template <class T>
void send_receive(const T* data, Index count, int to, int from, std::vector<T>& received) {
  detail::swap_bytes(data, count * static_cast<Index>(sizeof(T)), to, from, [&](Index bytes) {
    const std::size_t before = received.size();
    received.resize(before + bytes / sizeof(T));
    return received.data() + before;
  });
}

template <class T>
void send_receive(const std::vector<T>& data, int to, int from, std::vector<T>& received) {
  send_receive(data.data(), static_cast<Index>(data.size()), to, from, received);
}

/// Rank 0 calls `take` with each rank's data in turn, holding one at a time. If `take` throws, all ranks do.
template <class T, class Take>
void collect(const std::vector<T>& own, const Take& take) {
  std::exception_ptr failure;
  std::vector<T> received;
  if (!is_root()) send_receive(own, 0, -1, received);
  for (int from = 0; is_root() && from < size(); ++from) {
    received.clear();
    if (from > 0) send_receive({}, -1, from, received);
    try {
      if (!failure) take(from == 0 ? own : received);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  }
  together([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

/// Every rank's data end to end, on rank 0.
template <class T>
std::vector<T> gather(const std::vector<T>& own) {
  std::vector<T> all;
  collect(own, [&](const std::vector<T>& part) { all.insert(all.end(), part.begin(), part.end()); });
  return all;
}

/// Every rank's data end to end, on every rank.
template <class T>
std::vector<T> all_concatenate(const std::vector<T>& own) {
  const std::vector<T> all = gather(own);
  const std::string bytes = broadcast({reinterpret_cast<const char*>(all.data()), all.size() * sizeof(T)});
  std::vector<T> copy(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(copy.data()), bytes.size());
  return copy;
}

}  // namespace metrikos::mpi
