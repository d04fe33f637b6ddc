# Included in the fallback Kokkos's own project. A GPU compiler takes seconds for the headers of each of its 25 small
# sources, so they are compiled as one. Only release 3.4 is known to allow that, and not for the two sources named here.
function(metrikos_join_kokkos_sources)
  if(Kokkos_VERSION MATCHES "^3\\.4\\.")
    set_target_properties(kokkoscore PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    set(folder "${CMAKE_SOURCE_DIR}/core/src/impl")
    set_source_files_properties("${folder}/Kokkos_Error.cpp" "${folder}/Kokkos_HostSpace.cpp"
                                TARGET_DIRECTORY kokkoscore PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()
cmake_language(DEFER CALL metrikos_join_kokkos_sources)
