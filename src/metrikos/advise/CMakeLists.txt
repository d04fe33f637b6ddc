find_package(Threads REQUIRED)
metrikos_library(advise
  SOURCES advice.cpp labels.cpp profile.cpp readers.cpp render.cpp
          cpu/accesses.cpp cpu/costs.cpp cpu/disassembly.cpp cpu/emulator.cpp cpu/instruction_rules.cpp
          cpu/iteration.cpp cpu/memory_costs.cpp cpu/memory_model.cpp cpu/memory_rules.cpp cpu/perf_reader.cpp
          cpu/recorder.cpp cpu/rules.cpp cpu/sharing.cpp cpu/walks.cpp cpu/x86.cpp
          gpu/ncu_reader.cpp gpu/rules.cpp gpu/sass.cpp
  WITH COLD UNITY metrikos_io metrikos_io_json metrikos::json Threads::Threads ${CMAKE_DL_LIBS})

if(NOT METRIKOS_SANITIZE) # a program without the sanitizers could not load it
  add_library(metrikos_labels MODULE labels_tool.cpp)
  metrikos_target(metrikos_labels COLD)
  set_target_properties(metrikos_labels PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  add_dependencies(metrikos_advise metrikos_labels)
  if(SKBUILD)
    install(TARGETS metrikos_labels DESTINATION metrikos/lib)
  else()
    install(TARGETS metrikos_labels DESTINATION lib)
  endif()
endif()
