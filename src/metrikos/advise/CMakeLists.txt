metrikos_library(advise
  SOURCES advice.cpp labels.cpp profile.cpp render.cpp gpu/ncu_reader.cpp gpu/rules.cpp gpu/sass.cpp
  WITH COLD UNITY metrikos_io metrikos_io_json metrikos::json Threads::Threads ${CMAKE_DL_LIBS})
if(cpu_advisor IN_LIST METRIKOS_PARTS)
  file(GLOB cpu_sources CONFIGURE_DEPENDS cpu/*.cpp)
  target_sources(metrikos_advise PRIVATE ${cpu_sources})
  target_link_libraries(metrikos_advise PUBLIC metrikos::zydis metrikos::zycore PRIVATE metrikos::dw metrikos::elf)
  target_compile_options(metrikos_advise PRIVATE $<$<NOT:$<CONFIG:Release>>:-O1>) # it times loops of its own
else()
  target_sources(metrikos_advise PRIVATE without_cpu.cpp)
endif()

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
