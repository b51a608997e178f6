// The registry of operations. Each folder registers its own, and the stress, graph and scratch tests run them all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/trial.hpp"

namespace axiswise::test {

class any_case {
 public:
  template <class Case>
  any_case(const Case& tested)
      : description_(to_string(tested)), make_trial_([tested](const site& place) {
          return std::make_unique<typename Case::trial_type>(tested, place);
        }) {}

  [[nodiscard]] const std::string& description() const { return description_; }

  /// A trial whose data is generated.
  [[nodiscard]] std::unique_ptr<trial> prepare(const site& place, random_source& data) const {
    std::unique_ptr<trial> prepared = make_trial_(place);
    prepared->generate(data);
    return prepared;
  }

 private:
  std::string description_;
  std::function<std::unique_ptr<trial>(const site&)> make_trial_;
};

struct range {
  std::int64_t least;
  std::int64_t most;

  /// As likely to lie in one octave as in another.
  std::int64_t draw(random_source& random) const;
};

/// Sizes that chance would hardly reach. The reference's time sets how often each can come.
struct rare_size {
  int per_100000;
  range rows;
  range length;
  std::size_t width = 0;  ///< of the keys, or of the items of a sum within one type; 0 for any call
};

class case_drawer;

struct operation {
  const char* name;
  /// An everyday call on that many items. Those that can work in place do, so that a call that half ran shows.
  any_case (*plain)(std::int64_t rows, std::int64_t length);
  /// A few calls that between them take the operation's main paths. The emulator gets fewer and smaller ones.
  std::vector<any_case> (*examples)(random_source& random);
  /// A call with every type, option and layout left to chance.
  any_case (*draw)(case_drawer& drawer);
  std::vector<rare_size> rare_sizes = {};
  int weight = 2;  ///< how often it is drawn
  bool takes_thrust = true;

  /// The request, or `prefer_thrust` in place of a `thrust` that would refuse the operation or is not built in.
  [[nodiscard]] backend request_for(backend wanted) const;
};

/// For a variable at namespace scope.
struct registered {
  explicit registered(operation added);
};

/// By name. It is complete once `main` has begun.
const std::vector<operation>& all_operations();

/// A row this long takes several blocks and scratch in every operation but gather.
inline constexpr std::int64_t long_row = 140001;

// What several operations make their plain cases and examples of.

/// Each row is cut into a half, a quarter, and so on.
raggedness halving_rows(std::int64_t rows, std::int64_t length);

std::vector<extents> example_sizes();
std::vector<raggedness> example_offsets();
/// For rows of 2,000.
raggedness example_lengths();

}  // namespace axiswise::test
