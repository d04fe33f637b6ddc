// metrikos._core. The package's Python code checks the arguments' shapes, and allocates the outputs.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstdlib>
#include <future>

#include "metrikos/core/isa.hpp"
#include "metrikos/core/runtime.hpp"
#include "python/bindings/calls.hpp"
#include "python/bindings/dlpack.hpp"
#include "python/bindings/gil.hpp"
#include "python/bindings/interrupt.hpp"
#include "python/bindings/launcher.hpp"
#include "python/bindings/lists.hpp"

namespace metrikos::python {
namespace {

namespace nb = nanobind;

/// From set_num_threads(); 0 is Kokkos's choice.
std::atomic<int> chosen_threads = 0;

/// Runs `kernels` on these arrays, of which any may be null. Ctrl-C stops them, and Python's handler is called.
/// If that raises nothing, they start again. `prepare` runs before each start, with the GIL.
void run(
    const std::vector<const Borrowed*>& arrays, const std::function<void(Workspace*)>& kernels,
    const std::function<void()>& prepare = [] {}) {
  std::optional<int> device;
  for (const Borrowed* array : arrays) {
    if (array == nullptr || !array->device) continue;
    if (device && device != array->device) throw InputError("the arrays are on different GPUs");
    device = array->device;
  }
  for (;;) {
    prepare();
    try {
      const InterruptWatch watch;
      return without_gil([&] {
        launch([&] { with_kept_workspace(kernels); }, device, {chosen_threads, watch.flag()});
      });
    } catch (const Interrupted&) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
  }
}

/// `Options.checked()` of _weights.py.
using Given =
    std::tuple<std::string, std::optional<double>, std::optional<double>, bool, bool, bool, std::string, bool>;

distributions::Options options_of(const Given& given) {
  const auto& [metric, base, alpha, normalize, empty_is_nan, logs, nan, doubled] = given;
  return {distributions::find_metric(metric).id,
          base,
          alpha,
          normalize,
          doubled,
          empty_is_nan,
          logs,
          distributions::parse_nan_policy(nan, "nan_policy")};
}

void bind_distributions(nb::module_& module) {
  using namespace distributions;
  module.def("distribution_metrics", [] {
    nb::list rows;
    for (const MetricInfo& info : metrics)
      rows.append(nb::make_tuple(info.name, info.inputs, info.takes_base, info.takes_alpha, info.meaning));
    return rows;
  });
  module.def("distribution", [](const Given& options, nb::handle p, nb::handle q,
                                const std::vector<std::size_t>& axes, const Borrowed& out) {
    const Plan plan = make_plan(options_of(options));
    Operand x = operand_of(p), y = operand_of(q);
    Inputs inputs{{}, {"pk", plan.inputs == 2 ? "qk" : "pk"}, {}, {}, "empty='nan'"};
    inputs.shape = broadcast_operands(x, y, inputs);
    if (!axes.empty()) inputs.axis = axes[0];
    if (axes.size() > 1) inputs.more_axes = {axes.begin() + 1, axes.end()};
    run({&values_of(p), &values_of(q), &out},
        [&](Workspace* kept) { distribution(plan, x, y, inputs, out.array, kept); });
  });
  module.def("pairwise", [](const Given& options, nb::handle a, nb::handle b, const std::string& b_name,
                            const Borrowed& out) {
    const Plan plan = make_plan(options_of(options));
    const Operand x = operand_of(a), y = operand_of(b);
    const Inputs inputs{shape_of_operand(x), {"a", b_name}, {}, {}, "empty='nan'"};
    run({&values_of(a), &values_of(b), &out},
        [&](Workspace* kept) { pairwise(plan, x, y, inputs, out.array, kept); });
  });
  module.def("mutual_information", [](const Given& options, nb::handle table, const Borrowed& out) {
    const Plan plan = make_plan(options_of(options));
    const Operand cells = operand_of(table);
    run({&values_of(table)}, [&](Workspace* kept) {
      *static_cast<double*>(out.array.data) = python::mutual_information(plan, cells, kept);
    });
  });
  module.def("normalize", [](const Borrowed& p, const Borrowed& out) {
    run({&p, &out}, [&](Workspace* kept) { python::normalize(p.array, out.array, kept); });
  });
}

struct Prepared {
  std::shared_ptr<const strings::Columns> columns;
};

/// From `_Job` of _strings.py.
StringJob job_of(const nb::tuple& given) {
  const auto list_at = [&](int k) { return nb::isinstance<nb::list>(given[k]) ? given[k].ptr() : nullptr; };
  const auto read = [](PyObject* list, const char* name) {
    return list == nullptr ? std::nullopt : std::optional(set_of(list, name));
  };
  StringJob job{
      {strings::find_metric(nb::cast<std::string>(given[0])).id, nb::cast<std::optional<double>>(given[1])},
      {strings::StringSet()}};
  // Reading two long lists takes longer than scoring them row by row, so they are read side by side.
  const bool side_by_side = chosen_threads != 1 && list_at(3) != nullptr &&
                            lesser(PyList_Size(list_at(2)), PyList_Size(list_at(3))) > 20'000;
  auto second = std::async(side_by_side ? std::launch::async : std::launch::deferred, read, list_at(3), "b");
  job.lists.a = set_of(list_at(2), "a");
  job.lists.b = second.get();
  if (nb::isinstance<Prepared>(given[3])) job.lists.index = nb::cast<Prepared>(given[3]).columns;
  job.lists.a_keys = read(list_at(4), "block");
  job.lists.b_keys = read(list_at(5), "block2");
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  return job;
}

void bind_strings(nb::module_& module) {
  module.def("string_metrics", [] {
    nb::list rows;
    for (const strings::MetricInfo& info : strings::metrics) rows.append(nb::make_tuple(info.name, info.title));
    return rows;
  });
  module.def("holds_only_strings", holds_only_strings);
  nb::class_<Prepared>(module, "Prepared").def("__init__", [](Prepared* self, const nb::list& items) {
    strings::StringSet set;
    Prepared made;
    run(
        {}, [&](Workspace*) { made.columns = string_index(std::move(set)); },
        [&] { set = set_of(items.ptr(), "the index"); });
    new (self) Prepared(std::move(made));
  });
  module.def("string_scores", [](const nb::tuple& given, bool aligned, const Borrowed& out) {
    StringJob job;
    run(
        {&out},
        [&](Workspace* kept) {
          aligned ? string_aligned(job, out.array, kept) : string_matrix(std::move(job), out.array, kept);
        },
        [&] { job = job_of(given); });
  });
  module.def(
      "string_matches",
      [](const nb::tuple& given, std::optional<Index> top_k, std::optional<double> min_score) {
        StringJob job;
        std::vector<strings::Match> found;
        run(
            {},
            [&](Workspace* kept) {
              found = string_matches(std::move(job), {top_k, min_score}, kept);
            },
            [&] { job = job_of(given); });
        return nb::bytes(found.data(), found.size() * sizeof(strings::Match));
      },
      nb::arg(), nb::arg().none(), nb::arg().none());
}

/// `_Bins` of _points.py.
using GivenBins = std::tuple<std::vector<double>, std::optional<std::vector<double>>, std::string, Index,
                             std::vector<double>, std::optional<std::string>, bool>;

/// `arrays` has the points, weights and regions of each set, of which the last two may be None.
points::Correlation analyse_points(const GivenBins& bins, const nb::list& arrays, const std::string& goal,
                                   Index jackknife) {
  std::vector<const Borrowed*> all;
  for (const nb::handle array : arrays) all.push_back(array.is_none() ? nullptr : nb::cast<Borrowed*>(array));
  const auto& [edges, box, norm, mu_bins, pi_edges, los, sky] = bins;
  points::Request request{
      {edges, {}, points::parse_norm(norm), points::Kernel::automatic, mu_bins, pi_edges, {}, sky},
      {},
      goal == "counts" ? points::Goal::counts
      : goal == "box"  ? points::Goal::even_points
                       : points::Goal::randoms,
      jackknife};
  if (box) request.plan.box = points::as_sides(*box, all[0]->array.shape.back());
  if (los) request.plan.los = points::parse_line_of_sight(*los);
  const auto given = [&](std::size_t k) {
    return all[k] != nullptr ? std::optional(all[k]->array) : std::nullopt;
  };
  for (std::size_t k = 0; k < all.size(); k += 3)
    request.sets.push_back({all[k]->array, given(k + 1), given(k + 2)});
  points::Correlation result;
  run(all, [&](Workspace* kept) { result = analyse(request, kept); });
  return result;
}

void bind_points(nb::module_& module) {
  module.def("analyse_points", [](const GivenBins& bins, const nb::list& arrays, const std::string& goal,
                                  Index jackknife) {
    const points::Correlation result = analyse_points(bins, arrays, goal, jackknife);
    const auto bytes = [](const auto& values) { return nb::bytes(values.data(), 8 * values.size()); };
    if (goal == "counts")
      return nb::make_tuple(result.dd.weighted.empty() ? bytes(result.dd.counts) : bytes(result.dd.weighted));
    return nb::make_tuple(bytes(result.xi), bytes(result.wp), bytes(result.multipoles),
                          bytes(result.covariance));
  });
  module.def("copy_to", [](const nb::bytes& values, const Borrowed& out) {
    const void* const from = values.data();
    if (!out.array.on_device) return copy_to(out.array, from);
    run({&out}, [&](Workspace*) { copy_to(out.array, from); });
  });
  module.def("to_list", [](const Borrowed& numbers) {
    std::vector<double> list;
    run({&numbers}, [&](Workspace* kept) { list = to_list(numbers.array, kept); });
    return list;
  });
}

void bind_settings(nb::module_& module) {
  module.def(
      "use_isa", [](const std::string& name) { run({}, [&](Workspace*) { use_isa(name); }); }, nb::arg("name"),
      "Chooses the instruction set, from available_isas().");
  module.def(
      "set_num_threads",
      [](int n) {
        if (n < 1 || n > 4096) throw InputError("n must be from 1 to 4096, but is " + std::to_string(n));
        chosen_threads = n;
      },
      nb::arg("n"), "Sets how many of the host's threads each later call may use.");
  module.def(
      "get_num_threads",
      [] {
        int threads = chosen_threads;
        if (threads == 0) run({}, [&](Workspace*) { threads = runtime_info().threads; });
        return threads;
      },
      "How many of the host's threads a call may use.");
  module.def("available_isas", [] {
    std::vector<std::string> names;
    for (const Isa isa : available_isas()) names.emplace_back(name(isa));
    return names;
  });
  module.def(
      "set_device", [](int device) { without_gil([&] { set_device(device); }); }, nb::arg("device"),
      "Chooses the GPU, by its number among those visible. Call it before anything else.");
  module.def(
      "get_device",
      [] {
        std::optional<int> device;
        without_gil([&] { device = device_in_use(); });
        return device;
      },
      "The GPU in use: None before the first call, and in a CPU build.");
}

}  // namespace

NB_MODULE(_core, module) {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      PyErr_SetString(PyExc_ValueError, error.what());
    }
  });
  // A daemon thread's arrays are never freed, and that is no fault.
  nb::set_leak_warnings(false);
  // This runs after the last atexit function and destructor of Python, any of which may call, and before the
  // GPU's runtime unloads. Python has room for only 32 such functions.
  if (Py_AtExit(shut_down) != 0) nb::module_::import_("atexit").attr("register")(nb::cpp_function(shut_down));
  bind_dlpack(module);
  bind_distributions(module);
  bind_strings(module);
  bind_points(module);
  bind_settings(module);
}

}  // namespace metrikos::python
