// Every header that could be included alone, and the helpers that a caller of the kernels is likely to use.
#include "check.hpp"
#include "every_header.hpp"

void check_helpers() {
  using namespace metrikos;
  const ExecutionSpace space;
  const std::vector<int> numbers = {1, 2, 3};
  CHECK(download(space, upload(space, "numbers", numbers)) == numbers);
  CHECK(download(space, to_device(space, "numbers", numbers.data(), 3)) == numbers);
  CHECK(size_of(allocate<float>("floats", 5)) == 5);

  std::vector<int> filled(2);
  fill_host(space, "filled", filled.data(), 2, [](const View<int>& view) { Kokkos::deep_copy(view, 7); });
  CHECK(filled == std::vector<int>{7, 7});

  const Staged<int>& slot = result_slot<int>();
  *slot.host() = 5;
  CHECK(size_of(slot.send(space, 1)) == 1 && *slot.receive(space, 1) == 5 && slot.size() == 1);

  const Isa first = current_isa();
  use_isa(name(available_isas().back()));
  CHECK(current_isa() == available_isas().back());
  use_isa(first);
  CHECK(Stopwatch().seconds() >= 0);
}
