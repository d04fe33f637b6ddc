#include "cli/resumed_matches.hpp"

#include <future>

#include "metrikos/checkpoint/pack.hpp"
#include "metrikos/distributed/world.hpp"

namespace metrikos::cli {

ResumedMatches::ResumedMatches(Output& output, std::function<void(const Matches&)> write, Index rows,
                               bool only_groups)
    : output_(output), checkpoint_(output.checkpoint()), write_(std::move(write)) {
  if (checkpoint_ == nullptr) return;
  slot_ = checkpoint_->next_slot();
  checkpoint::unpack(slot_.saved, before_);
  if (only_groups && world().is_root()) groups_ = std::make_unique<strings::Groups>(rows);
}

// A resumed run writes its output only at the end, so that many short runs do not each write all that went
// before.
void ResumedMatches::write(const Matches& own, Index rows_done) {
  if (checkpoint_ == nullptr) return write_(own);
  Matches gathered = world().size() > 1 ? world().gather(own) : Matches();
  const Matches* found = world().size() > 1 ? &gathered : &own;
  if (groups_) {
    Matches links;
    for (const strings::Match& match : *found) {
      if (groups_->link(match.i, match.j)) links.push_back(match);
    }
    gathered = std::move(links);
    found = &gathered;
  }
  // Writing the output takes one thread, so another copies the matches meanwhile.
  std::future<void> keeping = std::async(std::launch::async, [&] {
    checkpoint_->keep(slot_, checkpoint::pack(rows_done),
                      checkpoint::bytes_of(found->data(), static_cast<Index>(found->size())));
  });
  if (before_ == 0) write_(*found);
  const Timed timed(output_.seconds.write);
  keeping.get();
  checkpoint_->stop_if_requested();
}

void ResumedMatches::close() {
  if (before_ == 0) return;
  checkpoint_->replay([&](const std::string& record) { write_(checkpoint::items_in<strings::Match>(record)); });
}

}  // namespace metrikos::cli
