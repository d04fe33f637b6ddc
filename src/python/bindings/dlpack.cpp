#include "python/bindings/dlpack.hpp"

#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "metrikos/arrays/calls.hpp"
#include "metrikos/core/runtime.hpp"
#include "python/bindings/gil.hpp"
#include "python/bindings/launcher.hpp"

namespace metrikos::python {
namespace {

namespace nb = nanobind;
using Code = nb::dlpack::dtype_code;

struct ElementInfo {
  ElementType id;
  const char* name;
  Code code;

  nb::dlpack::dtype dtype() const {
    return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * bytes_of(id)), 1};
  }
};

constexpr ElementInfo elements[] = {
    {ElementType::f64, "float64", Code::Float}, {ElementType::f32, "float32", Code::Float},
    {ElementType::f16, "float16", Code::Float}, {ElementType::bf16, "bfloat16", Code::Bfloat},
    {ElementType::i64, "int64", Code::Int},     {ElementType::u64, "uint64", Code::UInt},
    {ElementType::i32, "int32", Code::Int},     {ElementType::u32, "uint32", Code::UInt},
    {ElementType::i16, "int16", Code::Int},     {ElementType::u16, "uint16", Code::UInt},
    {ElementType::i8, "int8", Code::Int},       {ElementType::u8, "uint8", Code::UInt},
    {ElementType::boolean, "bool", Code::Bool}};

template <class Test>
const ElementInfo& find_element(const std::string& array_name, const Test& test) {
  const ElementInfo* const found = std::find_if(std::begin(elements), std::end(elements), test);
  if (found == std::end(elements))
    throw InputError(array_name + " must hold real numbers: booleans, integers, or floats of 16 to 64 bits");
  return *found;
}

bool is_host(int type) {
  return type == nb::device::cpu::value || type == nb::device::cuda_host::value ||
         type == nb::device::rocm_host::value;
}

bool is_own_gpu(int type) {
  if (gpu_kind() == GpuKind::hip) return type == nb::device::rocm::value;
  return gpu_kind() == GpuKind::cuda &&
         (type == nb::device::cuda::value || type == nb::device::cuda_managed::value);
}

/// The `stream` argument of `__dlpack__`, with which a producer makes our kernels wait for its pending work.
std::uintptr_t stream_on(int device) {
  std::uintptr_t stream = 0;
  without_gil([&] { launch([&] { stream = default_stream(); }, device); });
  return stream == 0 && gpu_kind() == GpuKind::cuda ? 1 : stream;  // DLPack calls CUDA's null stream 1
}

using Memory = std::shared_ptr<void>;

void free_result(void* pointer) noexcept {
  auto* const memory = static_cast<Memory*>(pointer);
  try {
    without_gil([&] { launch([&] { delete memory; }); });
  } catch (const std::exception&) {
    return;  // a forked child cannot free its parent's GPU memory, and has no need to
  }
}

nb::ndarray<nb::array_api> empty(const Shape& shape, const std::string& dtype, std::optional<int> device) {
  const ElementInfo& element = find_element("a result", [&](const auto& info) { return dtype == info.name; });
  const Index bytes = element_count(shape) * bytes_of(element.id);
  Memory* memory = nullptr;
  without_gil([&] {
    launch([&] { memory = new Memory(arrays::allocate_result(bytes, device.has_value())); }, device);
  });
  const int gpu = gpu_kind() == GpuKind::hip ? nb::device::rocm::value : nb::device::cuda::value;
  const std::vector<std::size_t> extents(shape.begin(), shape.end());
  return {memory->get(),
          extents.size(),
          extents.data(),
          nb::capsule(memory, free_result),
          nullptr,
          element.dtype(),
          device ? gpu : nb::device::cpu::value,
          device.value_or(0)};
}

}  // namespace

Borrowed::Borrowed(nb::handle source, const std::string& name, bool output) {
  if (nb::ndarray<> writable; output && nb::try_cast(source, writable, false)) {
    tensor = nb::ndarray<nb::ro>(writable);
  } else if (output || !nb::try_cast(source, tensor, false)) {
    throw InputError(name +
                     (output ? " must be a writable array of native numbers" : " is not a DLPack tensor"));
  }
  if (is_own_gpu(tensor.device_type())) {
    device = tensor.device_id();
  } else if (!is_host(tensor.device_type())) {
    throw InputError(name + " is on a device that this build of Metrikos cannot read");
  }
  const std::size_t rank = tensor.ndim();
  array = {const_cast<void*>(tensor.data()),
           find_element(name, [&](const auto& info) { return tensor.dtype() == info.dtype(); }).id,
           {tensor.shape_ptr(), tensor.shape_ptr() + rank},
           {tensor.stride_ptr(), tensor.stride_ptr() + rank},
           device.has_value()};
  if (array.size() > 0 && reinterpret_cast<std::uintptr_t>(array.data) % bytes_of(array.element) != 0)
    throw InputError(fmt::format("{} is not aligned to its {}-byte elements", name, bytes_of(array.element)));
  if (output && !array.is_packed()) throw InputError(name + " must be C-contiguous");
}

LentVector::LentVector(nb::handle array) {
  if (PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return;
  }
  const std::string_view format = buffer_.format;
  const bool is_known = format == "d" || format == "f" || (format == "l" && buffer_.itemsize == 8);
  if (!is_known || buffer_.ndim != 1 || buffer_.strides[0] != buffer_.itemsize ||
      reinterpret_cast<std::uintptr_t>(buffer_.buf) % buffer_.itemsize != 0)
    return;
  source = {buffer_.buf, format == "d"   ? ElementType::f64
                         : format == "f" ? ElementType::f32
                                         : ElementType::i64};
  size = buffer_.shape[0];
}

distributions::Operand operand_of(nb::handle lent) {
  if (nb::isinstance<Borrowed>(lent)) return nb::cast<const Borrowed&>(lent).array;
  const auto& matrix = nb::cast<const BorrowedSparse&>(lent);
  return SparseMatrix{matrix.shape, matrix.by_rows, matrix.starts.array, matrix.indices.array,
                      matrix.values.array};
}

const Borrowed& values_of(nb::handle lent) {
  return nb::isinstance<Borrowed>(lent) ? nb::cast<const Borrowed&>(lent)
                                        : nb::cast<const BorrowedSparse&>(lent).values;
}

void bind_dlpack(nb::module_& module) {
  const auto dtype_of = [](const Borrowed& lent) {
    return find_element("", [&](const auto& info) { return info.id == lent.array.element; }).name;
  };
  nb::class_<Borrowed>(module, "Array")
      .def(nb::init<nb::handle, const std::string&, bool>())
      .def_prop_ro("shape", [](const Borrowed& self) { return nb::tuple(nb::cast(self.array.shape)); })
      .def_prop_ro("dtype", dtype_of)
      .def_ro("device", &Borrowed::device);
  nb::class_<BorrowedSparse>(module, "Sparse")
      .def(nb::init<Shape, bool, Borrowed, Borrowed, Borrowed>())
      .def_prop_ro("shape", [](const BorrowedSparse& self) { return nb::tuple(nb::cast(self.shape)); })
      .def_prop_ro("dtype", [dtype_of](const BorrowedSparse& self) { return dtype_of(self.values); });
  module.attr("has_gpu") = gpu_kind() != GpuKind::none;
  module.def("empty", empty, nb::arg(), nb::arg(), nb::arg().none());
  module.def("is_host", is_host);
  module.def("is_own_gpu", is_own_gpu);
  module.def("stream_on", stream_on);
}

}  // namespace metrikos::python
