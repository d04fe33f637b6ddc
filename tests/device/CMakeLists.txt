# The kernel tests on the model of a GPU, once under each sanitizer. Only the sources that include Kokkos are
# compiled again; the rest comes from this build's libraries.
add_library(metrikos_device_model OBJECT EXCLUDE_FROM_ALL machine.cpp)
metrikos_target(metrikos_device_model)
target_include_directories(metrikos_device_model PUBLIC ..)
target_compile_options(metrikos_device_model PRIVATE -fno-builtin)

set(sources ${view_tests} "${PROJECT_SOURCE_DIR}/src/metrikos/core/isa.cpp")
foreach(library device distributions points python_calls runtime strings)
  get_target_property(folder metrikos_${library} SOURCE_DIR)
  get_target_property(own metrikos_${library} SOURCES)
  list(TRANSFORM own PREPEND "${folder}/")
  list(APPEND sources ${own})
endforeach()

add_custom_target(device_tests)
foreach(sanitizer thread address)
  set(target metrikos_device_${sanitizer})
  add_executable(${target} EXCLUDE_FROM_ALL ${sources})
  metrikos_target(${target} KOKKOS COLD metrikos_device_model metrikos_kernel_tests metrikos_distributions_cpu
                  metrikos_points_cpu metrikos_strings_cpu GTest::gtest)
  target_compile_definitions(${target} PRIVATE METRIKOS_GPU METRIKOS_SERIAL METRIKOS_TEST_LAUNCHER)
  target_compile_options(${target} PRIVATE -fsanitize=${sanitizer} -Og -g1)
  target_link_options(${target} PRIVATE -fsanitize=${sanitizer})
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(device_tests ${target})
endforeach()
