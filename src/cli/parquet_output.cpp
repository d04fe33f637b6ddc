#include "cli/parquet_output.hpp"

#include "metrikos/core/dry_run.hpp"
#include "metrikos/os/pending_file.hpp"
#include "metrikos/os/python.hpp"

namespace metrikos::cli {

ParquetOutput::ParquetOutput(std::string shown_as, std::string score)
    : shown_as_(std::move(shown_as)), score_(std::move(score)) {
  const Timed timed(starting_seconds_);
  run_exporter({});
}

void ParquetOutput::put_list(const std::string& column, const io::StringList& list) const {
  const auto put = [&](const std::string& file, const std::vector<std::string>& strings) {
    std::string joined;
    for (const std::string& text : strings) (joined += text) += '\xFF';  // a byte that UTF-8 never holds
    if (!strings.empty()) os::replace_file(folder_ / file, joined);
  };
  put(column + ".text", list.text);
  put(column + (list.ids_are_text ? "_id.text" : "_id.bare"), list.ids);
}

void ParquetOutput::write(const std::string& path) const {
  run_exporter({"--score=" + score_, "--", folder(), path});
}

double ParquetOutput::forecast(const std::string& path, double scale) const {
  const Stopwatch watch;
  run_exporter({"--sample", "--score=" + score_, "--", folder(), path});
  const double share = std::stod(os::contents_of(folder_ / "share"));
  scale /= share;
  // The exporter's start varies by more than a few rows take, and that must not be scaled up.
  constexpr double most_seconds_a_byte = 2e-8;
  DryRun& job = *DryRun::current();
  job.skipped_seconds += (scale - 1) * std::clamp(watch.seconds() - starting_seconds_, 0.0,
                                                  most_seconds_a_byte * share * job.output_bytes);
  const auto size = static_cast<double>(std::filesystem::file_size(path));
  constexpr double schema_bytes = 1500;
  return size + (scale - 1) * greater(size - schema_bytes, 0.0);
}

void ParquetOutput::run_exporter(std::vector<std::string> words) const {
  words.insert(words.begin(), {"--purpose=export", "--shown-as=" + shown_as_});
  os::run_python("metrikos.importers", words, "writing " + shown_as_);
}

}  // namespace metrikos::cli
