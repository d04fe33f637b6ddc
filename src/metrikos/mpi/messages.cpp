#include "metrikos/mpi/messages.hpp"

#include <mpi.h>

#include <cstring>

namespace metrikos::mpi {
namespace {

/// MPI counts are ints.
constexpr Index most_bytes = Index{1} << 30;

int piece(Index bytes, Index done) { return static_cast<int>(lesser(most_bytes, bytes - done)); }

}  // namespace

void detail::all_merge(void* value, int bytes, MergeBytes merge) {
  if (size() == 1) return;
  static MergeBytes current = nullptr;  // an MPI operation has no argument to carry it
  current = merge;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
  MPI_Type_contiguous(bytes, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Op_create([](void* from, void* into, int*, MPI_Datatype*) { current(into, from); }, 1, &op);
  MPI_Allreduce(MPI_IN_PLACE, value, 1, type, op, MPI_COMM_WORLD);
  MPI_Op_free(&op);
  MPI_Type_free(&type);
}

void detail::all_gather(const void* own, int bytes, void* all) {
  if (size() == 1) {
    std::memcpy(all, own, bytes);
  } else {
    MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, MPI_COMM_WORLD);
  }
}

void detail::swap_bytes(const void* data, Index bytes, int to, int from,
                        const std::function<void*(Index)>& make_room) {
  if (to == rank() && from == rank()) {
    if (bytes > 0) std::memcpy(make_room(bytes), data, bytes);
    return;
  }
  to = to < 0 ? MPI_PROC_NULL : to;
  from = from < 0 ? MPI_PROC_NULL : from;
  Index coming = 0;
  MPI_Sendrecv(&bytes, 1, MPI_INT64_T, to, 0, &coming, 1, MPI_INT64_T, from, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  char* const room = static_cast<char*>(make_room(coming));
  std::vector<MPI_Request> requests;
  for (Index done = 0; done < coming; done += most_bytes) {
    MPI_Irecv(room + done, piece(coming, done), MPI_BYTE, from, 1, MPI_COMM_WORLD, &requests.emplace_back());
  }
  for (Index done = 0; done < bytes; done += most_bytes) {
    MPI_Isend(static_cast<const char*>(data) + done, piece(bytes, done), MPI_BYTE, to, 1, MPI_COMM_WORLD,
              &requests.emplace_back());
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

std::string broadcast(std::string text, int from) {
  if (size() == 1) return text;
  auto bytes = static_cast<Index>(text.size());
  MPI_Bcast(&bytes, 1, MPI_INT64_T, from, MPI_COMM_WORLD);
  text.resize(bytes);
  for (Index done = 0; done < bytes; done += most_bytes) {
    MPI_Bcast(text.data() + done, piece(bytes, done), MPI_BYTE, from, MPI_COMM_WORLD);
  }
  return text;
}

void all_sum(std::vector<Index>& counts) {
  if (size() == 1) return;
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), static_cast<int>(counts.size()), MPI_INT64_T, MPI_SUM,
                MPI_COMM_WORLD);
}

void exchange(const void* sent, void* received, int bytes, int partner) {
  MPI_Sendrecv(sent, bytes, MPI_BYTE, partner, 2, received, bytes, MPI_BYTE, partner, 2, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

double all_max(double own) {
  if (size() > 1) MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return own;
}

}  // namespace metrikos::mpi
