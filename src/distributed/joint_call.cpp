#include "distributed/joint_call.hpp"

#include <algorithm>
#include <new>

#include "distributed/messages.hpp"
#include "distributed/splitters.hpp"

namespace axiswise::detail::sharded {

std::size_t reserve_bytes(int ranks) { return std::max(splitter_reserve_bytes(ranks), message_reserve_bytes(ranks)); }

void joint_call::run(const std::function<void()>& body) {
  const auto attend = [&](const error& cause) {
    if (has_met || group.size == 1 || is_explaining()) return;
    const call_header header = call_header::of_failure(cause);
    const bool is_sort = kind == call_kind::sort || kind == call_kind::argsort || kind == call_kind::sort_by_key;
    is_sort && !group.is_on_host() ? attend_splitter_search(*this, header) : attend_messages(*this, header);
  };
  as_compound_call(name_of(kind), [&] {
    try {
      body();
    } catch (const error& cause) {
      attend(cause);
      throw;
    } catch (const std::bad_alloc&) {
      attend({errc::out_of_memory, "out of host memory"});
      throw;
    }
  });
}

}  // namespace axiswise::detail::sharded
