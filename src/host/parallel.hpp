// The backend's only use of threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <thread>
#include <type_traits>

namespace axiswise::detail::host {

/// How many threads to give `items`, if each needs `grain` of them to repay waking it.
inline int threads_for(std::int64_t items, std::int64_t grain) {
  return static_cast<int>(std::clamp<std::int64_t>(items / grain, 1, omp_get_max_threads()));
}

/// One of the nearly equal, consecutive ranges that work is cut into.
struct share {
  int number;
  std::int64_t begin;
  std::int64_t end;
};

/// Whether this process is a fork of another. GNU OpenMP would then wait for the threads that the forking thread had,
/// which the child lacks.
bool is_forked();

/// Cuts [0, count) into `shares` and calls `work` on each, in parallel. The cuts do not depend on how many threads
/// OpenMP grants.
template <class Work>
void for_each_share(int shares, std::int64_t count, const Work& work) {
  static_assert(std::is_nothrow_invocable_v<Work, share>,
                "an exception that leaves a parallel region ends the program");
  if (shares == 1) return work(share{0, 0, count});
  const auto cut = [=](int number) { return count / shares * number + std::min<std::int64_t>(number, count % shares); };
  const auto run = [&] {
#pragma omp parallel for num_threads(shares) schedule(static)
    for (int number = 0; number < shares; ++number) work(share{number, cut(number), cut(number + 1)});
  };
  // A new thread gets a team of its own. One that is in a team already needs no other.
  is_forked() && omp_in_parallel() == 0 ? std::thread(run).join() : run();
}

}  // namespace axiswise::detail::host
