// Many distributions at once: the rows or columns of a matrix.
#include <fmt/format.h>

#include "all_cores.hpp"
#include "distributions/data.hpp"
#include "distributions/digest.hpp"
#include "distributions/settings.hpp"
#include "distributions/twins.hpp"
#include "metrikos/bench/ceiling.hpp"

namespace metrikos::suites::of_axes {
namespace {

using namespace bench;
using namespace distributions;

/// Each rank takes a share of the slices.
template <class Real>
void measure(Harness& harness, const Arrays& arrays, const Shape& shape, std::size_t axis) {
  const ExecutionSpace space;
  const Index length = shape[axis];
  const Range own = world().share(shape[1 - axis]);
  const DistributionData<Real> data(arrays, {own.begin * length, own.end * length});
  Inputs part{shape};
  part.axis = axis;
  part.shape[1 - axis] = own.size();
  const Staged<double> values("values", own.size());
  const auto sums = allocate<divergences::Sums>("sums", wants_twins(harness) ? own.size() : 0);
  Workspace workspace;
  for (const ChosenMetric& metric : chosen_metrics(harness)) {
    const int count = metric.info.inputs;
    const View<const Real> q = count == 2 ? data.q : data.p;
    Group group{metric.info.name, metric.info.title, fmt::format("{}x{} axis {}", shape[0], shape[1], axis)};
    PeerInputs inputs = data.describe(group, count, shape);
    inputs.parameters = {{"axis", {static_cast<double>(axis)}}};
    if (metric.info.takes_alpha) inputs.parameters["alpha"] = {harness.number("alpha")};
    on_all_cores(own.size(), [&](Index i) {
      const Index first = axis == 0 ? i : i * length;
      values.host()[i] = metric.reference(data.parts[0].host() + first, data.parts[count - 1].host() + first,
                                          length, axis == 0 ? own.size() : 1);
    });
    group.reference = digest(values.host(), own.size());
    group.smallest = 1e-4;
    add_tuned(harness, group, digest_case("tuned", tuned_name(), contract<Real>, values, [&] {
                compute_along({space, workspace}, metric.plan, packed_array(data.p.data(), part.shape),
                              packed_array(q.data(), part.shape), part, values.device());
              }));
    if (const auto formula = divergences::formula_of(metric.reference)) {
      add_twins(harness, group, [&](Twin twin, const Tuning& tuning) {
        const divergences::Job<Real> job{data.p.data(),
                                         q.data(),
                                         *formula,
                                         tuning,
                                         length,
                                         own.size(),
                                         axis == 0 && own.size() > 1,
                                         1,
                                         sums.data(),
                                         values.device().data()};
        Case timed = digest_case("", "", loose<Real>, values, [=] { divergences::along(twin, job); });
        timed.poison = [&] {
          poison(values.device());
          poison(View<double>(reinterpret_cast<double*>(sums.data()), 3 * sums.size()));
        };
        timed.absent = divergences::why_unfit(*formula, length);
        return timed;
      });
    }
    harness.add_peer(group, {"python", python_name, contract<Real>}, inputs);
    if (in_scipy(group.metric))
      harness.add_peer(group, {"scipy", "SciPy", loose<Real>, Role::baseline}, inputs);
    add_read_ceiling(group, as_words(data.p), count == 2 ? as_words(q) : Words());
    harness.measure(group);
  }
}

Needs check(const Settings& settings) {
  check_tuning(settings);
  const int inputs = inputs_needed(chosen_metrics(settings));
  Needs needs;
  for (const Precision precision : settings.precisions()) {
    for (const Index size : settings.counts("sizes")) {
      Index slices = 0;
      for (const Index rows : settings.counts("rows")) {
        if (rows > size) throw InputError(fmt::format("axes.rows is {}, above the size {}", rows, size));
        slices = greater(slices, greater(rows, size / rows));
      }
      Needs workload = array_needs(settings, size, precision, inputs);
      const double values = bytes_of(slices, Precision::f64);
      const double sums = wants_twins(settings) ? 3 * values : 0;
      workload.split_memory += 2 * values + sums;
      workload.device_memory += values + sums;
      workload.root_memory = 2 * values;  // digest() gathers them
      needs.then(workload);
    }
  }
  return needs;
}

void run(Harness& harness) {
  for (const Precision precision : harness.precisions()) {
    for (const Index size : harness.counts("sizes")) {
      const Arrays arrays =
          generated_arrays(harness, {size, harness.seed(), precision}, inputs_needed(chosen_metrics(harness)));
      for (const Index rows : harness.counts("rows")) {
        for (const std::size_t axis : {0, 1}) {
          with_real(precision, [&](auto real) {
            measure<decltype(real)>(harness, arrays, {rows, size / rows}, axis);
          });
        }
      }
    }
  }
}

const Registration registration({"axes",
                                 "the same metrics along each axis of a matrix",
                                 {"tuned", "portable", "native", "python", "scipy", "ceiling"},
                                 std::string(R"(metrics = ["entropy", "kl"]
sizes = [10_000_000]
rows = [1_000_000, 10]
precisions = ["f64"]
alpha = 0.3
)") + tuning_keys,
                                 run,
                                 "SciPy",
                                 "",
                                 false,
                                 check});

}  // namespace
}  // namespace metrikos::suites::of_axes
