// Every metric, on data that is spread over MPI ranks. Link Metrikos::distributed. docs/cpp.md is the manual.
//
//   const metrikos::Communicator comm(my_mpi_comm);
//   double d = metrikos::kl(comm, space, own_p, own_q);
//
// Every call is collective, and blocks. Each rank passes its own share, of any size, and the same options. Bad
// input on any rank throws the same InputError on all.
#pragma once

#include "metrikos/distributed/communicator.hpp"
#include "metrikos/distributed/distributions.hpp"
#include "metrikos/distributed/groups.hpp"
#include "metrikos/distributed/points.hpp"
#include "metrikos/distributed/stream.hpp"
#include "metrikos/distributed/strings.hpp"
#include "metrikos/metrikos.hpp"
