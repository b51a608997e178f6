// The recurrence itself, a row at a time or for a panel of neighbouring rows at once. The state is a double.
#include <algorithm>
#include <array>
#include <cstdint>

#include "host/panels.hpp"
#include "host/ragged.hpp"
#include "linear_scan/backends.hpp"
#include "scan/host_lines.hpp"

namespace axiswise::detail::host {
namespace {

constexpr std::int64_t items_per_thread = 1 << 16;

template <class T>
class recurrence {
 public:
  explicit recurrence(const recurrence_call& call)
      : call_(call), a_(lines_of(call.a)), b_(lines_of(call.b)), initial_(lines_of(call.initial)) {}

  void run(panel rows, std::int64_t ragged_row, const row_extent& items) const {
    std::array<double, max_panel_width> states;
    buffer a_buffer;
    buffer b_buffer;
    for (std::int64_t j = 0; j < rows.width; ++j) {
      const erased_rows& initial = call_.initial.rows;
      states[j] = initial.present()
                      ? *initial_.read(line::along(initial, rows.first_row + j, ragged_row), 1, a_buffer.data())
                      : 0;
    }
    for (std::int64_t begin = items.begin; begin < items.end(); begin += max_panel_width) {
      rows.for_each_strip(begin, std::min(begin + max_panel_width, items.end()), [&](const strip& part) {
        const T* const a = a_.read(part.in(call_.a.rows), part.count, a_buffer.data());
        const T* const b = b_.read(part.in(call_.b.rows), part.count, b_buffer.data());
        b_.write(part.in(call_.h.rows), part.count, b_buffer.data(), [&](T* h) {
          for (std::int64_t i = 0; i < part.count; ++i) {
            double& state = states[part.is_across ? i : 0];
            state = a[i] == 0 ? b[i] : a[i] * state + b[i];
            h[i] = static_cast<T>(state);
          }
        });
      });
    }
  }

  /// Gives h these items of b.
  void convert(const row_extent& items) const { b_.convert(call_.b.rows, call_.h.rows, items); }

 private:
  using buffer = std::array<T, max_panel_width>;

  [[nodiscard]] scan_lines<T> lines_of(const float_rows& from) const {
    return scan_lines<T>({from.type, call_.h.type, op::sum, {}});
  }

  const recurrence_call& call_;
  scan_lines<T> a_;
  scan_lines<T> b_;
  scan_lines<T> initial_;
};

template <class T>
void run_rows(const recurrence_call& call) {
  const recurrence<T> rows(call);
  const int threads = threads_for(call.rows * call.length, items_per_thread);
  const bool is_ragged = call.ragged.present();
  const panel_grid panels(call.rows, {&call.b.rows, &call.h.rows}, is_ragged ? 1 : threads, {&call.a.rows});
  if (!is_ragged)
    return panels.share_out([&](int /*thread*/, panel some) noexcept { rows.run(some, 0, {0, 0, call.length}); });
  share_ragged_rows(threads, call.ragged, [&](int /*thread*/, std::int64_t row) noexcept {
    for (std::int64_t i = 0; i < panels.count(); ++i) rows.run(panels[i], row, call.ragged.extent(row));
  });
  for_each_outside(call.ragged, call.rows, [&](const row_extent& items) { rows.convert(items); });
}

}  // namespace

void linear_scan(const recurrence_call& call) {
  call.h.type == dtype::f64 ? run_rows<double>(call) : run_rows<float>(call);
}

}  // namespace axiswise::detail::host
