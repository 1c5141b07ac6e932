#include <algorithm>
#include <cstdlib>
#include <vector>

#include <heddle/backends/c/batch.hpp>

namespace heddle::c {
namespace {

using heddle::detail::fail;
using heddle::detail::join;

struct TypeInfo {
  const char* name;
  Index bytes;
};

TypeInfo info_of(heddle_type type) {
  constexpr std::array<TypeInfo, 5> all{
      {{"float32", 4}, {"float64", 8}, {"complex64", 8}, {"complex128", 16}, {"int32", 4}}};
  return all.at(type - HEDDLE_FLOAT32);
}

Index stride_of(const heddle_array& array, int axis) {
  if (array.strides) return array.strides[axis];
  Index stride = 1;
  for (int r = axis + 1; r < array.rank; ++r) stride *= array.extents[r];
  return stride;
}

std::string shape_of(const Index* extents, int rank) {
  return '(' + join(std::span(extents, static_cast<std::size_t>(rank))) + ')';
}

void check(const Operand& operand) {
  const heddle_array& array = checked(operand.name, operand.array);
  if (array.type != operand.type) {
    fail(operand.name, " must hold ", info_of(operand.type).name, ", but holds ",
         info_of(array.type).name);
  }
  if (array.rank < operand.rank)
    fail(operand.name, " must have a rank of at least ", operand.rank, ", but has ", array.rank);
  if (!operand.is_written() || !array.strides) return;
  const std::span extents(array.extents, static_cast<std::size_t>(array.rank));
  if (std::ranges::count(extents, 0) > 0) return;
  for (int r = 0; r < array.rank; ++r) {
    bool repeats = array.strides[r] == 0;
    for (int s = 0; s < r; ++s)
      repeats |= extents[s] > 1 && std::abs(array.strides[s]) == std::abs(array.strides[r]);
    if (extents[r] > 1 && repeats)
      fail(operand.name, " is written, so it must not have a stride of 0, or two alike");
  }
}

/// All of an array, as bytes.
struct Whole {
  explicit Whole(const heddle_array& array)
      : data(static_cast<const char*>(array.data)), rank(array.rank + 1) {
    const Index bytes = info_of(array.type).bytes;
    for (int r = 0; r < array.rank; ++r) {
      extent[r] = array.extents[r];
      stride[r] = stride_of(array, r) * bytes;
    }
    extent[array.rank] = bytes;
    stride[array.rank] = 1;
  }

