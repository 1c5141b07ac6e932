#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/mesh/formats/gmsh_elements.hpp>
#include <heddle/mesh/formats/gmsh_file.hpp>
#include <heddle/mesh/formats/input.hpp>

namespace heddle::mesh::detail {

/// Reads versions 2.2, 4.1 and 4.2, as text or binary.
class GmshParser {
 public:
  explicit GmshParser(Input& input) : input_(input) {}

  GmshFile parse_file() && {
    while (input_.skip_blanks()) {
      const std::string_view line = input_.line();
      if (!line.starts_with('$')) continue;
      const std::string name(line.substr(1));
      const std::string end = "$End" + name;
      if (!read_section(name)) {
        while (input_.line() != end) continue;
      } else if (const std::string_view word = input_.word(); word != end) {
        unexpected(word, end);
      }
    }
    if (!has_elements_) fail("the file is truncated or holds no mesh: it has no $Elements");
    return std::move(file_);
  }

 private:
  struct Entity {
    int original = 0;  ///< its tag before the mesh was partitioned
    std::vector<int> groups;
  };

  bool read_section(std::string_view name) {
    binary_ = binary_file_ && version_ == 4;
    if (name == "MeshFormat") {
      read_format();
    } else if (name == "PhysicalNames") {
      read_names();
    } else if (version_ == 4 && (name == "Entities" || name == "PartitionedEntities")) {
      read_entities(name != "Entities");
    } else if (name == "Nodes" || name == "ParametricNodes") {
      version_ == 4 ? read_node_blocks() : read_node_list(name != "Nodes");
    } else if (name == "Elements") {
      version_ == 4 ? read_element_blocks() : read_element_list();
      has_elements_ = true;
    } else if (name == "Periodic") {
      for (auto n = count("periodic entities"); n > 0; --n) read_copy();
    } else {
      return false;
    }
    return true;
  }

  [[noreturn]] void unexpected(std::string_view word, std::string_view expected) const {
    if (input_.at_end()) Input::truncated();
    fail(binary_file_ ? "the file" : heddle::detail::concat("line ", input_.line_number()), " has ",
         excerpt(word), " where ", expected, " belongs");
  }

  template <Number T>
  T to_number(std::string_view word) const {
    const std::optional<T> value = parse<T>(word);
    if (!value) unexpected(word, std::integral<T> ? "an integer" : "a number");
    return *value;
  }

  template <Number T>
  T number() {
    return binary_ ? input_.binary<T>() : to_number<T>(input_.word());
  }
  int integer() { return number<std::int32_t>(); }
  double real() { return number<double>(); }
  /// A count, or the tag of a node or an element.
  std::int64_t size() { return binary_ && !wide_ ? integer() : number<std::int64_t>(); }
  std::int64_t count(std::string_view what) { return input_.checked_count(size(), 2, what); }

  template <Number T>
  void skip(std::int64_t values) {
    for (; values > 0; --values) number<T>();
  }

  /// In version 2, a count in text comes before a section's binary data.
  std::int64_t open_list(std::string_view what) {
    const std::int64_t entries = count(what);
    if (binary_file_) input_.line();
    binary_ = binary_file_;
    return entries;
  }

  /// Returns the number of blocks in a section of version 4.
  std::int64_t open_blocks(std::string_view what) {
    const std::int64_t blocks = count("blocks");
    count(what);
    size();  // the lowest tag
    size();  // the highest
    return blocks;
  }

  void read_format() {
    binary_ = false;
    const double version = real();
    if (version != 4.1 && version != 4.2 && !(version >= 2 && version <= 2.2)) {
      fail("its Gmsh format is ", version, ", and only 2.2, 4.1 and 4.2 are supported");
    }
    version_ = static_cast<int>(version);
    lists_embedded_ = version == 4.2;
    binary_file_ = integer() != 0;
    wide_ = integer() == 8 && version_ == 4;
    if (!binary_file_) return;
    input_.line();
    const auto one = input_.binary<std::int32_t>();
    input_.swapped = one != 1;
    if (input_.swapped && swap_bytes(one) != 1) fail("the byte-order mark is damaged");
  }

  void read_names() {
    binary_ = false;
    for (auto n = count("physical names"); n > 0; --n) {
      const int dimension = integer();
      const int tag = integer();
      std::string_view name = input_.line();
      if (name.starts_with('"')) name.remove_prefix(1);
      if (name.ends_with('"')) name.remove_suffix(1);
      file_.group_names[{dimension, tag}] = name;
    }
  }

