// Where cases run: the GPU or the CPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "checks/indexing.hpp"
#include "checks/nms.hpp"
#include "checks/quantile.hpp"
#include "checks/sample.hpp"
#include "checks/scan.hpp"
#include "checks/search.hpp"
#include "checks/sort.hpp"
#include "checks/topk.hpp"
#include "generate.hpp"

namespace axiswise::bench {

/// A function of an index, called for every index below its count(), in any order.
using task =
    std::variant<generate_items, generate_positions, generate_offsets, count_wrong_indices, count_inversions,
                 sum_hash_changes, sum_chunks, carry_chunks, count_wrong_sums, generate_uniforms, note_selections,
                 count_wrong_selections, count_missed_items, sum_masses, count_wrong_tokens, count_wrong_logprobs,
                 count_dropped_tokens, generate_row_numbers, generate_bounded, generate_boxes, squash_to_scores,
                 count_wrong_gathers, tally_updates, count_wrong_scatters, sum_nonzero_faults, sum_unique_faults,
                 count_wrong_positions, count_wrong_lists, count_wrong_verdicts, generate_factors, count_wrong_states,
                 sum_kth_faults, count_wrong_quantiles, count_wrong_slots>;

/// A call that other libraries can do too.
using peer_job =
    std::variant<sort_operands, scan_operands, reduce_operands, recurrence_operands, topk_operands, sample_operands,
                 gather_operands, scatter_operands, nonzero_operands, unique_operands, search_operands>;

/// The buffers that cases take turns to use, since allocating gigabytes takes longer than sorting them.
enum class slot {
  input,
  payload,
  output,
  output_payload,
  offsets,
  uniforms,
  tokens,
  indices,
  counts,
  totals,
  peer_keys,
  reference,
  scratch
};

enum class library { cub, thrust, flashinfer, plain_cuda, standard };

/// Another library's call that reads a case's inputs and writes its outputs.
struct peer {
  library from;
  std::string name;
  std::function<void()> call;
  std::function<bool()> outputs_are_right = {};  ///< if it promises less than the other peers do
};

struct comparator_calls {
  std::function<void()> ours;
  std::vector<peer> peers;
};

class machine {
 public:
  virtual ~machine() = default;

  [[nodiscard]] virtual location where() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;

  /// At least `bytes`, until the slot is asked for more.
  virtual std::byte* buffer(slot which, std::size_t bytes) = 0;
  virtual void fill(void* data, unsigned char byte, std::size_t bytes) = 0;
  /// `from` may be host memory.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  /// The sum of the task's results, modulo 2^64.
  virtual std::uint64_t run(const task& work) = 0;
  virtual double seconds_for(const std::function<void()>& call) = 0;
  /// After a call has failed. False if that cost the machine its buffers, and so the current trial its data.
  virtual bool recover() = 0;

  virtual std::vector<peer> peers_for(const peer_job& job) = 0;
  virtual comparator_calls comparator_sorts(const sort_operands& sort, const workload& work) = 0;
};

std::unique_ptr<machine> make_host_machine();

/// Defined only in builds with CUDA.
std::unique_ptr<machine> make_gpu_machine();

}  // namespace axiswise::bench
