// A Kokkos tool that prints what Kokkos does, a line for each event.
#define _GNU_SOURCE
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
  char name[64];
} Space;

static void print(const char* event, uint64_t number, const char* label) {
  dprintf(STDOUT_FILENO, "kokkos %s %" PRIu64 " %s\n", event, number, label);
}

void kokkosp_init_library(int order, uint64_t version, uint32_t devices, void* info) {
  print("start", gettid(), "");
}
void kokkosp_finalize_library(void) { print("finalize", gettid(), ""); }
void kokkosp_begin_parallel_for(const char* label, uint32_t device, uint64_t* id) { print("launch", 0, label); }
void kokkosp_allocate_data(Space space, const char* label, const void* data, uint64_t bytes) {
  print("allocate", bytes, label);
}
void kokkosp_deallocate_data(Space space, const char* label, const void* data, uint64_t bytes) {
  print("free", bytes, label);
}
void kokkosp_begin_deep_copy(Space to_space, const char* to_label, const void* to, Space from_space,
                             const char* from_label, const void* from, uint64_t bytes) {
  print("copy", bytes, to_label);
}
