#include "metrikos/io/formats/text/expanded.hpp"

#include <unistd.h>

#include "metrikos/distributed/placement.hpp"
#include "metrikos/io/formats/input_format.hpp"
#include "metrikos/io/formats/text/file.hpp"

namespace metrikos::io {

ExpandedText::ExpandedText(const std::string& file, const InputSpec& spec, const Communicator& ranks)
    : given_(spec) {
  if (ranks.size() == 1) return;
  if (!ranks.decide_on_root([&] { return is_gzipped(file) && format_of(file, spec.selector).is_text; })) return;
  // The colour is the top 31 bits of the host name's hash, since MPI needs a non-negative int.
  const Communicator node(ranks,
                          static_cast<int>(std::hash<std::string>()(distributed::placement().host) >> 33));
  std::string copy;
  ranks.together([&] {
    if (!node.is_root() || node.size() == 1) return;
    copy = folder_.emplace() / "text";
    expand_gzip(file, copy);
  });
  copy = node.broadcast(copy);
  // A rank in a container may have a temporary folder of its own. It then expands the file itself.
  if (access(copy.c_str(), R_OK) == 0) changed_.emplace(spec).text.expanded = copy;
}

}  // namespace metrikos::io
