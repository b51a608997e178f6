#include <memory>
#include <vector>

#include "host/parallel.hpp"
#include "sort/backends.hpp"

namespace axiswise::detail::host {
namespace {

class host_steps {
 public:
  explicit host_steps(const host_sorter& sorter) : sorter_(sorter) {}

  erased_rows take(const item_numbering& items, std::size_t item_bytes) {
    scratch_.emplace_back(new std::byte[static_cast<std::size_t>(items.count()) * item_bytes]);
    return {scratch_.back().get(), item_bytes, items.layout()};
  }

  template <class Visit>
  void for_each(std::int64_t count, const Visit& visit) {
    constexpr std::int64_t words_worth_a_thread = 1 << 15;
    for_each_share(threads_for(count, words_worth_a_thread), count, [&](share part) noexcept {
      for (std::int64_t number = part.begin; number < part.end; ++number) visit(number);
    });
  }

  void sort(const sort_call& call) { sorter_(call); }

 private:
  const host_sorter& sorter_;
  std::vector<std::unique_ptr<std::byte[]>> scratch_;
};

}  // namespace

void argsort_by(const columns_call& call) {
  const host_sorter plain_sort = sort;
  host_steps steps(plain_sort);
  sort_each_column(call, steps);
}

void sort_records(const sort_call& call, const record_payload& payload, const host_sorter& sorter) {
  host_steps steps(sorter);
  sort_with_records(call, payload, steps);
}

}  // namespace axiswise::detail::host
