// Reads ukrgen's YAML files of kernel families, as its blisgen does.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ukr/yaml.hpp"

namespace ukr {

/// For float and for double. Any may be empty.
struct UkrgenFiles {
  std::array<fs::path, 2> gemm, packm;
};

namespace detail {

/// The sizes of a tile along m and n, and for a split one the rest along the side that is split.
struct Sides {
  int m, n, rest = 0;
  bool operator==(const Sides&) const = default;
};

class UkrgenReader {
 public:
  explicit UkrgenReader(Description& description) : description_(description) {}

  void read(const fs::path& file, int type, bool packs) {
    int budget = 100000;
    const Json root = to_json(YAML::Load(read_small_file(file)), budget);
    if (!root.is_object()) fail("it must be a mapping, with \"isa\" and \"families\"");
    if (const Json* isa = value_of(&root, "isa")) {
      const std::string name = plain(word_in(*isa, "isa"));
      if (!isa_.empty() && name != isa_)
        fail("it is for ", name, ", but another file is for ", isa_);
      isa_ = name;
    }
    if (const Json* sizes = value_of(&root, "blocksizes")) read_block_sizes(*sizes, type);
    if (packs) {
      for (const auto& [key, value] : root.items()) {
        if (plain(key) != "ISA" && plain(key) != "BLOCKSIZES") idle_.insert(key);
      }
    } else {
      gemm_files_.push_back({file, type, root});
    }
  }

  /// Any of the files may name the instruction set, so the families wait for all.
  void finish() {
    if (isa_.empty()) fail("no file says \"isa\"");
    for (const auto& [file, type, root] : gemm_files_) {
      in_file(file, [&, type = type, root = &root] { read_families(*root, type); });
    }
    if (!idle_.empty()) {
      description_.remarks.push_back(
          concat("these steer only ukrgen's own generator, and have no effect: ",
                 heddle::detail::join(idle_)));
    }
  }

 private:
  struct File {
    fs::path path;
    int type;
    Json root;
  };

  void read_block_sizes(const Json& given, int type) {
    const std::vector<std::string_view> keys{"mr-in-mc",     "kc",     "nr-in-nc",
                                             "mr-in-mc-max", "kc-max", "nr-in-nc-max"};
    const Fields fields(given, "\"blocksizes\"", keys);
    BlockSizes sizes{16, 256, 200};  // blisgen's defaults
    for (std::size_t n = 0; n < keys.size(); ++n) {
      if (n >= 3) sizes[n] = sizes[n - 3];
      if (const Json* value = fields.find(keys[n])) sizes[n] = number_in(*value, keys[n]);
      if (n >= 3 && sizes[n] < sizes[n - 3]) fail(keys[n], " must not be below ", keys[n - 3]);
    }
    auto& kept = description_.block_sizes[type];
    if (kept != BlockSizes{} && kept != sizes)
      fail("its \"blocksizes\" differ from another file's");
    kept = sizes;
  }

  void read_families(const Json& root, int type) {
    const Json* const listed = value_of(&root, "families");
    if (listed) Fields(root, "the file", {"isa", "isa-params", "blocksizes", "families"});
    const Json families = listed ? as_list(*listed) : Json::array({root});
    if (families.empty() || families.size() > 16) fail("\"families\" must list 1 to 16");
    auto& all = description_.families;
    const auto first = std::ssize(all);
    bool has_default = false;
    for (const Json& given : families) {
      const bool is_default = value_of(&given, "default") != nullptr;
      if (is_default && std::exchange(has_default, true))
        fail("only one family may have a \"default\"");
      if (auto family = read_family(given, value_of(&root, "isa-params"), type))
        all.insert(is_default ? all.begin() + first : all.end(), std::move(*family));
    }
    if (std::ssize(all) == first) fail("none of its sizes fits the registers");
  }

  /// Where a family or a part states something: by its key, or as one of the flow's parameters.
  static const Json* setting(const Json& entry, std::string_view key, std::string_view parameter) {
    if (const Json* value = value_of(value_of(&entry, "params"), parameter)) return value;
    const Json* const value = value_of(&entry, key);
    return value ? value : value_of(&entry, parameter);
  }

