// A program for `metrikos advise` to look at: a matrix product whose inner loop runs down a column.
#include <cstdio>
#include <vector>

int main() {
  constexpr int n = 512, repeats = 6;
  std::vector<double> a(n * n, 1.0), b(n * n, 2.0), c(n * n);
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        double sum = c[i * n + j];
        for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
        c[i * n + j] = sum;
      }
    }
  }
  std::printf("%g\n", c.back());
}
