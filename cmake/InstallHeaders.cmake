# Runs at install time. It lays the headers out in STAGE/metrikos:
#   NAME.hpp      the PUBLIC headers
#   detail/       every header that those include, and no other
# ROOTS are the include directories that the sources are compiled with.
cmake_policy(VERSION 3.21)
file(REMOVE_RECURSE "${STAGE}")

function(installed_path header result)
  if(header MATCHES "/")
    set(header "detail/${header}")
  endif()
  set(${result} "metrikos/${header}" PARENT_SCOPE)
endfunction()

function(stage header)
  installed_path("${header}" path)
  if(EXISTS "${STAGE}/${path}")
    return()
  endif()
  find_file(source "metrikos/${header}" PATHS ${ROOTS} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
  file(READ "${source}" text)
  unset(source)
  string(REGEX MATCHALL "#include \"metrikos/[^\"]+" included "${text}")
  string(REGEX REPLACE "(#include \"metrikos/)([^\"/]+/)" "\\1detail/\\2" text "${text}")
  file(WRITE "${STAGE}/${path}" "${text}")
  list(TRANSFORM included REPLACE "^#include \"metrikos/" "")
  foreach(next IN LISTS included)
    stage("${next}")
  endforeach()
endfunction()

foreach(header IN LISTS PUBLIC)
  stage("${header}")
endforeach()
