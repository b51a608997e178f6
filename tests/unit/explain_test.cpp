#include <stdexcept>
#include <thread>

#include "support.hpp"

namespace axiswise::unit {
namespace {

using ints = std::vector<int>;

class explain_on_host : public testing::Test {
 protected:
  ints items{3, 1, 2};
  view<int> x = host_view(items.data(), {3});
};

TEST_F(explain_on_host, plans_without_running) {
  const plan planned = explain([&] { sort(x, x); });
  EXPECT_EQ(planned.backend, backend::host);
  EXPECT_EQ(planned.algorithm, "host_sort");
  EXPECT_FALSE(planned.reason.empty());
  EXPECT_EQ(planned.workspace_bytes, 0U);
  EXPECT_EQ(items, (ints{3, 1, 2}));
}

TEST_F(explain_on_host, needs_an_operation) {
  EXPECT_REJECTED("explain: no operation was called", explain([] {}));
  EXPECT_REJECTED("explain: no operation was called", explain({}));
}

TEST_F(explain_on_host, refuses_returning_forms) {
  EXPECT_REJECTED("argsort: a returning form has nothing to return inside explain; pass the outputs instead",
                  explain([&] { (void)argsort(x); }));
}

TEST_F(explain_on_host, lets_tensors_be_made_and_read) {
  explain([&] {
    auto made = tensor<int>::from(items, {3}, location::host);
    sort(made, made);
    EXPECT_EQ(made.to_vector(), items);
  });
}

TEST_F(explain_on_host, nests) {
  const plan outer = explain([&] {
    sort(x, x);
    EXPECT_EQ(explain([&] { inclusive_scan(x, x); }).algorithm, "host_scan");
    EXPECT_THROW(explain([] {}), error);
    sort(x, x);
  });
  EXPECT_EQ(outer.algorithm, "host_sort");
  EXPECT_EQ(items, (ints{3, 1, 2}));
}

TEST_F(explain_on_host, ends_with_an_exception) {
  EXPECT_THROW(explain([] { throw std::domain_error("the caller's own"); }), std::domain_error);
  sort(x, x);
  EXPECT_EQ(items, (ints{1, 2, 3}));
}

TEST_F(explain_on_host, leaves_other_threads_alone) {
  explain([&] {
    std::thread([&] { sort(x, x); }).join();
    inclusive_scan(x, x);
  });
  EXPECT_EQ(items, (ints{1, 2, 3}));
}

}  // namespace
}  // namespace axiswise::unit
