#include "metrikos/io/formats/hdf5/array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "metrikos/io/formats/hdf5/netcdf.hpp"
#include "metrikos/io/formats/hdf5/snapshot.hpp"
#include "metrikos/io/tiles.hpp"
#include "metrikos/io/units.hpp"

namespace metrikos::io {
namespace {

class Hdf5Array : public Array {
 public:
  Hdf5Array(Dataset dataset, const InputSpec& spec)
      : dataset_(std::move(dataset)), packing_(dataset_), gaps_are_nan_(spec.text.gaps_are_nan) {
    name = dataset_.name;
    const H5T_class_t kind = H5Tget_class(dataset_.type);
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM) {
      throw InputError(name + (kind == H5T_STRING ? " holds strings, not numbers" : " does not hold numbers"));
    }
    shape = dataset_.shape;
    shape.insert(shape.end(), dataset_.inner.begin(), dataset_.inner.end());
    element_count(shape);
    if (kind == H5T_FLOAT && H5Tget_size(dataset_.type) <= 4) precision = Precision::f32;
    // Outside the cache, a read costs about as much for a few kilobytes as for one element.
    const Storage& storage = dataset_.storage;
    chunk = storage.cached_chunks > 0
                ? storage.chunk
                : contiguous_block(storage.chunk.empty() ? dataset_.shape : storage.chunk, 256);
    chunk.insert(chunk.end(), dataset_.inner.begin(), dataset_.inner.end());
    cached = storage.cached_chunks * element_count(chunk);
    if (H5Aexists(dataset_.id, "MATLAB_empty") > 0) {  // the data is then the extents
      shape = {0};
      chunk.clear();
    }
    if (H5Aexists(dataset_.id, "MATLAB_class") > 0 && shape.size() > 1) {
      notes.push_back(fmt::format("{} is a MATLAB array, whose axes are stored reversed: here it is {}", name,
                                  describe(shape)));
    }
    for (const char* key : {"unit", "units", "Units"}) {
      if (const std::string unit = text_attribute(dataset_.id, ".", key);
          dataset_.field.empty() && names_a_unit(unit))
        units = {unit};
    }
    if (!shape.empty()) snapshot = snapshot_of(dataset_.file, dataset_.path);
    if (spec.files.size() > 1) dataset_.sources.require_none_among(spec.files, name);
  }

  void survey(const Communicator& ranks) override {
    ranks.together([&] {
      const std::string note = dataset_.require_complete(ranks.share(dataset_.sources.size()), ranks.is_root());
      if (!note.empty()) notes.push_back(note);
    });
  }

  void read(const Box& box, Target target) const override {
    if (element_count(box.count) == 0) return;
    if (packing_.is_plain() && dataset_.inner.empty()) {
      std::visit(
          [&](auto* place) {
            dataset_.for_each_part(box, most_elements, [&](const Box& part) {
              dataset_.read(part, sizeof *place == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, place, box);
            });
          },
          target);
      return;
    }
    // Whole stored elements first, then the part of any array inside them.
    const auto outer = static_cast<Index>(dataset_.shape.size());
    const Box stored = {{box.start.begin(), box.start.begin() + outer},
                        {box.count.begin(), box.count.begin() + outer}};
    std::vector<double> values;
    dataset_.for_each_part(stored, ceil_div(1 << 19, element_count(dataset_.inner)), [&](const Box& part) {
      Box held = whole_box(shape);
      std::copy_n(part.start.begin(), outer, held.start.begin());
      std::copy_n(part.count.begin(), outer, held.count.begin());
      values.resize(element_count(held.count));
      dataset_.read(part, H5T_NATIVE_DOUBLE, values.data(), part);
      unpack(values, held);
      std::visit([&](auto* place) { copy_overlap(values.data(), held, place, box); }, target);
    });
  }

 private:
  static constexpr Index most_elements = Index{1} << 50;

  void unpack(std::vector<double>& values, const Box& held) const {
    const std::optional<Packing::Gap> gap = packing_.unpack(values);
    if (!gap || gaps_are_nan_) return;
    Shape index = unflatten(held.count, gap->index);
    for (std::size_t d = 0; d < index.size(); ++d) index[d] += held.start[d];
    throw InputError(
        fmt::format("{} has missing data: {} is at index {}; for a distribution, --nan omit leaves it out",
                    name, gap->what, fmt::join(index, ", ")));
  }

  mutable Dataset dataset_;
  Packing packing_;
  bool gaps_are_nan_;
};

}  // namespace

std::unique_ptr<Array> dataset_array(Dataset dataset, const InputSpec& spec) {
  return std::make_unique<Hdf5Array>(std::move(dataset), spec);
}

}  // namespace metrikos::io
