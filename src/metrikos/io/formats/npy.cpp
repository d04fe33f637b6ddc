// NumPy's .npy: a header that is a Python dictionary, and then the elements.
#include <fmt/format.h>
#include <utf8proc.h>

#include <cstring>

#include "metrikos/core/element.hpp"
#include "metrikos/io/binary_file.hpp"
#include "metrikos/io/columns.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/npy/header.hpp"
#include "metrikos/io/keys.hpp"
#include "metrikos/io/labels.hpp"
#include "metrikos/io/text.hpp"
#include "metrikos/io/tiles.hpp"

namespace metrikos::io {
namespace {

template <class T>
T load_element(const char* bytes, bool swapped) {
  std::array<char, sizeof(T)> raw;
  std::memcpy(raw.data(), bytes, sizeof(T));
  if (swapped) std::reverse(raw.begin(), raw.end());
  T value;
  std::memcpy(&value, raw.data(), sizeof(T));
  return value;
}

/// Calls `body` with a value of the field's type. Returns false if that is no number.
template <class Body>
bool with_npy_type(const NpyField& field, const Body& body) {
  const auto is = [&](char kind, auto element) {
    if (field.kind != kind || field.bytes != static_cast<Index>(sizeof element)) return false;
    body(element);
    return true;
  };
  return is('f', 0.0) || is('f', 0.0F) || is('f', Float16{}) || is('f', 0.0L) || is('b', Boolean{}) ||
         is('i', std::int8_t{}) || is('i', std::int16_t{}) || is('i', std::int32_t{}) ||
         is('i', std::int64_t{}) || is('u', std::uint8_t{}) || is('u', std::uint16_t{}) ||
         is('u', std::uint32_t{}) || is('u', std::uint64_t{});
}

class NpyArray : public Array {
 public:
  NpyArray(const std::string& path, const NpyHeader& header, const NpyField& field)
      : file_(path), header_(header), field_(field) {
    name = input_name(path, field.name);
    if (!with_npy_type(field, [](auto /*element*/) {}))
      throw InputError(name +
                       (field.holds_strings() ? " holds strings, not numbers" : " does not hold real numbers"));
    if (field.kind == 'f' && field.bytes <= 4) precision = Precision::f32;
    shape = header.shape;
    chunk = in_stored_order(contiguous_block(in_stored_order(shape), 256));
    for (Shape* const extents : {&shape, &chunk})
      extents->insert(extents->end(), field.inner.begin(), field.inner.end());
    element_count(shape);
  }

  void read(const Box& box, Target target) const override {
    if (element_count(box.count) == 0) return;
    const auto outer = static_cast<Index>(header_.shape.size());
    const Box records = {in_stored_order({box.start.begin(), box.start.begin() + outer}),
                         in_stored_order({box.count.begin(), box.count.begin() + outer})};
    std::vector<double> values;
    // For an array that is stored by columns, a tile must be wide both ways to be read and transposed quickly.
    const Shape block = header_.by_columns ? contiguous_block(records.count, 1024) : Shape{};
    for_each_tile(records, block, ceil_div(1 << 19, header_.record_bytes), [&](const Box& tile) {
      Box held = whole_box(shape);
      std::copy_n(in_stored_order(tile.start).begin(), outer, held.start.begin());
      std::copy_n(in_stored_order(tile.count).begin(), outer, held.count.begin());
      values.resize(element_count(held.count));
      read_records(tile, values.data());
      if (header_.by_columns) values = transpose_tile(values, tile.count);
      std::visit([&](auto* place) { copy_overlap(values.data(), held, place, box); }, target);
    });
  }

  /// For a list.
  std::vector<std::string> as_keys() const {
    if (field_.kind == 'f' || shape.size() != 1) return numbers_as_keys(*this);
    return numbers_as_keys(*this, [&](Index k) { return digits(k); });
  }

  /// Of the 64-bit integer in record k.
  std::string digits(Index k) const {
    const auto bits =
        load_element<std::uint64_t>(bytes_at(k * header_.record_bytes + field_.offset, 8), field_.swapped);
    return field_.kind == 'u' ? std::to_string(bits) : std::to_string(static_cast<std::int64_t>(bits));
  }

 private:
  Shape in_stored_order(Shape extents) const {
    if (header_.by_columns) std::reverse(extents.begin(), extents.end());
    return extents;
  }

  void read_records(const Box& tile, double* values) const {
    const Index each = element_count(field_.inner);
    with_npy_type(field_, [&](auto element) {
      for_each_run(
          tile, whole_box(in_stored_order(header_.shape)), tile, [&](Index from, Index to, Index count) {
            const char* record =
                bytes_at(from * header_.record_bytes, count * header_.record_bytes) + field_.offset;
            for (double* place = values + to * each; count > 0; --count, record += header_.record_bytes) {
              for (Index k = 0; k < each; ++k)
                *place++ = static_cast<double>(
                    load_element<decltype(element)>(record + k * sizeof element, field_.swapped));
            }
          });
    });
  }

  /// Reads a few kilobytes at least, since short reads tend to lie close together.
  const char* bytes_at(Index offset, Index bytes) const {
    if (offset < window_.begin || offset + bytes > window_.end) {
      const Index all = element_count(header_.shape) * header_.record_bytes;
      window_ = {offset, lesser(offset + greater<Index>(bytes, 4096), all)};
      if (static_cast<Index>(buffer_.size()) < window_.size()) buffer_.resize(window_.size());
      file_.read(header_.data_offset + offset, buffer_.data(), window_.size());
    }
    return buffer_.data() + (offset - window_.begin);
  }