  void check_keys(const Json& entry, const char* name) {
    const std::vector<std::string_view> used{"family",
                                             "preset",
                                             "tileop-preset",
                                             "vectorize",
                                             "tileop-vectorize",
                                             "unroll",
                                             "m",
                                             "n",
                                             "default",
                                             "split",
                                             "parts",
                                             "split-ratios",
                                             "params",
                                             "isa",
                                             "isa-params",
                                             "blocksizes"};
    auto keys = used;
    keys.insert(keys.end(),
                {"schedule", "cycle-slots", "buckets", "loop-order", "resolve-order", "max-tiles",
                 "max-data-regs", "max-preload", "max-addr-regs", "addr-pattern", "stride-pointers",
                 "column-pointers", "store", "alternatives", "align", "c-storage"});
    const Fields fields(entry, name, keys);
    for (std::size_t n = used.size(); n < keys.size(); ++n) {
      if (fields.find(keys[n])) idle_.emplace(keys[n]);
    }
    for (const char* group : {"params", "isa-params"}) note_parameters(fields.find(group));
  }

  void note_parameters(const Json* parameters) {
    if (!parameters) return;
    if (!parameters->is_object()) fail("\"params\" and \"isa-params\" must be mappings");
    const std::set<std::string> used{"RVVLMUL", "TILEOPPRESET", "TILEOPVECTORIZE", "K"};
    for (const auto& [key, value] : parameters->items()) {
      if (!used.contains(plain(key))) idle_.insert(key);
    }
  }

  const Isa& isa_of(const Json& family, const Json* shared) const {
    const std::vector<std::string_view> names{"avx256", "avx2", "avx512", "neon",
                                              "sve",    "sme",  "rvv"};
    const std::string_view name = names[index_of("\"isa\"", isa_, names)];
    if (name != "rvv") return isa_named(name == "avx256" ? "avx2" : name);
    const Json* lmul = value_of(value_of(&family, "params"), "rvv-LMUL");
    if (!lmul) lmul = value_of(value_of(&family, "isa-params"), "rvv-LMUL");
    if (!lmul) lmul = value_of(shared, "rvv-LMUL");
    return isa_named(
        concat("rvv-m", lmul ? numbers_in(*lmul, "([12])", "rvv-LMUL", "1 or 2")[0] : 1));
  }

  static std::string operation_of(const Json& entry) {
    const Json* const preset = setting(entry, "preset", "tileop-preset");
    if (!preset)
      fail("a family must name its \"preset\"; tile operations that are spelt out are not read");
    constexpr std::array<std::pair<std::string_view, const char*>, 8> presets{
        {{"gemm_fma_bc", "broadcast"},
         {"gemm_fma_bc_blocks", "broadcast"},
         {"gemm_fma_bc_lanes", "broadcast"},
         {"gemm_fma_bc_vindex", "broadcast"},
         {"gemm_fma_lane", "by-lane"},
         {"gemm_fma_blocklane_vindex", "by-lane"},
         {"gemm_fma_vf", "vector-scalar"},
         {"gemm_fopa_bc_vindex", "outer-product"}}};
    std::vector<std::string_view> names(presets.size());
    std::ranges::transform(presets, names.begin(), [](const auto& pair) { return pair.first; });
    return presets[index_of("\"preset\"", word_in(*preset, "preset"), names)].second;
  }

  static bool is_n(const Json& side, std::string_view key) {
    return index_of(concat('"', key, '"'), word_in(side, key), {"m", "n"}) == 1;
  }

  /// The first part's sizes, each with the sizes of the rest.
  static std::set<std::pair<int, int>> split_sizes(const Json& family, const Json& parts,
                                                   const char* side) {
    std::set<std::pair<int, int>> all;
    const Json* const ratios = value_of(&family, "split-ratios");
    for (const int first : sizes_in(value_of(&parts[0], side), side)) {
      if (!ratios) {
        for (const int rest : sizes_in(value_of(&parts[1], side), side)) all.emplace(first, rest);
        continue;
      }
      for (const Json& item : as_list(*ratios)) {
        const auto ends = numbers_in(item, R"(([1-9])(?:\.\.([1-9]))?:([1-9])(?:\.\.([1-9]))?)",
                                     "split-ratios", "such as 1:2 or 1..2:1..3");
        for (int a = ends[0]; a <= std::max(ends[0], ends[1]); ++a) {
          for (int b = ends[2]; b <= std::max(ends[2], ends[3]); ++b) {
            if ((a % b == 0 || b % a == 0) && first * b % a == 0) all.emplace(first, first * b / a);
          }
        }
      }
    }
    return all;
  }

