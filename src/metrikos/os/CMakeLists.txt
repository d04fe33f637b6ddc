metrikos_library(os SOURCES cleanup.cpp pending_file.cpp process.cpp python.cpp stop_signals.cpp
                 WITH COLD UNITY metrikos_core)
target_link_libraries(metrikos_os PUBLIC -pthread)
# A source of its own, so that the rest does not depend on where Python is. A definition would lose its quotes in
# Kokkos's compiler launcher.
set(interpreter "${CMAKE_CURRENT_BINARY_DIR}/build_python.cpp")
file(CONFIGURE OUTPUT "${interpreter}" CONTENT [[
namespace metrikos::os {
extern const char* const build_python = R"(@Python_EXECUTABLE@)";
}
]])
target_sources(metrikos_os PRIVATE "${interpreter}")
set_source_files_properties("${interpreter}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
