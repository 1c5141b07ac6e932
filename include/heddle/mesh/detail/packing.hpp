// A mesh, or records of its parts, as words, for another process of the same program.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <ranges>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include <heddle/mesh/mesh.hpp>

namespace heddle::mesh::detail {

/// Each type lists its members once, for both directions: here, or as a tuple `members()`.
template <bool packs>
class Packing {
 public:
  explicit Packing(std::vector<std::int64_t>& words) : words_(words) {}

  template <std::copyable... Members>
  void all(Members&... members) {
    (pass(members), ...);
  }

 private:
  using Shared = std::shared_ptr<const Curvature>;

  void pass(Mesh& mesh) {
    all(mesh.shapes_, mesh.apart_, mesh.joined_, mesh.boundary_, mesh.interfaces_, mesh.labels_,
        mesh.periodic_, mesh.maps_, mesh.frames_, mesh.thickness_);
  }

  template <std::copyable Record>
    requires requires(Record& record) { record.members(); }
  void pass(Record& record) {
    std::apply([this](auto&... members) { this->all(members...); }, record.members());
  }

  void pass(Numbering& n) { all(n.elements, n.vertices, n.edges, n.faces, n.cells); }
  void pass(BoundaryFace& f) { all(f.element, f.face, f.label, f.name, f.section); }
  void pass(Shape& shape) { all(shape.corners, shape.label, shape.curvature); }
  void pass(NekCurves& curves) { all(curves.parabolas_, curves.spheres_, curves.arcs_); }
  void pass(LagrangeNodes& nodes) { all(nodes.degree, nodes.offsets); }

  /// Elements that share a curvature still do so afterwards.
  void pass(Shared& shared) {
    std::size_t number = 0;
    if constexpr (packs) number = numbers_.try_emplace(shared.get(), seen_.size()).first->second;
    pass(number);
    if (number == seen_.size()) {
      Curvature curvature = packs ? *shared : Curvature{};
      std::size_t kind = curvature.index();
      pass(kind);
      if constexpr (!packs) curvature = blank<0>(kind);
      std::visit([this](auto& curve) { this->pass(curve); }, curvature);
      seen_.push_back(packs ? shared : std::make_shared<const Curvature>(std::move(curvature)));
    }
    shared = seen_[number];
  }

  template <std::size_t First>
  static Curvature blank([[maybe_unused]] std::size_t kind) {
    if constexpr (First + 1 < std::variant_size_v<Curvature>) {
      if (kind != First) return blank<First + 1>(kind);
    }
    return Curvature(std::in_place_index<First>);
  }

  template <std::ranges::contiguous_range List>
    requires(!std::is_trivially_copyable_v<List>)
  void pass(List& list) {
    std::size_t size = list.size();
    pass(size);
    list.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename List::value_type>) {
      copy(list.data(), size * sizeof(list[0]));
    } else {
      for (auto& item : list) pass(item);
    }
  }

  template <std::copyable Plain>
    requires std::is_trivially_copyable_v<Plain>
  void pass(Plain& value) {
    copy(&value, sizeof value);
  }

  void copy(void* value, std::size_t bytes) {
    if (bytes == 0) return;
    const std::size_t first = at_;
    at_ += (bytes + 7) / 8;
    if constexpr (packs) {
      words_.resize(at_);
      std::memcpy(&words_[first], value, bytes);
    } else {
      std::memcpy(value, &words_[first], bytes);
    }
  }

  std::vector<std::int64_t>& words_;
  std::size_t at_ = 0;
  std::vector<Shared> seen_{nullptr};
  std::unordered_map<const Curvature*, std::size_t> numbers_{{nullptr, 0}};
};

template <std::copyable T>
std::vector<std::int64_t> pack(T value) {
  std::vector<std::int64_t> words;
  Packing<true>{words}.all(value);
  words.shrink_to_fit();
  return words;
}

template <std::copyable T>
T unpack(std::vector<std::int64_t> words) {
  T value;
  Packing<false>{words}.all(value);
  return value;
}

}  // namespace heddle::mesh::detail
