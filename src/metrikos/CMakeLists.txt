# Each folder has its own targets, so that the linker keeps dependencies pointing one way. A kernel folder has two:
# NAME_loops holds what needs no Kokkos, the vector loops included, and never goes to a GPU compiler.
set(METRIKOS_PART metrikos)
foreach(folder core numerics checkpoint distributions strings points)
  add_subdirectory(${folder})
endforeach()

add_library(metrikos_kernels INTERFACE)
target_link_libraries(metrikos_kernels INTERFACE metrikos_distributions metrikos_points metrikos_strings
                      "$<INSTALL_INTERFACE:Kokkos::kokkos>")
set_target_properties(metrikos_kernels PROPERTIES EXPORT_NAME metrikos)
metrikos_export(metrikos_kernels metrikos_headers)

unset(METRIKOS_PART)
add_subdirectory(arrays)

if(distributed IN_LIST METRIKOS_PARTS)
  set(METRIKOS_PART distributed)
  add_subdirectory(distributed)
endif()

if(bench IN_LIST METRIKOS_PARTS)
  set(METRIKOS_PART bench)
  add_subdirectory(os)
  add_subdirectory(io)
  add_subdirectory(synthetic)
  add_subdirectory(bench)
  unset(METRIKOS_PART)
  add_subdirectory(advise)
endif()
