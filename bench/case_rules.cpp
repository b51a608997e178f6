#include "case_rules.hpp"

#include <filesystem>
#include <system_error>

#include "flag.hpp"

namespace axiswise::bench {
namespace {

void check_file(const workload& work) {
  if (work.data != distribution::normal) refuse("give --file or --distribution, not both");
  std::error_code problem;
  const std::uintmax_t actual = std::filesystem::file_size(work.file, problem);
  if (problem) refuse("cannot read " + work.file + ": " + problem.message());
  const std::uintmax_t needed = work.items() * size_of(work.type);
  if (actual != needed) {
    refuse(work.file + " has " + std::to_string(actual) + " bytes, but shape " + to_string(work.shape) + " of " +
           name_of(work.type) + " needs " + std::to_string(needed));
  }
}

void check_selection(const workload& work) {
  if (work.op != operation::topk && work.op != operation::nms && work.op != operation::quantile && work.k != 0)
    refuse("--k is for topk, quantile and nms");
  if (work.op == operation::quantile && work.k == 0) refuse("quantile needs --k");
  if (work.op == operation::nms && work.k > work.length()) refuse("--k exceeds the number of boxes");
  const std::int64_t length = work.sliced ? work.leading : work.length();
  if (work.op == operation::topk && (work.k == 0 || work.k > length)) {
    refuse("topk needs --k, from 1 to the axis's " + std::to_string(length) + " items");
  }
  const sampling& settings = work.settings;
  const bool filters = settings.temperature != 1 || settings.top_k != 0 || settings.top_p != 1 || settings.min_p != 0;
  if (work.op != operation::sample && (filters || settings.seeds || settings.logprobs)) {
    refuse("--temperature, --top-k, --top-p, --min-p, --seeds and --logprobs are for sample");
  }
}

void check_topk_variant(const workload& work) {
  const topk_variant& variant = work.topk;
  if (work.op != operation::topk)
    refuse("--unsorted, --offsets, --lengths-to, --starts and --sliced-rows are for topk");
  const bool has_lengths = work.leading != 0 && !work.sliced;
  const bool is_last_axis = work.axis_from_front() + 1 == work.shape.size();
  if (variant.starts && !has_lengths) refuse("--starts needs --lengths or --lengths-to");
  if (variant.offsets && (!is_last_axis || work.leading != 0 || work.items() > std::int64_t{1} << 30)) {
    refuse("--offsets needs whole rows along the last axis, with at most 2^30 items in all");
  }
  if (variant.sliced_rows != 0 && (work.shape.size() != 3 || !is_last_axis || variant.sliced_rows > work.shape[1] ||
                                   has_lengths || variant.offsets)) {
    refuse("--sliced-rows needs dense rows along the last of three axes, and cannot exceed axis 1");
  }
}

void check_ragged(const workload& work) {
  if (work.is_scan_or_relative()) {
    if (work.length() > std::int64_t{1} << 30) refuse("--rows needs an axis of at most 2^30 items");
    return;
  }
  const bool sorts_one_column =
      work.is_sort() && work.op != operation::comparator_sort && work.op != operation::argsort_by;
  if (!sorts_one_column && work.op != operation::topk)
    refuse("--rows is for scans, reduce, linear_scan, topk, and built-in sorts of one column");
  if (work.shape.size() != 1 || work.items() > std::int64_t{1} << 30)
    refuse("--rows needs a shape of rank 1, with at most 2^30 items");
}

void check_below(const workload& work) {
  if (work.is_indexing() || !work.file.empty()) refuse("--below is not for gather, scatter or --file");
  if (is_float(work.type) || work.type == dtype::boolean) refuse("--below needs an integer type");
  const int value_bits = 8 * static_cast<int>(size_of(work.type)) - (is_signed_integer(work.type) ? 1 : 0);
  if (value_bits < 63 && work.below > std::int64_t{1} << value_bits) {
    refuse("--below=" + std::to_string(work.below) + " is beyond the range of " + name_of(work.type));
  }
}

void check_scan_variant(const workload& work) {
  if (!work.is_scan()) refuse("--reverse, --totals and --transposed are for scans");
  if (work.scan.transposed && (work.shape.size() != 2 || work.in_place))
    refuse("--transposed needs a matrix, out of place");
  if (work.rows != row_lengths::dense && (work.scan.reverse || work.scan.totals)) {
    refuse("--reverse and --totals are not timed with --rows");
  }
}

void check_in_place_and_leading(const workload& work) {
  const bool writes_keys =
      work.op == operation::sort || work.op == operation::sort_keys || work.op == operation::sort_by_key;
  if (work.in_place && !work.is_scan() && !writes_keys && (!work.is_indexing() || work.op == operation::gather))
    refuse("--in-place is for scans, scatters, sort, sort_keys and sort_by_key");
  if (work.in_place && work.is_scan() && work.output_type.value_or(work.type) != work.type)
    refuse("--in-place cannot change the type");
  if (work.leading == 0) return;
  const bool takes_part = writes_keys || work.op == operation::topk || (work.op == operation::sample && work.sliced);
  if (!takes_part || work.rows != row_lengths::dense)
    refuse(
        "--lengths and --sliced are for sort, sort_keys, sort_by_key and topk, without --rows; --sliced for sample "
        "too");
  if (work.op == operation::topk && !work.sliced && work.length() > std::int64_t{1} << 30)
    refuse("topk with lengths needs an axis of at most 2^30 items");
  if (work.leading > work.length())
    refuse("--lengths or --sliced exceeds the axis's " + std::to_string(work.length()) + " items");
}

void check_lookups(const workload& work) {
  const bool looks_up = work.is_indexing() || work.op == operation::searchsorted;
  if (looks_up && work.lookups == 0) refuse("gather and scatter need --indices, and searchsorted needs --queries");
  if (!looks_up && work.lookups != 0) refuse("--indices is for gather and scatter, and --queries for searchsorted");
  if (work.lookups > most_items / (work.items() / work.length())) refuse("too many indices or queries");
  if (work.broadcast && !work.is_indexing()) refuse("--broadcast is for gather and scatter");
  if (work.is_indexing() && work.may_hold_nan()) {
    refuse("gather and scatter make their own indices: they take neither --file nor half_nan");
  }
}

void check_nms(const workload& work) {
  if (work.op != operation::nms) {
    const suppression usual;
    if (work.nms.score_threshold || work.nms.iou_threshold != usual.iou_threshold || work.nms.field != usual.field ||
        work.nms.objects != 0) {
      refuse("--iou-threshold, --score-threshold, --field and --objects are for nms");
    }
    return;
  }
  if (work.shape.size() > 3) refuse("nms takes the shape of its scores: N, BxN or BxCxN");
  if (!is_float(work.type)) refuse("nms needs a float type");
  if (!work.file.empty()) refuse("nms makes its own boxes and scores, and takes no --file");
}

}  // namespace

void check_case(const workload& work) {
  if (work.shape.empty()) refuse("a case of your own needs --shape, such as --shape=64x50257");
  const auto rank = static_cast<std::int64_t>(work.shape.size());
  if (work.axis < -rank || work.axis >= rank) {
    refuse("--axis=" + std::to_string(work.axis) + " is not an axis of shape " + to_string(work.shape));
  }
  const bool takes_no_axis = (work.op == operation::sample && rank != 2) || work.op == operation::searchsorted ||
                             work.op == operation::unique || work.op == operation::nms;
  if (takes_no_axis && work.axis_from_front() + 1 != work.shape.size()) {
    refuse("searchsorted, unique and nms work along the last axis, and so does sample but on a matrix");
  }
  if (work.op == operation::group_by && (rank != 1 || work.below == 0))
    refuse("group_by needs a shape of rank 1, and --below");
  if (work.fold != reduction::sum && (work.op != operation::reduce || !is_float(work.type)))
    refuse("--fold is for reduce of floats");
  if (!work.suits_type(work.data)) {
    refuse(std::string("--distribution=half_nan needs a float type, and tiles needs u64, not ") + name_of(work.type));
  }
  if (work.descending && !work.is_sort()) refuse("--descending is for sorts");
  check_selection(work);
  check_lookups(work);
  check_nms(work);
  check_in_place_and_leading(work);
  if (!work.topk.is_plain()) check_topk_variant(work);
  if (work.below != 0) check_below(work);
  if (!work.scan.is_plain()) check_scan_variant(work);
  if (work.rows != row_lengths::dense) check_ragged(work);
  if (work.output_type && (work.op == operation::sort_keys || work.op == operation::comparator_sort ||
                           work.op == operation::linear_scan || work.op == operation::quantile)) {
    refuse("--output-type is for operations that write indices, a payload or sums");
  }
  if (work.op == operation::comparator_sort && (work.type != dtype::f32 || work.descending || work.may_hold_nan())) {
    refuse("comparator_sort compares with <, so it takes generated f32 without NaN, ascending");
  }
  if (!work.file.empty()) check_file(work);
}

}  // namespace axiswise::bench
