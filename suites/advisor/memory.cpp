// Programs that wait for memory.
#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <thread>

#include "program.hpp"

namespace {

/// A fixed shuffle of the numbers below a power of two, which the change undoes.
unsigned shuffled(unsigned number, unsigned count) {
  const unsigned mixed = number * 2654435761U & (count - 1);
  return after ? number : (mixed ^ mixed >> 11) * 40503U & (count - 1);
}

/// All shortest paths, by Floyd and Warshall.
PROGRAM(paths) {
  const int n = given(720);
  std::vector<int> distance(n * n);
  for (int k = 0; k < n * n; ++k) distance[k] = 1 + static_cast<int>(1000 * uniform(k));
  for (int via = 0; via < n; ++via) {
    for (int outer = 0; outer < n; ++outer) {
      for (int inner = 0; inner < n; ++inner) {
        const int from = after ? outer : inner, to = after ? inner : outer;
        int& known = distance[from * n + to];
        known = std::min(known, distance[from * n + via] + distance[via * n + to]);  // cause: paths
      }
    }
  }
  return std::accumulate(distance.begin(), distance.end(), 0.0);
}

/// The highest temperature at each station, from readings that are stored hour by hour.
PROGRAM(extremes) {
  const int hours = given(8760), stations = given(1500);
  const auto readings = uniform_values<float>(hours * stations);
  std::vector<float> highest(stations);
  for (int year = 0; year < 12; ++year) {
    for (int outer = 0; outer < (after ? hours : stations); ++outer) {
      for (int inner = 0; inner < (after ? stations : hours); ++inner) {
        const int hour = after ? outer : inner, station = after ? inner : outer;
        highest[station] = std::max(highest[station], readings[hour * stations + station]);  // cause: extremes
      }
    }
  }
  return std::accumulate(highest.begin(), highest.end(), 0.0);
}

/// Each cell has twelve quantities, and this step needs one.
PROGRAM(cooling) {
  struct Cell {
    double temperature = 300;
    std::array<double, 11> others = {};
  };
  const int count = given(700'000);
  std::vector<Cell> cells(count);
  std::vector<double> temperatures(count, 300);
  for (int step = 0; step < 160; ++step) {
    for (int k = 0; k < count; ++k) {
      double& own = after ? temperatures[k] : cells[k].temperature;
      own += 0.01 * (280 - own);  // cause: cooling
    }
  }
  return after ? temperatures[7] : cells[7].temperature;
}

/// Fluxes along the edges of a mesh whose nodes are badly numbered.
PROGRAM(edges) {
  const unsigned nodes = given(1U << 21);
  std::vector<std::array<unsigned, 2>> edges(3 * nodes);
  std::vector<double> value(nodes), change(nodes);
  for (unsigned k = 0; k < 3 * nodes; ++k)
    edges[k] = {shuffled(k / 3, nodes), shuffled((k / 3 + (1U << k % 3 * 5)) & (nodes - 1), nodes)};
  for (unsigned node = 0; node < nodes; ++node) value[shuffled(node, nodes)] = uniform(node);
  for (int step = 0; step < 12; ++step) {
    for (const auto& [from, to] : edges) {
      const double flux = 0.1 * (value[to] - value[from]);  // cause: edges
      change[from] += flux;                                 // cause: edges
      change[to] -= flux;                                   // cause: edges
    }
  }
  return change[shuffled(7, nodes)];
}

/// A join of two tables, with the keys of one in no order.
PROGRAM(join) {
  struct Product {
    float price, tax;
    long stock;
  };
  const unsigned count = given(1U << 22);
  std::vector<Product> products(count);
  std::vector<unsigned> sold(count);
  for (unsigned k = 0; k < count; ++k) {
    products[k] = {static_cast<float>(uniform(k)), 1.2F, 1};
    sold[k] = shuffled(k, count);
  }
  double revenue = 0;
  for (int day = 0; day < 20; ++day) {
    for (const unsigned key : sold) revenue += products[key].price * products[key].tax;  // cause: join
  }
  return revenue;
}

/// A list of events whose nodes have become scattered over their pool.
PROGRAM(events) {
  struct Event {
    Event* next;
    double due, period;
  };
  const unsigned count = given(1U << 20);
  std::vector<Event> pool(count);
  for (unsigned k = 0; k < count; ++k)
    pool[shuffled(k, count)] = {k + 1 < count ? &pool[shuffled(k + 1, count)] : nullptr, 0, 1 + uniform(k)};
  long fired = 0;
  for (int now = 0; now < 10; ++now) {
    for (Event* own = &pool[shuffled(0, count)]; own != nullptr; own = own->next) {  // cause: events
      own->due += own->period;                                                       // cause: events
      fired += own->due > 1.5 * now ? 1 : 0;
    }
  }
  return static_cast<double>(fired);
}

/// A leapfrog step of a wave on a line. Vectors are the change, and should gain little.
PROGRAM(wave) {
  const int n = given(9'000'000);
  std::vector<double> now(n, 1), before(n, 1);
  const std::vector<double> speed(n, 0.2);
  now[n / 2] = 2;
  for (int step = 0; step < 50; ++step) {
    PRAGMA_AFTER("omp simd")
    for (int i = 1; i < n - 1; ++i)
      before[i] = 2 * now[i] - before[i] + speed[i] * (now[i - 1] - 2 * now[i] + now[i + 1]);  // cause: wave
    now.swap(before);
  }
  return now[n / 2];
}

/// Each thread counts four kinds of letter in its own row of a table.
PROGRAM(letters) {
  const int row = after ? 32 : 4;
  std::vector<int> counts(2 * row);
  std::vector<unsigned char> text(given(50'000));
  for (std::size_t k = 0; k < text.size(); ++k) text[k] = static_cast<unsigned char>(4 * uniform(k));
#pragma omp parallel for num_threads(2)
  for (int thread = 0; thread < 2; ++thread) {
    for (int pass = 0; pass < 4000; ++pass) {
      for (const unsigned char letter : text) ++counts[thread * row + letter];  // cause: letters
    }
  }
  return counts[1] + counts[row + 2];
}

/// Each worker has its own lock, and the locks are next to each other.
PROGRAM(accounts) {
  struct alignas(after ? 64 : 16) Account {
    std::atomic<bool> busy = false;
    double balance = 0;
  };
  alignas(64) std::array<Account, 2> accounts;
  const auto work = [](Account* own) {
    for (int k = 0; k < 15'000'000; ++k) {
      while (own->busy.exchange(true, std::memory_order_acquire)) {  // cause: accounts
      }
      own->balance += uniform(k);  // cause: accounts
      own->busy.store(false, std::memory_order_release);
    }
  };
  std::thread first(work, accounts.data()), second(work, &accounts[1]);
  first.join();
  second.join();
  return accounts[0].balance + accounts[1].balance;
}

}  // namespace
