#include "custom/calls.hpp"

#include <cstring>
#include <type_traits>

#include "axiswise/custom.cuh"

namespace axiswise::test {
namespace {

template <class Word, int Words, std::size_t Alignment = alignof(Word)>
struct alignas(Alignment) record {
  static constexpr record_format format{sizeof(Word), Words};

  __host__ __device__ record(std::uint64_t a, std::uint64_t b) {
    words[0] = static_cast<Word>(a);
    words[1] = static_cast<Word>(b);
#pragma unroll 1
    for (int i = 2; i < Words; ++i) words[i] = static_cast<Word>(seal_word(a, b, i));
  }

  /// The test checks every word of the results; here the ends will do.
  [[nodiscard]] __host__ __device__ bool is_sealed() const {
    return words[2] == static_cast<Word>(seal_word(words[0], words[1], 2)) &&
           words[Words - 1] == static_cast<Word>(seal_word(words[0], words[1], Words - 1));
  }

  Word words[Words];
};

using record_3 = record<std::uint8_t, 3>;
using record_12 = record<std::uint32_t, 3>;
using record_32 = record<std::uint64_t, 4, 16>;
using record_100 = record<std::uint32_t, 25>;
using record_2000 = record<std::uint64_t, 250>;
static_assert(!std::is_default_constructible_v<record_12>);

struct masked_less {
  std::uint64_t mask;
  int* saw_garbage;

  template <class T>
  __host__ __device__ bool operator()(const T& a, const T& b) const {
    if (!a.is_sealed() || !b.is_sealed()) *saw_garbage = 1;
    return (a.words[0] & mask) < (b.words[0] & mask);
  }
};

struct compose {
  int* saw_garbage;

  template <class T>
  __host__ __device__ T operator()(const T& first, const T& second) const {
    if (!first.is_sealed() || !second.is_sealed()) *saw_garbage = 1;
    const std::uint64_t scale = second.words[0];
    return {scale * first.words[0], scale * first.words[1] + second.words[1]};
  }
};

struct checked_plus {
  int most;
  int* saw_garbage;

  __host__ __device__ int operator()(int a, int b) const {
    if (a >= 0 && a <= most && b >= 0 && b <= most) return a + b;
    *saw_garbage = 1;
    return 0;
  }
};

template <class Key>
custom_sort_call sort_of() {
  return {"sort", custom_sort_call::kind::sort, Key::format, 0, [](const custom_sort_arguments& given) {
            sort(given.keys.as<const Key>(), given.sorted_keys.as<Key>(),
                 masked_less{given.key_mask, given.saw_garbage}, given.options, given.ctx);
          }};
}

template <class Key, class Index>
custom_sort_call argsort_of() {
  return {"argsort", custom_sort_call::kind::argsort, Key::format, sizeof(Index),
          [](const custom_sort_arguments& given) {
            argsort(given.keys.as<Key>(), given.sorted_payload.as<Index>(),
                    masked_less{given.key_mask, given.saw_garbage}, given.options, given.ctx);
          }};
}

template <class Key, class Value>
custom_sort_call sort_by_key_of() {
  return {"sort_by_key", custom_sort_call::kind::sort_by_key, Key::format, sizeof(Value),
          [](const custom_sort_arguments& given) {
            sort_by_key(given.keys.as<const Key>(), given.values.as<Value>(), given.sorted_keys.as<Key>(),
                        given.sorted_payload.as<Value>(), masked_less{given.key_mask, given.saw_garbage}, given.options,
                        given.ctx);
          }};
}

template <class T>
custom_scan_call scan_of() {
  return {T::format, [](const custom_scan_arguments& given) {
            T identity(0, 0);
            std::memcpy(identity.words, given.identity, sizeof(T));
            scan_options options = given.options;
            if (given.totals.data != nullptr) options.totals = given.totals.as<T>();
            if (given.exclusive) {
              exclusive_scan(given.x.as<const T>(), given.y.as<T>(), compose{given.saw_garbage}, identity, options,
                             given.ctx);
            } else {
              inclusive_scan(given.x.as<T>(), given.y.as<T>(), compose{given.saw_garbage}, identity, options,
                             given.ctx);
            }
          }};
}

}  // namespace

// For one key type, argsort and sort_by_key share their kernels whatever the payload, and sort has its own.
std::vector<custom_sort_call> custom_sort_calls() {
  return {argsort_of<record_3, std::int32_t>(),       sort_by_key_of<record_3, record_3>(),
          sort_by_key_of<record_3, record_2000>(),    sort_of<record_12>(),
          argsort_of<record_32, std::int64_t>(),      sort_by_key_of<record_32, record_12>(),
          sort_by_key_of<record_32, std::uint16_t>(), argsort_of<record_100, std::int64_t>(),
          sort_by_key_of<record_100, record_32>(),    sort_of<record_2000>()};
}

std::vector<custom_scan_call> custom_scan_calls() {
  return {scan_of<record_3>(), scan_of<record_12>(), scan_of<record_32>(), scan_of<record_100>(),
          scan_of<record_2000>()};
}

void checked_sum(const view<const int>& x, const view<int>& y, int most, int* saw_garbage, const scan_options& options,
                 const context& ctx) {
  inclusive_scan(x, y, checked_plus{most, saw_garbage}, 0, options, ctx);
}

}  // namespace axiswise::test
