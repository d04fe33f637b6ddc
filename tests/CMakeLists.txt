find_package(GTest QUIET)
metrikos_find(rapidcheck rapidcheck.h LIBRARY rapidcheck OPTIONAL)
if(NOT GTest_FOUND OR NOT TARGET metrikos::rapidcheck)
  message(STATUS "The tests are not built: they need GoogleTest and RapidCheck")
  return()
endif()

# Most tests call the kernels on host arrays, which keeps them away from the GPU compiler.
add_library(metrikos_view_tests OBJECT EXCLUDE_FROM_ALL cpp/views_test.cpp)
metrikos_target(metrikos_view_tests KOKKOS metrikos_kernels GTest::gtest)
add_executable(metrikos_tests EXCLUDE_FROM_ALL
  cpp/advise_test.cpp cpp/distributions_test.cpp cpp/main.cpp cpp/math_test.cpp cpp/parsers_test.cpp cpp/points_test.cpp
  cpp/strings_test.cpp)
metrikos_target(metrikos_tests COLD metrikos_advise metrikos_view_tests metrikos_python_calls metrikos_bench_cpu GTest::gtest
                metrikos::rapidcheck)
target_include_directories(metrikos_tests PRIVATE "${PROJECT_SOURCE_DIR}/suites")

# The program, with a suite whose kernels misbehave in place of the real ones.
add_executable(metrikos_faulty EXCLUDE_FROM_ALL cpp/faulty_suite.cpp)
metrikos_target(metrikos_faulty metrikos_cli)

add_custom_target(tests DEPENDS metrikos_tests metrikos_faulty)
if(TARGET metrikos_advisor_pairs)
  add_dependencies(tests metrikos_advisor_pairs)
endif()
add_test(NAME kernels COMMAND metrikos_tests)
