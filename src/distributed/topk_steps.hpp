// The steps of a top-k that are not public calls.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/words.hpp"
#include "distributed/message_steps.hpp"

namespace axiswise::detail::sharded {

/// What the ranks before one have together. There is one more of these for all the ranks.
struct earlier_ranks {
  std::int64_t items;
  std::int64_t candidates;
};

struct count_candidates {
  rank_parts envelopes;
  int ranks;
  std::int64_t k;
  const rank_summary* summary;
  earlier_ranks* before;
  bad_data_reporter bad_data;

  [[nodiscard]] std::int64_t count() const { return ranks + 1; }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t rank) const {
    earlier_ranks sum{0, 0};
    if (summary->is_spoilt == 0) {
      for (std::int64_t earlier = 0; earlier < rank; ++earlier) {
        const std::int64_t length = envelopes.of<const call_header>(earlier)->length;
        sum = {sum.items + length, sum.candidates + lesser(length, k)};
      }
      if (rank == ranks && sum.items < k) bad_data.report(data_fault::k_beyond_ranks, sum.items);
    }
    before[rank] = sum;
  }
};

/// Puts all ranks' candidates for a row side by side, in the ranks' order. The places that short shares leave go last,
/// where their padding loses every tie.
struct collect_candidates {
  rank_parts payloads;  ///< k indices for each row, and then k keys for each
  int ranks;
  std::int64_t rows;
  std::int64_t k;
  const earlier_ranks* before;
  std::size_t key_bytes;
  std::uint64_t last_key;
  std::byte* keys;
  std::int64_t* indices;

  [[nodiscard]] std::int64_t count() const { return rows * ranks * k; }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t number) const {
    const std::int64_t list = number / k;
    const std::int64_t place = number - list * k;
    const std::int64_t row = list / ranks;
    const std::int64_t rank = list - row * ranks;
    const std::int64_t row_begin = row * ranks * k;
    const std::int64_t through_rank = before[rank + 1].candidates;
    if (const std::int64_t slot = before[rank].candidates + place; slot < through_rank) {
      const auto* const sent_indices = payloads.of<const std::int64_t>(rank);
      const auto* const sent_keys = reinterpret_cast<const std::byte*>(sent_indices + rows * k);
      store_bits(keys, key_bytes, row_begin + slot, load_bits(sent_keys, key_bytes, row * k + place));
      indices[row_begin + slot] = before[rank].items + sent_indices[row * k + place];
    } else {
      const std::int64_t padding = before[ranks].candidates + rank * k + place - through_rank;
      store_bits(keys, key_bytes, row_begin + padding, last_key);
      indices[row_begin + padding] = -1;
    }
  }
};

}  // namespace axiswise::detail::sharded
