# The package is assembled in build/PRESET/python: this folder's files, each suite's peers, and the module.
set(package "${PROJECT_BINARY_DIR}/python/metrikos")

function(add_to_package source name)
  add_custom_command(OUTPUT "${package}/${name}" DEPENDS "${source}"
                     COMMAND "${CMAKE_COMMAND}" -E copy "${source}" "${package}/${name}")
  set(package_files ${package_files} "${package}/${name}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/metrikos"
     metrikos/*.py metrikos/*.pyi metrikos/py.typed metrikos/*.j2)
foreach(name IN LISTS sources)
  add_to_package("${CMAKE_CURRENT_SOURCE_DIR}/metrikos/${name}" "${name}")
endforeach()

# suites/NAME/peers.py becomes metrikos.peers.NAME; its helpers keep their names.
file(GLOB peers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/suites/*/*.py" "${PROJECT_SOURCE_DIR}/suites/*/*.fut"
     "${PROJECT_SOURCE_DIR}/suites/*/*.cu")
foreach(source IN LISTS peers)
  string(REGEX REPLACE "/peers.py$" ".py" name "${source}")
  cmake_path(GET name FILENAME name)
  add_to_package("${source}" "peers/${name}")
endforeach()
add_custom_target(metrikos_package ALL DEPENDS ${package_files})

if(bench IN_LIST METRIKOS_PARTS)
  add_library(metrikos_harness MODULE harness.cpp ../metrikos/bench/statistics.cpp ../metrikos/core/display_table.cpp
                                      ../metrikos/core/log.cpp)
  metrikos_target(metrikos_harness COLD UNITY)
  if(METRIKOS_SANITIZE) # Python could not load it with the sanitizers
    target_compile_options(metrikos_harness PRIVATE -fno-sanitize=all)
    target_link_options(metrikos_harness PRIVATE -fno-sanitize=all)
  endif()
  set_target_properties(metrikos_harness PROPERTIES OUTPUT_NAME harness LIBRARY_OUTPUT_DIRECTORY "${package}/tools")
  add_dependencies(metrikos_package metrikos_harness)
endif()

if(NOT python IN_LIST METRIKOS_PARTS)
  return()
endif()

set(bindings bindings/arrow.cpp bindings/device_choice.cpp bindings/dlpack.cpp bindings/interrupt.cpp
             bindings/launcher.cpp bindings/lists.cpp bindings/module.cpp)
set(libraries metrikos_arrays metrikos_runtime Threads::Threads)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${bindings})
metrikos_target(_core UNITY ${libraries})
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")

# The module of scripts/bundle, which any Python from 3.12 on can load. nanobind's own function would need this
# build's Python to be that new.
set(METRIKOS_STABLE_ABI_HEADERS "" CACHE PATH "The headers of Python 3.12 or later, for the bundle's module")
if(METRIKOS_STABLE_ABI_HEADERS)
  add_library(metrikos_nanobind_stable STATIC EXCLUDE_FROM_ALL "${NB_DIR}/src/nb_combined.cpp")
  target_include_directories(metrikos_nanobind_stable SYSTEM PUBLIC "${METRIKOS_STABLE_ABI_HEADERS}" "${NB_DIR}/include"
                                                                    "${NB_DIR}/ext/robin_map/include")
  target_compile_definitions(metrikos_nanobind_stable PUBLIC Py_LIMITED_API=0x030C0000)
  target_compile_options(metrikos_nanobind_stable PUBLIC -fvisibility=hidden PRIVATE -fno-strict-aliasing -O1)
  add_library(metrikos_stable_module MODULE EXCLUDE_FROM_ALL ${bindings})
  metrikos_target(metrikos_stable_module COLD UNITY metrikos_nanobind_stable ${libraries})
  set_target_properties(metrikos_stable_module PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib" EXPORT_COMPILE_COMMANDS OFF)
endif()
