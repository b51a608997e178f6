// Each operation has a table of GPU algorithms, best first. This is the one rule that picks a row and runs it.
#pragma once

#include <cstddef>

#include "axiswise/detail/core/job.hpp"
#include "axiswise/error.hpp"

namespace axiswise::detail {

template <class Call>
struct algorithm {
  const char* name;  ///< as in `plan::algorithm`
  family kind;
  bool (*applies)(const Call&, const gpu_description&);
  /// Gets only calls that have work. It honours a sizing job.
  void (*run)(const Call&, gpu_job&);
  const char* reason;
};

template <class Call>
constexpr bool always(const Call& /*call*/, const gpu_description& /*gpu*/) {
  return true;
}

enum class preference { first, fallback, never };

constexpr preference preference_of(backend requested, family kind) {
  if (requested == backend::automatic || kind == family::composed) return preference::first;
  if (requested == backend::thrust) return kind == family::thrust ? preference::first : preference::never;
  if (requested == backend::prefer_thrust) return kind == family::thrust ? preference::first : preference::fallback;
  if (kind == family::thrust) return preference::never;
  return requested == backend::mergesort && kind == family::native ? preference::fallback : preference::first;
}

/// Runs the first row that applies among those that the job's backend likes best.
template <class Call, std::size_t Rows>
void dispatch(const algorithm<Call> (&table)[Rows], const Call& call, gpu_job& job) {
  for (const preference wanted : {preference::first, preference::fallback}) {
    for (const algorithm<Call>& row : table) {
      if (preference_of(job.request().backend, row.kind) != wanted || !row.applies(call, job.gpu())) continue;
      job.note(choice{row.name, row.reason, row.kind});
      if (call.has_work()) row.run(call, job);
      return;
    }
  }
  // Every table has a hand-written row that always applies.
  throw error(errc::unsupported,
              "backend thrust does not take a custom comparator or operator, a recurrence, or a call that neither "
              "sorts nor scans; "
              "prefer_thrust does");
}

}  // namespace axiswise::detail
