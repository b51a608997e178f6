// A detector's post-processing, from its packed output to the final boxes of each image. It runs on the GPU if there is
// one, and nothing waits for it until the results are read back and checked.
#include <algorithm>
#include <axiswise/axiswise.hpp>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

namespace ax = axiswise;

namespace {

constexpr std::int64_t images = 8;
constexpr std::int64_t proposals = 2000;
constexpr std::int64_t most_boxes = 100;
constexpr float score_threshold = 0.25F;
constexpr float no_box = -1;

/// One row of the packed output.
struct detection {
  float label, score, left, top, right, bottom;

  bool operator==(const detection&) const = default;
};

constexpr std::int64_t fields = sizeof(detection) / sizeof(float);

/// Each object draws many proposals that nearly coincide. Every third image is empty, so its scores are all low.
std::vector<float> run_network() {
  std::mt19937 generator(1);
  const auto below = [&](unsigned limit) { return static_cast<float>(generator() % limit); };
  std::vector<float> packed;
  for (std::int64_t image = 0; image < images; ++image) {
    std::vector<detection> objects(5 + 20 * image);
    for (detection& object : objects) {
      object = {below(4), 0, below(500), below(500), 0, 0};
      object.right = object.left + 30 + below(100);
      object.bottom = object.top + 30 + below(100);
    }
    for (std::int64_t i = 0; i < proposals; ++i) {
      const detection& near = objects[generator() % objects.size()];
      const float score = below(image % 3 == 2 ? 200 : 1000) / 1000;
      packed.insert(packed.end(), {near.label, score, near.left + below(9), near.top + below(9), near.right + below(9),
                                   near.bottom + below(9)});
    }
  }
  return packed;
}

struct findings {
  ax::tensor<float> boxes{{images, most_boxes, fields}};  ///< best first, then rows of `no_box`
  ax::tensor<std::int32_t> counts{ax::dims{images}};
  ax::tensor<std::int32_t> occupied{ax::dims{images}};  ///< the images that have a box, then -1
  ax::tensor<std::int32_t> occupied_count{ax::dims{1}};
};

findings post_process(const ax::tensor<float>& packed) {
  findings found;

  // The columns go in as views, so nothing is unpacked.
  ax::tensor<std::int32_t> selected({images, most_boxes});
  ax::nms(packed.slice(2, 2, 6), packed.select(2, 1), selected, found.counts,
          {.iou_threshold = 0.5F, .score_threshold = score_threshold, .classes = packed.select(2, 0)});

  // A broadcast index takes a whole row, and the padding of `selected` is skipped.
  ax::gather(packed, selected.reshape({images, most_boxes, 1}).broadcast(found.boxes.shape()), found.boxes,
             {.axis = 1, .negative = ax::negative_index::skip, .fill = no_box});

  ax::nonzero(found.counts, found.occupied, found.occupied_count);
  return found;
}

std::vector<detection> of_image(const std::vector<float>& packed, std::int64_t image) {
  std::vector<detection> rows(packed.size() / (images * fields));
  const float* row = &packed[image * rows.size() * fields];
  for (detection& unpacked : rows) {
    unpacked = {row[0], row[1], row[2], row[3], row[4], row[5]};
    row += fields;
  }
  return rows;
}

/// Whether IoU > 0.5. The coordinates are small whole numbers, so this is exact.
bool are_duplicates(const detection& a, const detection& b) {
  const auto area = [](const detection& box) { return (box.right - box.left) * (box.bottom - box.top); };
  const float shared = std::max(0.0F, std::min(a.right, b.right) - std::max(a.left, b.left)) *
                       std::max(0.0F, std::min(a.bottom, b.bottom) - std::max(a.top, b.top));
  return a.label == b.label && 2 * shared > area(a) + area(b) - shared;
}

std::vector<detection> expected_boxes(std::vector<detection> proposed) {
  std::ranges::stable_sort(proposed, std::greater(), &detection::score);
  std::vector<detection> kept;
  for (const detection& box : proposed) {
    if (box.score <= score_threshold || std::ssize(kept) == most_boxes) break;
    if (std::ranges::none_of(kept, [&](const detection& better) { return are_duplicates(better, box); })) {
      kept.push_back(box);
    }
  }
  return kept;
}

bool is_right(const std::vector<float>& packed, const findings& found) {
  const std::vector<float> boxes = found.boxes.to_vector();
  const std::vector<std::int32_t> counts = found.counts.to_vector();
  std::vector<std::int32_t> occupied;
  for (std::int32_t image = 0; image < images; ++image) {
    std::vector<detection> expected = expected_boxes(of_image(packed, image));
    if (counts[image] != std::ssize(expected)) return false;
    if (!expected.empty()) occupied.push_back(image);
    expected.resize(most_boxes, {no_box, no_box, no_box, no_box, no_box, no_box});
    if (of_image(boxes, image) != expected) return false;
  }
  if (found.occupied_count.to_vector()[0] != std::ssize(occupied)) return false;
  occupied.resize(images, -1);
  return found.occupied.to_vector() == occupied;
}

}  // namespace

int main() {
  try {
    const std::vector<float> output = run_network();
    const auto packed = ax::tensor<float>::from(output, {images, proposals, fields});
    const findings found = post_process(packed);
    const bool right = is_right(output, found);
    const std::vector<std::int32_t> counts = found.counts.to_vector();
    std::printf("%d boxes in %d of %d images, on the %s: %s\n", std::reduce(counts.begin(), counts.end()),
                found.occupied_count.to_vector()[0], static_cast<int>(images),
                ax::default_location() == ax::location::cuda ? "GPU" : "CPU", right ? "right" : "WRONG");
    return right ? 0 : 1;
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "%s\n", problem.what());
    return 1;
  }
}
