// metrikos._core. The package's Python code converts the arguments and allocates the outputs.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "metrikos/core/isa.hpp"
#include "python/bindings/calls.hpp"
#include "python/bindings/launcher.hpp"

namespace metrikos::python {
namespace {

namespace nb = nanobind;

template <class T>
using Array = nb::ndarray<T, nb::c_contig, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class T>
Shape shape_of(const Array<T>& array) {
  return {array.shape_ptr(), array.shape_ptr() + array.ndim()};
}

template <class Real>
void bind_distributions(nb::module_& module) {
  using namespace distributions;
  module.def(
      "distribution",
      [](const std::string& metric, const Array<const Real>& p, const Array<const Real>& q,
         std::optional<std::size_t> axis, std::optional<double> base, std::optional<double> alpha,
         bool normalize, bool doubled, bool empty_is_nan, const Array<double>& out) {
        const Plan plan = make_plan({find_metric(metric).id, base, alpha, normalize, doubled, empty_is_nan});
        const Inputs inputs{shape_of(p), {"p", "q"}, {}, axis};
        require_same_shape(inputs, shape_of(q));
        launch([&] { distribution(plan, p.data(), q.data(), inputs, out.data()); });
      },
      nb::arg(), nb::arg().noconvert(), nb::arg().noconvert(), nb::arg().none(), nb::arg().none(),
      nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg().noconvert(), WithoutGil());
  module.def(
      "normalize",
      [](const Array<const Real>& p, const Array<Real>& out) {
        launch([&] { python::normalize(p.data(), {shape_of(p)}, out.data()); });
      },
      nb::arg().noconvert(), nb::arg().noconvert(), WithoutGil());
}

strings::StringSet set_of(const nb::list& items, const char* name) {
  strings::StringSet set(name);
  std::u32string codes;
  for (const nb::handle item : items) {
    if (item.is_none()) {
      set.add_missing();
      continue;
    }
    const Py_ssize_t length = PyUnicode_GetLength(item.ptr());
    if (length < 0) throw nb::python_error();
    codes.resize(length);
    PyUnicode_AsUCS4(item.ptr(), reinterpret_cast<Py_UCS4*>(codes.data()), length, 0);
    set.add(codes);
  }
  return set;
}

StringJob job_of(bool winkler, const nb::list& a, const std::optional<nb::list>& b) {
  return {winkler ? strings::Metric::jaro_winkler : strings::Metric::jaro, set_of(a, "a"),
          b ? std::optional(set_of(*b, "b")) : std::nullopt};
}

nb::bytes matches_as_bytes(bool winkler, const nb::list& a, const std::optional<nb::list>& b,
                           std::optional<Index> top_k, std::optional<double> min_score) {
  StringJob job = job_of(winkler, a, b);
  std::vector<strings::Match> found;
  {
    const nb::gil_scoped_release released;
    launch([&] { found = string_matches(std::move(job), {top_k, min_score}); });
  }
  return nb::bytes(found.data(), found.size() * sizeof(strings::Match));
}

template <class Real>
void bind_pairs(nb::module_& module) {
  module.def(
      "string_matrix",
      [](bool winkler, const nb::list& a, const std::optional<nb::list>& b, const Array<Real>& out) {
        StringJob job = job_of(winkler, a, b);
        const nb::gil_scoped_release released;
        launch([&] { string_matrix(std::move(job), out.data()); });
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg().noconvert());
  module.def(
      "pair_counts",
      [](const Array<const Real>& a, const Array<const Real>& b, const std::vector<double>& edges,
         const std::optional<std::vector<double>>& box, const std::string& norm) {
        const points::Plan plan{edges, box ? std::optional(points::as_sides(*box)) : std::nullopt,
                                points::parse_norm(norm)};
        points::Counts counts;
        launch([&] {
          counts = pair_counts(plan, a.data(), static_cast<Index>(a.size()), b.data(),
                               b.is_valid() ? static_cast<Index>(b.size()) : -1);
        });
        return counts;
      },
      nb::arg().noconvert(), nb::arg().noconvert().none(), nb::arg(), nb::arg().none(), nb::arg(),
      WithoutGil());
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
  bind_distributions<double>(module);
  bind_distributions<float>(module);
  bind_pairs<double>(module);
  bind_pairs<float>(module);
  module.def("string_matches", matches_as_bytes, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg().none());
  module.def(
      "use_isa", [](const std::string& name) { launch([&] { use_isa(name); }); }, WithoutGil());
  module.def("available_isas", [] {
    std::vector<std::string> names;
    for (const Isa isa : available_isas()) names.emplace_back(name(isa));
    return names;
  });
}

}  // namespace metrikos::python
