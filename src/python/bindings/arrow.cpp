#include "python/bindings/arrow.hpp"

#include <nanobind/stl/unique_ptr.h>

#include <memory>
#include <utility>

#include "metrikos/core/error.hpp"

namespace metrikos::python {
namespace {

namespace nb = nanobind;
using strings::Utf8Chunk;

struct ArrowSchema {
  const char *format, *name, *metadata;
  std::int64_t flags, n_children;
  ArrowSchema **children, *dictionary;
  ArrowOwner<ArrowSchema> owner;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  ArrowOwner<ArrowArrayStream> owner;
};

template <class Struct>
Struct& contents_of(nb::handle capsule, const char* name) {
  auto* const contents = static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), name));
  if (contents == nullptr) throw nb::python_error();
  if (contents->owner.release == nullptr) throw InputError("the Arrow column was already released");
  return *contents;
}

/// Nothing unless the type is one of UTF-8 strings.
std::optional<Utf8Chunk::Layout> layout_of(const ArrowSchema& schema) {
  const std::string_view format = schema.format;
  if (format == "u") return Utf8Chunk::Layout::offsets32;
  if (format == "U") return Utf8Chunk::Layout::offsets64;
  if (format == "vu") return Utf8Chunk::Layout::views;
  return std::nullopt;
}

void add_chunk(LentColumn& column, Utf8Chunk::Layout layout, const ArrowArray& array) {
  const auto* const validity =
      array.null_count == 0 ? nullptr : static_cast<const std::uint8_t*>(array.buffers[0]);
  column.strings.add(
      {layout, {array.offset, array.offset + array.length}, validity, array.buffers[1], array.buffers + 2});
}

std::unique_ptr<LentColumn> from_array(const nb::object& capsules) {
  const auto layout = layout_of(contents_of<ArrowSchema>(capsules[0], "arrow_schema"));
  if (!layout) return nullptr;
  auto& lent = contents_of<ArrowArray>(capsules[1], "arrow_array");
  auto column = std::make_unique<LentColumn>();
  ArrowArray& array = column->chunks.emplace_back();
  std::swap(array, lent);
  add_chunk(*column, *layout, array);
  return column;
}

std::unique_ptr<LentColumn> from_stream(const nb::object& capsule) {
  auto& stream = contents_of<ArrowArrayStream>(capsule, "arrow_array_stream");
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* const reason = stream.get_last_error(&stream);
    throw InputError(std::string("the Arrow column cannot be read: ") +
                     (reason != nullptr ? reason : "no reason"));
  };
  Received<ArrowSchema> schema;
  check(stream.get_schema(&stream, &schema));
  const auto layout = layout_of(schema);
  if (!layout) return nullptr;
  auto column = std::make_unique<LentColumn>();
  for (;;) {
    ArrowArray& array = column->chunks.emplace_back();
    check(stream.get_next(&stream, &array));
    if (array.owner.release == nullptr) return column;
    add_chunk(*column, *layout, array);
  }
}

}  // namespace

void bind_arrow(nb::module_& module) {
  nb::class_<LentColumn>(module, "Column")
      .def("__len__", [](const LentColumn& column) { return column.strings.size(); })
      .def("tolist", [](const LentColumn& column) {
        nb::list items;
        column.strings.for_each([&](std::optional<std::string_view> text) {
          items.append(text ? nb::object(nb::str(text->data(), text->size())) : nb::none());
        });
        return items;
      });
  module.def("lend_column", [](nb::handle given) {
    return nb::hasattr(given, "__arrow_c_array__") ? from_array(given.attr("__arrow_c_array__")())
                                                   : from_stream(given.attr("__arrow_c_stream__")());
  });
}

}  // namespace metrikos::python
