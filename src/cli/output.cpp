#include "cli/output.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <filesystem>

#include "cli/forecast_output.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/formats/json.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/strings/fold.hpp"

namespace metrikos::cli {
namespace {

/// A shorter answer appears whole or not at all.
constexpr std::size_t most_buffered = std::size_t{16} << 20;

bool is_parquet(const std::string& path) {
  return strings::folded(std::filesystem::path(path).extension()) == ".parquet";
}

[[noreturn]] void refuse_parquet() {
  throw InputError(
      "only matches of strings, and their groups, can be written as Parquet; give --out FILE.h5 or --out "
      "FILE.csv");
}

Output::Kind kind_of(const ComputeArguments& arguments) {
  if (arguments.out.empty()) return arguments.json ? Output::Kind::json : Output::Kind::text;
  const std::string extension = strings::folded(std::filesystem::path(arguments.out).extension());
  if (extension == ".csv") return Output::Kind::csv;
  if (extension == ".h5" || extension == ".hdf5" || is_parquet(arguments.out)) return Output::Kind::hdf5;
  throw InputError(fmt::format("cannot tell the format of {}: --out takes FILE.h5, FILE.csv or FILE.parquet",
                               arguments.out));
}

}  // namespace

template <class T>
void append_number(std::string& text, T value) {
  std::array<char, 32> digits{};
  text += std::isnan(value)
              ? "nan"
              : std::string_view(digits.data(),
                                 fmt::format_to(digits.data(), FMT_COMPILE("{}"), value) - digits.data());
}

template void append_number(std::string&, float);
template void append_number(std::string&, double);
template void append_number(std::string&, Index);

Output::Output(const ComputeArguments& arguments, const std::vector<io::InputSpec>& inputs)
    : metric_(arguments.metric),
      path_(arguments.out),
      json_(arguments.json),
      force_(arguments.force),
      kind_(kind_of(arguments)),
      input_files_(io::files_of(inputs)) {
  using Temporary = os::PendingFile::Temporary;
  if (!arguments.checkpoint.empty()) job_ = std::make_unique<ResumableJob>(arguments, inputs);
  if (!path_.empty()) reserve_file(job_ ? Temporary::named : Temporary::unique);
  if (is_parquet(path_)) {
    if (arguments.metric == "pair-counts") refuse_parquet();
    world().on_root([&] {
      parquet_ = std::make_unique<ParquetOutput>(path_, arguments.strings.distance ? "distance" : "score");
    });
    unfinished_parquet_.emplace(world().broadcast(parquet_ ? parquet_->folder() : ""));
  }
  if (kind_ == Kind::json) buffer_ = "{" + io::dump_contents({{"metric", metric_}});
}

void Output::reserve_file(os::PendingFile::Temporary kind) {
  world().on_root([&] { file_.emplace(path_, force_, input_files_, kind); });
  temporary_ = world().broadcast(file_ ? file_->temporary() : "");
  unfinished_.emplace(kind == os::PendingFile::Temporary::lasting ? "" : temporary_);
}

void Output::use_lasting_file() {
  if (is_parquet(path_)) refuse_parquet();
  reserve_file(os::PendingFile::Temporary::lasting);
  opening_ = io::Hdf5Writer::Opening::lasting;
}

void Output::keep_lasting_file() {
  if (file_) file_->keep();
  opening_ = io::Hdf5Writer::Opening::again;
}

void Output::check_terminal_limit(double count) const {
  // Under mpirun standard output is a terminal even when it is sent to a file.
  const bool terminal = !file_ && isatty(STDOUT_FILENO) != 0 && !(json_ && distributed::is_launched());
  if (terminal && count > 10000) {
    throw InputError(
        "more than 10,000 values are too many for a terminal; give --out FILE.h5 or --out FILE.csv");
  }
}

void Output::expect(double count, int bytes_each) const {
  world().on_root([&] {
    check_terminal_limit(count);
    if (file_) file_->require_space(count * (kind_ == Kind::csv ? 2 * bytes_each : bytes_each));
  });
}

void Output::open_hdf5(bool shared) {
  const Timed timed(seconds.write);
  if (shared && is_parquet(path_)) refuse_parquet();
  if (shared && world().size() > 1) {
    writer_ = std::make_unique<io::Hdf5Writer>(temporary_, path_, true, opening_);
  } else {
    world().on_root([&] {
      writer_ = std::make_unique<io::Hdf5Writer>(parquet_ ? parquet_->hdf5_path() : temporary_,
                                                 parquet_ ? "a copy of " + path_ + " in TMPDIR" : path_, false,
                                                 opening_);
    });
  }
}

void Output::print(const std::string& own) {
  world().collect(std::vector<char>(own.begin(), own.end()), [&](const std::vector<char>& part) {
    print_from_root({part.data(), part.size()});
  });
}

void Output::begin_json_value() { print(world().is_root() ? "," + io::dump("value") + ":" : ""); }

void Output::print_from_root(std::string_view text) {
  buffer_ += text;
  DryRun::count_output(static_cast<double>(text.size()));
  if (buffer_.size() > most_buffered) flush();
}

void Output::flush() {
  if (file_) {
    file_->append(buffer_);
  } else if (DryRun::current() == nullptr &&
             std::fwrite(buffer_.data(), 1, buffer_.size(), stdout) < buffer_.size()) {
    throw InputError("cannot write to standard output");
  }
  buffer_.clear();
}

/// The sample is written where the answer would be, to take as long, but the file is never committed.
double Output::forecast_size(DryRun& job) {
  flush();
  const double sampled = job.output_bytes, whole = sampled + job.skipped_output;
  double bytes = whole;
  if (parquet_) {
    bytes = parquet_->forecast(temporary_, sampled > 0 ? whole / sampled : 1);
  } else if (kind_ == Kind::hdf5) {
    // An array has its full extent from the start. Only a list of matches grows, a chunk at a time.
    constexpr double chunk = io::Hdf5Writer::appended_chunk_rows * 3 * sizeof(double);
    bytes = static_cast<double>(std::filesystem::file_size(temporary_)) +
            chunk * (std::ceil(whole / chunk) - std::ceil(sampled / chunk));
  } else {
    const auto buffered = [](double printed) { return lesser<double>(printed, most_buffered); };
    job.skipped_memory += 1.5 * (buffered(whole) - buffered(sampled));  // it is copied as it grows
    constexpr double json_frame = 90;                                   // the metric's name and the times
    if (kind_ == Kind::json) bytes += json_frame;
  }
  if (file_) file_->require_space(bytes - sampled);
  return bytes;
}

void Output::finish() {
  const std::array<double, 3> times = {world().all_max(seconds.read), world().all_max(seconds.compute),
                                       world().all_max(seconds.write)};
  world().together([&] {
    if (!writer_) return;
    writer_->put_strings("metric", {}, {metric_});
    writer_->put("seconds/read", {}, &times[0]);
    writer_->put("seconds/compute", {}, &times[1]);
    writer_->put("seconds/write", {}, &times[2]);
    writer_->close();
  });
  if (DryRun* const job = DryRun::current()) {
    double bytes = 0;
    world().on_root([&] { bytes = forecast_size(*job); });
    return print_forecast(*job, metric_, bytes, json_);
  }
  job_ ? job_->finish([&] { commit(times); }) : commit(times);
}

void Output::commit(const std::array<double, 3>& times) {
  world().on_root([&] {
    flush();
    if (parquet_) parquet_->write(temporary_);
    if (file_) file_->commit();
    if (!json_) return;
    const auto brief = [](double time) { return io::json_number(static_cast<float>(time)); };
    const io::Json spent = {
        {"read", brief(times[0])}, {"compute", brief(times[1])}, {"write", brief(times[2])}};
    if (file_) {
      fmt::print("{}\n", io::dump({{"metric", metric_}, {"seconds", spent}}));
    } else {
      fmt::print(",{}}}\n", io::dump_contents({{"seconds", spent}}));
    }
  });
}

}  // namespace metrikos::cli
