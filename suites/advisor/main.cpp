// Runs the program that is named, and prints its result.
#include <cstdio>

#include "program.hpp"

int main(int argc, char** argv) {
  if (argc != 2 || programs().count(argv[1]) == 0) return 2;
  std::printf("%.9g\n", programs().at(argv[1])());
}
