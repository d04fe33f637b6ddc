#include "metrikos/io/sparse.hpp"

#include <algorithm>

namespace metrikos::io {

SparseArray::SparseArray(std::string array_name, Shape array_shape, bool by_rows, std::unique_ptr<Array> starts,
                         std::unique_ptr<Array> indices, std::unique_ptr<Array> values)
    : by_rows_(by_rows), starts_(std::move(starts)), indices_(std::move(indices)), values_(std::move(values)) {
  name = std::move(array_name);
  shape = std::move(array_shape);
  precision = values_->precision;
  element_count(shape);
  if (starts_->shape != Shape{shape[by_rows ? 0 : 1] + 1})
    refuse("it needs a start for each line, and one more");
  if (values_->shape.size() != 1 || indices_->shape != values_->shape)
    refuse("it needs an index for each value");
}

void SparseArray::refuse(const std::string& why) const {
  throw InputError(name + " is not a valid sparse matrix: " + why);
}

SparsePart SparseArray::read_sparse(const Box& box) const {
  constexpr Index chunk = Index{1} << 18;
  const std::size_t major = by_rows_ ? 0 : 1, minor = 1 - major;
  const Index lines = box.count[major];
  require_memory(16.0 * static_cast<double>(lines), name);
  std::vector<double> starts(lines + 1), indices, values;
  starts_->read_flat({box.start[major], box.start[major] + lines + 1}, starts.data());
  if (!std::all_of(
          starts.begin(), starts.end(),
          [&](double start) { return start >= 0 && start <= static_cast<double>(values_->shape[0]); }) ||
      !std::is_sorted(starts.begin(), starts.end()) || (box.start[major] == 0 && starts[0] != 0))
    refuse("its starts must rise from 0 to at most the number of values");
  // An entry takes 16 bytes, and the kernels may make two more copies to transpose the matrix.
  const double fraction =
      static_cast<double>(box.count[minor]) / static_cast<double>(greater<Index>(shape[minor], 1));
  require_memory(48 * fraction * (starts.back() - starts[0]), name);

  SparsePart part{box.count, by_rows_, {0}, {}, {}};
  Range loaded = {0, 0};
  for (Index line = 0; line < lines; ++line) {
    for (auto k = static_cast<Index>(starts[line]); k < static_cast<Index>(starts[line + 1]); ++k) {
      if (k >= loaded.end) {
        loaded = {k, lesser(k + chunk, static_cast<Index>(starts.back()))};
        indices.resize(loaded.size());
        values.resize(loaded.size());
        indices_->read_flat(loaded, indices.data());
        values_->read_flat(loaded, values.data());
      }
      const double index = indices[k - loaded.begin];
      if (!(index >= 0 && index < static_cast<double>(shape[minor]))) refuse("an index is outside its shape");
      if (const Index local = static_cast<Index>(index) - box.start[minor];
          local >= 0 && local < box.count[minor]) {
        part.indices.push_back(local);
        part.values.push_back(values[k - loaded.begin]);
      }
    }
    part.starts.push_back(static_cast<Index>(part.values.size()));
  }
  return part;
}

void SparseArray::survey(const Communicator& ranks) {
  for (Array* const list : {starts_.get(), indices_.get(), values_.get()}) {
    list->survey(ranks);
    notes.insert(notes.end(), list->notes.begin(), list->notes.end());
  }
}

void SparseArray::read(const Box& box, Target target) const {
  const SparsePart local = read_sparse(box);
  std::visit(
      [&](auto* place) {
        using Real = std::remove_pointer_t<decltype(place)>;
        std::fill_n(place, element_count(box.count), Real{0});
        for (Index line = 0; line + 1 < static_cast<Index>(local.starts.size()); ++line) {
          for (Index k = local.starts[line]; k < local.starts[line + 1]; ++k) {
            const Index at =
                by_rows_ ? line * box.count[1] + local.indices[k] : local.indices[k] * box.count[1] + line;
            place[at] += static_cast<Real>(local.values[k]);
          }
        }
      },
      target);
}

}  // namespace metrikos::io
