#include "metrikos/distributed/communicator.hpp"

#include "metrikos/core/error.hpp"
#include "metrikos/numerics/random.hpp"

namespace metrikos {
namespace {

/// MPI counts are ints.
constexpr Index most_bytes = Index{1} << 30;

int piece(Index bytes, Index done) { return static_cast<int>(lesser(most_bytes, bytes - done)); }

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
  int started = 0, ended = 0, joins_groups = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) throw InputError("a Communicator needs MPI running: call MPI_Init first");
  if (ranks == MPI_COMM_NULL) throw InputError("a Communicator cannot be made from MPI_COMM_NULL");
  MPI_Comm_test_inter(ranks, &joins_groups);
  if (joins_groups != 0) throw InputError("a Communicator cannot be made from an intercommunicator");
  MPI_Comm_dup(ranks, &handle_);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator::~Communicator() {
  if (handle_ == MPI_COMM_NULL) return;
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended == 0) MPI_Comm_free(&handle_);
}

Range Communicator::share(Index count, Index granule) const {
  const Index granules = ceil_div(count, granule);
  const auto start = [&](Index r) {
    return lesser(count, (granules / size() * r + lesser(r, granules % size())) * granule);
  };
  return {start(rank()), start(rank() + 1)};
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
    message = explain(error);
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

void Communicator::agree(const char* what, const std::vector<std::optional<double>>& choices,
                         const std::function<void()>& work) const {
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
  if (vote.failed) {
    together([&] {
      if (failure) std::rethrow_exception(failure);
    });
  }
  if (vote.differs) throw InputError(std::string("every rank must pass the same ") + what);
}

Index Communicator::sum_below(Index own) const {
  Index through = own;
  if (size() > 1) MPI_Scan(&own, &through, 1, MPI_INT64_T, MPI_SUM, handle_);
  return through - own;
}

void Communicator::reduce_bytes(void* value, int bytes, MPI_User_function* merge) const {
  if (size() == 1) return;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
  MPI_Type_contiguous(bytes, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Op_create(merge, 1, &op);
  MPI_Allreduce(MPI_IN_PLACE, value, 1, type, op, handle_);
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

void Communicator::swap_bytes(const void* data, Index bytes, int to, int from,
                              const std::function<void*(Index)>& make_room) const {
  if (to == rank() && from == rank()) {
    if (bytes > 0) std::memcpy(make_room(bytes), data, bytes);
    return;
  }
  to = to < 0 ? MPI_PROC_NULL : to;
  from = from < 0 ? MPI_PROC_NULL : from;
  Index coming = 0;
  MPI_Sendrecv(&bytes, 1, MPI_INT64_T, to, 0, &coming, 1, MPI_INT64_T, from, 0, handle_, MPI_STATUS_IGNORE);
  char* const room = static_cast<char*>(make_room(coming));
  std::vector<MPI_Request> requests;
  for (Index done = 0; done < coming; done += most_bytes) {
    MPI_Irecv(room + done, piece(coming, done), MPI_BYTE, from, 1, handle_, &requests.emplace_back());
  }
  for (Index done = 0; done < bytes; done += most_bytes) {
    MPI_Isend(static_cast<const char*>(data) + done, piece(bytes, done), MPI_BYTE, to, 1, handle_,
              &requests.emplace_back());
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

std::string Communicator::broadcast(std::string text, int from) const {
  if (size() == 1) return text;
  auto bytes = static_cast<Index>(text.size());
  MPI_Bcast(&bytes, 1, MPI_INT64_T, from, handle_);
  text.resize(bytes);
  for (Index done = 0; done < bytes; done += most_bytes) {
    MPI_Bcast(text.data() + done, piece(bytes, done), MPI_BYTE, from, handle_);
  }
  return text;
}

void Communicator::all_sum(std::vector<Index>& counts) const {
  if (size() == 1) return;
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), static_cast<int>(counts.size()), MPI_INT64_T, MPI_SUM, handle_);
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
