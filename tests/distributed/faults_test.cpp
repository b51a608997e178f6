// What is wrong on one rank, all of them hear of, and the communicator still works.
#include <mpi.h>

#include <cstdint>
#include <functional>
#include <new>
#include <string>
#include <vector>

#include "distributed/world.hpp"

namespace axiswise::test {
namespace {

class faults : public across_ranks {
 protected:
  void SetUp() override {
    across_ranks::SetUp();
    if (IsSkipped()) return;
    x = make(items);
    y = make(items);
    indices = make(std::vector<std::int64_t>(items.size()));
  }

  void TearDown() override {
    if (IsSkipped()) return;
    EXPECT_EQ(x.to_vector(), items);
    EXPECT_EQ(distributed::inclusive_scan(ranks(), x).to_vector().back(), 6 * (own_rank() + 1));
    EXPECT_EQ(distributed::sort(ranks(), make(std::vector<int>{-own_rank()})).to_vector()[0],
              own_rank() + 1 - rank_count());
  }

  static int last_rank() { return rank_count() - 1; }
  static bool is_last() { return own_rank() == last_rank(); }
  static std::string last_has(const std::string& what) {
    return "rank " + std::to_string(last_rank()) + " has " + what;
  }

  /// For a call that learns of the fault before it writes.
  void expect_thrown(errc code, const std::string& words, const std::function<void()>& call) const {
    EXPECT_TRUE(refuses(code, words, call)) << words;
    EXPECT_EQ(y.to_vector(), items);
  }

  /// For top-k and scan. On a GPU a rank that has not failed itself returns, and hears of bad data.
  void expect_heard(bool has_failed, const std::string& words, const std::string& words_of_bad_data,
                    const std::function<void()>& call) const {
    if (has_failed || !is_on_gpu()) {
      EXPECT_TRUE(refuses(errc::invalid_argument, words, call)) << words;
      if (!is_on_gpu()) {
        EXPECT_EQ(y.to_vector(), items);
      }
      return;
    }
    call();
    EXPECT_TRUE(refuses(errc::invalid_data, words_of_bad_data, [] { synchronize(); })) << words;
  }

  void expect_failure_heard(const std::string& words, const std::function<void()>& call) const {
    expect_heard(is_last(), words, "the call failed on rank " + std::to_string(last_rank()), call);
  }

  void expect_difference_heard(const std::string& what, const std::function<void()>& call) const {
    expect_heard(false, last_has(what), last_has("other options"), call);
  }

