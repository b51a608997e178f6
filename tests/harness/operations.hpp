// Every operation of the library, and its cases behind one type.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "support/trial.hpp"

namespace axiswise::test {

enum class operation {
  sort,
  topk,
  sample,
  scan,
  ragged_sort,
  ragged_topk,
  ragged_scan,
  gather,
  scatter,
  nonzero,
  unique,
  searchsorted,
  nms,
  custom_sort,
  custom_scan,
};

inline constexpr operation all_operations[] = {
    operation::sort,        operation::topk,         operation::sample, operation::scan,        operation::ragged_sort,
    operation::ragged_topk, operation::ragged_scan,  operation::gather, operation::scatter,     operation::nonzero,
    operation::unique,      operation::searchsorted, operation::nms,    operation::custom_sort, operation::custom_scan};

const char* name_of(operation which);

/// The request, or `prefer_thrust` in place of a `thrust` that would refuse the operation or is not built in.
backend request_for(operation which, backend wanted);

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

/// A row this long takes several blocks and scratch in every operation but gather.
inline constexpr std::int64_t long_row = 140001;

/// An everyday call on that many items. Those that can work in place do, so that a call that half ran shows.
any_case plain_case(operation which, std::int64_t rows, std::int64_t length);

}  // namespace axiswise::test
