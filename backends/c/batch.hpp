// From arrays with any number of batch axes to runs along one axis, which the kernels take.
#pragma once

#include <heddle.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>

#include <heddle/core/array_ref.hpp>

namespace heddle::c {

using Index = std::int64_t;

/// One of a call's arrays.
struct Operand {
  enum class Use { read, write, read_if_given, write_if_given };

  const char* name;
  const heddle_array* array;
  int rank;  ///< of its part for one matrix
  heddle_type type;
  Use use;

  bool is_written() const { return use == Use::write || use == Use::write_if_given; }
};

/// Throws unless the descriptor is there and makes sense.
const heddle_array& checked(const char* name, const heddle_array* array);

/// The extent that is so many from the last, or 0.
Index extent_from_end(const heddle_array* array, int from_end);

class Batch {
 public:
  static constexpr int most_operands = 6;

  /// Throws unless the batch axes fit together. It refers to the operands.
  explicit Batch(std::span<const Operand> operands);

  Index size() const { return size_; }

  /// Of each run.
  Index length() const { return run_.extent; }

  /// The operands' parts for some matrices at even steps.
  class Run {
   public:
    /// With rank 0 if it was not given.
    template <std::destructible U>
    heddle::detail::ArrayRef<U> get(int operand) const {
      const Part& part = batch_->parts_[operand];
      heddle::detail::ArrayRef<U> ref;
      if (!batch_->operands_[operand].array) return ref;
      ref.data = static_cast<U*>(const_cast<void*>(batch_->operands_[operand].array->data));
      if (ref.data) ref.data += offsets_[operand];
      if (!single_ || part.rank == 0) {
        ref.extent[0] = single_ ? 1 : batch_->run_.extent;
        ref.stride[ref.rank++] = batch_->run_.strides[operand];
      }
      for (int r = 0; r < part.rank; ++r) {
        ref.extent[ref.rank] = part.extents[r];
        ref.stride[ref.rank++] = part.strides[r];
      }
      return ref;
    }

    Index length() const { return single_ ? 1 : batch_->run_.extent; }

    /// The place in the whole batch of one of its matrices.
    Index place(Index at) const { return offsets_.back() + at * batch_->run_.strides.back(); }

   private:
    friend Batch;
    Run(const Batch* batch, bool single) : batch_(batch), single_(single) {}

    const Batch* batch_;
    bool single_;
    std::array<Index, most_operands + 1> offsets_{};
  };

  /// The first matrix, without a batch axis.
  Run first() const { return {this, true}; }

  /// An empty batch has one empty run.
  Index runs() const { return size_ == 0 ? 1 : size_ / run_.extent; }
  Run run(Index number) const;

  /// As in "(3, 0, 7)".
  std::string index_of(Index place) const;

 private:
  /// The last stride is that of the place in the batch.
  struct Axis {
    Index extent;
    std::array<Index, most_operands + 1> strides;
  };

  struct Part {
    int rank;
    std::array<Index, 2> extents, strides;
  };

  void find_extents();
  void find_axes();
  void check_apart() const;

  std::span<const Operand> operands_;
  std::array<Part, most_operands> parts_;
  int rank_ = 0;
  std::array<Index, HEDDLE_MAX_RANK> extents_;
  Index size_ = 1;
  Axis run_{1, {}};
  int outer_count_ = 0;
  std::array<Axis, HEDDLE_MAX_RANK> outer_;
};

}  // namespace heddle::c
