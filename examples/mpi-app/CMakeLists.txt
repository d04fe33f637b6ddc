cmake_minimum_required(VERSION 3.21)
project(MpiApp LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Metrikos 0.2 REQUIRED COMPONENTS distributed)
add_executable(mpi_app app.cpp)
target_link_libraries(mpi_app PRIVATE Metrikos::distributed)
