// A `value` that is an array of any shape, written a part at a time.
#pragma once

#include "cli/output.hpp"
#include "metrikos/core/stopwatch.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::cli {

template <class T>
class ArrayOutput {
 public:
  /// CSV cells for a matrix's first column and its header.
  struct Labels {
    std::vector<std::string> rows, columns;
  };

  ArrayOutput(Output& output, Shape shape, Labels labels = {})
      : output_(output), shape_(std::move(shape)), labels_(std::move(labels)), size_(element_count(shape_)) {
    output.expect(static_cast<double>(size_), sizeof(T));
    if (output.kind() == Output::Kind::hdf5) {
      output.open_hdf5(true);
      output.hdf5()->create<T>("value", shape_);
    } else {
      output.print(world().is_root() ? heading() : "");
    }
  }

  /// Each rank gives a flat range, perhaps empty. The ranges of one call follow each other in order of rank.
  void write(Range range, const T* values) {
    const Timed timed(output_.seconds.write);
    if (output_.kind() != Output::Kind::hdf5) return output_.print(as_text(range, values));
    world().together([&] {
      for (const Box& box : boxes_of(shape_, range)) {
        output_.hdf5()->write("value", box, values);
        values += element_count(box.count);
      }
    });
  }

 private:
  std::string heading() const {
    if (output_.kind() == Output::Kind::json) return size_ == 0 ? R"(, "value": [])" : R"(, "value": )";
    if (output_.kind() != Output::Kind::csv) return "";
    std::string text = shape_.size() < 2 ? output_.metric() : "";
    for (const std::string& label : labels_.columns) text += "," + label;
    return text.empty() ? text : text + "\n";
  }

  /// How many of the last dimensions begin anew at a flat index.
  std::size_t depth_at(Index flat) const {
    std::size_t depth = 0;
    for (auto extent = shape_.rbegin(); extent != shape_.rend() && flat % *extent == 0; flat /= *extent++)
      ++depth;
    return depth;
  }

  std::string as_text(Range range, const T* values) const {
    const bool json = output_.kind() == Output::Kind::json;
    std::string text;
    for (Index i = range.begin; i < range.end; ++i) {
      if (json) text.append(depth_at(i), '[');
      if (!labels_.rows.empty() && depth_at(i) > 0) text += labels_.rows[i / shape_.back()] + ",";
      append_number(text, *values++, json);
      if (json) {
        text.append(depth_at(i + 1), ']').append(i + 1 < size_ ? ", " : "");
      } else {
        text += shape_.size() < 2 || depth_at(i + 1) > 0 ? '\n'
                : output_.kind() == Output::Kind::csv    ? ','
                                                         : ' ';
      }
    }
    return text;
  }

  Output& output_;
  Shape shape_;
  Labels labels_;
  Index size_;
};

}  // namespace metrikos::cli
