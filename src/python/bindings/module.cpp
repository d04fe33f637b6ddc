// metrikos._core. The package's Python code converts the arguments and allocates the outputs.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "metrikos/math/isa.hpp"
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
  module.def(
      "use_isa", [](const std::string& name) { launch([&] { use_isa(name); }); }, WithoutGil());
  module.def("available_isas", [] {
    std::vector<std::string> names;
    for (const Isa isa : available_isas()) names.emplace_back(name(isa));
    return names;
  });
}

}  // namespace metrikos::python