  /// The records of a tile with its dimensions reversed.
  std::vector<double> transpose_tile(const std::vector<double>& values, const Shape& extents) const {
    const Index each = element_count(field_.inner), width = extents.back();
    const Index pitch = element_count(extents) / width * each;
    std::vector<double> result(values.size());
    for (Index first = 0; first < element_count(extents); first += width) {
      const Shape index = unflatten(extents, first);
      Index to = 0;
      for (std::size_t d = extents.size() - 1; d-- > 0;) to = to * extents[d] + index[d];
      for (Index k = 0; k < each; ++k) {
        for (Index i = 0; i < width; ++i) result[i * pitch + to * each + k] = values[(first + i) * each + k];
      }
    }
    return result;
  }

  BinaryFile file_;
  NpyHeader header_;
  NpyField field_;
  mutable Range window_;
  mutable std::vector<char> buffer_;
};

std::vector<std::string> field_names(const NpyHeader& header, const std::string& path,
                                     const std::string& selector) {
  if (!selector.empty() && header.fields[0].name.empty())
    throw InputError(fmt::format("{} is a plain array, which has no field '{}'", path, selector));
  std::vector<std::string> names;
  for (const NpyField& field : header.fields) names.push_back(field.name);
  return names;
}

std::vector<std::string> npy_strings(const std::string& path, const NpyHeader& header, const NpyField& field,
                                     Range records) {
  const std::string name = input_name(path, field.name);
  if (!field.holds_strings()) throw InputError(name + " does not hold strings");
  if (header.by_columns || !field.inner.empty()) throw InputError(name + " is not a list of strings");
  const Index count = records.size();
  require_memory(static_cast<double>(count) * static_cast<double>(2 * header.record_bytes + 32), name);
  std::vector<char> stored(count * header.record_bytes);
  BinaryFile(path).read(header.data_offset + records.begin * header.record_bytes, stored.data(),
                        count * header.record_bytes);
  std::vector<std::string> strings(count);
  for (Index i = 0; i < count; ++i) {
    const char* const place = stored.data() + i * header.record_bytes + field.offset;
    if (field.kind == 'S') strings[i].assign(place, field.bytes);
    for (Index k = 0; field.kind == 'U' && k < field.bytes; k += 4) {
      // A code point out of range leaves the 0xFF, which is refused below as invalid UTF-8.
      std::array<utf8proc_uint8_t, 4> letter = {0xFF};
      const auto length =
          utf8proc_encode_char(load_element<std::int32_t>(place + k, field.swapped), letter.data());
      strings[i].append(letter.begin(), letter.begin() + greater<utf8proc_ssize_t>(length, 1));
    }
    strings[i].erase(strings[i].find_last_not_of('\0') + 1);
  }
  require_utf8_strings(strings, name, records.begin);
  return strings;
}

std::unique_ptr<Array> npy_labels(const std::string& path, const NpyHeader& header, const NpyField& field,
                                  const TextOptions& options) {
  if (field.holds_strings()) {
    return labels_of_texts(
        input_name(path, field.name), header.shape,
        [=](Range records) { return npy_strings(path, header, field, records); }, options,
        header.fields.size() == 1);
  }
  auto numbers = std::make_unique<NpyArray>(path, header, field);
  const auto digits = [stored = numbers.get(),
                       is_in_order = !header.by_columns && field.inner.empty()](Index k) {
    if (!is_in_order)
      throw InputError(stored->name + " has labels past 2^53; save it as a plain array in C order");
    return stored->digits(k);
  };
  return labels_of_numbers(std::move(numbers), field.kind == 'f' ? nullptr : each_cell(digits), options);
}

std::unique_ptr<Array> open_npy(const std::string& path, const InputSpec& spec, int columns) {
  const NpyHeader header = read_npy_header(path);
  if (spec.text.labels) require_one_column(spec.selector, path);
  std::vector<std::unique_ptr<Array>> parts;
  for (const std::size_t k :
       selected_columns(spec.selector, field_names(header, path, spec.selector), columns, path)) {
    parts.push_back(spec.text.labels ? npy_labels(path, header, header.fields[k], spec.text)
                                     : std::make_unique<NpyArray>(path, header, header.fields[k]));
  }
  return stack_columns(input_name(path, spec.selector), std::move(parts));
}

StringList read_npy_list(const std::string& path, const InputSpec& spec, const std::string& id) {
  const NpyHeader header = read_npy_header(path);
  require_one_column(spec.selector, path);
  const auto field = [&](const std::string& selector) -> const NpyField& {
    return header.fields[selected_columns(selector, field_names(header, path, selector), 1, path)[0]];
  };
  StringList list;
  list.empty_is_missing = header.fields.size() > 1;
  const Range all = {0, element_count(header.shape)};
  list.text = npy_strings(path, header, field(spec.selector), all);
  if (id.empty()) return list;
  const NpyField& keys = field(id);
  list.ids_are_text = keys.holds_strings();
  list.ids = list.ids_are_text ? npy_strings(path, header, keys, all) : NpyArray(path, header, keys).as_keys();
  return list;
}

DisplayTable describe_npy(const std::string& path) {
  const NpyHeader header = read_npy_header(path);
  DisplayTable table{{"Field", "Shape", "Type"}};
  for (const NpyField& field : header.fields) {
    Shape shape = header.shape;
    shape.insert(shape.end(), field.inner.begin(), field.inner.end());
    table.rows.push_back({field.name, describe(shape), field.type});
  }
  table.drop_empty_columns();
  return table;
}

bool is_npy(const std::string& /*file*/, const std::string& /*selector*/, std::string_view head) {
  return starts_with(head, npy_signature);
}

}  // namespace

const InputFormat npy_format = {false, is_npy, open_npy, read_npy_list, describe_npy};

}  // namespace metrikos::io
