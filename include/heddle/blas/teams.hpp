// A Kokkos team and a simt block as a Team.
#pragma once

#include <concepts>

#include <heddle/blas/team.hpp>
#include <heddle/core/kokkos.hpp>
#include <heddle/simt/block.hpp>

namespace heddle::blas {

namespace detail {

template <class M>
concept TeamMember = requires(const M& member) { member.team_barrier(); };

}  // namespace detail

/// A Team, or a member of a Kokkos::TeamPolicy whose vector length is 1.
template <class T>
concept AnyTeam = Team<T> || detail::TeamMember<T>;

namespace detail {

template <TeamMember Member>
class KokkosTeam {
 public:
  HEDDLE_INLINE explicit KokkosTeam(const Member& member) : member_(member) {}

  HEDDLE_INLINE int rank() const { return member_.team_rank(); }
  HEDDLE_INLINE int size() const { return member_.team_size(); }
  HEDDLE_INLINE void barrier() const { member_.team_barrier(); }
  template <Real T>
  HEDDLE_INLINE T sum(T value) const {
    member_.team_reduce(Kokkos::Sum<T>(value));
    return value;
  }

 private:
  const Member& member_;
};

template <AnyTeam T>
HEDDLE_INLINE auto as_team(const T& team) {
  if constexpr (Team<T>) {
    return team;
  } else {
    return KokkosTeam<T>(team);
  }
}

}  // namespace detail

namespace experimental {

/// A block of whole warps. Each thread builds it once, which takes `block_team_bytes` of shared
/// memory.
template <heddle::experimental::simt::Block B>
class BlockTeam {
 public:
  HEDDLE_SIMT explicit BlockTeam(B& block)
      : block_(block), partial_(block.template shared<double>(32)) {}

  HEDDLE_SIMT int rank() const { return block_.thread(); }
  HEDDLE_SIMT int size() const { return block_.threads(); }
  HEDDLE_SIMT void barrier() const { block_.sync(); }

  template <Real T>
  HEDDLE_SIMT T sum(T value) const {
    const int width = block_.warp_size();
    for (int mask = width / 2; mask > 0; mask /= 2) value += block_.shuffle_xor(value, mask);
    if (size() == width) return value;
    if (block_.lane() == 0) partial_.store(block_.warp(), value);
    block_.sync();
    value = 0;
    for (int warp = 0; warp < size() / width; ++warp) value += static_cast<T>(partial_.load(warp));
    block_.sync();
    return value;
  }

 private:
  B& block_;
  heddle::experimental::simt::Shared<B, double> partial_;
};

inline constexpr int block_team_bytes = 32 * sizeof(double);

}  // namespace experimental
}  // namespace heddle::blas
