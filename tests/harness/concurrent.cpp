#include "harness/concurrent.hpp"

#include <exception>
#include <future>
#include <string>

#include "harness/sizes.hpp"
#include "scan/scan_trial.hpp"
#include "sort/sort_trial.hpp"

namespace axiswise::test {
namespace {

template <class Case>
void run_case(const Case& tested, const site& place, backend requested, random_source& random) {
  try {
    typename Case::trial_type prepared(tested, place);
    prepared.generate(random);
    run(prepared, requested, scratch_source::pool, random.bits());
  } catch (const std::exception& failure) {
    throw wrong_result(to_string(tested) + ": " + failure.what());
  }
}

void run_size_classes(const site& place, backend requested, std::uint64_t seed) {
  random_source random(seed);
  for (int round = 0; round < 2; ++round) {
    for (const extents& size : size_classes()) {
      run_case(any_sort(size, random), place, requested, random);
      run_case(any_scan(size, random), place, requested, random);
    }
  }
}

}  // namespace

void on_threads(int count, const std::function<void(int)>& body) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) threads.push_back(std::async(std::launch::async, body, thread));
  for (std::future<void>& thread : threads) thread.get();
}

void run_in_threads(const std::vector<site>& sites, backend requested, std::uint64_t seed) {
  on_threads(static_cast<int>(sites.size()),
             [&](int thread) { run_size_classes(sites[thread], requested, seed + thread); });
}

}  // namespace axiswise::test