  std::optional<Family> read_family(const Json& family, const Json* shared, int type) {
    check_keys(family, "a family");
    note_parameters(shared);
    const Isa& isa = isa_of(family, shared);
    const Json* const unroll = setting(family, "unroll", "k");
    KernelWords words{.type = type == 0 ? "float" : "double",
                      .unroll = unroll ? number_in(*unroll, "unroll") : 1};
    std::vector<Sides> sizes;
    bool along_n = false;
    if (const Json* parts = value_of(&family, "parts")) {
      const Json* const split = value_of(&family, "split");
      if (!split || !parts->is_array() || parts->size() != 2)
        fail("a split needs \"split\" and two \"parts\"");
      for (const Json& part : *parts) check_keys(part, "a part");
      words.operation = operation_of((*parts)[0]);
      if (words.operation != "outer-product" || operation_of((*parts)[1]) != "broadcast")
        fail("a split must have outer products first, and then broadcasts");
      along_n = !is_n(*split, "split");
      const char *const cut = along_n ? "m" : "n", *const whole = along_n ? "n" : "m";
      for (const auto& [first, rest] : split_sizes(family, *parts, cut)) {
        for (const int other : sizes_in(value_of(&family, whole), whole))
          sizes.push_back(along_n ? Sides{first, other, rest} : Sides{other, first, rest});
      }
    } else {
      words.operation = operation_of(family);
      const Json* const side = setting(family, "vectorize", "tileop-vectorize");
      if (!side && words.operation != "outer-product")
        fail("a family must say \"vectorize: m\" or \"vectorize: n\"");
      along_n = side && is_n(*side, "vectorize");
      for (const int m : sizes_in(value_of(&family, "m"), "m")) {
        for (const int n : sizes_in(value_of(&family, "n"), "n")) sizes.push_back({m, n});
      }
    }
    words.along = along_n ? "n" : "m";
    return build(isa, words, sizes, family);
  }

  std::optional<Family> build(const Isa& isa, const KernelWords& words,
                              const std::vector<Sides>& sizes, const Json& family) {
    const bool along_n = words.along == "n";
    const auto name_of = [&](const Sides& s) {
      const std::string rest = s.rest > 0 ? concat('+', s.rest) : "";
      return along_n ? concat(s.m, rest, 'x', s.n) : concat(s.m, 'x', s.n, rest);
    };
    // Every operation takes this tile, which each size then replaces.
    const Kernel usual(isa, {words.type, words.operation, "1x4", words.along, words.unroll});
    Family built;
    std::optional<Sides> wanted;
    if (const Json* given = value_of(&family, "default")) {
      const auto n = numbers_in(*given, R"((\d{1,2})(?:\+(\d{1,2}))?x(\d{1,2})(?:\+(\d{1,2}))?)",
                                "default", "rows by columns, as in 8x3 or 2+2x4");
      wanted = Sides{n[0], n[2], n[1] + n[3]};
      if (std::ranges::count(sizes, *wanted) == 0)
        fail("the default ", name_of(*wanted), " is not among its family's sizes");
    }
    std::map<std::string, std::vector<std::string>> skipped;
    for (const Sides& s : sizes) {
      Kernel kernel = usual;
      kernel.size = along_n ? blas::TileSize{s.n, s.m} : blas::TileSize{s.m, s.n};
      const auto split =
          std::ranges::find(isa.operations, s.rest, &blas::detail::OperationTraits::split);
      if (s.rest > 0 && split != isa.operations.end()) kernel.operation = *split;
      const char* const why = kernel.operation.split != s.rest
                                  ? "the rest of a split must be 2, 4 or 8"
                                  : kernel.unsupported_reason(kernel.operation);
      if (why && wanted == s) fail("the default ", name_of(s), " cannot be built, because ", why);
      if (why) {
        skipped[why].push_back(name_of(s));
      } else {
        built.insert(wanted == s ? built.begin() : built.end(), kernel);
      }
    }
    for (const auto& [why, names] : skipped) {
      description_.remarks.push_back(concat("skipped for ", words.type, " along ", words.along,
                                            ", because ", why, ": ", heddle::detail::join(names)));
    }
    return built.empty() ? std::nullopt : std::optional(built);
  }

  Description& description_;
  std::string isa_;
  std::vector<File> gemm_files_;
  std::set<std::string> idle_;
};

}  // namespace detail

inline Description read_ukrgen_files(const UkrgenFiles& files) {
  if (files.gemm[0].empty() && files.gemm[1].empty())
    fail("give a description, or --sgemm-config or --dgemm-config");
  Description description;
  detail::UkrgenReader reader(description);
  for (const int type : {0, 1}) {
    for (const bool packs : {false, true}) {
      const fs::path& file = (packs ? files.packm : files.gemm)[type];
      if (!file.empty()) detail::in_file(file, [&] { reader.read(file, type, packs); });
    }
  }
  reader.finish();
  description.isa = description.families[0][0].isa;
  return description;
}

}  // namespace ukr
