// The steps that write and check the ranks' messages.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/bad_data.hpp"
#include "distributed/header.hpp"

namespace axiswise::detail::sharded {

/// Equal parts of one array, one from each rank.
struct rank_parts {
  std::byte* first = nullptr;
  std::size_t pitch = 0;

  template <class T = std::byte>
  [[nodiscard]] AXISWISE_HOST_DEVICE T* of(std::int64_t rank) const {
    return reinterpret_cast<T*>(first + static_cast<std::size_t>(rank) * pitch);
  }
};

/// What the headers show, for the later steps of a call that does not wait for them.
struct rank_summary {
  std::int64_t is_spoilt;  ///< a rank failed, or differs, and no payload means anything
};

/// Writes a header, and zeros after it.
struct write_header {
  call_header header;
  std::int64_t* words;
  std::int64_t word_count;
  rank_summary* summary = nullptr;  ///< is cleared too

  [[nodiscard]] std::int64_t count() const { return word_count; }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t i) const {
    std::int64_t word = 0;
    if (const auto offset = static_cast<std::size_t>(i) * sizeof(word); offset < sizeof(header)) {
      memcpy(&word, reinterpret_cast<const std::byte*>(&header) + offset, sizeof(word));
    }
    words[i] = word;
    if (i == 0 && summary != nullptr) summary->is_spoilt = 0;
  }
};

/// A GPU's `check_agreement`.
struct check_headers {
  rank_parts envelopes;
  int ranks;
  /// The size of the collective that has been queued after this step, or 0.
  std::int64_t queued_bytes;
  rank_summary* summary;
  bad_data_reporter bad_data;

  [[nodiscard]] std::int64_t count() const { return ranks; }

  /// Whether that rank will take part in it, with the same size.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool will_match(std::int64_t rank) const {
    const std::int64_t bytes = envelopes.of<const call_header>(rank)->payload_bytes;
    return queued_bytes == 0 || bytes == queued_bytes || bytes == call_header::follows_others;
  }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t rank) const {
    const call_header& header = *envelopes.of<const call_header>(rank);
    const call_header& first = *envelopes.of<const call_header>(0);
    bool differs = false;
    for (int i = 0; i < call_header::setting_count; ++i) differs |= header.settings[i] != first.settings[i];
    if (header.is_ready != 0 && !differs) return;
    summary->is_spoilt = 1;
    if (header.is_ready == 0) {
      bad_data.report(data_fault::rank_failed, rank);
    } else if (first.is_ready != 0) {
      bad_data.report(data_fault::rank_differs, rank);
    }
  }
};

}  // namespace axiswise::detail::sharded
