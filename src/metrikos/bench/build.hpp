// How this program was built. CMake writes the definitions.
#pragma once

namespace metrikos::bench::build {

extern const char *const version, *const commit, *const compiler, *const flags;

}
