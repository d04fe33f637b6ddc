#include "metrikos/core/runtime.hpp"

#include <algorithm>
#include <cstdlib>

#include "metrikos/core/error.hpp"
#include "metrikos/core/kokkos.hpp"

#if defined(METRIKOS_GPU) && defined(KOKKOS_ENABLE_CUDA)
#define METRIKOS_VENDOR(name) cuda##name
using DeviceProperties = cudaDeviceProp;
constexpr auto memory_clock = cudaDevAttrMemoryClockRate, bus_width = cudaDevAttrGlobalMemoryBusWidth;
#elif defined(METRIKOS_GPU) && defined(KOKKOS_ENABLE_HIP)
#define METRIKOS_VENDOR(name) hip##name
using DeviceProperties = hipDeviceProp_t;
constexpr auto memory_clock = hipDeviceAttributeMemoryClockRate, bus_width = hipDeviceAttributeMemoryBusWidth;
#endif

namespace metrikos {
namespace {

RuntimeInfo info;

#ifdef METRIKOS_VENDOR
int choose_device(int local_rank) {
  int count = 0;
  if (const auto status = METRIKOS_VENDOR(GetDeviceCount)(&count);
      status != METRIKOS_VENDOR(Success) || count == 0) {
    throw InputError(std::string("this is a ") + ExecutionSpace::name() + " build, but no GPU was found (" +
                     METRIKOS_VENDOR(GetErrorString)(status) + ")");
  }
  return local_rank % count;
}

void describe_device() {
  int device = 0, driver = 0;
  DeviceProperties properties{};
  static_cast<void>(METRIKOS_VENDOR(GetDevice)(&device));
  static_cast<void>(METRIKOS_VENDOR(GetDeviceProperties)(&properties, device));
  static_cast<void>(METRIKOS_VENDOR(DriverGetVersion)(&driver));
  info.device = std::string(properties.name) + " (bus " + std::to_string(properties.pciDomainID) + ":" +
                std::to_string(properties.pciBusID) + ", driver " + std::to_string(driver) + ")";
  info.device_cache_bytes = properties.l2CacheSize;
  int kilohertz = 0, bits = 0;
  static_cast<void>(METRIKOS_VENDOR(DeviceGetAttribute)(&kilohertz, memory_clock, device));
  static_cast<void>(METRIKOS_VENDOR(DeviceGetAttribute)(&bits, bus_width, device));
  info.device_bandwidth = 2 * (1e3 * kilohertz) * bits / 8;  // two transfers a clock
}
#else
int choose_device(int /*local_rank*/) { return -1; }
void describe_device() {}
#endif

}  // namespace

void start_runtime(int threads, int local_rank, const std::vector<std::string>& flags) {
  const auto given = [&](const char* word) {
    return std::any_of(flags.begin(), flags.end(),
                       [&](const std::string& flag) { return flag.find(word) != std::string::npos; });
  };
  const bool threads_given = given("threads") || std::getenv("OMP_NUM_THREADS") != nullptr;
  const int device = choose_device(local_rank);
  initialize_kokkos(threads_given ? 0 : threads, given("device") ? -1 : device, flags);
  info.backend = ExecutionSpace::name();
  info.kokkos_version = std::to_string(KOKKOS_VERSION / 10000) + "." +
                        std::to_string(KOKKOS_VERSION / 100 % 100) + "." + std::to_string(KOKKOS_VERSION % 100);
  info.threads = on_gpu ? Kokkos::DefaultHostExecutionSpace().concurrency() : ExecutionSpace().concurrency();
  describe_device();
}

void adopt_runtime() { adopt_kokkos(info.threads); }

void stop_runtime() {
  if (Kokkos::is_initialized()) Kokkos::finalize();
}

const RuntimeInfo& runtime_info() { return info; }

}  // namespace metrikos