  const std::vector<float> items{3, 1, 2};
  tensor<float> x;
  tensor<float> y;
  tensor<std::int64_t> indices;
};

TEST_P(faults, in_a_sort_s_arguments) {
  const auto expect_refused = [&](const std::string& words, const std::function<void()>& wrong) {
    expect_thrown(errc::invalid_argument, words, [&] { is_last() ? wrong() : distributed::sort(ranks(), x, y); });
  };
  expect_refused("values has shape [2]", [&] { distributed::sort(ranks(), x, y.slice(0, 0, 2)); });
  expect_refused("values is absent", [&] { distributed::sort(ranks(), x, output()); });
  expect_refused("axis", [&] { distributed::sort(ranks(), x, y, {.axis = 1}); });
  expect_refused("takes one axis", [&] { distributed::sort(ranks(), x.reshape({1, 3}), y.reshape({1, 3})); });
  expect_refused("offsets is given", [&] { distributed::sort(ranks(), x, y, {.offsets = indices}); });
  expect_refused("lengths is given", [&] { distributed::sort(ranks(), x, y, {.lengths = indices.select(0, 0)}); });
  expect_refused("null", [&] { distributed::sort(ranks(), x, output(nullptr, dtype::f32, {3}, where())); });
  expect_refused("indices must be i64", [&] { distributed::argsort(ranks(), x, y); });
  const output elsewhere(y.data(), dtype::f32, {3}, is_on_gpu() ? location::host : location::cuda);
  expect_refused("communicator takes", [&] { distributed::sort(ranks(), elsewhere, elsewhere); });
}

TEST_P(faults, name_the_call_once_and_the_rank) {
  if (rank_count() == 1) GTEST_SKIP() << "this needs another rank";
  const std::string blame = own_rank() == 0 ? "" : "rank 0 failed: ";
  expect_thrown(errc::invalid_argument, "distributed::sort: " + blame + "values is absent",
                [&] { distributed::sort(ranks(), x, own_rank() == 0 ? output() : output(y)); });
}

TEST_P(faults, of_sorts_that_differ) {
  if (rank_count() == 1) GTEST_SKIP() << "this needs another rank";
  const auto expect_refused = [&](const std::string& what, const std::function<void()>& other) {
    expect_thrown(errc::invalid_argument, last_has(what),
                  [&] { is_last() ? other() : distributed::sort(ranks(), x, y); });
  };
  expect_refused("descending = true, but rank 0 has descending = false",
                 [&] { distributed::sort(ranks(), x, y, {.descending = true}); });
  expect_refused("nans = least", [&] { distributed::sort(ranks(), x, y, {.nans = nan_order::least}); });
  expect_refused("x of i64", [&] { distributed::sort(ranks(), indices, indices); });
  expect_refused("called distributed::argsort", [&] { distributed::argsort(ranks(), x, indices); });
  const tensor<float> records({3, is_last() ? 2 : 5}, where());
  expect_thrown(errc::invalid_argument, last_has("a share of shape [3, 2]"),
                [&] { (void)distributed::sort_by_key(ranks(), x, records); });
}

class empty_allocator final : public allocator {
 public:
  void* allocate(std::size_t /*bytes*/, CUstream_st* /*stream*/) override { throw std::bad_alloc(); }
  void deallocate(void* /*data*/, std::size_t /*bytes*/, CUstream_st* /*stream*/) noexcept override {}
};

TEST_P(faults, of_a_rank_out_of_memory) {
  // Broadcast, it takes no memory itself, but its result would fill any machine.
  const auto share = x.slice(0, 0, 1).broadcast({is_last() ? std::int64_t{1} << 61 : 3});
  expect_thrown(errc::out_of_memory, "distributed::sort: ", [&] { (void)distributed::sort(ranks(), share); });
  if (!is_on_gpu() || rank_count() == 1) return;
  empty_allocator empty;
  expect_thrown(errc::out_of_memory, "the allocator could not give",
                [&] { distributed::sort(ranks(), y, y, {}, {.allocator = is_last() ? &empty : nullptr}); });
  const workspace small = is_last() ? workspace{indices.data(), 8} : workspace{};
  expect_thrown(errc::invalid_argument, "the workspace has 8 bytes",
                [&] { distributed::sort(ranks(), y, y, {}, {.workspace = small}); });
}

TEST_P(faults, in_the_arguments_of_top_k_and_scan) {
  const auto top = [&](std::int64_t k, const topk_options& options = {}) {
    distributed::topk(ranks(), x, k, y, indices, options);
  };
  expect_failure_heard("k = -1", [&] { top(is_last() ? -1 : 3); });
  expect_failure_heard("values has shape [3]", [&] { top(is_last() ? 2 : 3); });
  expect_failure_heard("lengths is given", [&] { top(3, {.lengths = is_last() ? input(x) : input()}); });
  expect_failure_heard("starts is given", [&] { top(3, {.starts = is_last() ? input(x) : input()}); });
  expect_failure_heard("k = -1", [&] { (void)distributed::topk(ranks(), x, is_last() ? -1 : 3).values.size(); });
  expect_failure_heard("offsets is given", [&] {
    distributed::inclusive_scan(ranks(), x, y, {.offsets = is_last() ? input(x) : input()});
  });
  expect_failure_heard("floats scan only into floats",
                       [&] { distributed::exclusive_scan(ranks(), x, is_last() ? output(indices) : output(y)); });
}

// The others have queued a second collective, whose size the rank that failed does not know.
TEST_P(faults, beside_messages_that_outgrow_their_envelope) {
  const auto batch = x.broadcast({1000, 3});
  tensor<float> result({1000, 3}, where());
  expect_failure_heard("k = -1", [&] { distributed::topk(ranks(), batch, is_last() ? -1 : 3, result, {}); });
  expect_failure_heard("axis",
                       [&] { distributed::inclusive_scan(ranks(), batch, result, {.axis = is_last() ? 5 : 1}); });
  if (rank_count() == 1) return;
  expect_difference_heard("largest = false",
                          [&] { distributed::topk(ranks(), batch, 3, result, {}, {.largest = !is_last()}); });
  if (!is_on_gpu())
    expect_difference_heard("k = 2", [&] { (void)distributed::topk(ranks(), batch, is_last() ? 2 : 3); });
}

TEST_P(faults, of_top_ks_and_scans_that_differ) {
  if (rank_count() == 1) GTEST_SKIP() << "this needs another rank";
  const std::int64_t k = is_last() ? 2 : 3;
  expect_difference_heard("k = 2", [&] { distributed::topk(ranks(), x, k, {}, indices.slice(0, 0, k)); });
  if (is_on_gpu()) {
    EXPECT_EQ(indices.slice(0, 0, k).to_vector(), std::vector<std::int64_t>(k, -1));
  }
  expect_difference_heard("sorted = false", [&] { distributed::topk(ranks(), x, 3, y, {}, {.sorted = !is_last()}); });
  tensor<float> batch({k, 3}, where());
  expect_difference_heard("a share of shape [2, 3]",
                          [&] { distributed::inclusive_scan(ranks(), x.broadcast({k, 3}), batch); });

  const auto expect_differs = [&](const std::string& what, const scan_options& other, const scan_options& usual = {}) {
    expect_difference_heard(what, [&] { distributed::inclusive_scan(ranks(), x, y, is_last() ? other : usual); });
  };
  expect_differs("op = product", {.op = op::product});
  expect_differs("reverse = true", {.reverse = true});
  expect_differs("an init", {.init = 0});
  expect_differs("an init with", {.init = 1}, {.init = 2});
  expect_difference_heard("called distributed::exclusive_scan", [&] {
    is_last() ? distributed::exclusive_scan(ranks(), x, y) : distributed::inclusive_scan(ranks(), x, y);
  });
}

TEST_P(faults, of_different_calls) {
  if (rank_count() == 1) GTEST_SKIP() << "this needs another rank";
  expect_difference_heard("called distributed::topk", [&] {
    is_last() ? distributed::topk(ranks(), x, 3, y, {}) : distributed::inclusive_scan(ranks(), x, y);
  });
  if (is_on_gpu()) return;
  expect_difference_heard("called distributed::sort", [&] {
    is_last() ? distributed::sort(ranks(), x, y) : distributed::inclusive_scan(ranks(), x, y);
  });
}

TEST_P(faults, of_a_k_beyond_all_shares) {
  const std::int64_t k = 3 * rank_count() + 1;
  tensor<float> values({k}, where());
  expect_heard(rank_count() == 1, "exceeds", "k exceeds the " + std::to_string(k - 1) + " items",
               [&] { distributed::topk(ranks(), x, k, values, {}); });
}

TEST_P(faults, are_not_shared_under_explain) {
  if (!is_last()) return;
  EXPECT_TRUE(refuses(errc::invalid_argument, "values is absent",
                      [&] { explain([&] { distributed::sort(ranks(), x, output()); }); }));
  const plan planned = explain([&] { distributed::sort(ranks(), x, y); });
  EXPECT_EQ(planned.algorithm == "split_and_exchange", rank_count() > 1);
  EXPECT_EQ(sent.summed_bytes + sent.gathered_bytes, 0);
}

AXISWISE_RUN_ACROSS_BOTH(faults);

using communicators = across_ranks;

TEST_P(communicators, may_have_only_some_of_the_ranks) {
  EXPECT_TRUE(
      refuses(errc::invalid_argument, "MPI_COMM_NULL", [] { distributed::communicator::from_mpi(MPI_COMM_NULL); }));
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, own_rank() % 2, own_rank(), &half);
  const auto some = distributed::communicator::from_mpi(half);
  EXPECT_EQ(some.rank(), own_rank() / 2);
  EXPECT_EQ(distributed::topk(some, make(std::vector<int>{own_rank()}), 1).indices.to_vector()[0], some.size() - 1);
  MPI_Comm_free(&half);
}

AXISWISE_RUN_ACROSS(communicators, location::host);

}  // namespace
}  // namespace axiswise::test
