# Chooses the back end before the compiler is known. What scripts/setup provided is used where it exists.
set(METRIKOS_BACKEND openmp CACHE STRING "serial, openmp, cuda or hip")
if(DEFINED ENV{METRIKOS_DEPS})
  set(METRIKOS_DEPS "$ENV{METRIKOS_DEPS}" CACHE PATH "Where scripts/setup put what it provided")
else()
  set(METRIKOS_DEPS "${CMAKE_CURRENT_SOURCE_DIR}/build/deps" CACHE PATH "Where scripts/setup put what it provided")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

if(SKBUILD AND NOT EXISTS "${METRIKOS_DEPS}/kokkos-${METRIKOS_BACKEND}")
  # pip builds in a fresh clone, where scripts/setup has not run.
  set(METRIKOS_DEPS "${CMAKE_CURRENT_BINARY_DIR}/deps")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env "METRIKOS_DEPS=${METRIKOS_DEPS}"
                          "${CMAKE_CURRENT_SOURCE_DIR}/scripts/setup" --only-kokkos ${METRIKOS_BACKEND})
endif()

set(fallback "${METRIKOS_DEPS}/kokkos-${METRIKOS_BACKEND}")
if(EXISTS "${fallback}/complete" AND NOT Kokkos_ROOT AND NOT DEFINED ENV{Kokkos_ROOT})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${fallback}/complete")
  file(REAL_PATH "${fallback}" fallback) # so that an installed copy does not depend on the checkout
  if(Kokkos_DIR MATCHES "/metrikos/kokkos-${METRIKOS_BACKEND}-[0-9a-f]+/")
    unset(Kokkos_DIR CACHE) # scripts/setup may have replaced that build
  endif()
  list(PREPEND CMAKE_PREFIX_PATH "${fallback}")
  # The fallback's GPU builds need the environment that they were compiled in.
  file(STRINGS "${fallback}/complete" METRIKOS_COMPILE_ENVIRONMENT)
  foreach(setting IN LISTS METRIKOS_COMPILE_ENVIRONMENT)
    string(REGEX MATCH "^([^=]+)=(.*)$" matched "${setting}")
    set(ENV{${CMAKE_MATCH_1}} "${CMAKE_MATCH_2}")
  endforeach()
endif()
list(APPEND CMAKE_PREFIX_PATH "${METRIKOS_DEPS}/libraries")
