find_package(GTest 1.10 QUIET)
if(NOT GTest_FOUND)
  message(STATUS "The tests are not built: they need GoogleTest")
  return()
endif()

# The tests in kernels/ call the kernels on host arrays, which keeps them away from the GPU compiler.
file(GLOB kernel_tests CONFIGURE_DEPENDS cpp/kernels/*.cpp)
add_library(metrikos_kernel_tests OBJECT EXCLUDE_FROM_ALL cpp/main.cpp ${kernel_tests})
metrikos_target(metrikos_kernel_tests COLD UNITY GTest::gtest)
target_include_directories(metrikos_kernel_tests PUBLIC cpp "${PROJECT_SOURCE_DIR}/suites")
if(METRIKOS_SANITIZE) # their plain definitions would otherwise take longer than the kernels
  target_compile_options(metrikos_kernel_tests PRIVATE -O1)
endif()

file(GLOB view_tests CONFIGURE_DEPENDS cpp/views/*.cpp)
add_library(metrikos_view_tests OBJECT EXCLUDE_FROM_ALL ${view_tests})
metrikos_target(metrikos_view_tests KOKKOS COLD UNITY metrikos_kernels metrikos_kernel_tests GTest::gtest)

add_executable(metrikos_tests EXCLUDE_FROM_ALL cpp/device_choice_test.cpp cpp/numerics_test.cpp
                                               ../src/python/bindings/device_choice.cpp)
metrikos_target(metrikos_tests COLD UNITY metrikos_kernel_tests metrikos_view_tests metrikos_arrays
                metrikos_runtime GTest::gtest)
add_custom_target(tests DEPENDS metrikos_tests)

if(distributed IN_LIST METRIKOS_PARTS)
  file(GLOB distributed_tests CONFIGURE_DEPENDS cpp/distributed/*.cpp)
  add_executable(metrikos_distributed_tests EXCLUDE_FROM_ALL ${distributed_tests})
  metrikos_target(metrikos_distributed_tests KOKKOS COLD UNITY metrikos_catalogues metrikos_distributed GTest::gtest)
  target_include_directories(metrikos_distributed_tests PRIVATE cpp "${PROJECT_SOURCE_DIR}/suites")
  add_dependencies(tests metrikos_distributed_tests)
endif()

if(bench IN_LIST METRIKOS_PARTS)
  target_sources(metrikos_tests PRIVATE cpp/advise_gpu_test.cpp cpp/memory_limit_test.cpp
                                        cpp/parsers_test.cpp cpp/results_test.cpp cpp/tables_test.cpp)
  if(cpu_advisor IN_LIST METRIKOS_PARTS)
    target_sources(metrikos_tests PRIVATE cpp/advise_loops_test.cpp)
  endif()
  target_link_libraries(metrikos_tests PRIVATE metrikos_advise metrikos_bench_cpu metrikos::json)

  # A program whose kernels misbehave on purpose.
  add_executable(metrikos_faulty EXCLUDE_FROM_ALL cpp/faulty_suite.cpp)
  metrikos_target(metrikos_faulty COLD metrikos_bench_main)
  add_dependencies(tests metrikos_faulty)
endif()

if(TARGET simulation AND NOT METRIKOS_SANITIZE)
  add_dependencies(tests simulation)
endif()
# Programs for the advisor. They are built as a user's would be, and vectorised only where they ask.
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND AND NOT METRIKOS_GPU AND bench IN_LIST METRIKOS_PARTS)
  add_executable(metrikos_advisor_pairs EXCLUDE_FROM_ALL advisor/pairs.cpp)
  metrikos_target(metrikos_advisor_pairs OpenMP::OpenMP_CXX)
  add_executable(metrikos_advisor_memory EXCLUDE_FROM_ALL advisor/memory.cpp)
  metrikos_target(metrikos_advisor_memory KOKKOS)
  target_compile_options(metrikos_advisor_pairs PRIVATE -O2 -g)
  target_compile_options(metrikos_advisor_memory PRIVATE -O2 -g)
  add_dependencies(tests metrikos_advisor_pairs metrikos_advisor_memory)
endif()
if(METRIKOS_BACKEND STREQUAL "cuda")
  add_library(metrikos_spill OBJECT EXCLUDE_FROM_ALL cpp/spill.cpp)
  metrikos_target(metrikos_spill KOKKOS)
endif()
add_test(NAME kernels COMMAND metrikos_tests)

if(NOT METRIKOS_GPU AND NOT METRIKOS_SANITIZE AND SERIAL IN_LIST Kokkos_DEVICES)
  add_subdirectory(device)
endif()
