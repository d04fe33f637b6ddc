// Starts MPI and Kokkos as an application does. Every rank runs every test.
#include <gtest/gtest.h>
#include <mpi.h>

#include "metrikos/core/kokkos.hpp"

namespace {

/// The other ranks would wait for one that has left a test early.
class AbortOnFailure : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    if (test.result()->Failed()) MPI_Abort(MPI_COMM_WORLD, 1);
  }
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new AbortOnFailure);
  metrikos::initialize_kokkos(0, -1, {});
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
