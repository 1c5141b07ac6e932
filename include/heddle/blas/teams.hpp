// A Kokkos team as a Team.
#pragma once

#include <concepts>

#include <heddle/blas/team.hpp>
#include <heddle/core/kokkos.hpp>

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
HEDDLE_INLINE decltype(auto) as_team(const T& team) {
  if constexpr (Team<T>) {
    return team;
  } else {
    return KokkosTeam<T>(team);
  }
}

}  // namespace detail

}  // namespace heddle::blas
