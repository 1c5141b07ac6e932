// A Block that is a SYCL work-group. Its warps are sub-groups.
#pragma once

#include <cstdint>
#include <sycl/sycl.hpp>

#include <heddle/simt/block.hpp>

namespace heddle::experimental::simt::sycl {

template <int SubGroupSize>
  requires(SubGroupSize == 16 || SubGroupSize == 32)
class Block {
 public:
  static constexpr Features features{};
  static constexpr int narrowest_warp = SubGroupSize;

  template <Word T>
  using Shared = PlainShared<T>;

  Block(const ::sycl::nd_item<1>& item, char* local_memory) : item_(item), free_(local_memory) {}

  HEDDLE_SIMT std::int64_t index() const { return static_cast<std::int64_t>(item_.get_group(0)); }
  HEDDLE_SIMT int thread() const { return static_cast<int>(item_.get_local_id(0)); }
  HEDDLE_SIMT int threads() const { return static_cast<int>(item_.get_local_range(0)); }
  HEDDLE_SIMT int warp_size() const { return SubGroupSize; }
  HEDDLE_SIMT int warp() const { return thread() / SubGroupSize; }
  HEDDLE_SIMT int lane() const { return thread() % SubGroupSize; }

  HEDDLE_SIMT void sync() const { ::sycl::group_barrier(item_.get_group()); }
  HEDDLE_SIMT void sync_warp() const { ::sycl::group_barrier(item_.get_sub_group()); }

  template <Word T>
  HEDDLE_SIMT T shuffle(T value, int from_lane) const {
    return ::sycl::select_from_group(item_.get_sub_group(), value, from_lane);
  }

  template <Word T>
  HEDDLE_SIMT T shuffle_xor(T value, int mask) const {
    return ::sycl::permute_group_by_xor(item_.get_sub_group(), value, mask);
  }

  HEDDLE_SIMT void sync_group(int width) const {
    in_group(width, [](const auto& group) { ::sycl::group_barrier(group); });
  }

  template <Word T>
  HEDDLE_SIMT T shuffle_xor_in_group(T value, int mask, int width) const {
    in_group(width,
             [&](const auto& group) { value = ::sycl::permute_group_by_xor(group, value, mask); });
    return value;
  }

  HEDDLE_SIMT static bool offers(const Features&) { return true; }

  template <Word T>
  HEDDLE_SIMT void settle(T&) const {}

  template <Word T>
  HEDDLE_SIMT Shared<T> shared(int count) {
    return Shared<T>::take(free_, count);
  }

 private:
  /// SYCL 2020 needs the whole sub-group at each of its calls. The parts that
  /// sycl_ext_oneapi_non_uniform_groups cuts it into may diverge, but have constant widths.
  template <int Width = SubGroupSize, std::invocable<::sycl::sub_group> Use>
  HEDDLE_SIMT void in_group(int width, const Use& use) const {
    if (width == Width) {
      use(::sycl::ext::oneapi::experimental::get_fixed_size_group<Width>(item_.get_sub_group()));
    } else if constexpr (Width > 2) {
      in_group<Width / 2>(width, use);
    }
  }

  ::sycl::nd_item<1> item_;
  char* free_;
};

}  // namespace heddle::experimental::simt::sycl
