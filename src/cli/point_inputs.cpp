#include "cli/point_inputs.hpp"

#include <fmt/format.h>

#include <utility>

#include "cli/each.hpp"
#include "metrikos/core/log.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/io/columns.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/where.hpp"

namespace metrikos::cli {
namespace {

void check_counts(const ComputeArguments::Points& options, std::size_t data) {
  const std::size_t randoms = options.randoms.size();
  if (randoms > data)
    throw InputError(fmt::format("give --randoms at most once for each input: {}, not {}", data, randoms));
  if (!options.weights.empty() && options.weights.size() != data) {
    throw InputError(fmt::format("give --weights once for each input: {}, not {}{}", data,
                                 options.weights.size(),
                                 randoms == 0 ? "" : "; the randoms take --random-weights"));
  }
  if (!options.random_weights.empty() && options.random_weights.size() != randoms) {
    throw InputError(fmt::format("give --random-weights once for each --randoms: {}, not {}", randoms,
                                 options.random_weights.size()));
  }
  if (!options.regions.empty() && options.regions.size() != data + randoms) {
    throw InputError(data == 1
                         ? "give --regions twice: for the data, and then for the randoms"
                         : fmt::format("give --regions {} times: for each input, and then for each --randoms",
                                       data + randoms));
  }
}

void check_each(const std::vector<PointInput>& sets, std::size_t data) {
  const io::InputSpec& first = sets[0].points;
  for (std::size_t k = 0; k < data; ++k) {
    if (sets[k].weights) check_partner(first, *sets[k].weights, "--weights");
    if (sets[k].regions) check_partner(first, *sets[k].regions, "--regions");
  }
  for (std::size_t k = data; k < sets.size(); ++k) {
    if (first.files.size() > 1 && sets[k].points.files == first.files)
      throw InputError("with --each, all jobs share the randoms, but --randoms names the jobs' own files");
  }
}

PointInput set_of_job(PointInput set, Index job) {
  set.points = input_of_job(set.points, job);
  if (set.weights) set.weights = input_of_job(*set.weights, job);
  if (set.regions) set.regions = input_of_job(*set.regions, job);
  return set;
}

}  // namespace

PointInputs::PointInputs(const ComputeArguments& arguments, const InputSpecs& data)
    : arguments_(arguments), data_(data.size()) {
  const ComputeArguments::Points& options = arguments.points;
  check_counts(options, data_);
  const auto resolve = [&](const std::string& text) { return io::resolve_input(text, arguments.text); };
  for (const io::InputSpec& spec : data) sets_.push_back({spec});
  for (const std::string& text : options.randoms) sets_.push_back({resolve(text)});
  for (std::size_t k = 0; k < options.weights.size(); ++k) sets_[k].weights = resolve(options.weights[k]);
  for (std::size_t k = 0; k < options.random_weights.size(); ++k)
    sets_[data_ + k].weights = resolve(options.random_weights[k]);
  for (std::size_t k = 0; k < options.regions.size(); ++k) sets_[k].regions = resolve(options.regions[k]);
  if (options.randoms.size() == 2 && options.randoms[0] == options.randoms[1])
    distributed::note("both --randoms are the same, so R1R2 pairs each with itself; give it once to share it");
  if (arguments.each) check_each(sets_, data_);
}

InputSpecs PointInputs::specs() const {
  InputSpecs all;
  for (const PointInput& set : sets_) {
    all.push_back(set.points);
    if (set.weights) all.push_back(*set.weights);
    if (set.regions) all.push_back(*set.regions);
  }
  if (!arguments_.points.rr.empty()) all.push_back({{arguments_.points.rr}, ""});
  return all;
}

std::shared_ptr<PointInputs::Files> PointInputs::make_files() {
  return {new Files(sets_.size()), [this](Files* files) {
            for (const auto& file : *files) read_seconds += file ? file->read_seconds : 0;
            delete files;
          }};
}

std::vector<const points::PointReader*> PointInputs::open(Index job, const Communicator& ranks, Files& files) {
  const Timed timed(read_seconds);
  for (std::size_t k = 0; k < files.size(); ++k) {
    if (k < data_ && files[k]) read_seconds += std::exchange(files[k], nullptr)->read_seconds;
    if (!files[k])
      files[k] = open_set(arguments_.each && k < data_ ? set_of_job(sets_[k], job) : sets_[k], ranks);
  }
  std::string unit = length_unit_.value_or("");
  note(io::PointFile::reconcile(files, arguments_.points.sky, unit), ranks);
  if (!length_unit_) length_unit_ = unit;
  std::vector<const points::PointReader*> readers;
  for (const auto& file : files) readers.push_back(file.get());
  return readers;
}

std::unique_ptr<io::PointFile> PointInputs::open_set(const PointInput& set, const Communicator& ranks) {
  const ComputeArguments::Points& options = arguments_.points;
  const auto open_array = [&](const io::InputSpec& spec, int wanted) {
    std::unique_ptr<io::Array> array = io::open_array(spec, wanted, ranks);
    note(array->notes, ranks);
    return array;
  };
  const int columns = options.omega_m ? io::redshift_columns : options.sky ? io::sky_columns : 3;
  std::unique_ptr<io::Frames> frames = io::open_frames(set.points, ranks);
  if (frames) note(frames->notes, ranks);
  auto file = frames ? std::make_unique<io::PointFile>(std::move(frames), ranks)
                     : std::make_unique<io::PointFile>(open_array(set.points, columns), ranks);
  file->read_header(set.points);
  file->has_redshifts = options.omega_m.has_value();
  if (set.weights) file->add_weights(open_array(io::beside_rows_of(set.points, *set.weights), 1));
  if (set.regions) file->add_regions(open_array(io::beside_rows_of(set.points, *set.regions), 1));
  if (options.sample) file->most_kept = *options.sample;
  return file;
}

/// Prints each note once, since a table is often opened for two of its columns, and the randoms by every group.
void PointInputs::note(const std::vector<std::string>& notes, const Communicator& ranks) {
  constexpr std::size_t most = 50;
  for (const std::string& text : notes) {
    if (!noted_.insert(text).second || !ranks.is_root()) continue;
    if (noted_.size() <= most) log_line(text);
    if (noted_.size() == most + 1) log_line("further notes on the inputs are left out");
  }
}

}  // namespace metrikos::cli
