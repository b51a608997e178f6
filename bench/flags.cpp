#include "flags.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <stdexcept>
#include <system_error>

namespace axiswise::bench {
namespace {

constexpr const char* usage = R"(Times axiswise beside CUB, Thrust and a copy, and checks every output.

A suite:
  --suite=NAME           scorecard (default), sweep, or host
  --benchmark_filter=RE  only the cases whose name matches, such as scan/ or 64x128256

Or a case of your own:
  --shape=64x50257       required
  --operation=NAME       sort (default: values and indices), sort_keys, argsort, sort_by_key,
                         comparator_sort (f32), scan or exclusive_scan (sums), topk or sample
  --axis=N               default -1, the last
  --type=NAME            bool, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32 (default) or f64
  --output-type=NAME     of indices, tokens or a payload (default i32), or of a scan's sums (default: --type)
  --distribution=NAME    normal (default), uniform, sorted, reversed, constant, distinct16, half_nan, narrow,
                         or masked (mostly -inf)
  --file=PATH            raw little-endian items in row-major order, in place of a distribution
  --rows=NAME            for sorts and scans of rank 1, ragged rows: to_32 or to_1000 (uniform lengths), or
                         power_law (to 2^20)
  --descending           for sorts
  --k=N                  for topk, required: how many of the largest
  --temperature=X, --top-k=N, --top-p=X
                         for sample; by default 1, no limit and 1
  --unaligned            start every array one item past an aligned address

For both:
  --backend=NAME         automatic (default), prefer_thrust, thrust, native, mergesort, or host for the CPU
  --repetitions=N        timed runs, of which the median counts (default 11; sweep 3; CPU 5)
  --no-peers             time axiswise and the copy only

Google Benchmark's own flags work too, such as --benchmark_list_tests and --benchmark_out=FILE.
)";

/// Far beyond any machine's memory, and small enough that sizes in bytes cannot overflow.
constexpr std::int64_t most_items = std::int64_t{1} << 48;

[[noreturn]] void refuse(const std::string& message) { throw std::invalid_argument(message); }

/// The names of an enumeration of the library, whose values run from 0 to `last`.
template <class Enum>
std::vector<const char*> names_up_to(Enum last) {
  std::vector<const char*> names;
  for (int i = 0; i <= static_cast<int>(last); ++i) names.push_back(name_of(static_cast<Enum>(i)));
  return names;
}

/// One argument, as --name or --name=value.
class flag {
 public:
  explicit flag(const std::string& text) : text_(text), name_(text.substr(0, text.find('='))) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool is(const char* name) const { return name_ == name; }

  [[nodiscard]] bool is_switch(const char* name) const {
    if (is(name) && text_ != name_) refuse(name_ + " takes no value");
    return is(name);
  }

  [[nodiscard]] std::string value() const {
    if (text_.size() <= name_.size() + 1) refuse(name_ + " needs a value, as " + name_ + "=VALUE");
    return text_.substr(name_.size() + 1);
  }

  template <class Enum, class Names>
  [[nodiscard]] Enum choice(const Names& names) const {
    const auto found = std::find(names.begin(), names.end(), value());
    if (found != names.end()) return static_cast<Enum>(found - names.begin());
    std::string known;
    for (const char* name : names) known += (known.empty() ? "" : ", ") + std::string(name);
    refuse(text_ + ": expected one of " + known);
  }

  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const {
    const std::optional<std::int64_t> number = to_number<std::int64_t>(value());
    if (!number || *number < least || *number > most) {
      refuse(text_ + ": expected a whole number from " + std::to_string(least) + " to " + std::to_string(most));
    }
    return *number;
  }

  [[nodiscard]] float real() const {
    const std::optional<float> number = to_number<float>(value());
    if (!number) refuse(text_ + ": expected a number");
    return *number;
  }

  [[nodiscard]] dims shape() const {
    const std::string extents = value();
    dims parsed;
    std::int64_t items = 1;
    for (std::size_t begin = 0; begin <= extents.size();) {
      const std::size_t end = std::min(extents.find_first_of("x,", begin), extents.size());
      const std::optional<std::int64_t> extent = to_number<std::int64_t>(extents.substr(begin, end - begin));
      if (!extent || *extent < 1) refuse(text_ + ": expected positive extents joined by x, such as 64x50257");
      if (parsed.size() == max_rank) refuse(text_ + ": more than " + std::to_string(max_rank) + " axes");
      if (*extent > most_items / items) refuse(text_ + ": too many items");
      items *= *extent;
      parsed.push_back(*extent);
      begin = end + 1;
    }
    return parsed;
  }

 private:
  template <class Number>
  static std::optional<Number> to_number(const std::string& digits) {
    Number number = 0;
    const char* end = digits.data() + digits.size();
    const auto [stop, problem] = std::from_chars(digits.data(), end, number);
    return problem == std::errc() && stop == end ? std::optional(number) : std::nullopt;
  }