  void read_entities(bool partitioned) {
    if (partitioned) {
      size();  // the number of partitions
      for (auto n = count("ghost entities"); n > 0; --n) {
        ghosts_.insert(integer());
        integer();  // the partition
      }
    }
    std::array<std::int64_t, 4> entities{};
    for (std::int64_t& n : entities) n = count("entities");
    file_.has_volumes = file_.has_volumes || entities[3] > 0;
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (auto n = entities[dimension]; n > 0; --n) {
        const int tag = integer();
        const int parent_dimension = partitioned ? integer() : dimension;
        Entity entity{partitioned ? integer() : tag, {}};
        if (partitioned) skip<int>(count("partitions"));
        skip<double>(dimension == 0 ? 3 : 6);
        for (auto g = count("physical groups"); g > 0; --g) entity.groups.push_back(integer());
        if (dimension > 0) skip<int>(count("bounding entities"));
        if (dimension > 0 && lists_embedded_) skip<int>(2 * count("embedded entities"));
        entities_[{dimension, tag}] = parent_dimension == dimension ? entity : Entity{};
      }
    }
  }

  void read_node_list(bool parametric) {
    for (auto n = open_list("nodes"); n > 0; --n) {
      file_.node_tags.push_back(size());
      file_.nodes.push_back({real(), real(), real()});
      if (!parametric) continue;
      const int dimension = integer();
      integer();  // the entity
      skip<double>(dimension == 3 ? 0 : dimension);
    }
  }

  void read_node_blocks() {
    for (auto blocks = open_blocks("nodes"); blocks > 0; --blocks) {
      const int dimension = integer();
      integer();  // the entity
      const bool parametric = integer() != 0;
      const std::int64_t nodes = count("nodes");
      for (auto n = nodes; n > 0; --n) file_.node_tags.push_back(size());
      for (auto n = nodes; n > 0; --n) {
        file_.nodes.push_back({real(), real(), real()});
        skip<double>(parametric ? dimension : 0);
      }
    }
  }

  /// Reads an element's nodes.
  void read_element(std::int64_t tag, GmshType type, int entity, std::span<const int> groups) {
    std::array<std::int64_t, 216> nodes;
    for (int n = 0; n < type.nodes; ++n) nodes[n] = size();
    file_.add_element(tag, type.role, std::span(nodes).first(type.nodes), entity, groups);
  }

  /// Binary elements come in runs of one type; in text, each has its own type.
  void read_element_list() {
    for (auto left = open_list("elements"); left > 0;) {
      const std::int64_t text_tag = binary_ ? 0 : size();
      const GmshType type = gmsh_type(integer());
      const std::int64_t run = binary_ ? count("elements") : 1;
      const std::int64_t attributes = count("element tags");
      for (auto n = run; n > 0; --n, --left) {
        const std::int64_t tag = binary_ ? size() : text_tag;
        const int group = attributes > 0 ? integer() : 0;
        const int entity = attributes > 1 ? integer() : 0;
        skip<int>(attributes - 2);
        read_element(tag, type, entity, {&group, 1});
      }
    }
  }

  void read_element_blocks() {
    for (auto blocks = open_blocks("elements"); blocks > 0; --blocks) {
      const int dimension = integer();
      const int tag = integer();
      const Entity& entity = entities_.try_emplace({dimension, tag}, Entity{tag, {}}).first->second;
      GmshType type = gmsh_type(integer());
      if (dimension == (file_.has_volumes ? 3 : 2) && ghosts_.contains(tag))
        type.role = GmshType::Role::ignored;
      for (auto n = count("elements"); n > 0; --n) {
        read_element(size(), type, entity.original, entity.groups);
      }
    }
  }

  void read_copy() {
    GmshFile::Copy& copy = file_.copies.emplace_back();
    copy.dimension = integer();
    copy.entity = integer();
    copy.original = integer();
    const std::string word(version_ == 4 ? "" : input_.word());
    const bool affine = word == "Affine";
    for (auto n = version_ == 4 ? count("matrix entries") : affine ? 16 : 0; n > 0; --n) {
      copy.affine.push_back(real());
    }
    const std::int64_t pairs = version_ == 4 || affine ? size() : to_number<std::int64_t>(word);
    for (auto n = input_.checked_count(pairs, 4, "periodic nodes"); n > 0; --n) {
      copy.nodes.push_back({size(), size()});
    }
  }

  Input& input_;
  GmshFile file_;
  std::map<std::pair<int, int>, Entity> entities_;  // by dimension and tag
  std::set<int> ghosts_;  // entities that repeat another partition's elements
  int version_ = 2;
  bool binary_file_ = false;
  bool binary_ = false;          // of the data being read
  bool wide_ = false;            // whether binary counts and tags have 8 bytes
  bool lists_embedded_ = false;  // whether an entity lists those within it, by dimension and tag
  bool has_elements_ = false;
};

}  // namespace heddle::mesh::detail
