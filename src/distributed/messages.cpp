#include "distributed/messages.hpp"

#include <cstring>
#include <vector>

namespace axiswise::detail::sharded {
namespace {

/// Small enough to cost no more than a collective's latency.
constexpr std::size_t envelope_bytes = 4096;

/// Payloads stay aligned for their widest item.
constexpr std::size_t payload_alignment = 16;
static_assert(sizeof(call_header) % payload_alignment == 0);

bool fits_envelope(std::size_t payload_bytes) { return sizeof(call_header) + payload_bytes <= envelope_bytes; }

/// The size of the second collective, if all the ranks that did not fail have queued the same one, and else 0.
std::size_t second_part_bytes(const std::vector<call_header>& headers) {
  std::int64_t bytes = call_header::follows_others;
  for (const call_header& header : headers) {
    if (bytes == call_header::follows_others) bytes = header.payload_bytes;
    if (header.payload_bytes != bytes && header.payload_bytes != call_header::follows_others) return 0;
  }
  return bytes == call_header::follows_others || fits_envelope(bytes) ? 0 : bytes;
}

/// Sends an envelope with only a header, which must last until the host has waited.
rank_parts gather_in_reserve(const rank_group& group, const call_header& header, CUstream_st* stream) {
  const rank_parts envelopes{group.local->reserve(), envelope_bytes};
  group.local->clear(envelopes.of(group.rank), envelope_bytes, stream);
  group.local->upload(envelopes.of(group.rank), &header, sizeof(header), stream);
  group.links->gather(envelopes.first, envelope_bytes, stream);
  return envelopes;
}

/// Sends zeros, and leaves what it receives in the tensor that it returns.
tensor<std::uint8_t> gather_zeros(const rank_group& group, std::size_t bytes, CUstream_st* stream) {
  tensor<std::uint8_t> parts({group.size, bytes}, location::cuda, {stream});
  auto* const first = reinterpret_cast<std::byte*>(parts.data());
  group.local->clear(first + group.rank * bytes, bytes, stream);
  group.links->gather(first, bytes, stream);
  return parts;
}

}  // namespace

std::vector<call_header> headers_in(const rank_parts& parts, int ranks) {
  std::vector<call_header> headers(ranks);
  for (int rank = 0; rank < ranks; ++rank) std::memcpy(&headers[rank], parts.of(rank), sizeof(call_header));
  return headers;
}

messages::messages(joint_call& call, std::size_t payload_bytes, scratch_layout& scratch)
    : call_(call),
      payload_bytes_((payload_bytes + payload_alignment - 1) / payload_alignment * payload_alignment),
      envelopes_{scratch.take(envelope_bytes * call.group.size), envelope_bytes},
      payloads_{scratch_layout::after(envelopes_.first, sizeof(call_header)), envelopes_.pitch},
      summary_(scratch.take<rank_summary>(1)) {
  if (has_second_part()) payloads_ = {scratch.take(payload_bytes_ * call.group.size), payload_bytes_};
}

bool messages::has_second_part() const { return !fits_envelope(payload_bytes_); }

void messages::begin(call_header header, const compound_resources& resources) {
  header.payload_bytes = static_cast<std::int64_t>(payload_bytes_);
  const auto words = static_cast<std::int64_t>(envelopes_.pitch / sizeof(std::int64_t));
  call_.group.local->run(write_header{header, envelopes_.of<std::int64_t>(call_.group.rank), words, summary_},
                         resources);
}

void messages::exchange(const compound_resources& resources) {
  const rank_group& group = call_.group;
  call_.has_met = true;
  group.links->gather(envelopes_.first, envelopes_.pitch, call_.stream());
  if (group.is_on_host()) {
    check_agreement(headers_in(envelopes_, group.size));
  } else {
    const auto queued_bytes = static_cast<std::int64_t>(has_second_part() ? payload_bytes_ : 0);
    group.local->run(check_headers{envelopes_, group.size, queued_bytes, summary_, resources.bad_data}, resources);
  }
  if (has_second_part()) group.links->gather(payloads_.first, payloads_.pitch, call_.stream());
}

std::size_t message_reserve_bytes(int ranks) { return envelope_bytes * ranks; }

void meet_on_host(joint_call& call, const call_header& header) {
  call.has_met = true;
  check_agreement(headers_in(gather_in_reserve(call.group, header, nullptr), call.group.size));
}

void attend_messages(const joint_call& call, const call_header& failure) {
  rank_group& group = call.group;
  processor& local = *group.local;
  if (group.is_on_host()) return void(gather_in_reserve(group, failure, nullptr));  // the others throw now
  if (local.is_captured(call.stream())) return void(gather_zeros(group, envelope_bytes, call.stream()));

  local.with_waitable_stream(call.stream(), [&](CUstream_st* stream) {
    std::byte* const received = group.host_reserve.data();
    local.download(received, gather_in_reserve(group, failure, stream).first, envelope_bytes * group.size, stream);
    const std::size_t bytes = second_part_bytes(headers_in({received, envelope_bytes}, group.size));
    if (bytes == 0) return;
    const tensor<std::uint8_t> ignored = gather_zeros(group, bytes, stream);
    local.download(received, ignored.data(), 1, stream);  // to wait
  });
}

}  // namespace axiswise::detail::sharded
