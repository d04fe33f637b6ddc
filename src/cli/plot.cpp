#include "cli/plot.hpp"

#include <filesystem>

#include "metrikos/distributed/world.hpp"
#include "metrikos/os/python.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::cli {
namespace {

void run_plotter(const std::vector<std::string>& words) {
  try {
    os::run_python("metrikos.tools.plot", words, "drawing");
  } catch (const InputError& error) {
    throw InputError(std::string("--plot failed: ") + error.what());
  }
}

}  // namespace

Plot::Plot(const ComputeArguments& arguments, const std::vector<io::InputSpec>& inputs) {
  const std::string& path = arguments.points.plot;
  if (path.empty()) return;
  format_ = strings::folded(std::filesystem::path(path).extension());
  if (format_ != ".png" && format_ != ".svg" && format_ != ".pdf")
    throw InputError("cannot tell the format of " + path + ": --plot takes FILE.png, FILE.svg or FILE.pdf");
  world().on_root([&] {
    file_.emplace(path, arguments.force, io::files_of(inputs));
    const Stopwatch watch;
    run_plotter({});
    if (DryRun* const job = DryRun::current())
      job->skipped_seconds += watch.seconds();  // drawing takes as long
  });
}

void Plot::draw(const Histograms& histograms) {
  if (format_.empty() || DryRun::current() != nullptr) return;
  world().on_root([&] {
    const os::TemporaryFolder folder;
    os::replace_file(folder / "result", "{" + json_members(histograms) + "}");
    run_plotter({folder / "result", histograms.results[0].plan.is_angular() ? "angles" : "distances",
                 format_.substr(1), file_->temporary()});
    file_->commit();
  });
}

}  // namespace metrikos::cli
