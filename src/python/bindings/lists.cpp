#include "python/bindings/lists.hpp"

#include "metrikos/core/error.hpp"

namespace metrikos::python {
namespace {

/// Also asks for the memory of a later item, since a long list's objects are in no cache.
PyObject* item_of(PyObject* list, Index k) {
  const Index later = lesser<Index>(k + 16, PyList_GET_SIZE(list) - 1);
  for (const int byte : {0, 64})
    __builtin_prefetch(reinterpret_cast<const char*>(PyList_GET_ITEM(list, later)) + byte);
  return PyList_GET_ITEM(list, k);
}

}  // namespace

bool holds_only_strings(const nanobind::list& items) {
  for (Index k = 0; k < static_cast<Index>(items.size()); ++k) {
    PyObject* const item = item_of(items.ptr(), k);
    if (item == Py_None) continue;
    if (!PyUnicode_Check(item)) return false;
    // Asking for its length makes a string of an older layout readable.
    if (!PyUnicode_IS_COMPACT(item) && PyUnicode_GetLength(item) < 0) throw nanobind::python_error();
  }
  return true;
}

strings::StringSet set_of(PyObject* list, const char* name) {
  const Index count = PyList_GET_SIZE(list), stride = count / 256 + 1;
  Index sampled = 0;
  for (Index k = 0; k < count; k += stride) {
    PyObject* const item = PyList_GET_ITEM(list, k);
    sampled += PyUnicode_Check(item) ? lesser<Index>(PyUnicode_GET_LENGTH(item), 1000) : 1;
  }
  strings::StringSet set(name);
  set.reserve(count, sampled * stride * 9 / 8);
  for (Index k = 0; k < count; ++k) {
    PyObject* const item = item_of(list, k);
    if (item == Py_None) {
      set.add_missing();
    } else if (!PyUnicode_Check(item)) {
      throw InputError(std::string(name) + " changed during the call");
    } else if (PyUnicode_KIND(item) == PyUnicode_1BYTE_KIND) {
      set.add_units(PyUnicode_1BYTE_DATA(item), PyUnicode_GET_LENGTH(item));
    } else if (PyUnicode_KIND(item) == PyUnicode_2BYTE_KIND) {
      set.add_units(PyUnicode_2BYTE_DATA(item), PyUnicode_GET_LENGTH(item));
    } else {
      set.add_units(PyUnicode_4BYTE_DATA(item), PyUnicode_GET_LENGTH(item));
    }
  }
  return set;
}

}  // namespace metrikos::python
