// Every CPU candidate of every operator against the reference kernel.
#pragma once

#include "sem/comparison.hpp"

/// Each way to pin a CPU kernel, with the start of the name that it must give.
inline std::vector<Pin> shapes(bool specialised, bool across) {
  namespace settings = heddle::settings;
  if (!specialised) return {{{{settings::autotune, "ALONG_I"}}, "ALONG_I"}};
  std::vector<Pin> all;
  for (const std::string prefetch : {"0", "1"}) {
    for (const std::string rows : {"BROADCAST", "TRANSPOSE"}) {
      all.push_back({{{settings::autotune, "ALONG_I"},
                      {settings::simd_rows, rows},
                      {settings::simd_prefetch, prefetch}},
                     heddle::detail::concat("ALONG_I(rows=", rows, ", prefetch=", prefetch)});
    }
    if (across) {
      all.push_back({{{settings::autotune, "ACROSS"}, {settings::simd_prefetch, prefetch}},
                     "ACROSS(prefetch=" + prefetch});
    }
  }
  return all;
}

template <class T, heddle::Sizes Lx, class Tag>
class KernelCheck {
 public:
  /// 18 elements leave every width of vector partly filled.
  KernelCheck(Kind kind, int lx)
      : pins_(shapes(lx >= Lx.first && lx - Lx.first < Lx.count(), lx <= 12)),
        compare_(skewed<T>(kind, lx, {2, lx > 10 ? 2 : 3, lx > 8 ? 2 : 3}), pins_) {
    REQUIRE(compare_.kind() == (lx == 2 && kind == Kind::stored ? Kind::trilinear : kind));
  }

  void helmholtz() const { CHECK(compare_.helmholtz().size() == pins_.size()); }
  void opgrad() const { CHECK(compare_.opgrad().size() == pins_.size()); }

  /// All but Helmholtz.
  void others() const {
    for (const auto& honoured :
         {compare_.vector_helmholtz(), compare_.stress(), compare_.opgrad(), compare_.dudxyz(),
          compare_.cdtp(), compare_.conv1(), compare_.lambda2(), compare_.curl(),
          compare_.divergence(), compare_.strain_rate(), compare_.mass()}) {
      CHECK(honoured.size() == pins_.size());
    }
  }

 private:
  std::vector<Pin> pins_;
  Comparison<sem::Geometry<Space, T>, Lx, Tag> compare_;
};
