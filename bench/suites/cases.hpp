// Short ways to write the suites' cases.
#pragma once

#include <cstdint>
#include <vector>

#include "workload.hpp"

namespace axiswise::bench {

constexpr std::int64_t two_to(int power) { return std::int64_t{1} << power; }

inline constexpr std::int64_t vocabulary = 128256;  // Llama 3's

inline workload topk_of(std::int64_t k, const dims& shape = {}, dtype type = dtype::f32) {
  workload work{operation::topk, type, shape};
  work.k = k;
  return work;
}

inline workload sample_of(const sampling& settings, const dims& shape = {}, dtype type = dtype::f32) {
  workload work{operation::sample, type, shape};
  work.settings = settings;
  return work;
}

inline workload unsorted(workload topk) {
  topk.topk.sorted = false;
  return topk;
}

inline workload with_lengths_to(std::int64_t longest, workload topk) {
  topk.leading = longest;
  topk.topk.uneven = true;
  return topk;
}

inline workload by_offsets(workload topk) {
  topk.topk.offsets = true;
  return topk;
}

/// What a server adds to a plain draw.
inline workload with_min_p_seeds_and_logprobs(workload sample) {
  sample.settings.min_p = 0.05F;
  sample.settings.seeds = true;
  sample.settings.logprobs = true;
  return sample;
}

/// This temperature gives normal data a deviation of 3, about that of a language model's logits.
inline constexpr sampling nucleus{1.0F / 3, 0, 0.9F};

constexpr sampling nucleus_of_top(std::int64_t k) { return {nucleus.temperature, k, nucleus.top_p}; }

inline workload reduce_of(reduction fold, const dims& shape, std::int64_t axis = -1, dtype type = dtype::f32) {
  workload work{operation::reduce, type, shape, axis};
  work.fold = fold;
  return work;
}

inline workload with_rows(row_lengths rows, workload work) {
  work.rows = rows;
  return work;
}

inline workload quantiles_of(std::int64_t count, const dims& shape = {}) {
  workload work{operation::quantile, dtype::f32, shape};
  work.k = count;
  return work;
}

inline workload groups_of(std::int64_t groups, std::int64_t ids) {
  workload work{operation::group_by, dtype::i32, {ids}, -1, distribution::uniform};
  work.below = groups;
  return work;
}

inline workload of_type(dtype type, workload work) {
  work.type = type;
  return work;
}

inline workload in_place(workload work) {
  work.in_place = true;
  return work;
}

/// With i64 indices, as PyTorch takes them.
inline workload indexing_of(operation op, const dims& shape, std::int64_t indices,
                            distribution data = distribution::uniform) {
  workload work{op, dtype::f32, shape, -1, data, dtype::i64};
  work.lookups = indices;
  return work;
}

/// Each index names a whole row of a matrix.
inline workload by_whole_rows(workload work) {
  work.axis = 0;
  work.broadcast = true;
  return work;
}

inline workload unique_below(std::int64_t bound, std::int64_t items) {
  workload work{operation::unique, dtype::i32, {items}, -1, distribution::uniform};
  work.below = bound;
  return work;
}

inline workload search_of(const dims& shape, std::int64_t queries) {
  workload work{operation::searchsorted, dtype::f32, shape};
  work.lookups = queries;
  return work;
}

inline constexpr std::int64_t detector_boxes = 8400;  // YOLO's, for an image of 640 by 640

/// The best 100 boxes of each of COCO's classes.
inline workload detection_of(std::int64_t images) {
  workload work{operation::nms, dtype::f32, {images, 80, detector_boxes}};
  work.k = 100;
  work.nms.score_threshold = 0.05F;
  return work;
}

/// As a detector gives them: boxes around a few objects.
inline workload crowds_of(std::int64_t objects, std::int64_t wanted, const dims& shape) {
  workload work{operation::nms, dtype::f32, shape};
  work.k = wanted;
  work.nms.objects = objects;
  return work;
}

std::vector<workload> scorecard_cases();
std::vector<workload> host_cases();
std::vector<workload> sweep_cases();
std::vector<workload> lengths_cases();

}  // namespace axiswise::bench
