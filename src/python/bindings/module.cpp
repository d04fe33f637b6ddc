// metrikos._core. The package's Python code checks the arguments' shapes, and allocates the outputs.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <future>

#include "metrikos/arrays/calls.hpp"
#include "metrikos/core/isa.hpp"
#include "metrikos/core/memory_limit.hpp"
#include "metrikos/core/runtime.hpp"
#include "metrikos/strings/groups.hpp"
#include "python/bindings/arrow.hpp"
#include "python/bindings/dlpack.hpp"
#include "python/bindings/gil.hpp"
#include "python/bindings/interrupt.hpp"
#include "python/bindings/launcher.hpp"
#include "python/bindings/lists.hpp"

namespace metrikos::python {
namespace {

namespace nb = nanobind;
using namespace arrays;

/// From set_num_threads(); 0 is Kokkos's choice.
std::atomic<int> chosen_threads = 0;

/// A distribution of up to this many elements is done too soon for Ctrl-C, and the watch would slow it.
constexpr Index brief_size = 1 << 16;

/// Runs `kernels` on these arrays, of which any may be null. Ctrl-C stops them, and Python's handler is called.
/// If that raises nothing, they start again. `prepare` runs before each start, with the GIL.
void run(
    const std::vector<const Borrowed*>& borrowed, const std::function<void(Workspace*)>& kernels,
    const std::function<void()>& prepare = [] {}, bool is_brief = false) {
  std::optional<int> device;
  for (const Borrowed* array : borrowed) {
    if (array == nullptr || !array->device) continue;
    if (device && device != array->device) throw InputError("the arrays are on different GPUs");
    device = array->device;
  }
  for (;;) {
    prepare();
    try {
      const InterruptWatch watch(!is_brief);
      return without_gil([&] {
        launch([&] { with_kept_workspace(kernels); }, device, {chosen_threads, watch.flag()});
      });
    } catch (const Interrupted&) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
  }
}

void bind_distributions(nb::module_& module) {
  using namespace distributions;
  module.def("distribution_metrics", [] {
    nb::list rows;
    for (const MetricInfo& info : metrics)
      rows.append(nb::make_tuple(info.name, info.inputs, info.takes_base, info.takes_alpha, info.meaning));
    return rows;
  });
  nb::class_<Plan>(module, "Plan")
      .def(
          "__init__",
          [](Plan* self, const std::string& metric, std::optional<double> base, std::optional<double> alpha,
             bool normalize, bool empty_is_nan, bool log, const std::string& nan_policy,
             const std::optional<std::string>& convention) {
            new (self) Plan(make_plan({find_metric(metric).id, base, alpha, normalize,
                                       parse_hellinger_convention(convention), empty_is_nan, log,
                                       parse_nan_policy(nan_policy, "nan_policy")}));
          },
          nb::arg("metric"), nb::kw_only(), nb::arg("base").none(), nb::arg("alpha").none(),
          nb::arg("normalize"), nb::arg("empty_is_nan"), nb::arg("log"), nb::arg("nan_policy"),
          nb::arg("convention").none());
  module.def("distribution", [](const Plan& plan, nb::handle p, nb::handle q,
                                const std::vector<std::size_t>& axes, const Borrowed& out) {
    Operand x = operand_of(p), y = operand_of(q);
    Inputs inputs{{}, {"pk", plan.inputs == 2 ? "qk" : "pk"}, {}, {}, "empty='nan'"};
    inputs.shape = broadcast_operands(x, y, inputs);
    if (!axes.empty()) inputs.axis = axes[0];
    if (axes.size() > 1) inputs.more_axes = {axes.begin() + 1, axes.end()};
    run(
        {&values_of(p), &values_of(q), &out},
        [&](Workspace* workspace) { distribution(plan, x, y, inputs, out.array, workspace); }, [] {},
        element_count(inputs.shape) <= brief_size);
  });
  module.def("distribution_of_vectors",
             [](const Plan& plan, nb::handle p, nb::handle q) -> std::optional<double> {
               const LentVector x(p), y(q);
               if (x.size == 0 || x.size != y.size) return std::nullopt;
               const Inputs inputs{{x.size}, {"pk", plan.inputs == 2 ? "qk" : "pk"}, {}, {}, "empty='nan'"};
               double value = 0;
               run(
                   {},
                   [&](Workspace* workspace) {
                     value = distribution(plan, {x.source, y.source, x.size}, inputs, workspace);
                   },
                   [] {}, x.size <= brief_size);
               return value;
             });
  module.def("pairwise",
             [](const Plan& plan, nb::handle a, nb::handle b, const std::string& b_name, const Borrowed& out) {
               const Operand x = operand_of(a), y = operand_of(b);
               const Inputs inputs{shape_of_operand(x), {"a", b_name}, {}, {}, "empty='nan'"};
               run({&values_of(a), &values_of(b), &out},
                   [&](Workspace* workspace) { pairwise(plan, x, y, inputs, out.array, workspace); });
             });
  module.def("nearest", [](const Plan& plan, nb::handle a, nb::handle b, bool one_input, Index top_k) {
    const Operand x = operand_of(a), y = operand_of(b);
    const Inputs inputs{shape_of_operand(x), {"a", one_input ? "a" : "b"}, {}, {}, "empty='nan'"};
    std::vector<Neighbour> found;
    run({&values_of(a), &values_of(b)}, [&](Workspace* workspace) {
      found = nearest(plan, x, y, inputs, {top_k, one_input}, workspace);
    });
    return nb::bytes(found.data(), found.size() * sizeof(Neighbour));
  });
  module.def("mutual_information", [](const Plan& plan, nb::handle table, const Borrowed& out) {
    const Operand cells = operand_of(table);
    run({&values_of(table)}, [&](Workspace* workspace) {
      *static_cast<double*>(out.array.data) = arrays::mutual_information(plan, cells, workspace);
    });
  });
  module.def("of_labels", [](const Plan& plan, const std::vector<const Borrowed*>& lent,
                             const std::vector<std::string>& names) {
    std::vector<AnyArray> columns;
    columns.reserve(lent.size());
    for (const Borrowed* column : lent) columns.push_back(column->array);
    double value = 0;
    run(lent, [&](Workspace* workspace) { value = of_labels(plan, columns, names, workspace); });
    return value;
  });
  module.def("normalize", [](const Borrowed& p, const Borrowed& out) {
    run({&p, &out}, [&](Workspace* workspace) { arrays::normalize(p.array, out.array, workspace); });
  });
}

/// `_core.Prepared`: the contents of a StringIndex.
struct Prepared {
  std::shared_ptr<const strings::PreparedList> list;
};

/// From a `_Job` of _strings.py.
strings::Scoring scoring_of(nb::handle given) {
  return {strings::find_metric(nb::cast<std::string>(given.attr("metric"))).id,
          nb::cast<std::optional<double>>(given.attr("prefix_weight")), nb::cast<bool>(given.attr("distance"))};
}

/// The `_Job` keeps its lists alive.
StringJob job_of(nb::handle given) {
  StringJob job{scoring_of(given), {strings::StringSet()}};
  const GivenStrings a(given.attr("a")), b(given.attr("b"));
  // Reading two long lists takes longer than scoring them row by row, so they are read in parallel.
  const bool in_parallel = chosen_threads != 1 && lesser(a.size(), b.size()) > 20'000;
  auto second =
      std::async(in_parallel ? std::launch::async : std::launch::deferred, [&] { return b.read("b"); });
  job.lists.a = a.read("a").value();
  job.lists.b = second.get();
  if (const nb::object index = given.attr("b"); nb::isinstance<Prepared>(index))
    job.lists.index = nb::cast<Prepared>(index).list;
  job.lists.a_keys = GivenStrings(given.attr("block")).read("block");
  job.lists.b_keys = GivenStrings(given.attr("block2")).read("block2");
  job.lists.fold(nb::cast<bool>(given.attr("fold")));
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  return job;
}

struct Found {
  std::vector<strings::Match> matches;
};

void bind_strings(nb::module_& module) {
  nb::class_<Found>(module, "Found")
      .def("__len__", [](const Found& found) { return found.matches.size(); })
      .def("store", [](const Found& found, const Borrowed& i, const Borrowed& j, const Borrowed& scores) {
        run({}, [&](Workspace*) {
          store_matches(found.matches, static_cast<Index*>(i.array.data), static_cast<Index*>(j.array.data),
                        static_cast<double*>(scores.array.data));
        });
      });
  module.def("string_metrics", [] {
    nb::list rows;
    for (const strings::MetricInfo& info : strings::metrics) rows.append(nb::make_tuple(info.name, info.title));
    return rows;
  });
  module.def("holds_only_strings", holds_only_strings);
  module.def("groups", [](const Borrowed& i, const Borrowed& j, const Borrowed& out) {
    without_gil([&] {
      const auto rows_of = [](const Borrowed& lent) { return static_cast<const Index*>(lent.array.data); };
      strings::Groups groups(out.array.size());
      for (Index k = 0, count = i.array.size(); k < count; ++k) groups.link(rows_of(i)[k], rows_of(j)[k]);
      copy_to(out.array, groups.firsts().data());
    });
  });
  nb::class_<Prepared>(module, "Prepared").def("__init__", [](Prepared* self, nb::handle items, bool fold) {
    strings::StringSet set;
    Prepared made;
    run(
        {}, [&](Workspace*) { made.list = string_index(std::move(set), fold); },
        [&] { set = GivenStrings(items).read("the index").value(); });
    new (self) Prepared(std::move(made));
  });
  module.def("string_scores", [](nb::handle given, bool aligned, const Borrowed& out) {
    const GivenStrings a(given.attr("a")), b(given.attr("b"));
    if (aligned && a.column() != nullptr && b.column() != nullptr) {
      const strings::Scoring scoring = scoring_of(given);
      const bool fold = nb::cast<bool>(given.attr("fold"));
      return run({&out},
                 [&](Workspace*) { columns_aligned(scoring, *a.column(), *b.column(), fold, out.array); });
    }
    StringJob job;
    run(
        {&out},
        [&](Workspace* workspace) {
          aligned ? string_aligned(job, out.array, workspace)
                  : string_matrix(std::move(job), out.array, workspace);
        },
        [&] { job = job_of(given); });
  });
  module.def(
      "string_matches",
      [](nb::handle given, std::optional<Index> top_k, std::optional<double> min_score,
         std::optional<Index> max_edits) {
        StringJob job;
        std::vector<strings::Match> found;
        run(
            {},
            [&](Workspace* workspace) {
              found = string_matches(std::move(job), {top_k, min_score, max_edits}, workspace);
            },
            [&] { job = job_of(given); });
        return Found{std::move(found)};
      },
      nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none());
}

/// From `_bins()` of _points.py.
points::Plan plan_of(const nb::dict& bins) {
  points::Plan plan{nb::cast<std::vector<double>>(bins["edges"]),
                    {},
                    points::parse_norm(nb::cast<std::string>(bins["norm"]))};
  points::for_each_second_axis(plan, [&](const points::SecondAxisInfo& axis, auto& option) {
    if (bins.contains(axis.option)) option = nb::cast<std::decay_t<decltype(option)>>(bins[axis.option]);
  });
  if (bins.contains("los")) plan.los = points::parse_line_of_sight(nb::cast<std::string>(bins["los"]));
  plan.sky = nb::cast<bool>(bins["sky"]);
  if (bins.contains("omega_m")) plan.omega_m = nb::cast<double>(bins["omega_m"]);
  return plan;
}

template <class T>
std::vector<T> list_in(nb::handle given) {
  const auto bytes = nb::cast<nb::bytes>(given);
  std::vector<T> list(bytes.size() / sizeof(T));
  std::copy_n(bytes.c_str(), list.size() * sizeof(T), reinterpret_cast<char*>(list.data()));
  return list;
}

/// `lent` has the points, weights and regions of each set, of which the last two may be None. Returns the shape
/// of the bins, the bytes of each array of the result by name, and any warning.
nb::tuple analyse_points(const nb::dict& bins, const nb::list& lent, const std::string& goal, Index jackknife) {
  std::vector<const Borrowed*> all;
  for (const nb::handle array : lent) all.push_back(array.is_none() ? nullptr : nb::cast<Borrowed*>(array));
  points::Request request{plan_of(bins),
                          goal == "counts" ? points::Goal::counts
                          : goal == "box"  ? points::Goal::uniform_points
                                           : points::Goal::randoms,
                          jackknife};
  request.precision = parse_precision(nb::cast<std::string>(bins["precision"]));
  if (bins.contains("boxes")) request.boxes = nb::cast<std::vector<points::BoxNumbers>>(bins["boxes"]);
  if (bins.contains("rr_record")) {
    request.rr = std::make_shared<points::RandomPairs>(points::RandomPairs::unpack(
        list_in<Index>(bins["rr_record"]), list_in<double>(bins["rr_record_weighted"]), request.rr_source));
  }
  const auto given = [&](std::size_t k) {
    return all[k] != nullptr ? std::optional(all[k]->array) : std::nullopt;
  };
  std::vector<points::Arrays> sets;
  for (std::size_t k = 0; k < all.size(); k += 3) sets.push_back({all[k]->array, given(k + 1), given(k + 2)});
  points::Correlation found;
  run(all, [&](Workspace* workspace) { found = analyse(request, sets, workspace); });
  const points::Plan& plan = request.plan;
  const nb::tuple shape =
      plan.has_columns() ? nb::make_tuple(plan.rows(), plan.columns()) : nb::make_tuple(plan.rows());
  nb::dict arrays;
  const auto put = [&](const std::string& name, const auto& values) {
    arrays[name.c_str()] = nb::bytes(values.data(), sizeof(values[0]) * values.size());
  };
  const auto put_tally = [&](const std::string& name, const points::Tally& tally) {
    put(name, tally.counts);
    put(name + "_weighted", tally.weighted);
  };
  put_tally("dd", found.dd);
  put_tally("dr", found.dr);
  put_tally("rd", found.rd);
  put_tally("rr", found.rr);
  if (const auto& rr = found.random_pairs) put_tally("rr_record", {rr->packed(), rr->tally.weighted});
  put("xi", found.xi);
  put("wp", found.wp);
  put("multipoles", found.multipoles);
  put("covariance", found.covariance);
  put("region_estimates", found.region_estimates);
  return nb::make_tuple(shape, arrays, found.nan_warning());
}

void bind_points(nb::module_& module) {
  module.def("analyse_points", analyse_points);
  module.def("copy_to", [](const nb::bytes& values, const Borrowed& out) {
    const void* const from = values.data();
    if (!out.array.on_device) return copy_to(out.array, from);
    run({&out}, [&](Workspace*) { copy_to(out.array, from); });
  });
  module.def("to_list", [](const Borrowed& numbers) {
    std::vector<double> list;
    run({&numbers}, [&](Workspace* workspace) { list = to_list(numbers.array, workspace); });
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
  module.def("available_isas", available_isas);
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
    } catch (const std::exception& error) {
      if (!is_out_of_memory(error)) throw;
      PyErr_SetString(PyExc_MemoryError, message_of(error).c_str());
    }
  });
  // A daemon thread's arrays are never freed, and that is no fault.
  nb::set_leak_warnings(false);
  // This runs after the last atexit function and destructor of Python, any of which may call, and before the
  // GPU's runtime unloads. Python has room for only 32 such functions.
  if (Py_AtExit(shut_down) != 0) nb::module_::import_("atexit").attr("register")(nb::cpp_function(shut_down));
  bind_arrow(module);
  bind_dlpack(module);
  bind_distributions(module);
  bind_strings(module);
  bind_points(module);
  bind_settings(module);
}

}  // namespace metrikos::python
