# A project that uses an installed Metrikos. tests/python/test_install.py builds it and runs its programs.
cmake_minimum_required(VERSION 3.21)
project(InstalledMetrikos LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

file(GLOB examples CONFIGURE_DEPENDS ../../examples/*/CMakeLists.txt)
foreach(example IN LISTS examples)
  cmake_path(GET example PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory("${folder}" ${name})
endforeach()

# Each public header alone, with only the target that offers it.
find_package(Metrikos 0.1 REQUIRED)
function(compile_alone header target)
  file(CONFIGURE OUTPUT alone_${header}.cpp CONTENT "#include <metrikos/${header}.hpp>\n")
  add_library(alone_${header} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/alone_${header}.cpp")
  target_link_libraries(alone_${header} PRIVATE Metrikos::${target})
endfunction()
foreach(header metrikos distributions strings points)
  compile_alone(${header} metrikos)
endforeach()
compile_alone(distributed distributed)
compile_alone(bench bench)

add_executable(two_suites two_suites.cpp)
target_link_libraries(two_suites PRIVATE Metrikos::bench_main)
add_library(region_tool MODULE region_tool.cpp)
