// One long distribution, or a pair.
#include "all_cores.hpp"
#include "distributions/data.hpp"
#include "distributions/libmvec.hpp"
#include "distributions/naive.hpp"
#include "distributions/settings.hpp"
#include "distributions/twins.hpp"
#include "metrikos/bench/ceiling.hpp"
#include "metrikos/bench/cold.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/distributed/distributions.hpp"

namespace metrikos::suites::of_distributions {
namespace {

using namespace bench;
using namespace distributions;

void quote_entropy_gpu(Harness& harness, const Group& group) {
  const bool kl = group.metric == "kl";
  if ((!kl && group.metric != "entropy") || group.n != 10'000'000 || group.precision != Precision::f64 ||
      !group.workload.empty())
    return;
  const auto is_peer = [](const Case& timed) {
    return (timed.role == Role::peer || timed.role == Role::baseline) && timed.variant != "python" &&
           timed.variant != "libmvec" && timed.absent.empty();
  };
  if (std::none_of(group.cases.begin(), group.cases.end(), is_peer)) return;
  harness.quote(group, "Futhark (OpenCL)", kl ? 19.61e-3 : 27.41e-3);
  harness.quote(group, "Python + Futhark", kl ? 94.07e-3 : 52.80e-3);
  harness.quote(group, "Python (SciPy)", kl ? 340.83e-3 : 233.45e-3);
  if (!kl) harness.quote(group, "J", 227.37e-3);
  harness.note(
      "Published: from the README of entropy-gpu 0.3.0. Its hardware is not stated. Its author later swapped"
      " the two Futhark figures. Its SciPy rows normalise and its Futhark rows do not.");
}

/// Floating-point operations per element. A multiply-add is two, and a division or a root one. Each series is
/// counted at its shortest length.
double count_operations(Formula formula, Precision precision) {
  const bool single = precision == Precision::f32;
  const double series = single ? 6 : 10, ratio = series + 7, exp2 = (single ? 10 : 20) + 6;
  const double log2 = current_isa() == Isa::avx512 ? (single ? 4 : 10) + 5 : series + 9;
  const Operations own = operations_of(formula);
  return own.arithmetic + own.logarithms * log2 + own.log_ratios * ratio + own.exponentials * exp2;
}

void add_peers(Harness& harness, Group& group, const PeerInputs& inputs, double strict, double tolerance) {
  const auto among = [&](std::initializer_list<const char*> names) {
    return std::find(names.begin(), names.end(), group.metric) != names.end();
  };
  harness.add_peer(group, {"python", python_name, strict}, inputs);
  if (!among({"entropy", "cross-entropy", "kl", "js", "hellinger", "alpha", "renyi"})) return;
  if (in_scipy(group.metric)) harness.add_peer(group, {"scipy", "SciPy", tolerance, Role::baseline}, inputs);
  harness.add_peer(group, {"numpy", "NumPy", tolerance}, inputs);
  harness.add_peer(group, {"numba", "Numba, parallel", tolerance}, inputs);
  if (among({"kl", "js"}))
    harness.add_peer(group, {"numkong", "NumKong", 0.1}, inputs);  // approximate by design
  if (!among({"entropy", "kl"})) return;
  harness.add_peer(group, {"futhark", on_gpu ? "Futhark, GPU" : "Futhark, multicore", tolerance}, inputs);
  harness.add_peer(group, {"entropy-gpu", "Python + Futhark", tolerance}, inputs);
  if (!on_gpu) return;
  harness.add_peer(group, {"cupy", "CuPy", tolerance}, inputs);
  harness.add_peer(group, {"cupy-fused", "CuPy, fused", tolerance}, inputs);
  harness.add_peer(group, {"torch", "PyTorch", tolerance}, inputs);
  harness.add_peer(group, {"torch-compiled", "PyTorch, compiled", tolerance}, inputs);
}

template <class Real>
Case libmvec_case([[maybe_unused]] const divergences::Formula& formula,
                  [[maybe_unused]] const View<const Real>& p, [[maybe_unused]] const View<const Real>& q) {
#ifdef METRIKOS_HAS_LIBMVEC
  Case loop =
      scalar_case("libmvec", "libmvec loop", loose<Real>, [=, tuning = default_tuning()](Phases& phases) {
        const Real* const second = formula.term == divergences::Term::p_log_p ? nullptr : q.data();
        const divergences::Sums own = divergences::libmvec_sums(p.data(), second, size_of(p), tuning);
        const Timed timed(phases.communication);
        return formula.value(world().all_merge(own));
      });
  loop.role = Role::peer;
  return loop;
#else
  return absent_case("libmvec", "libmvec loop", "this C library has no vector logarithm");
#endif
}

/// The tuned kernel and the ceiling on copies of the input that no cache holds. `q` is empty for one input.
template <class Real, class Compute>
void add_cold_cases(Group& group, const View<const Real>& p, const View<const Real>& q,
                    const Compute& compute) {
  std::shared_ptr<ColdCopies<Real>> copies;
  try {
    copies = std::make_shared<ColdCopies<Real>>(p, q);
  } catch (const InputError& error) {  // the other cases need less
    return group.cases.push_back(absent_case("cold", tuned_name() + ", cold", error.what()));
  }
  Case cold = scalar_case("cold", tuned_name() + ", cold", contract<Real>, [copies, compute](Phases& phases) {
    const auto [a, b] = copies->next();
    return compute(a, size_of(b) > 0 ? b : a, phases);
  });
  cold.cold = true;
  group.cases.push_back(cold);
  add_cold_ceiling(group, as_words(p), as_words(q), [copies] {
    const auto [a, b] = copies->next();
    return std::pair(as_words(a), as_words(b));
  });
}

template <class Real>
void measure(Harness& harness, const DistributionData<Real>& data, const ChosenMetric& metric,
             const std::string& workload) {
  const ExecutionSpace space;
  const int count = metric.info.inputs;
  const View<const Real> p = data.p, q = count == 2 ? data.q : data.p;
  Group group{metric.info.name, metric.info.title, workload};
  PeerInputs inputs = data.describe(group, count, {element_count(data.inputs.shape)});
  if (metric.info.takes_alpha) inputs.parameters["alpha"] = {harness.number("alpha")};

  Workspace workspace;
  const auto compute = [&](const View<const Real>& a, const View<const Real>& b, Phases& phases) {
    return distributed::compute(world(), {space, workspace}, metric.plan, a, b, data.inputs,
                                phases.communication);
  };
  const auto tuned = [&](Phases& phases) { return compute(p, q, phases); };
  Phases untimed;
  tuned(untimed);  // bad weights are an error of the input, not a failed verification
  group.reference = {metric.reference(data.parts[0].host(), data.parts[count - 1].host(), data.own.size(), 1,
                                      on_all_cores, [](long double sum) { return world().all_merge(sum); })};
  if (!harness.texts("inputs").empty()) group.input_checksum = data.checksum(count);
  group.operations = group.items * count_operations(metric.plan.formula, group.precision);
  group.smallest = 1e-8;
  add_tuned(harness, group, scalar_case("tuned", tuned_name(), contract<Real>, tuned));
  if (on_gpu) {
    group.cases.push_back(
        scalar_case("transfer", tuned_name() + ", with transfer", contract<Real>, [&](Phases& phases) {
          for (int k = 0; k < count; ++k) {
            const Timed timed(phases.transfer);
            data.parts[k].send(space, data.own.size());
            space.fence();
          }
          return tuned(phases);
        }));
  }
  if (const auto formula = divergences::formula_of(metric.reference)) {
    add_twins(harness, group, [&](Twin twin, const Tuning& tuning) {
      const divergences::Job<Real> job{p.data(), q.data(), *formula, tuning, size_of(p)};
      Case timed = scalar_case("", "", loose<Real>, [=](Phases& phases) {
        return divergences::whole(twin, job, phases.communication);
      });
      timed.absent = divergences::why_unfit(*formula, group.n);
      return timed;
    });
    if (!on_gpu && (group.metric == "entropy" || group.metric == "kl"))
      group.cases.push_back(libmvec_case(*formula, p, q));
  }
  if (const auto plain = naive(metric.reference, p, q))
    group.cases.push_back(scalar_case("naive", naive_name, loose<Real>,
                                      [plain](Phases& phases) { return plain(phases.communication); }));
  add_peers(harness, group, inputs, contract<Real>, loose<Real>);
  add_read_ceiling(group, as_words(p), count == 2 ? as_words(q) : Words());
  if (!on_gpu) add_cold_cases(group, p, count == 2 ? q : View<const Real>(), compute);
  quote_entropy_gpu(harness, group);
  harness.measure(group);
}

void measure_all(Harness& harness, const Arrays& arrays, Precision precision, const std::string& workload) {
  with_real(precision, [&](auto real) {
    const DistributionData<decltype(real)> data(arrays, arrays.each[0]->share(world(), block_size));
    for (const ChosenMetric& metric : chosen_metrics(harness)) measure(harness, data, metric, workload);
  });
}

synthetic::Recipe recipe_of(const std::string& data, synthetic::Recipe recipe) {
  if (data == "half-zeros") {
    recipe.zeros = 0.5;
  } else if (data == "counts") {
    recipe.normalized = false;
  } else if (data == "similar" || data == "equal") {
    recipe.apart = data == "similar" ? 0.01 : 0;
  } else if (data == "infinite") {
    recipe.q_ends_in_zero = true;
  } else if (data != "uniform") {
    throw InputError(
        "distributions.data takes uniform, half-zeros, counts, similar, equal and infinite, not '" + data +
        "'");
  }
  return recipe;
}

std::optional<Needs> check(const Settings& settings) {
  check_tuning(settings);
  const int needed = inputs_needed(chosen_metrics(settings));
  const std::vector<std::string> files = settings.texts("inputs");
  if (files.size() > 2 || (!files.empty() && static_cast<int>(files.size()) < needed)) {
    throw InputError("distributions.inputs takes p and q, or p alone when the only metric is entropy");
  }
  const std::vector<Precision> precisions = settings.precisions();
  if (!files.empty()) return std::nullopt;
  Needs needs;
  for (const Precision precision : precisions) {
    for (const Index size : settings.counts("sizes")) {
      for (const std::string& data : settings.texts("data"))
        needs.then(array_needs(settings, recipe_of(data, {size}).size, precision, needed));
    }
  }
  return needs;
}

void run(Harness& harness) {
  const int needed = inputs_needed(chosen_metrics(harness));
  const std::vector<std::string> files = harness.texts("inputs");
  for (const Precision precision : harness.precisions()) {
    if (!files.empty()) measure_all(harness, open_arrays(files), precision, "your data");
    for (const Index size : files.empty() ? harness.counts("sizes") : std::vector<Index>{}) {
      for (const std::string& data : harness.texts("data")) {
        const synthetic::Recipe recipe = recipe_of(data, {size, harness.seed(), precision});
        measure_all(harness, generated_arrays(harness, recipe, needed), precision,
                    data == "uniform" ? "" : data);
      }
    }
  }
}

const Registration registration({"distributions",
                                 "entropy and divergences of one long array",
                                 {"tuned",   "transfer",       "portable",    "native", "naive",
                                  "python",  "libmvec",        "scipy",       "numpy",  "numba",
                                  "numkong", "futhark",        "entropy-gpu", "cupy",   "cupy-fused",
                                  "torch",   "torch-compiled", "ceiling",     "cold",   "cold-ceiling"},
                                 std::string(R"(metrics = ["entropy", "kl"]
sizes = [10_000_000]
precisions = ["f64"]
data = ["uniform"]  # normalised; or half-zeros, counts, similar, equal, or infinite (KL is)
inputs = []         # your own p and q, as "file.h5:/dataset", in place of sizes and data
alpha = 0.3
)") + tuning_keys,
                                 run,
                                 "SciPy",
                                 "",
                                 true,
                                 check});

}  // namespace
}  // namespace metrikos::suites::of_distributions
