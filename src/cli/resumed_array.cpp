#include "cli/resumed_array.hpp"

#include <utility>

#include "metrikos/checkpoint/pack.hpp"

namespace metrikos::cli {

template <class T>
ResumedArray<T>::ResumedArray(Output& output, const Shape& shape, typename ArrayOutput<T>::Labels labels)
    : output_(output), checkpoint_(output.checkpoint()) {
  bool is_lasting = output.kind() == Output::Kind::hdf5 && !labels.of_pairs && element_count(shape) > 0;
  if (checkpoint_ != nullptr) {
    slot_ = checkpoint_->next_slot();
    checkpoint::unpack(slot_.saved, is_lasting, before_);
    if (is_lasting && output.kind() != Output::Kind::hdf5)
      throw InputError("the checkpoint is of a job that writes an HDF5 file; give the same --out");
    if (is_lasting) before_ = lasting_.emplace(output, sizeof(T), element_count(shape)).values_before();
    kept_ = before_;
  }
  array_.emplace(output, shape, std::move(labels));
  if (lasting_) lasting_->settle();
}

// A resumed run writes its output only at the end, so that many short runs do not each write all that went
// before.
template <class T>
void ResumedArray<T>::write(Range range, const T* values) {
  if (lasting_ || before_ == 0) array_->write(range, values);
  if (checkpoint_ == nullptr) return;
  const Timed timed(output_.seconds.write);
  if (lasting_) {
    const std::string record = lasting_->record_of(range, checkpoint::bytes_of(values, range.size()));
    checkpoint_->keep(slot_, checkpoint::pack(true, Index{0}), record);
  } else {
    world().collect(std::vector<T>(values, values + range.size()), [&](const std::vector<T>& part) {
      const auto count = static_cast<Index>(part.size());
      checkpoint_->keep(slot_, checkpoint::pack(false, kept_ += count),
                        checkpoint::bytes_of(part.data(), count));
    });
  }
  checkpoint_->stop_if_requested();
}

template <class T>
void ResumedArray<T>::close() {
  if (lasting_ || before_ == 0) return;
  Index written = 0;
  checkpoint_->replay([&](const std::string& record) {
    const std::vector<T> values = checkpoint::items_in<T>(record);
    const Index first = std::exchange(written, written + static_cast<Index>(values.size()));
    array_->write({first, written}, values.data());
  });
}

template class ResumedArray<float>;
template class ResumedArray<double>;

}  // namespace metrikos::cli
