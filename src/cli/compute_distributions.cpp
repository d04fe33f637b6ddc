// `compute` for distributions: opens the inputs, and writes what the stream gives.
#include <fmt/format.h>

#include "cli/compute.hpp"
#include "cli/each.hpp"
#include "cli/progress.hpp"
#include "cli/resumed_array.hpp"
#include "metrikos/distributed/stream.hpp"
#include "metrikos/io/inputs.hpp"
#include "metrikos/io/labels.hpp"

namespace metrikos::cli {
namespace {

/// With `files`, it takes the values of each in turn, and they get a first axis.
class OutputWriter : public ValueWriter {
 public:
  OutputWriter(Output& output, bool of_pairs, std::vector<std::string> files)
      : output_(output), labels_{{}, {}, of_pairs}, files_(std::move(files)) {}

  void begin_job(Index job) { job_ = job; }

  void start(const Shape& shape) override {
    if (!array_) {
      first_job_ = job_;
      shape_ = shape;
      const Shape whole = files_.empty() ? shape : with_files(shape);
      array_ = std::make_unique<ResumedArray<double>>(output_, whole, labels_);
    } else if (shape != shape_) {
      throw InputError(
          fmt::format("with --each, all values must have one shape, but that of {} is {}, and that of {} is {}",
                      files_[first_job_], describe(shape_), files_[job_], describe(shape)));
    }
  }
  void write(Range range, const double* values) override {
    const Index before = job_ * element_count(shape_);
    array_->write({before + range.begin, before + range.end}, values);
  }
  void report_progress(double fraction) override {
    progress_.update((static_cast<double>(job_) + fraction) / greater(static_cast<double>(files_.size()), 1.0));
  }
  std::optional<Index> values_before() const override {
    if (output_.checkpoint() == nullptr) return std::nullopt;
    const Index each = element_count(shape_);
    return std::clamp<Index>(array_->values_before() - job_ * each, 0, each);
  }
  void close() { array_->close(); }

 private:
  /// Text and CSV have a line for each file, which starts with its name.
  Shape with_files(Shape shape) {
    if (output_.kind() == Output::Kind::text || output_.kind() == Output::Kind::csv) {
      for (const std::string& file : files_) labels_.rows.push_back(file_cell(file, output_.kind()));
      for (Index k = 0; k < element_count(shape); ++k)
        labels_.columns.push_back(shape.empty() ? output_.metric() : std::to_string(k));
      shape = {element_count(shape)};
    }
    shape.insert(shape.begin(), static_cast<Index>(files_.size()));
    return shape;
  }

