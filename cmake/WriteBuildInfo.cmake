# Run at every build. It writes OUT only when the commit or a setting has changed.
execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=* WORKING_DIRECTORY "${SOURCE}"
                OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT COMMIT)
  set(COMMIT unknown)
endif()
file(CONFIGURE OUTPUT "${OUT}" CONTENT [[
#include "metrikos/bench/build.hpp"
namespace metrikos::bench::build {
const char *const version = "@VERSION@", *const commit = "@COMMIT@", *const compiler = "@COMPILER@",
    *const flags = R"(@FLAGS@)";
}
]])
