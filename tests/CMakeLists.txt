find_package(GTest QUIET)
if(NOT GTest_FOUND)
  message(STATUS "The tests are not built: they need GoogleTest")
  return()
endif()

# The tests in kernels/ call the kernels on host arrays, which keeps them away from the GPU compiler.
file(GLOB kernel_tests CONFIGURE_DEPENDS cpp/kernels/*.cpp)
add_library(metrikos_kernel_tests OBJECT EXCLUDE_FROM_ALL cpp/main.cpp ${kernel_tests})
metrikos_target(metrikos_kernel_tests COLD GTest::gtest)
target_include_directories(metrikos_kernel_tests PUBLIC cpp "${PROJECT_SOURCE_DIR}/suites")

file(GLOB view_tests CONFIGURE_DEPENDS cpp/views/*.cpp)
add_library(metrikos_view_tests OBJECT EXCLUDE_FROM_ALL ${view_tests})
metrikos_target(metrikos_view_tests KOKKOS COLD metrikos_kernels metrikos_kernel_tests GTest::gtest)

add_executable(metrikos_tests EXCLUDE_FROM_ALL cpp/advise_test.cpp cpp/numerics_test.cpp cpp/parsers_test.cpp)
metrikos_target(metrikos_tests COLD metrikos_advise metrikos_kernel_tests metrikos_view_tests metrikos_python_calls
                metrikos_bench_cpu GTest::gtest)

# The program, with a suite whose kernels misbehave in place of the real ones.
add_executable(metrikos_faulty EXCLUDE_FROM_ALL cpp/faulty_suite.cpp)
metrikos_target(metrikos_faulty metrikos_cli metrikos_world)

file(GLOB distributed_tests CONFIGURE_DEPENDS cpp/distributed/*.cpp)
add_executable(metrikos_distributed_tests EXCLUDE_FROM_ALL ${distributed_tests})
metrikos_target(metrikos_distributed_tests KOKKOS COLD metrikos_distributed GTest::gtest)
target_include_directories(metrikos_distributed_tests PRIVATE cpp "${PROJECT_SOURCE_DIR}/suites")

add_custom_target(tests DEPENDS metrikos_tests metrikos_distributed_tests metrikos_faulty)
if(TARGET metrikos_advisor_pairs)
  add_dependencies(tests metrikos_advisor_pairs)
endif()
add_test(NAME kernels COMMAND metrikos_tests)

if(NOT METRIKOS_GPU AND NOT METRIKOS_SANITIZE AND SERIAL IN_LIST Kokkos_DEVICES)
  add_subdirectory(device)
endif()
