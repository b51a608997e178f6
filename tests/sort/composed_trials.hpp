// `argsort_by`, and `sort_by_key` with records.
#pragma once

#include <string>
#include <vector>

#include "sort/reference.hpp"
#include "sort/sort_trial.hpp"

namespace axiswise::test {

struct column_case {
  item_order order;
  distribution data = distribution::normal;
  layout placement = {};
};

class columns_trial;

struct columns_case {
  using trial_type = columns_trial;

  extents size;
  std::vector<column_case> columns;
  dtype index_type = dtype::i32;
  layout indices = {};
};

std::string to_string(const columns_case& sorted);

/// A packed case. All but the last column have many ties, so that the later ones count.
columns_case any_columns(const extents& size, int count, random_source& random);

class columns_trial : public trial {
 public:
  columns_trial(const columns_case& sorted, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override;

  columns_case case_;
  std::vector<placed_tensor*> columns_;
  placed_tensor* indices_;
  item_rows expected_;
};

class records_trial;

/// The form of `sort` is `sort_by_key`, and its payload's type is that of a field.
struct records_case {
  using trial_type = records_trial;

  sort_case sort;
  std::int64_t fields = 3;
};

std::string to_string(const records_case& sorted);

records_case any_records(const extents& size, std::int64_t fields, random_source& random);

class records_trial : public trial {
 public:
  records_trial(const records_case& sorted, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override { call_sort(case_.sort, operands_.raw(), ctx); }

 private:
  void check_outputs() override { operands_.check_outputs(); }

  records_case case_;
  sort_operands operands_;
};

}  // namespace axiswise::test
