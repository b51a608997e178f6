// The fixtures of the suites. A test loops over cases; a failure prints its case and how to run that one alone.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <limits>
#include <ostream>
#include <string>
#include <vector>

#include "axiswise/context.hpp"
#include "harness/errors.hpp"
#include "harness/random.hpp"
#include "harness/trial.hpp"

namespace axiswise::test {

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float nan = std::numeric_limits<float>::quiet_NaN();

/// Where the tensors are, and the backend asked for.
struct target {
  location where = location::host;
  backend requested = backend::automatic;
};

/// "host", "gpu_native", "emulated_mergesort": test filters rely on these.
std::string to_string(const target& tested);
inline std::ostream& operator<<(std::ostream& out, const target& tested) { return out << to_string(tested); }

/// Those of the backends that are worth running in this program.
std::vector<target> targets(const std::vector<backend>& backends);
std::vector<target> all_targets();
/// `mergesort` scans as `native` does.
std::vector<target> scan_targets();
/// For calls that neither sort nor scan: `thrust` refuses them, and the other backends run the same kernels.
std::vector<target> direct_targets();

/// Empty if the variable is not set.
std::string environment(const char* name);

/// The case that this thread is running, for a crash report.
const char* running_case();

class case_test : public testing::Test {
 protected:
  case_test();

  /// Skips or fails the test if there is no GPU. For SetUp.
  static void require_gpu();

  /// Runs one case, whose failure is an exception. After a few failures the test's other cases are left out.
  void check_case(const std::string& description, const std::function<void(std::uint64_t seed)>& body) {
    check_case(cases_++, description, body);
  }
  /// For a test that numbers its own cases, which may then run on several threads.
  void check_case(std::int64_t number, const std::string& description,
                  const std::function<void(std::uint64_t seed)>& body);

  /// The same for a test on every backend.
  random_source random;
  int max_failures = 4;

 private:
  int cases_ = 0;
  std::atomic<int> failures_ = 0;
};

class gpu_test : public case_test {
 protected:
  void SetUp() override { require_gpu(); }
};

class backend_test : public case_test, public testing::WithParamInterface<target> {
 protected:
  void SetUp() override;

  static location where() { return GetParam().where; }
  static backend requested() { return GetParam().requested; }
  static context ctx() { return {.backend = requested()}; }

  /// Generates a case's data, makes its call and checks everything that it wrote.
  template <class Case>
  void expect_right(const Case& tested) {
    check_case(to_string(tested), [&](std::uint64_t seed) {
      if (is_left_out(seed)) return;
      typename Case::trial_type prepared(tested, place);
      random_source data(seed);
      prepared.generate(data);
      run(prepared, requested(), scratch_for(seed), seed);
    });
  }

  /// For a case whose trial keeps its `result`. The emulator has another schedule each time.
  template <class Case>
  void expect_same_bits_on_reruns(const Case& tested) {
    check_case(to_string(tested), [&](std::uint64_t seed) {
      typename Case::trial_type prepared(tested, place);
      random_source data(seed);
      prepared.generate(data);
      run(prepared, requested(), scratch_source::pool, data.bits());
      const item_rows first = prepared.result();
      for (int rerun = 0; rerun < 4; ++rerun) {
        run(prepared, requested(), scratch_source::pool, data.bits());
        check_same_bits("on a rerun, y", prepared.result(), first);
      }
    });
  }

  /// For a case with bad data. The host writes nothing, and a GPU writes what the trial expects.
  template <class Case>
  void expect_reported(const Case& tested, const std::string& words) {
    check_case(to_string(tested), [&](std::uint64_t seed) {
      typename Case::trial_type prepared(tested, place);
      random_source data(seed);
      prepared.generate(data);
      prepared.upload();
      const auto refused = refuses(errc::invalid_data, words, [&] {
        prepared.call(ctx());
        if (where() == location::cuda) synchronize();
      });
      require(refused, refused.message());
      where() == location::host ? prepared.check_nothing_written() : prepared.check();
      synchronize();  // it is reported once
    });
  }

  site place{where()};

 private:
  [[nodiscard]] virtual scratch_source scratch_for(std::uint64_t seed) const {
    return seed % 4 == 0 ? scratch_source::exact_workspace : scratch_source::pool;
  }

  /// On a GPU, `automatic` and `prefer_thrust` only pick among backends that run every case, so they get a sample.
  static bool is_left_out(std::uint64_t seed) {
    const bool only_picks = requested() == backend::automatic || requested() == backend::prefer_thrust;
    return only_picks && where() == location::cuda && seed % 5 != 0;
  }
};

/// For the calls built on a sort. Under `mergesort` they only add steps to a sort that has its own suite, so the
/// emulator, which is slow, runs only their small cases there.
class selection_test : public backend_test {
 protected:
  static bool is_left_to_the_sorts(std::int64_t items) {
    return platform::is_emulated() && requested() == backend::mergesort && items > 5000;
  }

  template <class Case>
  void expect_right(const Case& tested) {
    if (!is_left_to_the_sorts(tested.items())) backend_test::expect_right(tested);
  }
};

/// For the suites named sanitize_*, which run under compute-sanitizer.
class sanitize_test : public backend_test {
 protected:
  sanitize_test() { place.allocation_per_tensor = true; }

 private:
  /// A test's workspace is filled and guarded, which would hide unwritten scratch from initcheck and overruns from
  /// memcheck.
  [[nodiscard]] scratch_source scratch_for(std::uint64_t /*seed*/) const override { return scratch_source::pool; }
};

}  // namespace axiswise::test

/// Runs a suite of `backend_test`s on each of the targets.
#define AXISWISE_RUN_ON(suite, targets)                                                             \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(targets), testing::PrintToStringParamName()); \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(suite)
