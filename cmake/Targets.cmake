set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

if(METRIKOS_DEV)
  add_compile_definitions(METRIKOS_DEV)
endif()
if(METRIKOS_SANITIZE) # its preset does not optimise, which would take minutes for each file of vector loops
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# What users of the headers need too.
add_library(metrikos_headers INTERFACE)
target_include_directories(metrikos_headers INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>"
                                                      "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>"
                                                      "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(metrikos_headers INTERFACE cxx_std_17)
if(METRIKOS_BACKEND MATCHES "cuda|hip")
  set(METRIKOS_GPU ON)
  set(backend_definition METRIKOS_GPU)
elseif(METRIKOS_BACKEND STREQUAL "serial")
  set(backend_definition METRIKOS_SERIAL)
endif()
target_compile_definitions(metrikos_headers INTERFACE "$<INSTALL_INTERFACE:${backend_definition}>")

# Optimises a target less than the build type does. A build that does not optimise stays so.
function(metrikos_optimise name level)
  if(NOT METRIKOS_SANITIZE AND NOT METRIKOS_DEV)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:${level}>)
  endif()
endfunction()

# metrikos_target(NAME [KOKKOS] [HIGHWAY] [COLD] [UNITY] LIBRARIES...): settings for a target of this project. Only a
# KOKKOS target's sources go to the GPU compiler. A HIGHWAY target's are compiled once for each instruction set.
# A COLD target has no hot loop, and is built sooner for being optimised less. A UNITY target's sources are
# compiled as one, so that the headers and templates that they share cost their time once.
function(metrikos_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "KOKKOS;HIGHWAY;COLD;UNITY" "" "")
  target_link_libraries(${name} PUBLIC metrikos_headers PRIVATE fmt::fmt ${arg_UNPARSED_ARGUMENTS})
  # No contraction: a product and a sum round as written, whatever the compiler and instruction set.
  target_compile_options(${name} PRIVATE -Wall -Wextra -ffp-contract=off -fno-math-errno
                                         $<$<BOOL:${METRIKOS_WERROR}>:-Werror>)
  if(arg_COLD)
    metrikos_optimise(${name} -O1)
  elseif(NOT (METRIKOS_GPU AND arg_KOKKOS) AND NOT METRIKOS_BACKEND STREQUAL "hip" AND NOT METRIKOS_DEV)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-g1>) # lines, for the advisor
  endif()
  if(METRIKOS_UNOPTIMISED_HOST AND arg_KOKKOS AND METRIKOS_BACKEND STREQUAL "cuda")
    target_compile_options(${name} PRIVATE -O0) # nvcc's -O is for the host; the other sources are shared with host builds
  elseif(METRIKOS_UNOPTIMISED_HOST AND METRIKOS_BACKEND STREQUAL "hip")
    target_compile_options(${name} PRIVATE $<IF:$<BOOL:${arg_KOKKOS}>,SHELL:-Xarch_host -O0,-O0>)
  endif()
  if(arg_HIGHWAY AND METRIKOS_SANITIZE) # marking the scope of each inlined vector takes a third of the compile time
    target_compile_options(${name} PRIVATE -fno-sanitize-address-use-after-scope)
  endif()
  if(arg_UNITY AND NOT METRIKOS_DEV)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  if(arg_KOKKOS)
    target_link_libraries(${name} PRIVATE Kokkos::kokkos)
    target_compile_definitions(${name} PRIVATE ${backend_definition})
    if(METRIKOS_BACKEND STREQUAL "cuda")
      target_compile_options(${name} PRIVATE -lineinfo) # for the advisor
      if(fmt_VERSION VERSION_LESS 10 AND Kokkos_CXX_STANDARD GREATER 17)
        target_compile_definitions(${name} PRIVATE FMT_USE_CONSTEXPR=1) # fmt 9 needs it in C++20, but hides it from nvcc
      endif()
    endif()
    if(METRIKOS_BACKEND STREQUAL "cuda" AND METRIKOS_WERROR AND Kokkos_CXX_STANDARD GREATER 17)
      # Promoting every warning would make valid C++20 constraints fail.
      target_compile_options(${name} PRIVATE --Werror=cross-execution-space-call)
    elseif(METRIKOS_BACKEND STREQUAL "cuda" AND METRIKOS_WERROR)
      # The front end's main warning is for a call from device code to a host function.
      target_compile_options(${name} PRIVATE "SHELL:-Xcudafe --promote_warnings")
    endif()
    if(METRIKOS_BACKEND STREQUAL "cuda" AND METRIKOS_FORBID_SPILLS)
      target_compile_options(${name} PRIVATE -Xptxas=--warn-on-spills -Xptxas=--warning-as-error)
    endif()
    if(METRIKOS_KEEP_GPU_CODE AND METRIKOS_BACKEND STREQUAL "cuda")
      set(kept "${PROJECT_BINARY_DIR}/gpu-code/${name}")
      file(MAKE_DIRECTORY "${kept}")
      target_compile_options(${name} PRIVATE --keep "--keep-dir=${kept}" -Xptxas=-v)
    elseif(METRIKOS_KEEP_GPU_CODE AND METRIKOS_BACKEND STREQUAL "hip")
      target_compile_options(${name} PRIVATE -gline-tables-only -save-temps=obj)
    endif()
  elseif(METRIKOS_BACKEND STREQUAL "hip")
    target_compile_options(${name} PRIVATE -xc++)
  endif()
  if(arg_HIGHWAY)
    target_link_libraries(${name} PRIVATE metrikos::hwy)
    if(METRIKOS_DEV)
      set(vectors -HWY_AVX2-HWY_NEON)
    elseif(NOT METRIKOS_GPU) # a GPU build never calls the vector loops
      set(vectors -HWY_AVX3-HWY_AVX2-HWY_NEON)
    endif()
    # All but these. It is a subtraction because Kokkos's compiler launcher evaluates its arguments in a shell.
    target_compile_definitions(${name} PRIVATE HWY_DISABLED_TARGETS=-1${vectors}-HWY_SCALAR-HWY_EMU128)
  endif()
