cmake_minimum_required(VERSION 3.21)
project(KokkosApp LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Metrikos 0.2 REQUIRED)
add_executable(app app.cpp)
target_link_libraries(app PRIVATE Metrikos::metrikos)
