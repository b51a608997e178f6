#include "tensor/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <numeric>

#include "axiswise/detail/core/portable.hpp"

namespace axiswise::detail {
namespace {

/// About a millisecond. Views cut from one tensor by slicing, stepping and transposing need a handful of steps.
constexpr int max_search_steps = 50'000;

/// `step` times any whole number from 0 to `limit`.
struct term {
  std::int64_t step;
  std::int64_t limit;

  [[nodiscard]] std::int64_t reach() const { return step * limit; }
};

/// Terms in order of falling step.
class term_list {
 public:
  void insert(const term& added) {
    std::size_t place = size_++;
    for (; place > 0 && terms_[place - 1].step < added.step; --place) terms_[place] = terms_[place - 1];
    terms_[place] = added;
  }

  /// A term for each axis that moves: its distances from the view's lowest item, with `unit` for an item.
  void insert_axes(const input& x, std::int64_t unit) {
    for (std::size_t axis = 0; axis < x.shape().size(); ++axis) {
      if (x.shape()[axis] > 1 && x.strides()[axis] != 0) {
        insert({std::abs(x.strides()[axis]) * unit, x.shape()[axis] - 1});
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  const term& operator[](std::size_t i) const { return terms_[i]; }
  term& operator[](std::size_t i) { return terms_[i]; }

 private:
  std::array<term, std::size_t{2} * max_rank> terms_;
  std::size_t size_ = 0;
};

/// Decides whether terms can add up to a value in [high - slack, high].
class sum_search {
 public:
  sum_search(const term_list& terms, std::int64_t slack) : slack_(slack) {
    for (std::size_t i = terms.size(); i-- > 0;) absorb(terms[i]);
    reach_from_[terms_.size()] = 0;
    for (std::size_t i = terms_.size(); i-- > 0;) reach_from_[i] = reach_from_[i + 1] + terms_[i].reach();
  }

  overlap find(std::int64_t high) { return find_from(0, high); }

 private:
  /// Takes terms by rising step. One that leaves no gaps in the slack, or in a smaller term, only extends that.
  void absorb(const term& next) {
    if (next.step <= slack_ + 1) {
      slack_ += next.reach();
      return;
    }
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      term& smaller = terms_[i];
      if (next.step % smaller.step == 0 && next.step / smaller.step <= smaller.limit + 1) {
        smaller.limit += next.reach() / smaller.step;
        return;
      }
    }
    terms_.insert(next);
  }

  /// The larger terms add up to a multiple of their common divisor, which the smaller must bridge to the target.
  [[nodiscard]] bool divisors_allow(std::size_t first, std::int64_t high) const {
    std::int64_t divisor = 0;
    for (std::size_t i = first; i < terms_.size(); ++i) {
      divisor = std::gcd(divisor, terms_[i].step);
      if (high % divisor > reach_from_[i + 1] + slack_) return false;
    }
    return true;
  }

  overlap find_from(std::size_t first, std::int64_t high) {
    if (high < 0 || high > reach_from_[first] + slack_) return overlap::none;
    if (first == terms_.size()) return overlap::some;
    if (!divisors_allow(first, high)) return overlap::none;
    const term& largest = terms_[first];
    const std::int64_t beyond_the_rest = std::max<std::int64_t>(high - reach_from_[first + 1] - slack_, 0);
    const std::int64_t most = std::min(largest.limit, high / largest.step);
    for (std::int64_t count = ceil_div(beyond_the_rest, largest.step); count <= most; ++count) {
      if (++steps_ > max_search_steps) return overlap::undecided;
      const overlap found = find_from(first + 1, high - count * largest.step);
      if (found != overlap::none) return found;
    }
    return overlap::none;
  }

  term_list terms_;
  std::array<std::int64_t, std::size_t{2} * max_rank + 1> reach_from_;
  std::int64_t slack_;
  int steps_ = 0;
};

std::int64_t item_bytes(const input& x) { return static_cast<std::int64_t>(x.item().bytes); }

std::uintptr_t address_of(const input& x) { return reinterpret_cast<std::uintptr_t>(view_access::address(x)); }

/// In items. `geometry` has checked that these fit.
struct item_span {
  std::int64_t before_data = 0;
  std::int64_t first_to_last = 0;
};

item_span item_span_of(const input& x) {
  item_span span;
  for (std::size_t axis = 0; axis < x.shape().size(); ++axis) {
    const std::int64_t reach = (x.shape()[axis] - 1) * x.strides()[axis];
    if (reach < 0) span.before_data -= reach;
    span.first_to_last += std::abs(reach);
  }
  return span;
}

struct address_range {
  std::uintptr_t first;
  std::uintptr_t last;
};

address_range addresses_of(const input& x) {
  const byte_span span = span_of(x);
  const std::uintptr_t first = address_of(x) - static_cast<std::uintptr_t>(span.before_data);
  return {first, first + static_cast<std::uintptr_t>(span.bytes - 1)};
}

}  // namespace

bool fits_in_memory(const input& x) {
  if (item_span_of(x).first_to_last >= max_span_bytes / item_bytes(x)) return false;
  const address_range range = addresses_of(x);
  return view_access::address(x) == nullptr || range.first <= range.last;
}

byte_span span_of(const input& x) {
  const item_span span = item_span_of(x);
  return {span.before_data * item_bytes(x), (span.first_to_last + 1) * item_bytes(x)};
}

bool same_type(const item_type& a, const item_type& b) { return a.builtin == b.builtin && a.bytes == b.bytes; }

bool same_items(const input& a, const input& b) {
  if (view_access::address(a) != view_access::address(b) || !same_type(a.item(), b.item()) || a.shape() != b.shape())
    return false;
  for (std::size_t axis = 0; axis < a.shape().size(); ++axis) {
    if (a.shape()[axis] > 1 && a.strides()[axis] != b.strides()[axis]) return false;
  }
  return true;
}

overlap overlap_between(const input& a, const input& b) {
  if (a.size() == 0 || b.size() == 0) return overlap::none;
  const address_range in_a = addresses_of(a);
  const address_range in_b = addresses_of(b);
  if (in_a.last < in_b.first || in_b.last < in_a.first) return overlap::none;

  // A shared byte lies some way up from a's first and some way down from b's last, and the two ways add up to the
  // distance between those. The slack is its place within the two items.
  term_list terms;
  terms.insert_axes(a, item_bytes(a));
  terms.insert_axes(b, item_bytes(b));
  return sum_search(terms, item_bytes(a) + item_bytes(b) - 2).find(static_cast<std::int64_t>(in_b.last - in_a.first));
}

overlap overlap_within(const input& x) {
  if (x.size() == 0) return overlap::none;
  for (std::size_t axis = 0; axis < x.shape().size(); ++axis) {
    if (x.shape()[axis] > 1 && x.strides()[axis] == 0) return overlap::some;
  }
  term_list axes;
  axes.insert_axes(x, 1);

  // Two positions meet if 1 or more steps along the largest axis on which they differ are undone by steps, in either
  // direction, along the smaller ones. Those are shifted here to count from 0.
  term_list smaller;
  std::int64_t smaller_reach = 0;
  overlap result = overlap::none;
  for (std::size_t i = axes.size(); i-- > 0;) {
    const term& axis = axes[i];
    if (axis.step <= smaller_reach) {
      term_list terms = smaller;
      terms.insert({axis.step, axis.limit - 1});
      const overlap found = sum_search(terms, 0).find(smaller_reach - axis.step);
      if (found == overlap::some) return found;
      if (found == overlap::undecided) result = found;
    }
    smaller.insert({axis.step, 2 * axis.limit});
    smaller_reach += axis.reach();
  }
  return result;
}

}  // namespace axiswise::detail
