// The ranks that share a computation, and the transfers of plain data between their host memories.
#pragma once

#include <mpi.h>

#include <cstring>
#include <exception>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "metrikos/core/ranks.hpp"
#include "metrikos/distributed/transfers.hpp"

namespace metrikos {
namespace distributed {

/// The intersection of two ranges, which may be empty.
inline Range intersection(Range a, Range b) {
  const Index begin = greater(a.begin, b.begin);
  return {begin, greater(begin, lesser(a.end, b.end))};
}

}  // namespace distributed

/// Owns a duplicate of the caller's communicator, so the library's messages never meet the caller's. It neither
/// starts nor ends MPI. A member is collective unless its comment says otherwise.
class Communicator final : public Ranks {
 public:
  /// One rank. It makes no MPI call, so MPI need not be running.
  Communicator() = default;
  /// Collective. Throws InputError if MPI is not running, or for MPI_COMM_NULL or an intercommunicator.
  explicit Communicator(MPI_Comm ranks);
  /// Collective over `whole`. The ranks that pass the same `colour`, in the same order.
  Communicator(const Communicator& whole, int colour);
  /// It may run after MPI_Finalize.
  ~Communicator() override;

  /// Not collective. The duplicate, or MPI_COMM_NULL for the default Communicator.
  MPI_Comm handle() const { return handle_; }

  void together(const std::function<void()>& work) const override;
  void agree(const char* what, const Choices& choices, const std::function<void()>& work) const override;
  void all_sum(std::vector<Index>& counts) const override;
  void all_sum(std::vector<double>& sums) const override;
  double all_max(double own) const override;
  double all_min(double value) const { return -all_max(-value); }
  Index sum_below(Index own) const override;

  void barrier() const;
  /// together() for work that only rank 0 does.
  void on_root(const std::function<void()>& work) const;
  /// on_root() for a test, whose answer every rank gets.
  bool decide_on_root(const std::function<bool()>& test) const;
  /// together() for work that has already run. `failure` is what it threw on this rank, or null.
  void rethrow_together(const std::exception_ptr& failure) const;
  std::string broadcast(std::string text, int from = 0) const;
  /// The exclusive prefix sums of the ranks' counts, followed by the total.
  std::vector<Index> starts(Index own) const;

  /// Combines the ranks' values with `+=`, which must not depend on their order.
  template <class T>
  T all_merge(T value) const {
    reduce_bytes(&value, sizeof(T), 1, merge_bytes<T>);
    return value;
  }

  /// The same, element by element.
  template <class T>
  void all_merge_each(std::vector<T>& values) const {
    reduce_bytes(values.data(), sizeof(T), static_cast<int>(values.size()), merge_bytes<T>);
  }

  /// One value from each rank, on every rank.
  template <class T>
  std::vector<T> all_gather(const T& own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_);
    gather_bytes(&own, sizeof(T), all.data());
    return all;
  }

  /// Equally many values from each rank, joined in rank order, on every rank.
  template <class T>
  std::vector<T> all_gather_each(const std::vector<T>& own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_ * own.size());
    gather_bytes(own.data(), static_cast<int>(own.size() * sizeof(T)), all.data());
    return all;
  }

  /// Not collective. Sends `count` elements to the rank `to`, and appends what the rank `from` sends to
  /// `received`. A rank of -1 leaves that direction out.
  template <class T>
  void send_receive(const T* data, Index count, int to, int from, std::vector<T>& received) const {
    send_receive_bytes(data, count * static_cast<Index>(sizeof(T)), to, from, [&](Index bytes) {
      const std::size_t before = received.size();
      received.resize(before + bytes / sizeof(T));
      return received.data() + before;
    });
  }

  template <class T>
  void send_receive(const std::vector<T>& data, int to, int from, std::vector<T>& received) const {
    send_receive(data.data(), static_cast<Index>(data.size()), to, from, received);
  }

  /// Not collective. One message each way, of a size that both ranks know.
  void exchange(const void* sent, void* received, int bytes, int partner) const;

  /// Sends the first `counts[0]` elements to rank 0, the next `counts[1]` to rank 1, and so on. Returns what
  /// this rank was sent, in rank order. It takes a message for each rank, so keep it to small groups.
  template <class T>
  std::vector<T> all_to_all(const std::vector<T>& data, const std::vector<Index>& counts) const {
    if (size_ == 1) return data;
    const std::vector<Index> incoming = all_to_all_counts(counts);
    std::vector<T> received(std::accumulate(incoming.begin(), incoming.end(), Index{0}));
    distributed::Transfers transfers(handle_);
    for (Index rank = 0, sent = 0, filled = 0; rank < size_;
         sent += counts[rank], filled += incoming[rank], ++rank) {
      transfers.receive(received.data() + filled, incoming[rank], static_cast<int>(rank));
      transfers.send(data.data() + sent, counts[rank], static_cast<int>(rank));
    }
    transfers.wait();
    return received;
  }

  /// Rank 0 calls `take` with each rank's data in rank order, and may skip the empty ones. It receives from
  /// many ranks at once, but holds no more than 32 MB and one rank's data. If `take` throws, all ranks do.
  template <class T, class Take>
  void collect(const std::vector<T>& own, const Take& take) const {
    const std::vector<Index> counts = all_gather(static_cast<Index>(own.size()));
    std::exception_ptr failure;
    const auto try_to_take = [&](const std::vector<T>& part) {
      try {
        if (!failure) take(part);
      } catch (const std::exception&) {
        failure = std::current_exception();
      }
    };
    if (is_root()) try_to_take(own);
    if (!is_root()) distributed::Transfers(handle_).send(own.data(), counts[rank_], 0);
    for (int from = 1; is_root() && from < size_;) {
      std::vector<std::vector<T>> parts;
      distributed::Transfers transfers(handle_);
      for (std::size_t bytes = 0; from < size_ && bytes < (32 << 20); bytes += counts[from++] * sizeof(T)) {
        if (counts[from] > 0) transfers.receive(parts.emplace_back(counts[from]).data(), counts[from], from);
      }
      transfers.wait();
      for (const std::vector<T>& part : parts) try_to_take(part);
    }
    rethrow_together(failure);
  }

  /// The ranks' data joined in rank order, on rank 0.
  template <class T>
  std::vector<T> gather(const std::vector<T>& own) const {
    std::vector<T> all;
    collect(own, [&](const std::vector<T>& part) { all.insert(all.end(), part.begin(), part.end()); });
    return all;
  }

 private:
  template <class T>
  static void merge_bytes(void* from, void* into, int* count, MPI_Datatype* /*type*/) {
    static_assert(std::is_trivially_copyable_v<T>);
    for (std::size_t at = 0; at < *count * sizeof(T); at += sizeof(T)) {
      T sum{}, term{};  // copies, since MPI does not align bytes
      std::memcpy(&sum, static_cast<char*>(into) + at, sizeof(T));
      std::memcpy(&term, static_cast<char*>(from) + at, sizeof(T));
      sum += term;
      std::memcpy(static_cast<char*>(into) + at, &sum, sizeof(T));
    }
  }

  void reduce_bytes(void* values, int bytes, int count, MPI_User_function* merge) const;
  void gather_bytes(const void* own, int bytes, void* all) const;
  std::vector<Index> all_to_all_counts(const std::vector<Index>& counts) const;
  void concatenate_bytes(const void* own, Index bytes, const MakeRoom& make_room) const override;
  void send_receive_bytes(const void* data, Index bytes, int to, int from, const MakeRoom& make_room) const;

  MPI_Comm handle_ = MPI_COMM_NULL;
};

}  // namespace metrikos
