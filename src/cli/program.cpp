#include "cli/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>
#include <cstdio>

#include "metrikos/bench/config.hpp"
#include "metrikos/bench/context.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/core/log.hpp"
#include "metrikos/core/memory_limit.hpp"
#include "metrikos/core/runtime.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/hdf5.hpp"

namespace metrikos::cli {

int run_program(bool with_mpi, const std::function<int()>& body) {
  reserve_standard_streams();
  std::signal(SIGXFSZ, SIG_IGN);  // a write past a file-size limit then fails like one to a full disk
  std::optional<distributed::Session> session;
  int status = 2;
  try {
    if (with_mpi && distributed::is_launched()) io::prepare_hdf5();
    if (with_mpi) session.emplace();
    const int done = body();
    world().together([] {
      if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw InputError("cannot write to standard output");
    });
    status = done;
  } catch (const std::exception& error) {
    distributed::report_failure(message_of(error), status);
  }
  stop_runtime();
  return status;
}

void start_kokkos(const Arguments& arguments) {
  const distributed::Placement& place = distributed::placement();
  world().together([&] { start_runtime(place.default_threads(), place.local_rank, arguments.kokkos_flags); });
}

int run_benchmarks(const Arguments& arguments) {
  if (arguments.only_check) {
    bench::check(arguments.run);
    return 0;
  }
  start_kokkos(arguments);
  return bench::run(arguments.run);
}

int list_suites() {
  if (world().is_root()) fmt::print("{}", bench::default_config());
  return 0;
}

int describe_machine(const Arguments& arguments) {
  start_kokkos(arguments);
  io::Json context = bench::describe_context();
  context["isas"] = available_isas();
  for (const char* key : {"version", "commit", "compiler", "flags", "kokkos", "mpi", "hdf5", "backend", "cpu",
                          "gpu", "isa", "isas", "hosts", "ranks", "threads", "job_id", "warnings"}) {
    const io::Json& value = context[key];
    const std::string text = value.is_array()
                                 ? fmt::format("{}", fmt::join(value.get<std::vector<std::string>>(), ", "))
                             : value.is_string() ? value.get<std::string>()
                                                 : io::dump(value);
    if (world().is_root() && !text.empty()) fmt::print("{:<10}{}\n", key, text);
  }
  return 0;
}

}  // namespace metrikos::cli
