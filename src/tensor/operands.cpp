#include "tensor/operands.hpp"

#include "tensor/overlap.hpp"

namespace axiswise::detail {
namespace {

void check_apart(const operand& written, const operand& other, const char* advice = "") {
  const overlap found = overlap_between(written.tensor, other.tensor);
  if (found == overlap::some) reject(written.name, " overlaps ", other.name, advice);
  if (found == overlap::undecided) {
    reject(written.name, " may overlap ", other.name, ": strides ", written.tensor.strides(), " and ",
           other.tensor.strides(), " interleave too intricately to decide");
  }
}

void check_distinct_items(const operand& written) {
  const overlap found = overlap_within(written.tensor);
  if (found == overlap::none) return;
  reject(written.name, found == overlap::some ? " overlaps" : " may overlap", " itself: shape ", written.tensor.shape(),
         " with strides ", written.tensor.strides(), found == overlap::some ? "" : " is too intricate to decide");
}

}  // namespace

void operand_list::reads(const operand& x) { add({x.name, &x.tensor, false, nullptr}); }

void operand_list::writes(const operand& x) { add({x.name, &x.tensor, true, nullptr}); }

void operand_list::writes_or_replaces(const operand& x, const operand& source) {
  add({x.name, &x.tensor, true, &source.tensor});
}

void operand_list::add(const entry& added) {
  if (!*added.tensor) reject(added.name, " is absent");
  const location place = added.tensor->location();
  check_enum("location", place, location::cuda);
  if (count_ < usual_operands) {
    entries_[count_] = added;
  } else {
    if (many_.empty()) many_.assign(entries_.begin(), entries_.end());
    many_.push_back(added);
  }
  ++count_;
  if (place != where()) reject(added.name, " is on ", place, ", but ", entries_[0].name, " is on ", where());
}

void operand_list::check_memory(const context& ctx) const {
  const bool only_planning = explaining();
  for (const entry& x : *this) check_addresses(x.named(), /*may_be_null=*/only_planning);
  check_overlap();
  // `explain` is how a caller learns what workspace to give, so there the one it has does not matter.
  if (where() == location::cuda && !only_planning) {
    check_workspace(ctx);
    if (ctx.status != nullptr) check_context_memory("the status", {ctx.status, dtype::i32, {}, location::cuda}, ctx);
  }
  for (const entry& x : *this) {
    if (x.has_memory()) check_reachable(x.named(), stream_of(ctx));
  }
}

void operand_list::add_tensors_to(runtime::ordered_use& use) const {
  for (const entry& x : *this) {
    if (const auto& owner = view_access::owner(*x.tensor)) use.add(owner, x.written);
  }
}

void operand_list::check_overlap() const {
  for (const entry& result : *this) {
    if (!result.written) continue;
    check_distinct_items(result.named());
    if (!result.has_memory()) continue;
    for (const entry& other : *this) {
      const bool has_own_turn = other.written && &other >= &result;
      if (has_own_turn || !other.has_memory()) continue;
      if (other.tensor != result.may_replace) {
        check_apart(result.named(), other.named());
      } else if (!same_items(*result.tensor, *other.tensor)) {
        check_apart(result.named(), other.named(), "; to work in place, give the same data, type and strides");
      }
    }
  }
}

void operand_list::check_workspace(const context& ctx) const {
  const workspace& given = ctx.workspace;
  if (given.bytes == 0) return;
  if (given.bytes > static_cast<std::size_t>(max_span_bytes)) {
    reject("the workspace has ", given.bytes, " bytes, more than any address space");
  }
  if (given.data == nullptr) reject("the workspace has ", given.bytes, " bytes but null data");
  check_context_memory("the workspace", {given.data, dtype::u8, {given.bytes}, location::cuda}, ctx);
}

void operand_list::check_context_memory(const char* name, const input& memory, const context& ctx) const {
  const operand written{name, memory};
  check_addresses(written, /*may_be_null=*/false);
  for (const entry& x : *this) check_apart(written, x.named());
  check_reachable(written, stream_of(ctx));
}

}  // namespace axiswise::detail
