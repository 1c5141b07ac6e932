// heddle.h's dense routines on NumPy's arrays. heddle/linalg.py converts the input, and allocates.
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <heddle.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <numpy/arrayobject.h>

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <new>
#include <optional>
#include <stdexcept>

#include <type_traits>

static_assert(NPY_ABI_VERSION >= 0x02000000, "only NumPy 2's headers serve both 1 and 2");

namespace nb = nanobind;

namespace {

PyArrayObject* as_array(nb::handle object) {
  return reinterpret_cast<PyArrayObject*>(object.ptr());
}

heddle_type type_of(PyArrayObject* array) {
  switch (PyArray_ISNOTSWAPPED(array) ? PyArray_TYPE(array) : NPY_NOTYPE) {
    case NPY_FLOAT32:
      return HEDDLE_FLOAT32;
    case NPY_FLOAT64:
      return HEDDLE_FLOAT64;
    case NPY_COMPLEX64:
      return HEDDLE_COMPLEX64;
    case NPY_COMPLEX128:
      return HEDDLE_COMPLEX128;
    case NPY_INT32:
      return HEDDLE_INT32;
    default:
      return HEDDLE_NO_TYPE;
  }
}

/// An ndarray or None, as the library takes it.
class Array {
 public:
  Array(std::optional<nb::handle> given) {
    if (!given) return;
    if (!PyArray_Check(given->ptr())) throw nb::type_error("an ndarray is needed");
    if (describe(as_array(*given))) return;
    copy_ = nb::steal(PyArray_NewCopy(as_array(*given), NPY_CORDER));
    if (!copy_.is_valid()) throw nb::python_error();
    describe(as_array(copy_));
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;

  operator const heddle_array*() const { return array_.extents ? &array_ : nullptr; }

  std::int64_t size = 0;

 private:
  /// False if the entries are unaligned or at odd steps, as the fields of a record may be.
  bool describe(PyArrayObject* array) {
    array_ = {PyArray_DATA(array), type_of(array), PyArray_NDIM(array), extents_.data(),
              strides_.data()};
    if (!array_.type) throw nb::type_error("this dtype is not supported");
    const npy_intp bytes = PyArray_ITEMSIZE(array);
    const int shift = std::countr_zero(static_cast<unsigned>(bytes));
    bool whole = PyArray_ISALIGNED(array);
    size = 1;
    for (int r = 0; r < array_.rank; ++r) {
      size *= extents_[r] = PyArray_DIM(array, r);
      strides_[r] = PyArray_STRIDE(array, r) >> shift;
      whole &= extents_[r] <= 1 || (PyArray_STRIDE(array, r) & (bytes - 1)) == 0;
    }
    return whole;
  }

  heddle_array array_{};
  std::array<std::int64_t, HEDDLE_MAX_RANK> extents_, strides_;
  nb::object copy_;
};

/// Returns whether a matrix has failed.
bool raise_others(heddle_error error) {
  if (error == HEDDLE_OUT_OF_MEMORY) throw std::bad_alloc();
  if (error == HEDDLE_BAD_ARGUMENT) throw nb::value_error(heddle_message());
  if (error > HEDDLE_MATRIX_FAILED) throw std::runtime_error(heddle_message());
  return error == HEDDLE_MATRIX_FAILED;
}

/// Lets other threads run, unless the call is so short that getting the lock back would dwarf it.
template <std::invocable Call>
bool run(std::int64_t entries, const Call& call) {
  const auto without_lock = [&] {
    const nb::gil_scoped_release released;
    return call();
  };
  return raise_others(entries > 1000 ? without_lock() : call());
}

template <std::copyable P>
constexpr bool is_array = std::same_as<P, const heddle_array*>;

template <std::copyable P>
using FromPython = std::conditional_t<is_array<P>, std::optional<nb::handle>, P>;

std::int64_t entries_of(const Array& array) { return array.size; }

template <std::copyable P>
std::int64_t entries_of(const P&) {
  return 0;
}

/// The routine without its plan.
template <std::copyable... P>
auto bound(heddle_error (*routine)(heddle_plan*, P...)) {
  return [routine](FromPython<P>... given) {
    return [&](const std::conditional_t<is_array<P>, Array, P>&... held) {
      return run((entries_of(held) + ...), [&] { return routine(nullptr, held...); });
    }(given...);
  };
}

heddle_error gemm(heddle_plan* plan, const heddle_array* a, const heddle_array* b,
                  const heddle_array* c) {
  return heddle_gemm(plan, a, b, c, nullptr, nullptr, 0);
}

/// A B for two matrices that need no conversion, and else None. A small product takes less time
/// than any line of Python.
nb::object plain_product(std::optional<nb::handle> a, std::optional<nb::handle> b) {
  if (!a || !b || !PyArray_CheckExact(a->ptr()) || !PyArray_CheckExact(b->ptr())) return nb::none();
  PyArrayObject *const x = as_array(*a), *const y = as_array(*b);
  const heddle_type type = type_of(x);
  if (!type || type == HEDDLE_INT32 || type != type_of(y) || PyArray_NDIM(x) != 2 ||
      PyArray_NDIM(y) != 2 || PyArray_DIM(x, 1) != PyArray_DIM(y, 0)) {
    return nb::none();
  }
  const std::array<npy_intp, 2> shape{PyArray_DIM(x, 0), PyArray_DIM(y, 1)};
  nb::object c = nb::steal(PyArray_SimpleNew(2, shape.data(), PyArray_TYPE(x)));
  if (!c.is_valid()) throw nb::python_error();
  bound(gemm)(a, b, c);
  return c;
}

}  // namespace

NB_MODULE(_native, m) {
  if (_import_array() < 0) throw nb::python_error();
  if (!heddle_instruction_set()) throw std::runtime_error(heddle_message());

  m.def("eigh", bound(heddle_eigh));
  m.def("eigh_between", bound(heddle_eigh_between));
  m.def("svd", bound(heddle_svd));
  m.def("polar", bound(heddle_polar));
  m.def("solve", bound(heddle_solve));
  m.def("inv", bound(heddle_inv));
  m.def("cholesky", bound(heddle_cholesky));
  m.def("qr", bound(heddle_qr));
  m.def("geqrf", bound(heddle_geqrf));
  m.def("det", bound(heddle_det));
  m.def("slogdet", bound(heddle_slogdet));
  m.def("lstsq", bound(heddle_lstsq));
  m.def("pinv", bound(heddle_pinv));
  m.def("gemm", bound(gemm));
  m.def("plain_product", plain_product);

  m.def("last_failure", [] {
    const heddle_failure failure = heddle_last_failure();
    return nb::make_tuple(failure.count, failure.index, static_cast<int>(failure.status));
  });
  m.def("set_threads", [](int threads) { raise_others(heddle_set_threads(threads)); });
  m.def("threads", heddle_threads);
  m.def("instruction_set", heddle_instruction_set);
  m.def("version", heddle_version);
  m.attr("UPPER") = static_cast<int>(HEDDLE_UPPER);
  m.attr("POSITIVE_DEFINITE") = static_cast<int>(HEDDLE_POSITIVE_DEFINITE);
  m.attr("PROPER") = static_cast<int>(HEDDLE_PROPER);
}
