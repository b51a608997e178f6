// Each stream's record of bad data. It is in mapped host memory, so reading it costs no wait, and a call whose data is
// good never touches it.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <vector>

#include "runtime/cuda/stream.hpp"
#include "runtime/cuda/tensor_memory.hpp"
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

/// Which record a stream has. Calls find it by the stream's id, so a new stream never hears of an old one whose handle
/// it got. Captured calls cannot learn the id, so graphs have records of their own, found by the handle.
struct record_key {
  std::size_t index;
  std::uint16_t tag;

  static record_key of_calls(const stream_identity& stream) { return {stream.id % half, tag_of(stream.id)}; }

  static record_key of_graphs(const stream_identity& stream) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const std::uint64_t hash = stream.handle * golden_ratio >> 32;
    return {half + hash % half, tag_of(hash)};
  }

 private:
  static constexpr std::size_t half = mapped_page::record_count / 2;

  static std::uint16_t tag_of(std::uint64_t key) { return static_cast<std::uint16_t>(key / half); }
};

/// Memory that kernels write as plain words.
template <class T>
std::atomic<T>& as_atomic(T& word) {
  static_assert(sizeof(std::atomic<T>) == sizeof(T) && std::atomic<T>::is_always_lock_free);
  return reinterpret_cast<std::atomic<T>&>(word);
}

/// Null if no kernel on this GPU has ever reported.
mapped_page* page_with_reports(const device_state& device) {
  mapped_page* const page = device.page;
  return page != nullptr && as_atomic(page->any_reported) != 0 ? page : nullptr;
}

std::optional<reported_fault> take(mapped_page& page, record_key key) {
  bad_data_record& record = page.records[key.index];
  for (std::uint64_t word = as_atomic(record.report); word != 0;) {
    const auto report = bad_data_report::from_word(word);
    if (report.stream_tag != key.tag) break;
    const std::int64_t value = as_atomic(record.value);
    if (as_atomic(record.report).compare_exchange_strong(word, 0)) {
      return reported_fault{call_names::all().name_of(report.call), report.fault, report.row, value};
    }
  }
  return std::nullopt;
}

std::optional<reported_fault> take(mapped_page& page, const stream_identity& stream) {
  const auto of_graphs = take(page, record_key::of_graphs(stream));
  const auto of_calls = stream.is_captured() ? std::nullopt : take(page, record_key::of_calls(stream));
  return of_calls ? of_calls : of_graphs;
}

}  // namespace

bad_data_reporter reporter_for(const char* call, CUstream_st* stream) {
  const stream_identity identity(stream);
  mapped_page* const page = map_page(*identity.device);
  const auto key = identity.is_captured() ? record_key::of_graphs(identity) : record_key::of_calls(identity);
  return {page->records + key.index, &page->any_reported, call_names::all().number_of(call), key.tag};
}

std::optional<reported_fault> take_reported_fault(CUstream_st* stream) {
  mapped_page* const page = page_with_reports(current_device_state());
  if (page == nullptr) return std::nullopt;
  const stream_identity identity(stream);
  return identity.is_captured() ? std::nullopt : take(*page, identity);
}

std::optional<reported_fault> take_reported_fault(const storage& memory) {
  const stream_identity writer = last_writer_of(memory);
  mapped_page* const page = page_with_reports(*writer.device);
  return page == nullptr ? std::nullopt : take(*page, writer);
}

}  // namespace axiswise::detail::runtime
