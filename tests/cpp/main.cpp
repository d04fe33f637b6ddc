#include <gtest/gtest.h>

#include "metrikos/core/error.hpp"
#include "metrikos/core/runtime.hpp"

int main(int argc, char** argv) {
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
