// Each rank scans its share alone, and sends its totals to all the others. Each then folds the totals before its own
// into a carry, and applies that to every partial result. Starting a scan from the carry would save a pass, but its
// last result would then be rounded otherwise than the next rank's carry.
#include "distributed/algorithms.hpp"
#include "distributed/messages.hpp"

namespace axiswise::detail::sharded {
namespace {

struct given_scan {
  const input& x;
  const output& y;
  const scan_options& options;
};

bool is_float_product(const scan_arithmetic& arithmetic) {
  return arithmetic.op == op::product && is_float(arithmetic.output);
}

/// 16-bit floats must be rounded only once.
dtype partial_type_of(const scan_arithmetic& arithmetic) {
  const bool is_half = arithmetic.output == dtype::f16 || arithmetic.output == dtype::bf16;
  const bool only_picks =
      (arithmetic.op == op::min || arithmetic.op == op::max) && arithmetic.input == arithmetic.output;
  return is_half && !only_picks ? dtype::f32 : arithmetic.output;
}

std::uint64_t bits_of_init(const scan_arithmetic& arithmetic) {
  std::uint64_t bits = 0;
  with_accumulator(arithmetic.output, [&](auto zero) {
    bits = bit_cast<bits_of_size<sizeof(zero)>>(initial_value<decltype(zero)>(arithmetic));
  });
  return bits;
}

class scan_steps {
 public:
  scan_steps(joint_call& call, const given_scan& given, scratch_layout& scratch)
      : call_(call),
        given_(given),
        share_(given.x.shape(), given.options.axis),
        arithmetic_{given.x.type(), given.y.type(), given.options.op, given.options.init},
        partial_type_(partial_type_of(arithmetic_)),
        partial_bytes_(is_scaled() ? sizeof(scaled_float) : size_of(partial_type_)),
        messages_(call, share_.rows() * partial_bytes_, scratch),
        carries_(scratch.take(share_.rows() * sharded_scan::carry_bytes)) {
    if (is_scaled()) {
      const item_numbering items = item_numbering::following(rows_of(given.y).layout, share_.rows(), share_.length());
      scaled_ = {scratch.take(items.count() * partial_bytes_), partial_bytes_, items.layout()};
    } else {
      partial_ = has_partial_in_y() ? given.y : scratch.take_tensor(partial_type_, share_.shape);
    }
  }

  /// Of the scan of the share.
  [[nodiscard]] plan planned() const {
    if (!is_scaled()) return explain([&] { scan_share(call_.ctx); });
    return {backend::native, "", "", has_items() ? call_.group.local->product_scratch_bytes(products()) : 0};
  }

  void run(const workspace& lent, const compound_resources& resources) {
    const rank_group& group = call_.group;
    const sharded_scan scan = described();
    const auto run_stage = [&](scan_step::stage which) { group.local->run(scan_step{which, scan}, resources); };
    messages_.begin(header(), resources);
    if (group.is_on_host()) {  // before y is written
      meet_on_host(call_, header());
      call_.has_met = false;
    }

    if (!is_scaled()) {
      scan_share(call_.context_with(lent));
    } else if (has_items()) {
      run_stage(scan_step::stage::scale_factors);
      group.local->scan_products(products(), lent.data, resources);
    }
    messages_.exchange(resources);
    run_stage(scan_step::stage::make_carries);
    if (has_items() && !has_empty_carry()) run_stage(scan_step::stage::apply_carries);
  }

 private:
  [[nodiscard]] bool is_scaled() const { return is_float_product(arithmetic_); }
  [[nodiscard]] bool is_exclusive() const { return call_.kind == call_kind::exclusive_scan; }
  [[nodiscard]] bool has_items() const { return given_.x.size() != 0; }

  /// The host's scan allocates, and so can fail on another rank after this one's has run. That must not cost it its x.
  [[nodiscard]] bool has_partial_in_y() const {
    const bool is_in_place = view_access::address(given_.x) == view_access::address(given_.y);
    return !is_scaled() && partial_type_ == arithmetic_.output && !(is_in_place && call_.group.is_on_host());
  }

  /// Then y is finished already.
  [[nodiscard]] bool has_empty_carry() const {
    const bool is_first = call_.group.rank == (given_.options.reverse ? call_.group.size - 1 : 0);
    return is_first && !arithmetic_.init.has_value() && has_partial_in_y();
  }

  void scan_share(const context& ctx) const {
    scan_options options = given_.options;
    options.init = {};
    options.totals = {messages_.own_payload(), partial_type_, shape_of_rows("", share_.shape, options.axis),
                      given_.x.location()};
    is_exclusive() ? axiswise::exclusive_scan(given_.x, partial_, options, ctx)
                   : axiswise::inclusive_scan(given_.x, partial_, options, ctx);
  }

  [[nodiscard]] scan_problem products() const {
    const erased_rows totals{messages_.own_payload(), partial_bytes_, row_layout::packed(1)};
    return {share_.rows(), share_.length(), scaled_, scaled_, totals, is_exclusive()};
  }

  /// In the scan's direction.
  [[nodiscard]] erased_rows rows_of(const input& tensor) const {
    const erased_rows rows = rows_along(tensor, share_.axis);
    return given_.options.reverse && has_items() ? reversed(rows, share_.length()) : rows;
  }

  [[nodiscard]] sharded_scan described() const {
    const erased_rows totals = item_per_row(given_.options.totals, share_.shape, share_.axis);
    const scan_problem share{share_.rows(),     share_.length(), rows_of(given_.x),
                             rows_of(given_.y), totals,          is_exclusive()};
    return {arithmetic_,
            share,
            is_scaled() ? scaled_ : rows_of(partial_),
            partial_type_,
            messages_.envelopes(),
            messages_.payloads(),
            call_.group.rank,
            call_.group.size,
            given_.options.reverse,
            messages_.summary(),
            carries_};
  }

  [[nodiscard]] call_header header() const {
    call_header header = call_header::of(call_.kind, arithmetic_.input, share_.shape, share_.axis);
    header.set(setting::second_type, arithmetic_.output);
    header.set(setting::op, arithmetic_.op);
    header.set(setting::reverse, given_.options.reverse);
    header.set(setting::has_init, arithmetic_.init.has_value());
    header.set(setting::init, bits_of_init(arithmetic_));
    return header;
  }

  joint_call& call_;
  const given_scan& given_;
  sharded_shape share_;
  scan_arithmetic arithmetic_;
  dtype partial_type_;
  std::size_t partial_bytes_;
  messages messages_;
  std::byte* carries_;
  // The partial results are in one of these.
  output partial_;
  erased_rows scaled_;
};

}  // namespace

void scan_across(joint_call& call, const input& x, const output& y, const scan_options& options) {
  const given_scan given{x, y, options};
  scratch_layout counted(nullptr, x.location());
  const plan of_share = scan_steps(call, given, counted).planned();
  const std::size_t lent_bytes = of_share.workspace_bytes;

  compound_call whole{
      name_of(call.kind),
      {{"x", &x}, {"y", &y, true, &x}},
      {of_share.backend, "gather_totals", "the rows are on several ranks", counted.bytes() + lent_bytes}};
  if (options.totals) whole.operands.push_back({"totals", &options.totals, true});
  whole.runs_despite_bad_data = true;  // or each rank that heard of it would cause more for the others
  execute_compound(whole, call.ctx, [&](const compound_resources& resources) {
    scratch_layout scratch(resources.scratch, x.location());
    scan_steps steps(call, given, scratch);
    steps.run({scratch.take(lent_bytes), lent_bytes}, resources);
  });
}

}  // namespace axiswise::detail::sharded
