#include <fmt/format.h>

#include "cli/commands.hpp"
#include "metrikos/advise/advice.hpp"
#include "metrikos/advise/readers.hpp"
#include "metrikos/distributed/placement.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/os/pending_file.hpp"
#include "metrikos/os/process.hpp"

namespace metrikos::cli {
namespace {

using namespace metrikos::advise;

/// From the launcher's environment, since only the profiled program may start MPI.
int own_rank() {
  for (const char* name :
       {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "FLUX_TASK_RANK", "SLURM_PROCID"}) {
    if (const char* const rank = std::getenv(name); rank != nullptr) return std::atoi(rank);
  }
  return 0;
}

/// Looks for a CUDA fat binary. The section's name is split so that this program does not contain it.
bool runs_on_gpu(const std::string& program) {
  return std::filesystem::exists("/dev/nvidiactl") &&
         os::contents_of(program).find(std::string(".nv_") + "fatbin" + '\0') != std::string::npos;
}

}  // namespace

int advise(AdviseArguments arguments) {
  os::Command& program = arguments.program;
  if (program.empty() == arguments.report.empty())
    throw InputError(
        "advise takes either -- PROGRAM [ARGS] or a report from Nsight Compute (.ncu-rep or .ncu-repz)");
  const std::string path = program.empty() ? arguments.report : os::find_program(program[0]);
  if (path.empty() && contains(program[0], "/")) throw InputError(program[0] + " is not an executable file");
  if (path.empty())
    throw InputError(fmt::format("there is no program {0}; one in this folder is written ./{0}", program[0]));
  distributed::unbind_thread();
  if (own_rank() != arguments.rank) {
    if (!distributed::is_launched())
      throw InputError("--rank goes with a launcher: mpirun -n N metrikos advise --rank R -- PROGRAM");
    if (!program.empty()) os::exec(program);
    return 0;
  }
  std::optional<os::PendingFile> json, html;
  if (!arguments.json.empty()) json.emplace(arguments.json, arguments.force, os::Command{path});
  if (!arguments.html.empty()) html.emplace(arguments.html, arguments.force, os::Command{path});
  const bool gpu = !program.empty() && (arguments.on.empty() ? runs_on_gpu(path) : arguments.on == "gpu");
  std::vector<Advice> all;
  for (const Profile& profile : program.empty() ? read_ncu_report(path)
                                : gpu           ? profile_on_gpu(program)
                                      : profile_on_cpu(program, 1e6 * arguments.recording_megabytes)) {
    all.push_back(advice_for(profile));
  }
  fmt::print("{}", as_text(all));
  for (auto [file, render] : {std::pair(&json, &as_json), std::pair(&html, &as_html)}) {
    if (!*file) continue;
    (*file)->append(render(all));
    (*file)->commit();
  }
  return 0;
}

}  // namespace metrikos::cli
