#include "cli/lasting_array.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "metrikos/checkpoint/pack.hpp"
#include "metrikos/distributed/world.hpp"
#include "metrikos/io/binary_file.hpp"

namespace metrikos::cli {
namespace {

std::string bytes_at(const io::BinaryFile& file, Range place) {
  std::string bytes(place.size(), '\0');
  file.read(place.begin, bytes.data(), place.size());
  return bytes;
}

}  // namespace

LastingArray::LastingArray(Output& output, Index value_bytes, Index values)
    : output_(output), value_bytes_(value_bytes), values_(values) {
  const Timed timed(output.seconds.read);
  output.use_lasting_file();
  const std::vector<Piece> pieces = replay();
  before_ = intact_values(pieces);
  if (!pieces.empty() && before_ < pieces.back().range.end) {
    distributed::note(
        fmt::format("{} has only {} of the {} values that were saved, so the rest are computed again",
                    output.temporary(), before_, pieces.back().range.end));
  }
  if (before_ == 0) return;
  has_frame_ = true;
  output.keep_lasting_file();
  world().on_root([&] {
    const Index end = static_cast<Index>(frame_.head.size()) + values * value_bytes;
    std::filesystem::resize_file(output.temporary(), end);
    io::BinaryFile file = io::BinaryFile::existing(output.temporary());
    file.write(0, frame_.head.data(), static_cast<Index>(frame_.head.size()));
    file.write(end, frame_.tail.data(), static_cast<Index>(frame_.tail.size()));
  });
}

/// The pieces, on every rank. One that was computed again replaces those from its start on.
std::vector<LastingArray::Piece> LastingArray::replay() {
  std::vector<Piece> pieces;
  output_.checkpoint()->replay([&](const std::string& record) {
    Frame frame;
    std::vector<Piece> round;
    checkpoint::unpack(record, frame.head, frame.tail, round);
    if (!frame.head.empty()) frame_ = std::move(frame);
    for (const Piece& piece : round) {
      while (!pieces.empty() && pieces.back().range.end > piece.range.begin) pieces.pop_back();
      pieces.push_back(piece);
    }
  });
  return world().all_concatenate(pieces);
}

Index LastingArray::intact_values(const std::vector<Piece>& pieces) const {
  const Index offset = world().all_merge(static_cast<Index>(frame_.head.size()));
  Index intact = pieces.empty() ? 0 : pieces.back().range.end;
  world().together([&] {
    const io::BinaryFile file(output_.temporary());
    const Range own = world().share(static_cast<Index>(pieces.size()));
    for (Index k = own.begin; k < own.end && pieces[k].range.begin < intact; ++k) {
      const auto& [range, hash] = pieces[k];
      const Range place = {offset + range.begin * value_bytes_, offset + range.end * value_bytes_};
      if (place.end > file.size() || checkpoint::hash_of(bytes_at(file, place)) != hash) intact = range.begin;
    }
  });
  return static_cast<Index>(world().all_min(static_cast<double>(intact)));
}

void LastingArray::settle() {
  if (has_frame_) return;
  Index offset = 0;
  world().together([&] { offset = output_.hdf5()->settle("value"); });
  world().on_root([&] {
    const io::BinaryFile file(output_.temporary());
    const Index end = offset + values_ * value_bytes_;
    frame_ = {bytes_at(file, {0, offset}), bytes_at(file, {end, greater(end, file.size())})};
  });
}

std::string LastingArray::record_of(Range range, std::string_view bytes) {
  std::vector<Piece> own;
  if (range.size() > 0) own.push_back({range, checkpoint::hash_of(bytes)});
  const Frame frame = std::exchange(has_frame_, true) ? Frame() : frame_;
  output_.keep_lasting_file();
  return checkpoint::pack(frame.head, frame.tail, world().gather(own));
}

}  // namespace metrikos::cli
