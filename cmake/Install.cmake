# A wheel holds the Python package with the program inside it. An ordinary install adds the library.
set(package "${PROJECT_BINARY_DIR}/python/metrikos")
if(SKBUILD)
  install(DIRECTORY "${package}" DESTINATION . PATTERN __pycache__ EXCLUDE PATTERN "_core.*.so" EXCLUDE)
  install(TARGETS _core DESTINATION metrikos)
  install(TARGETS metrikos_program DESTINATION metrikos/bin)
  return()
endif()

install(TARGETS metrikos_program DESTINATION bin)
install(DIRECTORY "${package}" DESTINATION share/metrikos/python PATTERN __pycache__ EXCLUDE)
install(DIRECTORY configs DESTINATION share/metrikos)

file(GLOB public_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/src/metrikos" src/metrikos/*.hpp)
set(stage "${PROJECT_BINARY_DIR}/installed-headers")
install(CODE "
  set(PUBLIC ${public_headers})
  set(ROOTS [[${PROJECT_SOURCE_DIR}/src]] [[${PROJECT_BINARY_DIR}/include]])
  set(TABLE [[${PROJECT_SOURCE_DIR}/cmake/released-headers.txt]])
  set(STAGE [[${stage}]])")
install(SCRIPT cmake/InstallHeaders.cmake)
install(DIRECTORY "${stage}/metrikos" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

set_target_properties(metrikos_kernels PROPERTIES EXPORT_NAME metrikos)
install(TARGETS metrikos_kernels metrikos_headers metrikos_core metrikos_numerics metrikos_device metrikos_distributions metrikos_distributions_cpu
                metrikos_strings metrikos_strings_cpu metrikos_points metrikos_points_cpu
        EXPORT MetrikosTargets)
set(config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Metrikos")
install(EXPORT MetrikosTargets NAMESPACE Metrikos:: DESTINATION "${config_dir}")

include(CMakePackageConfigHelpers)
file(REAL_PATH "${Kokkos_DIR}" kokkos_dir)
configure_file(cmake/MetrikosConfig.cmake.in MetrikosConfig.cmake @ONLY)
write_basic_package_version_file(MetrikosConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/MetrikosConfig.cmake" "${PROJECT_BINARY_DIR}/MetrikosConfigVersion.cmake"
        DESTINATION "${config_dir}")
