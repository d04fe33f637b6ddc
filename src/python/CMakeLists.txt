# The package is assembled in build/PRESET/python: this folder's files, each suite's peers, and the module.
set(package "${PROJECT_BINARY_DIR}/python/metrikos")

function(add_to_package source name)
  add_custom_command(OUTPUT "${package}/${name}" DEPENDS "${source}"
                     COMMAND "${CMAKE_COMMAND}" -E copy "${source}" "${package}/${name}")
  set(package_files ${package_files} "${package}/${name}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE own CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/metrikos"
     metrikos/*.py metrikos/*.pyi metrikos/py.typed metrikos/*.j2)
foreach(name IN LISTS own)
  add_to_package("${CMAKE_CURRENT_SOURCE_DIR}/metrikos/${name}" "${name}")
endforeach()

# suites/NAME/peers.py becomes metrikos.peers.NAME; its helpers keep their names.
file(GLOB peers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/suites/*/*.py" "${PROJECT_SOURCE_DIR}/suites/*/*.fut")
foreach(source IN LISTS peers)
  string(REGEX REPLACE "/peers.py$" ".py" name "${source}")
  cmake_path(GET name FILENAME name)
  add_to_package("${source}" "peers/${name}")
endforeach()
add_custom_target(metrikos_package ALL DEPENDS ${package_files})

metrikos_library(python_calls SOURCES bindings/calls.cpp bindings/device_choice.cpp WITH KOKKOS UNITY metrikos_kernels)

if(NOT python IN_LIST METRIKOS_PARTS)
  return()
endif()

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS bindings/dlpack.cpp bindings/interrupt.cpp bindings/launcher.cpp
                    bindings/lists.cpp bindings/module.cpp)
metrikos_target(_core UNITY metrikos_python_calls metrikos_runtime Threads::Threads)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
