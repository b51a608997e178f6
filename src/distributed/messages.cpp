#include "distributed/messages.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace axiswise::detail::sharded {
namespace {

// Small enough to cost no more than a collective's latency.
constexpr std::size_t topk_envelope_bytes = 4096;
constexpr std::size_t scan_envelope_bytes = 1024;

/// Payloads stay aligned for their widest item.
constexpr std::size_t payload_alignment = 16;
static_assert(sizeof(call_header) % payload_alignment == 0);

std::size_t envelope_bytes(call_kind kind) {
  return kind == call_kind::topk ? topk_envelope_bytes : scan_envelope_bytes;
}

bool fits_envelope(call_kind kind, std::size_t payload_bytes) {
  return sizeof(call_header) + payload_bytes <= envelope_bytes(kind);
}

/// `envelopes` is in host memory.
std::vector<call_header> headers_in(const rank_parts& envelopes, int ranks) {
  std::vector<call_header> headers(ranks);
  for (int rank = 0; rank < ranks; ++rank) std::memcpy(&headers[rank], envelopes.of(rank), sizeof(call_header));
  return headers;
}

/// The size of the second collective, if all the ranks that did not fail have queued the same one, and else 0.
std::size_t second_part_bytes(call_kind kind, const std::vector<call_header>& headers) {
  std::int64_t bytes = call_header::follows_others;
  for (const call_header& header : headers) {
    if (bytes == call_header::follows_others) bytes = header.payload_bytes;
    if (header.payload_bytes != bytes && header.payload_bytes != call_header::follows_others) return 0;
  }
  return bytes == call_header::follows_others || fits_envelope(kind, bytes) ? 0 : bytes;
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

messages::messages(joint_call& call, std::size_t payload_bytes, scratch_layout& scratch)
    : call_(call),
      payload_bytes_((payload_bytes + payload_alignment - 1) / payload_alignment * payload_alignment),
      envelopes_{scratch.take(envelope_bytes(call.kind) * call.group.size), envelope_bytes(call.kind)},
      payloads_{scratch_layout::after(envelopes_.first, sizeof(call_header)), envelopes_.pitch},
      summary_(scratch.take<rank_summary>(1)) {
  if (has_second_part()) payloads_ = {scratch.take(payload_bytes_ * call.group.size), payload_bytes_};
}

bool messages::has_second_part() const { return !fits_envelope(call_.kind, payload_bytes_); }

void messages::begin(call_header header, const compound_resources& resources) {
  header.payload_bytes = static_cast<std::int64_t>(payload_bytes_);
  const auto words = static_cast<std::int64_t>(envelopes_.pitch / sizeof(std::int64_t));
  call_.group.local->run(write_header{header, envelopes_.of<std::int64_t>(call_.group.rank), words, summary_},
                         resources);
}

void messages::gather_envelopes() {
  call_.has_met = true;
  call_.group.links->gather(envelopes_.first, envelopes_.pitch, call_.stream());
  if (call_.group.is_on_host()) check_agreement(headers_in(envelopes_, call_.group.size));
}

void messages::exchange(const compound_resources& resources) {
  const rank_group& group = call_.group;
  gather_envelopes();
  if (!group.is_on_host()) {
    const auto queued_bytes = static_cast<std::int64_t>(has_second_part() ? payload_bytes_ : 0);
    group.local->run(check_headers{envelopes_, group.size, queued_bytes, summary_, resources.bad_data}, resources);
  }
  if (has_second_part()) group.links->gather(payloads_.first, payloads_.pitch, call_.stream());
}

void messages::agree_beforehand() {
  gather_envelopes();
  call_.has_met = false;  // they meet again in `exchange`
}

std::size_t message_reserve_bytes(int ranks) { return std::max(topk_envelope_bytes, scan_envelope_bytes) * ranks; }

void attend_messages(const joint_call& call, const call_header& failure) {
  const rank_group& group = call.group;
  processor& local = *group.local;
  const std::size_t pitch = envelope_bytes(call.kind);
  if (local.is_captured(call.stream())) return void(gather_zeros(group, pitch, call.stream()));

  local.with_waitable_stream(call.stream(), [&](CUstream_st* stream) {
    const rank_parts envelopes{local.reserve(), pitch};
    local.clear(envelopes.of(group.rank), pitch, stream);
    local.upload(envelopes.of(group.rank), &failure, sizeof(failure), stream);
    group.links->gather(envelopes.first, pitch, stream);
    if (group.is_on_host()) return;  // the others throw now

    std::vector<std::byte> received(pitch * group.size);
    local.download(received.data(), envelopes.first, received.size(), stream);
    const std::size_t bytes = second_part_bytes(call.kind, headers_in({received.data(), pitch}, group.size));
    if (bytes == 0) return;
    const tensor<std::uint8_t> ignored = gather_zeros(group, bytes, stream);
    local.download(received.data(), ignored.data(), 1, stream);  // to wait
  });
}

}  // namespace axiswise::detail::sharded
