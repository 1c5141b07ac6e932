// What a case wants written, and when.
#include <iterator>
#include <numeric>
#include <sstream>

#include <heddle/backends/hdf5/xdmf.hpp>
#include <heddle/core/log.hpp>

#include "flow/sections.hpp"

namespace solver {
namespace {

namespace xdmf = heddle::hdf5::detail;

constexpr std::int64_t most_slice_points = 1 << 24;

/// Of an interval of time, within which two times are one.
constexpr double blur = 1e-9;

double coordinate(const Key& key, const flow::Domain& domain, int axis) {
  if (key.real() < domain.lower[axis] || key.real() > domain.upper[axis])
    key.refuse("must be in the domain, from ", domain.lower[axis], " to ", domain.upper[axis]);
  return key.real();
}

Slice read_slice(const Section& s, const flow::Domain& domain) {
  s["itype"].choice({"trilinear"}, 0);
  const Slice slice{counts(s, flow::max_side, most_slice_points),
                    {point(s, "emin_"), point(s, "emax_")},
                    {interval(s["n_save"]), s["dt_save"].not_negative(0)}};
  for (int d = 0; d < 3; ++d) {
    for (const char* end : {"emin_", "emax_"}) coordinate(s[concat(end, axes[d])], domain, d);
  }
  return slice;
}

/// Along a null axis it needs no place.
Point read_probe(const Section& s, const flow::Domain& domain) {
  Point x;
  for (int d = 0; d < 3; ++d) {
    const Key key = s[concat(axes[d])];
    x[d] = domain.block.flat[d] && !key.given() ? std::midpoint(domain.lower[d], domain.upper[d])
                                                : coordinate(key, domain, d);
  }
  return x;
}

std::vector<std::string> read_variables(const Key& key, const Case& c) {
  if (!key.given()) return {};
  std::string text = key.text();
  std::ranges::replace(text, ',', ' ');
  std::istringstream words(text);
  const std::vector<std::string> names{std::istream_iterator<std::string>(words), {}};
  unsigned bits = 0;
  try {
    bits = xdmf::variables_named(names);
  } catch (const heddle::Error& error) {
    key.refuse(error.what());
  }
  if (bits == 0) key.refuse("must name a variable");
  if (c.solids.empty() && (bits & xdmf::body_variables))
    key.refuse("phi and fraction need a solid");
  return names;
}

}  // namespace

bool Interval::is_due(std::int64_t step, double now) const {
  return (steps > 0 && step % steps == 0) ||
         (time > 0 && std::abs(std::remainder(now, time)) <= blur * time &&
          (now > time / 2 || step == 0));
}

double Interval::next(double now, double end) const {
  if (time == 0) return end;
  const double multiple = (std::floor(now / time + blur) + 1) * time;
  return multiple < end - blur * time ? multiple : end;
}

Output read_output(const Ini& ini, const Case& c) {
  const Section io{ini, "IO"};
  Output out{};
  out.name = io["output_basename"].text(std::filesystem::path(ini.name()).stem().string());
  out.restart_name = io["restart_basename"].text(out.name + "-restart");
  out.snapshots = {interval(io["it_save"]), io["dt_save"].not_negative(0)};
  out.restarts = {interval(io["restart_save"])};
  out.history = {interval(io["residuals_save"])};
  out.loads = {interval(io["loads_save"], out.history.steps > 0 ? out.history.steps : 10)};
  out.probes = {interval(io["probes_save"], 1)};
  out.last_snapshot = !io["it_save"].given() || out.snapshots.steps > 0 || out.snapshots.time > 0;
  out.resume = io["restart"].flag(false);
  out.memory = io["save_memory_status"].flag(false);
  out.orders = Key(ini, "weno", "enable_ror_stats").flag(false);
  out.single = io["precision"].choice({"double", "single"}, 0) == 1;
  out.variables = read_variables(io["variables"], c);
  if ((out.memory || out.orders) && out.history.steps == 0)
    heddle::logging::warn(io["residuals_save"].where(),
                          " is off, and so are the histories of memory and of orders");
  if (c.wall == flow::Wall::eikonal && io["loads_save"].given() && out.loads.steps > 0)
    io["loads_save"].refuse("the eikonal wall gives no loads");
  if (out.last_snapshot && !xdmf::suits_xdmf(out.name))
    io["output_basename"].refuse(xdmf::name_rule);
  for (int n = 0, count = count_of(ini, "slice", Key(ini, "slices", "slices_number")); n < count;
       ++n)
    out.slices.push_back(read_slice(numbered(ini, "slice", n), c.domain));
  for (int n = 0, count = count_of(ini, "probe", Key(ini, "probes", "number")); n < count; ++n)
    out.probe_points.push_back(read_probe(numbered(ini, "probe", n), c.domain));
  return out;
}

}  // namespace solver
