// The names that the samples in the README and the manual use without declaring them. A sample may declare its own
// of the same name.
#pragma once

#include <cstdint>
#include <vector>

#include "axiswise/distributed.hpp"
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif
#ifdef __CUDACC__
#include "axiswise/custom.cuh"
#endif

namespace ax = axiswise;

namespace docs {

extern int* pointer;
extern std::int64_t rows, columns, n, width;
extern CUstream_st* stream;
extern ncclComm* comm;

extern ax::view<float> x, y, values, totals, keys, sorted_keys, entries, scores, best;
extern ax::view<float> records, sorted_records, price, decay, state;
extern ax::view<float> logits, uniforms, top_p_of_each_row, logprobs;
extern ax::view<std::int64_t> seeds;
extern ax::view<float> table, picked, updates, sums, sorted, queries, boxes, packed;
extern ax::view<bool> mask;
extern ax::view<int> payload, sorted_payload, counts, column_ids, row_starts, valid, city, visible;
extern ax::view<std::int64_t> indices, where, tokens, ids, num_unique, inverse, positions, selected, order, offsets;

#if __has_include(<dlpack/dlpack.h>)
extern DLManagedTensor* managed;
#endif

#ifdef __CUDACC__
struct by_magnitude {
  __host__ __device__ bool operator()(float a, float b) const { return a * a < b * b; }
};

struct multiply {
  __host__ __device__ float operator()(float a, float b) const { return a * b; }
};

extern by_magnitude less;
extern multiply combine;
extern float identity;
#endif

}  // namespace docs
