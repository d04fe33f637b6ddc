#include <gtest/gtest.h>

#include <cstdlib>

#include "metrikos/math/error.hpp"
#include "metrikos/math/runtime.hpp"

int main(int argc, char** argv) {
  setenv("RC_PARAMS", "seed=1 noshrink=1", 0);
  testing::InitGoogleTest(&argc, argv);
  try {
    metrikos::start_runtime(0, 0, {});
  } catch (const metrikos::InputError& error) {
    std::cerr << "metrikos: error: " << error.what() << "\n";
    return 2;
  }
  const int status = RUN_ALL_TESTS();
  metrikos::stop_runtime();
  return status;
}
