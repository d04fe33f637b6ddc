# Each folder has its own targets, so that the linker keeps dependencies pointing one way. A kernel folder has two:
# NAME_cpu holds what needs no Kokkos, the vector loops included, and never goes to a GPU compiler.
foreach(folder core numerics distributions strings points)
  add_subdirectory(${folder})
endforeach()

add_library(metrikos_kernels INTERFACE)
target_link_libraries(metrikos_kernels INTERFACE metrikos_distributions metrikos_points metrikos_strings
                      "$<INSTALL_INTERFACE:Kokkos::kokkos>")

foreach(folder distributed io advise bench)
  add_subdirectory(${folder})
endforeach()
