#include "metrikos/distributed/communicator.hpp"

#include <algorithm>

#include "metrikos/core/error.hpp"
#include "metrikos/core/memory_limit.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos {
namespace {

using distributed::Transfers;

/// What agree() reduces: a hash of a rank's choices, and whether any hash differs or any rank failed.
struct Vote {
  std::uint64_t hash = 0;
  bool differs = false, failed = false;

  void operator+=(const Vote& other) {
    differs |= other.differs || other.hash != hash;
    failed |= other.failed;
  }
};

}  // namespace

Communicator::Communicator(MPI_Comm ranks) {
  int started = 0, ended = 0, is_inter = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) throw InputError("a Communicator needs MPI running: call MPI_Init first");
  if (ranks == MPI_COMM_NULL) throw InputError("a Communicator cannot be made from MPI_COMM_NULL");
  MPI_Comm_test_inter(ranks, &is_inter);
  if (is_inter != 0) throw InputError("a Communicator cannot be made from an intercommunicator");
  MPI_Comm_dup(ranks, &handle_);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator::Communicator(const Communicator& whole, int colour) {
  if (whole.size() == 1) return;
  MPI_Comm_split(whole.handle_, colour, whole.rank(), &handle_);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator::~Communicator() {
  if (handle_ == MPI_COMM_NULL) return;
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended == 0) MPI_Comm_free(&handle_);
}

void Communicator::barrier() const {
  if (size() > 1) MPI_Barrier(handle_);
}

void Communicator::together(const std::function<void()>& work) const {
  if (size() == 1) return work();
  std::string message;
  int failed = size();
  try {
    work();
  } catch (const std::exception& error) {
    message = message_of(error);
    failed = rank();
  }
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, handle_);
  if (failed < size()) throw InputError(broadcast(message, failed));
}

void Communicator::on_root(const std::function<void()>& work) const {
  together([&] {
    if (is_root()) work();
  });
}

bool Communicator::decide_on_root(const std::function<bool()>& test) const {
  bool answer = false;
  on_root([&] { answer = test(); });
  return all_max(answer ? 1 : 0) > 0;
}

void Communicator::rethrow_together(const std::exception_ptr& failure) const {
  together([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

void Communicator::agree(const char* what, const Choices& choices, const std::function<void()>& work) const {
  if (size() == 1) return work();
  Vote vote;
  for (const std::optional<double>& choice : choices)
    vote.hash = Random(vote.hash, bit_cast<std::uint64_t>(choice.value_or(0) + 0.0)).bits(choice ? 1 : 0);
  std::exception_ptr failure;
  try {
    work();
  } catch (const std::exception&) {
    failure = std::current_exception();
    vote.failed = true;
  }
  vote = all_merge(vote);
  if (vote.failed) rethrow_together(failure);
  if (vote.differs) throw InputError(std::string("every rank must pass the same ") + what);
}

// Recursive doubling, since some libraries' MPI_Scan takes a step or a message for every rank.
Index Communicator::sum_below(Index own) const {
  Index inclusive = own;
  for (int step = 1; step < size(); step *= 2) {
    const int to = step < size() - rank() ? rank() + step : MPI_PROC_NULL;
    const int from = step <= rank() ? rank() - step : MPI_PROC_NULL;
    Index below = 0;
    MPI_Sendrecv(&inclusive, 1, MPI_INT64_T, to, 3, &below, 1, MPI_INT64_T, from, 3, handle_,
                 MPI_STATUS_IGNORE);
    inclusive += below;
  }
  return inclusive - own;
}

std::vector<Index> Communicator::starts(Index own) const {
  std::vector<Index> sums = {0};
  for (const Index count : all_gather(own)) sums.push_back(sums.back() + count);
  return sums;
}

void Communicator::reduce_bytes(void* values, int bytes, int count, MPI_User_function* merge) const {
  if (size() == 1) return;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
  MPI_Type_contiguous(bytes, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Op_create(merge, 1, &op);
  MPI_Allreduce(MPI_IN_PLACE, values, count, type, op, handle_);
  MPI_Op_free(&op);
  MPI_Type_free(&type);
}

void Communicator::gather_bytes(const void* own, int bytes, void* all) const {
  if (size() == 1) {
    std::memcpy(all, own, bytes);
  } else {
    MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, handle_);
  }
}

std::vector<Index> Communicator::all_to_all_counts(const std::vector<Index>& counts) const {
  std::vector<Index> incoming(size());
  MPI_Alltoall(counts.data(), 1, MPI_INT64_T, incoming.data(), 1, MPI_INT64_T, handle_);
  return incoming;
}

// MPI's counts and offsets are ints, so the whole is gathered one window at a time.
void Communicator::concatenate_bytes(const void* own, Index bytes, const MakeRoom& make_room) const {
  const std::vector<Index> starts = this->starts(bytes);
  char* const all = static_cast<char*>(make_room(starts.back()));
  std::copy_n(static_cast<const char*>(own), bytes, all + starts[rank()]);
  for (Index first = 0; size() > 1 && first < starts.back(); first += Transfers::most_bytes) {
    const auto offset = [&](int r) {
      return static_cast<int>(std::clamp<Index>(starts[r] - first, 0, Transfers::most_bytes));
    };
    std::vector<int> counts(size()), offsets(size());
    for (int r = 0; r < size(); ++r) {
      offsets[r] = offset(r);
      counts[r] = offset(r + 1) - offset(r);
    }
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all + first, counts.data(), offsets.data(), MPI_BYTE, handle_);
  }
}

void Communicator::send_receive_bytes(const void* data, Index bytes, int to, int from,
                                      const MakeRoom& make_room) const {
  if (to == rank() && from == rank()) {
    if (bytes > 0) std::memcpy(make_room(bytes), data, bytes);
    return;
  }
  to = to < 0 ? MPI_PROC_NULL : to;
  from = from < 0 ? MPI_PROC_NULL : from;
  Index incoming = 0;
  MPI_Sendrecv(&bytes, 1, MPI_INT64_T, to, 0, &incoming, 1, MPI_INT64_T, from, 0, handle_, MPI_STATUS_IGNORE);
  Transfers transfers(handle_);
  transfers.receive(static_cast<char*>(make_room(incoming)), incoming, from);
  transfers.send(static_cast<const char*>(data), bytes, to);
}

std::string Communicator::broadcast(std::string text, int from) const {
  if (size() == 1) return text;
  auto bytes = static_cast<Index>(text.size());
  MPI_Bcast(&bytes, 1, MPI_INT64_T, from, handle_);
  text.resize(bytes);
  for (Index done = 0; done < bytes; done += Transfers::most_bytes) {
    MPI_Bcast(text.data() + done, static_cast<int>(lesser(Transfers::most_bytes, bytes - done)), MPI_BYTE, from,
              handle_);
  }
  return text;
}

void Communicator::all_sum(std::vector<Index>& counts) const {
  if (size() == 1) return;
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), static_cast<int>(counts.size()), MPI_INT64_T, MPI_SUM, handle_);
}

void Communicator::all_sum(std::vector<double>& sums) const {
  if (size() == 1) return;
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(sums.size()), MPI_DOUBLE, MPI_SUM, handle_);
}

void Communicator::exchange(const void* sent, void* received, int bytes, int partner) const {
  MPI_Sendrecv(sent, bytes, MPI_BYTE, partner, 2, received, bytes, MPI_BYTE, partner, 2, handle_,
               MPI_STATUS_IGNORE);
}

double Communicator::all_max(double own) const {
  if (size() > 1) MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_MAX, handle_);
  return own;
}

}  // namespace metrikos
