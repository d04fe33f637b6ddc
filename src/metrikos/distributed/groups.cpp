#include "metrikos/distributed/groups.hpp"

namespace metrikos {

std::vector<Index> groups(const Communicator& comm, const std::vector<strings::Match>& own, Index n) {
  struct Link {
    Index row, first;
  };
  std::optional<strings::Groups> forest;
  comm.agree("number of rows", {static_cast<double>(n)}, [&] { forest.emplace(n).link(own); });
  // A binomial tree to rank 0, in which a rank passes on only the links of its forest.
  for (int step = 1; step < comm.size() && comm.rank() % step == 0; step *= 2) {
    std::vector<Link> links, received;
    if (comm.rank() % (2 * step) != 0) {
      const std::vector<Index>& firsts = forest->firsts();
      for (Index row = 0; row < n; ++row) {
        if (firsts[row] != row) links.push_back({row, firsts[row]});
      }
      comm.send_receive(links, comm.rank() - step, -1, received);
    } else if (comm.rank() + step < comm.size()) {
      comm.send_receive(links, -1, comm.rank() + step, received);
      for (const Link& link : received) forest->link(link.row, link.first);
    }
  }
  return comm.all_concatenate(comm.is_root() ? forest->firsts() : std::vector<Index>());
}

}  // namespace metrikos
