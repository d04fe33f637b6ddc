// Programs that wait for memory.
#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <thread>

#include "program.hpp"

namespace {

/// The gradient of a least-squares fit: the transposed matrix times the residuals.
PROGRAM(gradient) {
  const int rows = given(20'000), features = given(300);
  const auto matrix = uniform_values<double>(rows * features), residual = uniform_values<double>(rows, 1);
  std::vector<double> gradient(features);
  for (int step = 0; step < 30; ++step) {
    for (int outer = 0; outer < (after ? rows : features); ++outer) {
      for (int inner = 0; inner < (after ? features : rows); ++inner) {
        const int row = after ? outer : inner, feature = after ? inner : outer;
        gradient[feature] += matrix[row * features + feature] * residual[row];  // cause: gradient
      }
    }
  }
  return std::accumulate(gradient.begin(), gradient.end(), 0.0);
}

/// A recursive filter down each column of a picture.
PROGRAM(blur) {
  const int width = given(3840), height = given(2160);
  std::vector<float> picture = uniform_values<float>(width * height);
  for (int pass = 0; pass < 14; ++pass) {
    for (int outer = after ? 1 : 0; outer < (after ? height : width); ++outer) {
      for (int inner = after ? 0 : 1; inner < (after ? width : height); ++inner) {
        const int at = after ? outer * width + inner : inner * width + outer;
        picture[at] = 0.75F * picture[at] + 0.25F * picture[at - width];  // cause: blur
      }
    }
  }
  return picture[picture.size() / 2];
}

PROGRAM(orders) {
  struct Order {
    std::array<char, 72> customer;
    float price;
    int quantity;
    std::array<char, 120> address;
  };
  const int count = given(400'000);
  std::vector<Order> orders(count);
  std::vector<int> quantities(count);
  for (int k = 0; k < count; ++k) orders[k].quantity = quantities[k] = static_cast<int>(1000 * uniform(k));
  long large = 0;
  for (int least = 0; least < 300; ++least) {
    for (int k = 0; k < count; ++k)
      large += (after ? quantities[k] : orders[k].quantity) > least;  // cause: orders
  }
  return static_cast<double>(large);
}

/// Each page links to six that are near it in a natural order, which the numbering has lost.
PROGRAM(pagerank) {
  const unsigned pages = given(1U << 22), links = given(6U);
  const auto number = [&](unsigned page) {
    const unsigned mixed = page * 2654435761U % pages;
    return after ? page : (mixed ^ mixed >> 11) * 40503U % pages;
  };
  std::vector<unsigned> sources(pages * links);
  std::vector<unsigned> natural(pages);
  for (unsigned page = 0; page < pages; ++page) natural[number(page)] = page;
  for (unsigned page = 0; page < pages; ++page) {
    for (unsigned k = 0; k < links; ++k)
      sources[page * links + k] = number((natural[page] + 37 * k * k + 1) & (pages - 1));
  }
  std::vector<float> rank(pages, 1), next(pages);
  rank[number(0)] = 1000;
  for (int step = 0; step < 8; ++step) {
    for (unsigned page = 0; page < pages; ++page) {
      float sum = 0;
      for (unsigned k = 0; k < links; ++k) sum += rank[sources[page * links + k]];  // cause: pagerank
      next[page] = 0.15F + 0.14F * sum;
    }
    rank.swap(next);
  }
  return std::accumulate(rank.begin(), rank.end(), 0.0);
}

/// Particles give their charge to the two nearest points of a grid.
PROGRAM(deposit) {
  const std::uint64_t particles = given(1U << 22), points = given(6'000'000);
  std::vector<double> place(particles), density(points + 1);
  for (std::uint64_t k = 0; k < particles; ++k) {
    const std::uint64_t mixed = k * 2654435761U % particles,
                        rank = after ? k : (mixed ^ mixed >> 11) * 40503U % particles;
    place[k] = (static_cast<double>(rank) + uniform(rank)) * static_cast<double>(points) /
               static_cast<double>(particles);
  }
  for (int step = 0; step < 16; ++step) {
    for (const double x : place) {
      const int cell = static_cast<int>(x);
      density[cell] += cell + 1 - x;  // cause: deposit
      density[cell + 1] += x - cell;  // cause: deposit
    }
  }
  return density[points / 3] + density[points / 2];
}

/// The members of each cell are linked by their indices, as in molecular dynamics.
PROGRAM(cells) {
  const int atoms = given(1 << 22), cells = given(1 << 14);
  std::vector<int> head(cells, -1), next(atoms);
  std::vector<double> mass(atoms);
  for (int k = 0; k < atoms; ++k) {
    const int cell = after ? k / (atoms / cells) : static_cast<int>(cells * uniform(k));
    next[k] = head[cell];
    head[cell] = k;
    mass[k] = uniform(k);
  }
  double total = 0;
  for (int step = 0; step < 6; ++step) {
    for (const int first : head) {
      for (int k = first; k >= 0; k = next[k]) total += mass[k];  // cause: cells
    }
  }
  return total;
}

/// The two updates of a conjugate-gradient step. Vectors are the change, and should gain little.
PROGRAM(updates) {
  const int n = given(5'000'000);
  std::vector<double> x(n), r(n, 1);
  const std::vector<double> p(n, 0.5), q(n, 0.25);
  for (int step = 0; step < 70; ++step) {
    const double alpha = 1.0 / (step + 1);
    PRAGMA_AFTER("omp simd")
    for (int i = 0; i < n; ++i) {
      x[i] += alpha * p[i];  // cause: updates
      r[i] -= alpha * q[i];  // cause: updates
    }
  }
  return x[n / 2] + r[n / 3];
}

template <class Work>
void on_two_threads(const Work& work) {
  std::thread other(work, 1);
  work(0);
  other.join();
}

PROGRAM(moments) {
  struct alignas(after ? 64 : 8) Moments {
    double sum = 0, squares = 0, largest = 0;
  };
  alignas(64) static std::array<Moments, 2> by_thread;
  const auto values = uniform_values<double>(given(4000));
  on_two_threads([&](int thread) {
    Moments& own = given(by_thread.data())[thread];
    for (int pass = 0; pass < 30'000; ++pass) {
      for (const double& value : values) {
        own.sum += value;                            // cause: moments
        own.squares += value * value;                // cause: moments
        own.largest = std::max(own.largest, value);  // cause: moments
      }
    }
  });
  return by_thread[0].sum + by_thread[1].squares + by_thread[1].largest;
}

/// Each worker counts its steps where a monitor could read them.
PROGRAM(progress) {
  struct alignas(after ? 64 : 8) Counter {
    std::atomic<long> steps = 0;
  };
  alignas(64) static std::array<Counter, 2> counters;
  std::array<double, 2> inside = {};
  on_two_threads([&](int thread) {
    long hits = 0;
    for (std::uint64_t k = thread; k < 50'000'000; k += 2) {
      const double x = uniform(2 * k), y = uniform(2 * k + 1);
      hits += x * x + y * y < 1 ? 1 : 0;
      ++counters[thread].steps;  // cause: progress
    }
    inside[thread] = static_cast<double>(hits);
  });
  return (inside[0] + inside[1]) / static_cast<double>(counters[0].steps + counters[1].steps);
}

}  // namespace
