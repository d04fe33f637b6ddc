# Makes the target metrikos::hdf5, or adds the reason why not to the list `missing`.
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 QUIET COMPONENTS C)
if(NOT HDF5_FOUND)
  list(APPEND missing "parallel HDF5 1.10")
  return()
endif()

set(hdf5_target HDF5::HDF5)
if(NOT HDF5_INCLUDE_DIRS) # the C compiler has it built in, and CMake knows which folders that compiler adds
  find_path(hdf5_INCLUDE_DIR hdf5.h HINTS ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
  find_library(hdf5_LIBRARY NAMES hdf5_parallel hdf5 HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} NAMES_PER_DIR)
  if(hdf5_INCLUDE_DIR AND hdf5_LIBRARY)
    set(HDF5_INCLUDE_DIRS "${hdf5_INCLUDE_DIR}")
    set(HDF5_C_LIBRARIES "${hdf5_LIBRARY}")
    set(hdf5_target "")
  endif()
endif()
metrikos_import(hdf5 "${HDF5_INCLUDE_DIRS}" "${HDF5_C_LIBRARIES}")
target_link_libraries(metrikos::hdf5 INTERFACE ${hdf5_target})
if(NOT TARGET metrikos::mpi)
  return()
endif()

# CMake has asked only the C compiler.
try_compile(hdf5_works "${PROJECT_BINARY_DIR}/hdf5-probe" "${CMAKE_CURRENT_LIST_DIR}/probe/hdf5.cpp"
            LINK_LIBRARIES metrikos::hdf5 metrikos::mpi OUTPUT_VARIABLE printed)
if(printed MATCHES "error: [^\n]*(is serial|is too old)")
  list(APPEND missing "parallel HDF5 1.10 (the one in ${HDF5_INCLUDE_DIRS} ${CMAKE_MATCH_1}, and HDF5_ROOT chooses another)")
elseif(NOT hdf5_works)
  file(WRITE "${PROJECT_BINARY_DIR}/hdf5-probe.log" "${printed}")
  list(APPEND missing "a parallel HDF5 that ${CMAKE_CXX_COMPILER} can link with this MPI (see hdf5-probe.log)")
endif()
