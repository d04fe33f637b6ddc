# Written against release 0.1 (commit eb2779d). It builds against that release and every later one: do not edit it
# to follow a change in the library.
cmake_minimum_required(VERSION 3.21)
project(Released LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(Metrikos 0.1 REQUIRED)

# The -inl headers can only be included inside a lane type's namespace.
file(STRINGS headers.txt headers)
list(FILTER headers EXCLUDE REGEX "-inl")
list(TRANSFORM headers REPLACE ".+" "#include <metrikos/\\0>\n")
list(JOIN headers "" includes)
file(CONFIGURE OUTPUT every_header.hpp CONTENT "${includes}")

add_executable(released kernels.cpp helpers.cpp)
target_include_directories(released PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(released PRIVATE Metrikos::metrikos)
