#include "python/bindings/lists.hpp"

#include "metrikos/core/error.hpp"
#include "python/bindings/arrow.hpp"

namespace metrikos::python {
namespace {

// These may run on a second thread while the first holds the GIL, so they only read. The stable ABI hides how a
// string is stored, which costs a copy.
#ifdef Py_LIMITED_API
PyObject* item_at(PyObject* list, Index k) { return PyList_GetItem(list, k); }

void add_string(strings::StringSet& set, PyObject* string) {
  thread_local std::vector<Py_UCS4> units;
  const Index length = PyUnicode_GetLength(string);
  units.resize(length + 1);
  set.add_units(PyUnicode_AsUCS4(string, units.data(), length + 1, 1), length);
}
#else
PyObject* item_at(PyObject* list, Index k) { return PyList_GET_ITEM(list, k); }

void add_string(strings::StringSet& set, PyObject* string) {
  const Index length = PyUnicode_GET_LENGTH(string);
  if (PyUnicode_KIND(string) == PyUnicode_1BYTE_KIND) {
    set.add_units(PyUnicode_1BYTE_DATA(string), length);
  } else if (PyUnicode_KIND(string) == PyUnicode_2BYTE_KIND) {
    set.add_units(PyUnicode_2BYTE_DATA(string), length);
  } else {
    set.add_units(PyUnicode_4BYTE_DATA(string), length);
  }
}
#endif

/// Also prefetches two cache lines of a later item, since a long list's objects are not in cache.
PyObject* item_with_prefetch(PyObject* list, Index k) {
  const Index later = lesser<Index>(k + 16, Py_SIZE(list) - 1);
  for (const int byte : {0, 64}) __builtin_prefetch(reinterpret_cast<const char*>(item_at(list, later)) + byte);
  return item_at(list, k);
}

strings::StringSet set_of(PyObject* list, const char* name) {
  // Estimates the total length from up to 256 items, each capped so that an outlier cannot inflate it.
  const Index count = Py_SIZE(list), stride = count / 256 + 1;
  Index sampled = 0;
  for (Index k = 0; k < count; k += stride) {
    PyObject* const item = item_at(list, k);
    sampled += PyUnicode_Check(item) ? lesser<Index>(PyUnicode_GetLength(item), 1000) : 1;
  }
  strings::StringSet set(name);
  set.reserve(count, sampled * stride * 9 / 8);
  for (Index k = 0; k < count; ++k) {
    PyObject* const item = item_with_prefetch(list, k);
    if (item == Py_None) {
      set.add_missing();
    } else if (PyUnicode_Check(item)) {
      add_string(set, item);
    } else {
      throw InputError(std::string(name) + " changed during the call");
    }
  }
  return set;
}

}  // namespace

bool holds_only_strings(const nanobind::list& items) {
  for (Index k = 0; k < static_cast<Index>(items.size()); ++k) {
    PyObject* const item = item_with_prefetch(items.ptr(), k);
    if (item == Py_None) continue;
    if (!PyUnicode_Check(item)) return false;
#if PY_VERSION_HEX < 0x030C0000  // asking for its length makes a string of an older layout readable
    if (!PyUnicode_IS_COMPACT(item) && PyUnicode_GetLength(item) < 0) throw nanobind::python_error();
#endif
  }
  return true;
}

GivenStrings::GivenStrings(nanobind::handle given) {
  if (nanobind::isinstance<nanobind::list>(given)) {
    list_ = given.ptr();
    size_ = PyList_Size(list_);
  } else if (nanobind::isinstance<LentColumn>(given)) {
    column_ = &nanobind::cast<const LentColumn&>(given).strings;
    size_ = column_->size();
  }
}

std::optional<strings::StringSet> GivenStrings::read(const char* name) const {
  if (column_ != nullptr) return column_->decoded(name);
  return list_ != nullptr ? std::optional(set_of(list_, name)) : std::nullopt;
}

}  // namespace metrikos::python
