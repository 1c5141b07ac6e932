#include "flow/tables.hpp"

#include <cstdlib>

#include <heddle/backends/posix/text_file.hpp>

namespace solver {
namespace {

std::string row(const std::vector<double>& values) {
  std::string text;
  for (const double value : values) text += heddle::detail::exact(value) + ',';
  text.back() = '\n';
  return text;
}

/// The bytes of the whole lines up to a step's, or 0 if the file has another head.
std::uintmax_t length_up_to(const std::filesystem::path& path, const std::string& head,
                            std::int64_t step) {
  std::ifstream file(path, std::ios::binary);
  std::uintmax_t length = 0;
  for (std::string line; std::getline(file, line) && !file.eof(); length += line.size() + 1) {
    if (length == 0 ? heddle::detail::trim(line) != head
                    : std::strtoll(line.c_str(), nullptr, 10) > step)
      break;
  }
  return length;
}

}  // namespace

History::History(const Ranks& ranks, std::filesystem::path path, const std::string& columns,
                 std::optional<std::int64_t> resumed)
    : ranks_(ranks), path_(std::move(path)) {
  heddle::comm::together(ranks, [&] {
    if (ranks.rank() > 0) return;
    const std::string head = "step," + columns;
    const std::uintmax_t kept = resumed ? length_up_to(path_, head, *resumed) : 0;
    if (kept > 0) return std::filesystem::resize_file(path_, kept);
    std::error_code absent;
    if (resumed && std::filesystem::file_size(path_, absent) > 0 && !absent)
      heddle::detail::fail(path_.string(), " cannot be extended, since its first line is not ",
                           head);
    heddle::detail::replace_file(path_, head + '\n');
  });
}

void History::add(std::int64_t step, const Rows& rows) const {
  heddle::comm::together(ranks_, [&] {
    if (ranks_.rank() > 0) return;
    std::string text;
    for (const std::vector<double>& values : rows) text += std::to_string(step) + ',' + row(values);
    heddle::detail::append_text(path_, text);
  });
}

Rows point_rows(Solver& solver, const std::vector<Point>& points) {
  Rows rows;
  for (const flow::State<double>& state : solver.sample(points)) {
    const Point& x = points[rows.size()];
    const auto [q, u, p, sound, root] = flow::cell_of(solver.setup().scheme.gas, state);
    rows.push_back({x[0], x[1], x[2], q[0], q[1], q[2], q[3], q[4], u[0], u[1], u[2], p});
  }
  return rows;
}

// In parts, so that a large slice takes little memory.
void write_slice(const Slice& slice, Solver& solver, const std::filesystem::path& path) {
  const Ranks& ranks = solver.communicator();
  const bool has_solids = !solver.setup().bodies.empty();
  const flow::BlockShape shape{slice.points};
  flow::Placement place{slice.box.lower, {}};
  for (int d = 0; d < 3; ++d)
    place.spacing[d] = (slice.box.upper[d] - slice.box.lower[d]) / slice.points[d];
  constexpr int part = 1 << 18;
  std::optional<heddle::detail::Draft> file;
  for (int first = 0; first < shape.size(); first += part) {
    std::vector<Triple<double>> points;
    for (int n = first; n < std::min<std::int64_t>(first + part, shape.size()); ++n)
      points.push_back(place.centre(shape.cell(n)));
    Rows rows = point_rows(solver, points);
    heddle::comm::together(ranks, [&] {
      if (ranks.rank() > 0) return;
      if (first == 0) file.emplace(path) << point_columns << (has_solids ? ",phi\n" : "\n");
      const std::vector<double> depths = solver.distance(points);
      for (std::size_t n = 0; n < points.size(); ++n) {
        if (has_solids) rows[n].push_back(depths[n]);
        *file << row(rows[n]);
      }
      if (first + part >= shape.size()) file->commit();
    });
  }
}

}  // namespace solver
