#include "metrikos/core/runtime.hpp"

#include <algorithm>
#include <cstdlib>

#include "metrikos/core/error.hpp"
#include "metrikos/core/kokkos.hpp"

#if defined(METRIKOS_GPU) && defined(KOKKOS_ENABLE_CUDA)
#define METRIKOS_VENDOR(name) cuda##name
using DeviceProperties = cudaDeviceProp;
constexpr auto memory_clock = cudaDevAttrMemoryClockRate, bus_width = cudaDevAttrGlobalMemoryBusWidth;
static const char* architecture_of(const DeviceProperties& /*device*/) { return ""; }
#elif defined(METRIKOS_GPU) && defined(KOKKOS_ENABLE_HIP)
#define METRIKOS_VENDOR(name) hip##name
using DeviceProperties = hipDeviceProp_t;
constexpr auto memory_clock = hipDeviceAttributeMemoryClockRate, bus_width = hipDeviceAttributeMemoryBusWidth;
static const char* architecture_of(const DeviceProperties& device) { return device.gcnArchName; }
#endif

namespace metrikos {
namespace {

RuntimeInfo info;
int started_on = -1;

#ifdef METRIKOS_VENDOR
void make_device_current() { static_cast<void>(METRIKOS_VENDOR(SetDevice)(started_on)); }

void describe_device() {
  const int device = started_on;
  int driver = 0;
  DeviceProperties properties{};
  static_cast<void>(METRIKOS_VENDOR(GetDeviceProperties)(&properties, device));
  static_cast<void>(METRIKOS_VENDOR(DriverGetVersion)(&driver));
  info.device = std::string(properties.name) + " (bus " + std::to_string(properties.pciDomainID) + ":" +
                std::to_string(properties.pciBusID) + ", driver " + std::to_string(driver) + ")";
  int kilohertz = 0, bits = 0;
  static_cast<void>(METRIKOS_VENDOR(DeviceGetAttribute)(&kilohertz, memory_clock, device));
  static_cast<void>(METRIKOS_VENDOR(DeviceGetAttribute)(&bits, bus_width, device));
  info.device_memory = gpu_memory(architecture_of(properties), properties.l2CacheSize, kilohertz, bits);
}
#else
void make_device_current() {}
void describe_device() {}
#endif

}  // namespace

#ifdef METRIKOS_VENDOR
int device_count() {
  int count = 0;
  if (const auto status = METRIKOS_VENDOR(GetDeviceCount)(&count);
      status != METRIKOS_VENDOR(Success) || count == 0) {
    throw InputError(std::string("this is a ") + ExecutionSpace::name() + " build, but no GPU was found (" +
                     METRIKOS_VENDOR(GetErrorString)(status) + ")");
  }
  return count;
}

int current_device() {
  int device = 0;
  static_cast<void>(METRIKOS_VENDOR(GetDevice)(&device));
  return device;
}

#ifdef KOKKOS_ENABLE_CUDA
GpuKind gpu_kind() { return GpuKind::cuda; }
std::uintptr_t default_stream() { return reinterpret_cast<std::uintptr_t>(ExecutionSpace().cuda_stream()); }
#else
GpuKind gpu_kind() { return GpuKind::hip; }
std::uintptr_t default_stream() { return reinterpret_cast<std::uintptr_t>(ExecutionSpace().hip_stream()); }
#endif
#else
int device_count() { return 0; }
int current_device() { return -1; }
GpuKind gpu_kind() { return GpuKind::none; }
std::uintptr_t default_stream() { return 0; }
#endif

void start_runtime(int threads, int local_rank, const std::vector<std::string>& flags) {
  const auto given = [&](const char* word) {
    return std::any_of(flags.begin(), flags.end(),
                       [&](const std::string& flag) { return flag.find(word) != std::string::npos; });
  };
  const bool threads_given = given("threads") || std::getenv("OMP_NUM_THREADS") != nullptr;
  const bool device_given = given("device") || std::getenv("KOKKOS_DEVICE_ID") != nullptr;
  const int devices = device_count();
  initialize_kokkos(threads_given ? 0 : threads, device_given || devices == 0 ? -1 : local_rank % devices,
                    flags);
  started_on = current_device();
  info.backend = ExecutionSpace::name();
  info.kokkos_version = std::to_string(KOKKOS_VERSION / 10000) + "." +
                        std::to_string(KOKKOS_VERSION / 100 % 100) + "." + std::to_string(KOKKOS_VERSION % 100);
  info.threads = on_gpu ? Kokkos::DefaultHostExecutionSpace().concurrency() : ExecutionSpace().concurrency();
  describe_device();
}

void adopt_runtime() {
  make_device_current();
  adopt_kokkos(info.threads);
}

void stop_runtime() {
  if (!Kokkos::is_initialized()) return;
  make_device_current();
  Kokkos::finalize();
}

const RuntimeInfo& runtime_info() { return info; }

ToolsRegion::ToolsRegion(const std::string& name) { Kokkos::Profiling::pushRegion(name); }

ToolsRegion::~ToolsRegion() { Kokkos::Profiling::popRegion(); }

}  // namespace metrikos
