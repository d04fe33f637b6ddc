// How this program was built. CMake writes the definitions.
#pragma once

namespace metrikos::bench::build {

extern const char *const version, *const commit, *const compiler, *const flags;

/// JSON, which the built-in suites set: their lines of source, by suite, variant and back end.
inline const char* source_lines = "{}";

}  // namespace metrikos::bench::build
