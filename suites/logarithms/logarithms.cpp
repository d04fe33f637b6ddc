// Which logarithm should a kernel call?
#include <numeric>

#include "all_cores.hpp"
#include "distributions/data.hpp"
#include "distributions/reference.hpp"
#include "logarithms/accuracy.hpp"
#include "metrikos/bench.hpp"
#include "metrikos/core/runtime.hpp"

namespace metrikos::suites::of_logarithms {
namespace {

using namespace bench;

struct Candidate {
  Library library;
  const char *variant, *implementation;
};

constexpr std::array<Candidate, 5> candidates = {{{Library::libm, "libm", on_gpu ? "Device library" : "libm"},
                                                  {Library::intrinsic, "intrinsic", "GPU intrinsic"},
                                                  {Library::sleef, "sleef", "SLEEF, 1 ULP"},
                                                  {Library::highway, "highway", "Highway"},
                                                  {Library::ours, "tuned", "Metrikos"}}};

/// Calls `make_case` for each wanted library that has this logarithm here.
template <class Real, class MakeCase>
void add_cases(const Harness& harness, Group& group, int base, const MakeCase& make_case) {
  for (const Candidate& candidate : candidates) {
    const LogKernels<Real> kernels = log_kernels<Real>(candidate.library, base);
    if (kernels.apply && harness.wants(candidate.variant)) {
      Case& added = group.cases.emplace_back(make_case(candidate, kernels));
      added.role = candidate.library == Library::libm   ? Role::baseline
                   : candidate.library == Library::ours ? Role::ours
                                                        : Role::peer;
    } else if (!kernels.apply && candidate.library != Library::intrinsic && !on_gpu) {
      group.cases.push_back(absent_case(candidate.variant, candidate.implementation,
                                        "not in this build, or not for this instruction set"));
    }
  }
}

std::string function_name(int base) { return base == 0 ? "log" : "log" + std::to_string(base); }

template <class Real>
void measure_throughput(Harness& harness, int base) {
  constexpr int repeats = 256;
  const ExecutionSpace space;
  const Random random(harness.seed());
  std::vector<Real> arguments(on_gpu ? Index{1} << 20 : Index{1024} * runtime_info().threads);
  Group group{function_name(base), function_name(base), "in cache", precision_of<Real>,
              static_cast<Index>(arguments.size()) * world().size()};
  for (Index i = 0; i < static_cast<Index>(arguments.size()); ++i) {
    arguments[i] = static_cast<Real>(std::exp(40 * random.uniform(i) - 20));
    group.reference.push_back(static_cast<double>(true_log<long double>(arguments[i], base)));
  }
  group.items = static_cast<double>(group.n) * repeats;
  group.smallest = 1;
  const View<Real> x = upload(space, "arguments", arguments);
  add_cases<Real>(harness, group, base, [&](const Candidate& candidate, const LogKernels<Real>& kernels) {
    const View<Real> y("metrikos::logarithms", arguments.size());
    Accuracy<Real> accuracy(kernels, base);
    sizeof(Real) == 4 && harness.flag("every_f32") ? accuracy.sweep() : accuracy.sample(harness.seed());
    Case timed =
        kernel_case(candidate.variant, candidate.implementation, 16 * std::numeric_limits<Real>::epsilon(), y,
                    [=] { kernels.apply(x, y, repeats); });
    timed.details = accuracy.details();
    return timed;
  });
  harness.measure(group);
}

template <class Real>
void measure_entropy(Harness& harness, const DistributionData<Real>& data, int base, double sum,
                     double reference) {
  Group group{"entropy", "Entropy", "by " + function_name(base)};
  data.describe(group, 1, data.inputs.shape);
  group.reference = {reference};
  add_cases<Real>(harness, group, base, [&](const Candidate& candidate, const LogKernels<Real>& kernels) {
    return scalar_case(candidate.variant, candidate.implementation, sizeof(Real) == 4 ? 1e-5 : 1e-10,
                       [&data, kernels, base, sum](Phases& phases) {
                         const auto own = kernels.sum_x_log_x(data.p);
                         const Timed timed(phases.communication);
                         return std::log(sum) - world().all_merge(own) * (base == 0 ? 1 : std::log(base)) / sum;
                       });
  });
  add_read_ceiling(group, as_words(data.p), {});
  harness.measure(group);
}

template <class Real>
void measure_all(Harness& harness, const std::vector<int>& bases) {
  for (const int base : bases) measure_throughput<Real>(harness, base);
  for (const Index wanted : harness.counts("sizes")) {
    const Index size = ceil_div(wanted, log_granule) * log_granule;
    const DistributionData<Real> data(generated_arrays(harness, {size, harness.seed(), precision_of<Real>}, 1),
                                      world().share(size, log_granule));
    const Real* const p = data.parts[0].host();
    const double reference = Reference{distributions::Metric::entropy}(
        p, p, data.own.size(), 1, on_all_cores, [](long double sum) { return world().all_merge(sum); });
    const auto sum = static_cast<double>(world().all_merge(std::accumulate(p, p + data.own.size(), 0.0L)));
    for (const int base : bases) measure_entropy(harness, data, base, sum, reference);
  }
}

std::vector<int> chosen_bases(const Settings& settings) {
  std::vector<int> bases;
  for (const std::string& name : settings.texts("functions")) {
    bases.push_back(name == "log2" ? 2 : name == "log10" ? 10 : 0);
    if (name != function_name(bases.back()))
      throw InputError("logarithms.functions takes log, log2 and log10, not '" + name + "'");
  }
  return bases;
}

Needs check(const Settings& settings) {
  chosen_bases(settings);
  Needs needs;
  for (const Precision precision : settings.precisions()) {
    for (const Index size : settings.counts("sizes")) needs.then(array_needs(settings, size, precision, 1));
  }
  return needs;
}

void run(Harness& harness) {
  const std::vector<int> bases = chosen_bases(harness);
  harness.note(
      "In cache, a call takes each logarithm 256 times. ULP errors are over normal arguments; Near 1 is the "
      "largest absolute error within 1/16 of 1.");
  for (const Precision precision : harness.precisions()) {
    with_real(precision, [&](auto real) { measure_all<decltype(real)>(harness, bases); });
  }
}

const Registration registration({"logarithms",
                                 "the speed and error of each library's logarithm",
                                 {"libm", "intrinsic", "sleef", "highway", "tuned", "ceiling"},
                                 R"(functions = ["log", "log2", "log10"]
precisions = ["f32", "f64"]
sizes = [10_000_000]  # for the entropy that is computed with each
every_f32 = false     # measure errors on all 2^31 positive floats, not on a sample
)",
                                 run,
                                 "libm",
                                 "logs",
                                 false,
                                 check});

}  // namespace
}  // namespace metrikos::suites::of_logarithms
