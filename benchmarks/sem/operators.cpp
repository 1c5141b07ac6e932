// The other operators at lx = 8 on a curved mesh, each against the roof of the arrays that it must
// move, and against Heddle's own reference kernel.
#include <functional>

#include "sem/common.hpp"

namespace bench {
namespace {

constexpr int lx = 8;
using Space = Main;
using Field = sem::Field<Space, double>;
namespace slot = sem::detail::slot;

struct Data {
  heddle::mesh::Mesh mesh = box(lx, sem::GeometryKind::stored);
  sem::Geometry<Space, double, sem::Stored> geometry{Space{}, mesh, lx};
  Field u = random(1);
  std::array<Field, 3> v{random(2), random(3), random(4)};
  heddle::detail::Array<Space, double> vector_out{"out", 3 * u.size()};
  heddle::detail::Array<Space, double> out{vector_out.data(), u.size()};

  std::array<const double*, 6> g = stored_arrays<6>(geometry, slot::stiffness);
  std::array<const double*, 9> c = stored_arrays<9>(geometry, slot::cofactor);
  std::array<const double*, 1> b = stored_arrays<1>(geometry, slot::mass);
  std::array<const double*, 3> c_y{c[1], c[4], c[7]};
  std::array<const double*, 1> u_array{u.data()};
  std::array<const double*, 3> v_arrays{v[0].data(), v[1].data(), v[2].data()};

  Field random(unsigned seed) const {
    return random_field<Space, double>(mesh.elements(), lx, seed);
  }
};

template <std::size_t... N>
auto joined(const std::array<const double*, N>&... parts) {
  std::array<const double*, (N + ...)> all{};
  auto next = all.begin();
  ((next = std::ranges::copy(parts, next).out), ...);
  return all;
}

/// Heddle's side and the reference's, which writes the expected result first.
template <heddle::AnyView View>
Contest versus_reference(const Data& data, const View& out, const std::string& kernel,
                         const std::function<void()>& tuned,
                         const std::function<void()>& reference) {
  reference();
  const auto expected = snapshot(out);
  return {static_cast<double>(data.u.size()),
          checked(kernel, tuned, out, expected),
          {{"reference", {checked("REFERENCE", reference, out, expected)}}}};
}

/// call(plan, data) applies the operator, and reads(data) lists the arrays that it reads.
template <template <class, class, heddle::Sizes, class> class Operator, std::size_t Outputs,
          heddle::Sizes Lx = lx, class Call, std::invocable<const Data&> Reads>
void add_operator(const std::string& name, const Call& call, const Reads& reads) {
  add_case(name, [=] {
    const auto data = std::make_shared<const Data>();
    const auto tuned =
        std::make_shared<Operator<Space, double, Lx, heddle::Auto>>(Space{}, data->geometry);
    const auto reference =
        std::make_shared<Operator<Space, double, Lx, heddle::Reference>>(Space{}, data->geometry);
    Contest contest = versus_reference(
        *data, Outputs == 3 ? data->vector_out : data->out, tuned->choice().name,
        [=] { call(*tuned, *data); }, [=] { call(*reference, *data); });
    const auto in = reads(*data);
    Streams<double, in.size(), Outputs> streams{in, {}, data->geometry.points()};
    for (std::size_t n = 0; n < Outputs; ++n)
      streams.out[n] = data->out.data() + n * data->u.size();
    contest.peers.insert(contest.peers.begin(), roof<Space>(streams, data));
    return contest;
  });
}

template <heddle::Policy Tag>
std::function<void()> convection(const std::shared_ptr<const Data>& data, std::string& kernel) {
  const heddle::comm::GatherScatter<Space> gs(Space{}, data->mesh.global_ids(lx));
  const auto plan =
      std::make_shared<sem::ConvectScalar<Space, double, lx, Tag>>(Space{}, data->geometry, gs);
  plan->set_velocity(data->v);
  kernel = plan->choice().name;
  return [=] { (*plan)(data->u, data->out); };
}

template <heddle::Policy Tag>
std::function<void()> interpolation(const std::shared_ptr<const Data>& data, const Field& fine) {
  const auto plan = std::make_shared<sem::Interpolation<Space, double, Tag>>(
      Space{}, data->mesh.elements(), sem::Basis(lx), sem::Basis(12));
  return [=] { (*plan)(data->u, fine); };
}

}  // namespace

void add_operator_cases() {
  using D = const Data&;
  add_operator<sem::Helmholtz, 1>(
      "helmholtz/stored/lx8/h1h2",
      [](auto& a, D d) { a(d.u, d.out, {.h1 = d.v[0], .h2 = d.v[1]}); },
      [](D d) { return joined(d.v_arrays, d.g, d.b); });
  add_operator<sem::VectorHelmholtz, 3>(
      "vector-helmholtz/stored/lx8", [](auto& a, D d) { a(d.v, d.vector_out); },
      [](D d) { return joined(d.v_arrays, d.g); });
  add_operator<sem::StressHelmholtz, 3>(
      "stress-helmholtz/stored/lx8", [](auto& a, D d) { a(d.v, d.vector_out); },
      [](D d) { return joined(d.v_arrays, d.c, d.b); });
  add_operator<sem::Opgrad, 3>(
      "opgrad/stored/lx8", [](auto& a, D d) { a(d.u, d.vector_out); },
      [](D d) { return joined(d.u_array, d.c); });
  add_operator<sem::Dudxyz, 1>(
      "dudxyz/stored/lx8", [](auto& a, D d) { a(d.u, d.out, sem::Axis::y); },
      [](D d) { return joined(d.u_array, d.c_y, d.b); });
  add_operator<sem::Conv1, 1>(
      "conv1/stored/lx8", [](auto& a, D d) { a(d.v, d.u, d.out); },
      [](D d) { return joined(d.u_array, d.v_arrays, d.c, d.b); });
  add_operator<sem::Cdtp, 1>(
      "cdtp/stored/lx8", [](auto& a, D d) { a(d.u, d.out, sem::Axis::y); },
      [](D d) { return joined(d.u_array, d.c_y); });
  add_operator<sem::Lambda2, 1>(
      "lambda2/stored/lx8", [](auto& a, D d) { a(d.v, d.out); },
      [](D d) { return joined(d.v_arrays, d.c, d.b); });
  add_operator<sem::Mass, 1, heddle::any_size>(
      "mass/stored/lx8", [](auto& a, D d) { a(d.u, d.out); },
      [](D d) { return joined(d.u_array, d.b); });

  add_case("convect-scalar/stored/lx8", [] {
    const auto data = std::make_shared<const Data>();
    std::string kernel;
    const auto reference = convection<heddle::Reference>(data, kernel);
    const auto tuned = convection<heddle::Auto>(data, kernel);
    return versus_reference(*data, data->out, kernel, tuned, reference);
  });
  add_case("interpolation/lx8-lx12", [] {
    const auto data = std::make_shared<const Data>();
    const Field fine("fine", data->mesh.elements(), 12, 12, 12);
    return versus_reference(*data, fine, on_gpu ? "SIMT" : "SIMD",
                            interpolation<heddle::Auto>(data, fine),
                            interpolation<heddle::Reference>(data, fine));
  });
}

}  // namespace bench