  Output& output_;
  ArrayOutput<double>::Labels labels_;
  std::vector<std::string> files_;
  Index job_ = 0, first_job_ = 0;
  Shape shape_;  ///< of one job's values
  std::unique_ptr<ResumedArray<double>> array_;
  Progress progress_{"computing"};
};

distributions::Plan plan_of(const std::string& metric, const ComputeArguments::Distributions& flags,
                            bool is_information) {
  const distributions::Options options{
      is_information ? distributions::Metric::kl : distributions::find_metric(metric).id,
      flags.base,
      flags.alpha,
      !flags.as_given,
      distributions::parse_hellinger_convention(flags.convention),
      flags.empty == "nan",
      flags.logs,
      distributions::parse_nan_policy(flags.nan, "--nan")};
  return is_information ? information_plan(options) : make_plan(options);
}

void compute_labels(const std::string& metric, const distributions::Plan& plan, const InputSpecs& inputs,
                    Output& output, OutputWriter& out) {
  if (metric != "entropy" && metric != "mutual-information")
    throw InputError("--labels is for entropy and mutual-information, not for " + metric);
  if (static_cast<int>(inputs.size()) != plan.inputs)
    throw InputError(metric + " --labels takes " +
                     (plan.inputs == 1 ? "one input" : "two inputs, each one column"));
  std::vector<std::unique_ptr<io::Array>> arrays;
  std::vector<std::shared_ptr<io::LabelSet>> sets;
  std::vector<distributed::LabelReader> columns;
  for (io::InputSpec input : inputs) {
    const Timed timed(output.seconds.read);
    input.text.labels = sets.emplace_back(std::make_shared<io::LabelSet>(input.text.missing));
    // To leave out an empty row would shift the later ones against the other column.
    input.text.empty_rows_are_gaps = true;
    columns.push_back({arrays.emplace_back(io::open_input(input, 1)).get(), &sets.back()->texts()});
  }
  const Stopwatch counting;
  Workspace workspace;
  double reading = 0;
  const double value =
      distributed::of_labels(world(), {ExecutionSpace(), workspace},
                             {plan,
                              {arrays[0]->name, arrays.back()->name},
                              "--nan omit leaves its row out, and --missing none keeps text such as NA"},
                             columns, reading);
  output.seconds.read += reading;
  output.seconds.compute += counting.seconds() - reading;
  out.start({});
  out.write({0, world().is_root() ? 1 : 0}, &value);
}

void compute_one(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output,
                 OutputWriter& out) {
  const ComputeArguments::Distributions& flags = arguments.distributions;
  const bool is_information = arguments.metric == "mutual-information";
  const distributions::Plan plan = plan_of(arguments.metric, flags, is_information);
  if (is_information && (flags.axis || flags.pairwise))
    throw InputError("mutual-information is of one whole table, and takes no --axis or --pairwise");
  if (!flags.empty.empty() && !flags.axis && !flags.pairwise)
    throw InputError("--empty requires --axis or --pairwise");
  if (arguments.strings.top_k && !flags.pairwise)
    throw InputError("--top-k of distributions requires --pairwise");
  if (flags.labels) return compute_labels(arguments.metric, plan, inputs, output, out);
  if (const int needed = is_information ? 1 : plan.inputs;
      !flags.pairwise && static_cast<int>(inputs.size()) != needed)
    throw InputError(arguments.metric + (needed == 1 ? " takes one input" : " takes two inputs, p and q"));

  std::vector<std::unique_ptr<io::Array>> arrays;
  std::optional<Precision> precision = arguments.precision;
  for (io::InputSpec input : inputs) {
    const Timed timed(output.seconds.read);
    input.text.takes_minus_infinity = plan.logs;
    const io::Array& array =
        *arrays.emplace_back(io::open_input(input, flags.axis || flags.pairwise || is_information ? 0 : 1));
    if (array.sparsity() ||
        (precision == Precision::f32 && array.precision == Precision::f64 && !io::fits_f32(array, plan.logs)))
      precision = Precision::f64;
  }
  DistributionStream stream(world(), ExecutionSpace(), plan, *arrays[0], *arrays.back(), precision,
                            "--empty nan");
  const std::optional<Index> top_k = arguments.strings.top_k;
  is_information   ? stream.mutual_information(out)
  : top_k          ? stream.nearest(*top_k, out)
  : flags.pairwise ? stream.pairwise(out)
  : flags.axis     ? stream.along(*flags.axis, out)
                   : stream.whole(out);
  output.seconds.read += stream.read_seconds;
  output.seconds.compute += stream.compute_seconds;
}

}  // namespace

void compute_distributions(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output) {
  const bool of_pairs = arguments.strings.top_k.has_value();
  if (arguments.each && of_pairs)
    throw InputError("--each does not go with --top-k, whose value is a list of pairs");
  const std::vector<std::string> files = arguments.each ? inputs[0].files : std::vector<std::string>();
  OutputWriter out(output, of_pairs, files);
  if (!arguments.each) {
    compute_one(arguments, inputs, output, out);
    return out.close();
  }
  DryRun::for_each(world(), static_cast<Index>(files.size()), [&](Index job) {
    out.begin_job(job);
    InputSpecs own;
    for (const io::InputSpec& input : inputs) own.push_back(input_of_job(input, job));
    compute_one(arguments, own, output, out);
  });
  out.close();
  write_file_names(files, output);
}

}  // namespace metrikos::cli
