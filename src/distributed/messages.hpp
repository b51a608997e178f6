// How top-k and scan talk: each rank sends one message to all the others, and on a GPU none waits to read them.
//
// A collective whose size differs between ranks is undefined, so the first always has the same size: an *envelope*,
// with the header, and the payload too if it fits. A larger payload follows in a second.
#pragma once

#include <cstddef>
#include <vector>

#include "distributed/joint_call.hpp"

namespace axiswise::detail::sharded {

class messages {
 public:
  messages(joint_call& call, std::size_t payload_bytes, scratch_layout& scratch);

  [[nodiscard]] const rank_parts& envelopes() const { return envelopes_; }
  [[nodiscard]] const rank_parts& payloads() const { return payloads_; }
  [[nodiscard]] const rank_summary* summary() const { return summary_; }
  [[nodiscard]] std::byte* own_payload() const {
    return scratch_layout::after(payloads_.first, payloads_.pitch * call_.group.rank);
  }

  /// Comes before the payload is written.
  void begin(call_header header, const compound_resources& resources);

  /// If the ranks do not agree, the host throws. A GPU reports bad data, and spoils the summary.
  void exchange(const compound_resources& resources);

 private:
  [[nodiscard]] bool has_second_part() const;

  joint_call& call_;
  std::size_t payload_bytes_;
  rank_parts envelopes_;
  rank_parts payloads_;
  rank_summary* summary_;
};

/// `parts` are in host memory, and each begins with a header.
std::vector<call_header> headers_in(const rank_parts& parts, int ranks);

std::size_t message_reserve_bytes(int ranks);

/// A meeting with no payload, which throws unless the ranks agree. The host can afford one wherever it helps.
void meet_on_host(joint_call& call, const call_header& header);

/// The part of a rank that has failed. Unless its stream is being captured, it waits for the others.
void attend_messages(const joint_call& call, const call_header& failure);

}  // namespace axiswise::detail::sharded