  const char* data;
  int rank;
  std::array<Index, HEDDLE_MAX_RANK + 1> extent{}, stride{};
};

}  // namespace

const heddle_array& checked(const char* name, const heddle_array* array) {
  if (!array) fail(name, " is needed, but was not given");
  if (array->type < HEDDLE_FLOAT32 || array->type > HEDDLE_INT32)
    fail(name, " must have a heddle_type, but has ", static_cast<int>(array->type));
  if (array->rank < 0 || array->rank > HEDDLE_MAX_RANK)
    fail(name, " must have a rank from 0 to ", HEDDLE_MAX_RANK, ", but has ", array->rank);
  if (array->rank > 0 && !array->extents) fail(name, " has a rank, but no extents");
  Index size = 1;
  bool empty = false;
  for (int r = 0; r < array->rank; ++r) {
    const Index extent = array->extents[r];
    empty |= extent == 0;
    if (extent < 0 || __builtin_mul_overflow(size, std::max<Index>(extent, 1), &size))
      fail(name, " cannot have extents ", shape_of(array->extents, array->rank));
  }
  if (!empty && !array->data) fail(name, " has entries, but its data is null");
  return *array;
}

Index extent_from_end(const heddle_array* array, int from_end) {
  return array && array->rank >= from_end ? array->extents[array->rank - from_end] : 0;
}

Batch::Batch(std::span<const Operand> operands) : operands_(operands) {
  for (std::size_t at = 0; at < operands.size(); ++at) {
    const Operand& operand = operands[at];
    if (!operand.array && operand.use >= Operand::Use::read_if_given) continue;
    check(operand);
    const int before = operand.array->rank - operand.rank;
    rank_ = std::max(rank_, before);
    parts_[at].rank = operand.rank;
    for (int r = 0; r < operand.rank; ++r) {
      parts_[at].extents[r] = operand.array->extents[before + r];
      parts_[at].strides[r] = stride_of(*operand.array, before + r);
    }
  }
  if (rank_ == 0) return;
  find_extents();
  if (size_ > 0) find_axes();
  if (size_ == 0) run_.extent = 0;
  if (outer_count_ > 0) check_apart();
}

// As in NumPy's broadcasting. A single matrix may have a result with one entry for a number.
void Batch::find_extents() {
  std::fill_n(extents_.begin(), rank_, 1);
  for (const bool results : {false, true}) {
    for (const Operand& operand : operands_) {
      if (!operand.array || (results && !operand.is_written())) continue;
      const int own = operand.array->rank - operand.rank;
      for (int r = 0; r < rank_; ++r) {
        const Index given = r < rank_ - own ? 1 : operand.array->extents[r - rank_ + own];
        if (!results && extents_[r] == 1) extents_[r] = given;
        if (given != extents_[r] && (results || given != 1)) {
          fail(operand.name, " must be a batch of ", shape_of(extents_.data(), rank_),
               ", as the other arrays are, but is one of ", shape_of(operand.array->extents, own),
               operand.rank == 2   ? " matrices"
               : operand.rank == 1 ? " vectors"
                                   : " numbers");
        }
      }
    }
  }
  for (int r = 0; r < rank_; ++r) size_ *= extents_[r];
}

// Axes merge where they follow on in every array. The runs go along the longest.
void Batch::find_axes() {
  Index place_stride = 1;
  for (int r = rank_ - 1; r >= 0; place_stride *= extents_[r--]) {
    if (extents_[r] == 1) continue;
    Axis axis{extents_[r], {}};
    axis.strides.back() = place_stride;
    for (std::size_t at = 0; at < operands_.size(); ++at) {
      const heddle_array* const array = operands_[at].array;
      const int own = array ? r - rank_ + array->rank - operands_[at].rank : -1;
      if (own >= 0 && array->extents[own] > 1) axis.strides[at] = stride_of(*array, own);
    }
    Axis* const last = outer_count_ > 0 ? &outer_[outer_count_ - 1] : nullptr;
    const auto follows = [&](Index outer, Index inner) { return outer == inner * last->extent; };
    if (last && std::ranges::equal(axis.strides, last->strides, follows)) {
      last->extent *= axis.extent;
    } else {
      outer_[outer_count_++] = axis;
    }
  }
  if (outer_count_ == 0) return;
  const auto end = outer_.begin() + outer_count_--;
  const auto longest = std::ranges::max_element(outer_.begin(), end, {}, &Axis::extent);
  run_ = *longest;
  std::copy(longest + 1, end, longest);
}

// A run's own checks see no other run. They decide whether a result may start where an input does.
void Batch::check_apart() const {
  for (const Operand& result : operands_) {
    for (const Operand& other : operands_) {
      if (!result.array || !other.array || !result.is_written() || &result == &other) continue;
      const Whole first(*result.array), second(*other.array);
      const bool same_batch = std::ranges::equal(std::span(first.extent).first(rank_),
                                                 std::span(second.extent).first(rank_));
      if (first.data != second.data || first.stride != second.stride || !same_batch)
        heddle::detail::check_apart(result.name, first, other.name, second);
    }
  }
}

Batch::Run Batch::run(Index number) const {
  Run run(this, size_ == 1);
  for (int r = 0; r < outer_count_; ++r) {
    const Axis& axis = outer_[r];
    for (std::size_t at = 0; at < axis.strides.size(); ++at)
      run.offsets_[at] += number % axis.extent * axis.strides[at];
    number /= axis.extent;
  }
  return run;
}

std::string Batch::index_of(Index place) const {
  std::vector<Index> index(rank_);
  for (int r = rank_ - 1; r >= 0; place /= extents_[r--]) index[r] = place % extents_[r];
  return rank_ == 1 ? std::to_string(index[0]) : shape_of(index.data(), rank_);
}

}  // namespace heddle::c
