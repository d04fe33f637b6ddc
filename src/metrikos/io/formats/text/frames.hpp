// What the trajectories in text share: finding their frames, and reading one as a table.
#pragma once

#include "metrikos/core/display_table.hpp"
#include "metrikos/io/formats/text/layout.hpp"
#include "metrikos/io/frame_space.hpp"
#include "metrikos/io/text.hpp"

namespace metrikos::io {

class TextFrames : public Frames {
 public:
  /// Each rank looks for the starts of frames in its share of the text.
  void survey(const Communicator& ranks) override;

  Frame frame(Index k) const final;

  /// The columns of the first frame.
  DisplayTable describe() const;

 protected:
  /// What the lines above a frame's rows say.
  struct Heading : FrameSpace {
    Layout::Count count = {};
    std::vector<std::string> columns;
    std::vector<std::string> positions;  ///< the columns to read when none are named
    std::optional<Index> step;
    std::string unit;
    bool may_be_planar = false;
  };

  /// A frame's heading has at least `heading_lines` lines.
  TextFrames(const std::string& path, const InputSpec& spec, Index heading_lines);

  /// It may also be true of later lines of a heading.
  virtual bool starts_frame(std::string_view line) const = 0;

  /// Takes the heading's lines. Throws BadLine; lines are counted from the frame's first.
  virtual Heading read_heading(Lines& lines) const = 0;

  /// The next line of a heading, which must be there.
  static std::string_view next_line(Lines& lines);
  static std::vector<double> numbers_in(std::string_view text, const Lines& lines);
  static Layout::Count count_in(std::string_view line, const Lines& lines);
  static std::optional<Index> step_in(std::string_view text);

 private:
  std::string_view text_of(Index k) const { return file_->part({starts_[k].offset, starts_[k + 1].offset}); }
  /// read_heading() of frame k's lines, with the file's name and line in its error.
  Heading heading_of(Index k, Lines& lines) const;
  /// Collective. Sets `steps` and `unit`.
  void read_steps(const Communicator& ranks);
  /// Throws InputError unless the lines under the heading have all its atoms.
  void require_whole(Index k, const Heading& heading, const Lines& lines) const;

  std::shared_ptr<const TextFile> file_;
  std::string selector_;
  TextOptions options_;
  std::optional<InputSpec> where_column_;
  Index heading_lines_;
  std::vector<Position> starts_;
};

}  // namespace metrikos::io
