#include "cli/array_output.hpp"

#include "metrikos/io/formats/json.hpp"

namespace metrikos::cli {

template <class T>
ArrayOutput<T>::ArrayOutput(Output& output, Shape shape, Labels labels)
    : output_(output), shape_(std::move(shape)), labels_(std::move(labels)), size_(element_count(shape_)) {
  output.expect(static_cast<double>(size_), sizeof(T));
  if (output.kind() == Output::Kind::hdf5) {
    output.open_hdf5(true);
    output.hdf5()->create<T>("value", shape_);
    return;
  }
  if (output.kind() == Output::Kind::json) output.begin_json_value();
  output.print(world().is_root() ? heading() : "");
}

template <class T>
void ArrayOutput<T>::write(Range range, const T* values) {
  const Timed timed(output_.seconds.write);
  if (output_.kind() == Output::Kind::json) return output_.print(as_json(range, values));
  if (output_.kind() != Output::Kind::hdf5) return output_.print(as_text(range, values));
  world().together([&] {
    for (const Box& box : boxes_of(shape_, range)) {
      output_.hdf5()->write("value", box, values);
      values += element_count(box.count);
    }
  });
}

template <class T>
std::string ArrayOutput<T>::heading() const {
  if (output_.kind() == Output::Kind::json && size_ == 0) return io::dump(io::Json::array());
  if (labels_.of_pairs && output_.kind() != Output::Kind::json) return "i,j,value\n";
  if (output_.kind() != Output::Kind::csv) return "";
  std::string text = shape_.size() < 2 ? output_.metric() : "";
  for (const std::string& label : labels_.columns) text += "," + label;
  return text.empty() ? text : text + "\n";
}

template <class T>
std::size_t ArrayOutput<T>::depth_at(Index flat) const {
  std::size_t depth = 0;
  for (auto extent = shape_.rbegin(); extent != shape_.rend() && flat % *extent == 0; flat /= *extent++)
    ++depth;
  return depth;
}

/// A range may start or end inside a row, so the library writes runs of numbers and the brackets go between
/// them.
template <class T>
std::string ArrayOutput<T>::as_json(Range range, const T* values) const {
  constexpr Index longest_run = 4096;  // bounds the memory that the JSON library holds
  const Index width = shape_.empty() ? 1 : shape_.back();
  std::string text;
  for (Index first = range.begin, count = 0; first < range.end; first += count) {
    count = lesser(lesser(longest_run, width - first % width), range.end - first);
    text.append(first > 0 ? "," : "").append(depth_at(first), '[');
    io::Json run = io::json_numbers(values + (first - range.begin), count);
    for (int k = 0; k < 2 && labels_.of_pairs; ++k)
      run[k] = static_cast<Index>(values[first - range.begin + k]);
    text += io::dump_contents(run);
    text.append(depth_at(first + count), ']');
  }
  return text;
}

template <class T>
std::string ArrayOutput<T>::as_text(Range range, const T* values) const {
  const char separator = output_.kind() == Output::Kind::csv || labels_.of_pairs ? ',' : ' ';
  std::string text;
  for (Index i = range.begin; i < range.end; ++i) {
    if (!labels_.rows.empty() && depth_at(i) > 0) text += labels_.rows[i / shape_.back()] + separator;
    const T value = *values++;
    labels_.of_pairs&& depth_at(i + 1) == 0 ? append_number(text, static_cast<Index>(value))
                                            : append_number(text, value);
    text += shape_.size() < 2 || depth_at(i + 1) > 0 ? '\n' : separator;
  }
  return text;
}

template class ArrayOutput<float>;
template class ArrayOutput<double>;

}  // namespace metrikos::cli