endfunction()

# Installs these targets with the part that METRIKOS_PART names, if it is set.
function(metrikos_export)
  if(METRIKOS_PART AND NOT SKBUILD)
    install(TARGETS ${ARGN} EXPORT ${METRIKOS_PART}-targets)
  endif()
endfunction()

function(metrikos_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;WITH")
  add_library(metrikos_${name} STATIC ${arg_SOURCES})
  metrikos_target(metrikos_${name} ${arg_WITH})
  metrikos_export(metrikos_${name})
endfunction()

# metrikos_family(NAME SOURCES FILE... [CPU FILE...] DEVICE FILE...): the part of a family of metrics that includes
# Kokkos. Its other part is NAME_loops. A GPU build leaves out the CPU's back end. A host runs the device's only to
# check it, so there it is optimised less.
function(metrikos_family name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;CPU;DEVICE")
  set(on_gpu ${arg_SOURCES} ${arg_DEVICE})
  list(TRANSFORM on_gpu PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  set_property(GLOBAL PROPERTY METRIKOS_${name}_GPU_SOURCES ${on_gpu}) # for the model of a GPU
  if(METRIKOS_GPU)
    set(sources ${on_gpu})
  else()
    add_library(metrikos_${name}_device OBJECT ${arg_DEVICE})
    metrikos_target(metrikos_${name}_device KOKKOS COLD UNITY)
    set(sources ${arg_SOURCES} ${arg_CPU} $<TARGET_OBJECTS:metrikos_${name}_device>)
  endif()
  metrikos_library(${name} SOURCES ${sources} WITH KOKKOS UNITY metrikos_${name}_loops metrikos_launch)
endfunction()

# Writes metrikos/FOLDER/all-inl.hpp, which includes every header of that folder. A new file there needs no list.
function(metrikos_include_all folder)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/src"
       "${PROJECT_SOURCE_DIR}/src/metrikos/${folder}/*.hpp")
  list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
  list(JOIN headers "" lines)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/include/metrikos/${folder}/all-inl.hpp" CONTENT "${lines}")
endfunction()

if(METRIKOS_KEEP_GPU_CODE)
  message(STATUS "GPU code is kept in ${PROJECT_BINARY_DIR}: CUDA's .ptx and .cubin under gpu-code, HIP's .s beside each object")
endif()
