#include "nms/scenes.hpp"

#include <limits>
#include <utility>

#include "harness/sizes.hpp"

namespace axiswise::test {
namespace {

using corners = std::array<double, 4>;

corners box_at(double x, double y, double width, double height) { return {x, y, x + width, y + height}; }

class painter {
 public:
  painter(std::int64_t count, random_source& random) : random_(random) {
    objects_.resize(static_cast<std::size_t>(any_length(count / 4 + 1, random)));
    for (corners& object : objects_) {
      const double x = between(-100, 500);
      const double y = between(-100, 500);
      object = {x, y, x + between(10, 100), y + between(10, 100)};
    }
  }

  corners box(scene which, std::int64_t rank) {
    // Rows of 100 boxes keep whole coordinates exact in bf16.
    const auto column = static_cast<double>(rank % 100);
    const auto row = static_cast<double>(rank / 100);  // NOLINT(bugprone-integer-division)
    switch (which) {
      case scene::objects:
        return around_an_object();
      case scene::lattice:
        return {whole(), whole(), whole(), whole()};
      case scene::tiles:
        return box_at(2 * column, 2 * row, 2, 2);
      case scene::chain:
        return box_at(column, 2 * row, 4, 2);
      case scene::identical:
        return objects_[0];
      case scene::near_half:
        if (rank % 2 == 0) return outer_ = box_at(0, 4 * static_cast<double>(rank), between(1, 100), between(1, 7));
        return {0, outer_[1], outer_[2] / 2 * (1 + between(-2e-7, 2e-7)), outer_[3]};
      case scene::broken:
        return random_.one_in(3) ? broken() : around_an_object();
    }
    return {};
  }

 private:
  double between(double low, double high) { return low + (high - low) * random_.uniform(); }
  double whole() { return static_cast<double>(random_.below(13) - 6); }

  corners around_an_object() {
    corners box = random_.pick(objects_);
    for (double& edge : box) edge += 5 * random_.normal();
    return box;
  }

  corners broken() {
    using limits = std::numeric_limits<double>;
    // Areas that overflow, that overflow only when added, that are denormal, and that vanish.
    const double side = random_.pick({1e25, 1.5e19, 1e-21, 1e-30});
    if (random_.one_in(3)) return box_at(0, 0, side, side);
    corners box = around_an_object();
    const std::int64_t edge = random_.below(4);
    box[edge] = random_.pick({box[edge ^ 2], limits::quiet_NaN(), limits::infinity(), -limits::infinity()});
    return box;
  }

  random_source& random_;
  std::vector<corners> objects_;
  corners outer_{};
};

}  // namespace

const char* name_of(scene which) {
  constexpr const char* names[] = {"objects", "lattice", "tiles", "chain", "identical", "near_half", "broken"};
  return names[static_cast<int>(which)];
}

std::vector<corners> draw_scene(scene which, std::int64_t count, box_format format, random_source& random) {
  painter source(count, random);
  std::vector<corners> boxes;
  for (std::int64_t rank = 0; rank < count; ++rank) {
    auto [x1, y1, x2, y2] = source.box(which, rank);
    if (random.one_in(4)) std::swap(x1, x2);
    if (random.one_in(4)) std::swap(y1, y2);
    boxes.push_back(format == box_format::corners ? corners{x1, y1, x2, y2}
                                                  : corners{(x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1});
  }
  return boxes;
}

}  // namespace axiswise::test
