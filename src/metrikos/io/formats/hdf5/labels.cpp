#include "metrikos/io/formats/hdf5/labels.hpp"

#include <map>

#include "metrikos/io/formats/hdf5/array.hpp"
#include "metrikos/io/formats/hdf5/strings.hpp"
#include "metrikos/io/labels.hpp"

namespace metrikos::io {
namespace {

using CodeNames = std::map<double, std::string>;

CodeNames members_of(hid_t enumeration) {
  const Handle base(H5Tget_super(enumeration));
  CodeNames names;
  for (int k = 0; k < H5Tget_nmembers(enumeration); ++k) {
    std::vector<double> value(H5Tget_size(base) / sizeof(double) + 1);  // converted in place
    H5Tget_member_value(enumeration, k, value.data());
    check(H5Tconvert(base, H5T_NATIVE_DOUBLE, 1, value.data(), nullptr, H5P_DEFAULT),
          "cannot read an enumeration");
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(enumeration, k), H5free_memory);
    names[value[0]] = name ? name.get() : "";
  }
  return names;
}

/// A code without a name is missing.
std::unique_ptr<Array> named_codes(const std::shared_ptr<const Array>& codes, std::string name, CodeNames names,
                                   const TextOptions& options) {
  const auto texts = [codes, names = std::move(names)](Range cells) {
    std::vector<double> values(cells.size());
    codes->read_flat(cells, values.data());
    std::vector<std::string> found;
    found.reserve(values.size());
    for (const double code : values)
      found.push_back(code == code && names.count(code) > 0 ? names.at(code) : "");
    return found;
  };
  return labels_of_texts(std::move(name), codes->shape, texts, options, true);
}

}  // namespace

std::unique_ptr<Array> dataset_labels(Dataset dataset, InputSpec spec, bool has_nulls) {
  spec.text.gaps_are_nan = true;
  const H5T_class_t kind = H5Tget_class(dataset.type);
  const std::string name = dataset.name;
  if (!dataset.inner.empty()) throw InputError(name + " holds arrays, not labels");
  if (kind == H5T_ENUM) {
    CodeNames names = members_of(dataset.type);
    return named_codes(dataset_array(std::move(dataset), spec), name, std::move(names), spec.text);
  }
  const auto cells = std::make_shared<Dataset>(
      dataset.file_name, dataset.field.empty() ? dataset.path : dataset.path + ":" + dataset.field);
  cells->name = name;
  const CellTexts texts = [cells](Range range) { return cell_texts(*cells, range); };
  if (kind != H5T_STRING)
    return labels_of_numbers(dataset_array(std::move(dataset), spec), kind == H5T_INTEGER ? texts : nullptr,
                             spec.text);
  dataset.require_complete({0, dataset.sources.size()}, true);
  return labels_of_texts(name, dataset.shape, texts, spec.text, has_nulls);
}

std::unique_ptr<Array> hdf5_labels(const std::string& file, const std::string& selector,
                                   const InputSpec& spec) {
  if (text_attribute(open_hdf5(file), selector.c_str(), "encoding-type") != "categorical")
    return dataset_labels({file, selector}, spec);
  CodeNames names;
  for (std::string& category : texts_of({file, selector + "/categories"}, {}))
    names.emplace(static_cast<double>(names.size()), std::move(category));
  return named_codes(dataset_array({file, selector + "/codes"}, spec), file + ":" + selector, std::move(names),
                     spec.text);
}

}  // namespace metrikos::io