  std::string text_;
  std::string name_;
};

void apply_to_case(const flag& given, workload& work) {
  if (given.is("--shape")) {
    work.shape = given.shape();
  } else if (given.is("--operation")) {
    work.op = given.choice<operation>(operation_names);
  } else if (given.is("--axis")) {
    work.axis = given.integer(-max_rank, max_rank - 1);
  } else if (given.is("--type")) {
    work.type = given.choice<dtype>(names_up_to(dtype::f64));
  } else if (given.is("--output-type")) {
    work.output_type = given.choice<dtype>(names_up_to(dtype::f64));
  } else if (given.is("--distribution")) {
    work.data = given.choice<distribution>(distribution_names);
  } else if (given.is("--file")) {
    work.file = given.value();
  } else if (given.is("--rows")) {
    work.rows = given.choice<row_lengths>(row_lengths_names);
  } else if (given.is("--k")) {
    work.k = given.integer(1, most_items);
  } else if (given.is("--temperature")) {
    work.settings.temperature = given.real();
  } else if (given.is("--top-k")) {
    work.settings.top_k = given.integer(0, most_items);
  } else if (given.is("--top-p")) {
    work.settings.top_p = given.real();
  } else if (given.is_switch("--descending")) {
    work.descending = true;
  } else if (given.is_switch("--unaligned")) {
    work.unaligned = true;
  } else {
    refuse("unknown argument " + given.text());
  }
}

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
  if (work.op != operation::topk && work.k != 0) refuse("--k is for topk");
  if (work.op == operation::topk && (work.k == 0 || work.k > work.length())) {
    refuse("topk needs --k, from 1 to the axis's " + std::to_string(work.length()) + " items");
  }
  const sampling& settings = work.settings;
  if (work.op != operation::sample && (settings.temperature != 1 || settings.top_k != 0 || settings.top_p != 1)) {
    refuse("--temperature, --top-k and --top-p are for sample");
  }
  if (work.op == operation::sample && work.axis_from_front() + 1 != work.shape.size()) {
    refuse("sample works along the last axis");
  }
}

void check_ragged(const workload& work) {
  if (work.is_selection() || work.op == operation::comparator_sort) refuse("--rows is for built-in sorts and scans");
  if (work.shape.size() != 1 || work.items() > std::int64_t{1} << 30)
    refuse("--rows needs a shape of rank 1, with at most 2^30 items");
}

/// What the library itself would refuse, such as an index type that is too narrow, is left for it to report.
void check_case(const workload& work) {
  if (work.shape.empty()) refuse("a case of your own needs --shape, such as --shape=64x50257");
  const auto rank = static_cast<std::int64_t>(work.shape.size());
  if (work.axis < -rank || work.axis >= rank) {
    refuse("--axis=" + std::to_string(work.axis) + " is not an axis of shape " + to_string(work.shape));
  }
  if (work.data == distribution::half_nan && !is_float(work.type)) {
    refuse(std::string("--distribution=half_nan needs a float type, not ") + name_of(work.type));
  }
  if (work.descending && (work.is_scan() || work.is_selection())) refuse("--descending is for sorts");
  check_selection(work);
  if (work.rows != row_lengths::dense) check_ragged(work);
  if (work.output_type && (work.op == operation::sort_keys || work.op == operation::comparator_sort)) {
    refuse("--output-type is for operations that write indices, a payload or sums");
  }
  if (work.op == operation::comparator_sort && (work.type != dtype::f32 || work.descending || work.may_hold_nan())) {
    refuse("comparator_sort compares with <, so it takes generated f32 without NaN, ascending");
  }
  if (!work.file.empty()) check_file(work);
}

}  // namespace

flags parse_flags(const std::vector<std::string>& arguments) {
  flags parsed;
  bool suite_given = false;
  for (const std::string& argument : arguments) {
    const flag given(argument);
    if (given.is("--suite")) {
      parsed.suite = given.choice<suite>(suite_names);
      suite_given = true;
    } else if (given.is("--backend")) {
      parsed.backend = given.choice<backend>(names_up_to(backend::host));
    } else if (given.is("--repetitions")) {
      parsed.repetitions = static_cast<int>(given.integer(1, std::numeric_limits<int>::max()));
    } else if (given.is_switch("--no-peers")) {
      parsed.peers = false;
    } else {
      apply_to_case(given, parsed.own_case ? *parsed.own_case : parsed.own_case.emplace());
    }
  }
  if (parsed.own_case) {
    if (suite_given) refuse("give --suite or the flags of your own case, not both");
    check_case(*parsed.own_case);
  }
  return parsed;
}

void print_usage() { std::fputs(usage, stdout); }

}  // namespace axiswise::bench
