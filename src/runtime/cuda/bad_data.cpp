// Each GPU's record of bad data. It is a word of mapped host memory, so reading it after a wait costs no CUDA call,
// and a call whose data is good never touches it.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <new>
#include <vector>

#include "axiswise/core/cuda_check.cuh"
#include "runtime/cuda/device.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {
namespace {

/// Numbers the names of the calls that report, since a report has no room for a pointer.
class call_names {
 public:
  static call_names& all() {
    static auto* const names = new call_names;  // never destroyed: other static objects may still make calls
    return *names;
  }

  std::uint8_t number_of(const char* call) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto is_same = [call](const char* name) { return std::strcmp(name, call) == 0; };
    const auto number = std::find_if(names_.begin(), names_.end(), is_same) - names_.begin();
    if (names_.begin() + number == names_.end()) names_.push_back(call);
    return static_cast<std::uint8_t>(number);
  }

  const char* name_of(std::uint8_t number) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return names_.at(number);
  }

 private:
  std::mutex mutex_;
  std::vector<const char*> names_;
};

static_assert(sizeof(bad_data_record) == sizeof(std::uint64_t) && bad_data_record::is_always_lock_free,
              "kernels write the record as a plain word");

/// Never freed: a graph may hold its address for as long as the process lives. The memory is the library's own, not
/// CUDA's, so it outlives a cudaDeviceReset.
bad_data_record* create_record() {
  constexpr std::size_t largest_page = std::size_t{64} << 10;  // CUDA maps whole pages
  return new (::operator new(largest_page, std::align_val_t{largest_page})) bad_data_record(0);
}

/// The GPU's address for a record, or null if it is not mapped: at first, and after a reset.
std::uint64_t* mapped_address(bad_data_record* record) {
  cudaPointerAttributes memory = {};
  check_cuda(cudaPointerGetAttributes(&memory, record), "look up the record of bad data");
  return memory.type == cudaMemoryTypeHost ? static_cast<std::uint64_t*>(memory.devicePointer) : nullptr;
}

}  // namespace

bad_data_reporter reporter_for(const char* call) {
  device_state& device = current_device_state();
  bad_data_record* const record = created_once(device, device.bad_data, create_record);
  std::uint64_t* address = mapped_address(record);
  if (address == nullptr) {
    const std::lock_guard<std::mutex> lock(device.creation);
    const relaxed_capture_scope relaxed;
    if (mapped_address(record) == nullptr) {
      check_cuda(cudaHostRegister(record, sizeof(*record), cudaHostRegisterMapped), "map the record of bad data");
    }
    address = mapped_address(record);
  }
  return {address, call_names::all().number_of(call)};
}

std::optional<reported_fault> take_reported_fault() {
  bad_data_record* const record = current_device_state().bad_data;
  if (record == nullptr || *record == 0) return std::nullopt;
  const auto report = bad_data_report::from_word(record->exchange(0));
  if (report.fault == data_fault::none) return std::nullopt;  // another thread took it
  return reported_fault{call_names::all().name_of(report.call), report.fault, report.row};
}

}  // namespace axiswise::detail::runtime
