// `compute` for distributions: opens the inputs, and writes what the stream gives.
#include "cli/array_output.hpp"
#include "cli/compute.hpp"
#include "cli/progress.hpp"
#include "metrikos/distributed/stream.hpp"
#include "metrikos/io/inputs.hpp"

namespace metrikos::cli {
namespace {

class OutputWriter : public ValueWriter {
 public:
  OutputWriter(Output& output, bool of_pairs) : output_(output), labels_{{}, {}, of_pairs} {}

  void start(const Shape& shape) override {
    array_ = std::make_unique<ArrayOutput<double>>(output_, shape, labels_);
  }
  void write(Range range, const double* values) override { array_->write(range, values); }
  void report_progress(double fraction) override { progress_.update(fraction); }

 private:
  Output& output_;
  ArrayOutput<double>::Labels labels_;
  std::unique_ptr<ArrayOutput<double>> array_;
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

}  // namespace

void compute_distributions(const ComputeArguments& arguments, const InputSpecs& inputs, Output& output) {
  const ComputeArguments::Distributions& flags = arguments.distributions;
  const bool is_information = arguments.metric == "mutual-information";
  const distributions::Plan plan = plan_of(arguments.metric, flags, is_information);
  if (is_information && (flags.axis || flags.pairwise))
    throw InputError("mutual-information is of one whole table, and takes no --axis or --pairwise");
  if (!flags.empty.empty() && !flags.axis && !flags.pairwise)
    throw InputError("--empty requires --axis or --pairwise");
  if (arguments.strings.top_k && !flags.pairwise)
    throw InputError("--top-k of distributions requires --pairwise");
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
  OutputWriter out(output, top_k.has_value());
  is_information   ? stream.mutual_information(out)
  : top_k          ? stream.nearest(*top_k, out)
  : flags.pairwise ? stream.pairwise(out)
  : flags.axis     ? stream.along(*flags.axis, out)
                   : stream.whole(out);
  output.seconds.read += stream.read_seconds;
  output.seconds.compute += stream.compute_seconds;
}

}  // namespace metrikos::cli
