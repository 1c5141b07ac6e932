#include <array>
#include <new>
#include <stdexcept>

#include <heddle/backends/c/errors.hpp>
#include <heddle/batched/kinds.hpp>

namespace heddle::c {
namespace {

static_assert(HEDDLE_STATUS_SINGULAR == static_cast<int>(Status::singular) &&
              HEDDLE_STATUS_OUT_OF_DOMAIN == static_cast<int>(Status::out_of_domain));

thread_local std::array<char, 1024> last_message{};
thread_local heddle_failure last_failure{};

}  // namespace

heddle_error report(heddle_error error, std::string_view message) noexcept {
  last_message[message.copy(last_message.data(), last_message.size() - 1)] = '\0';
  return error;
}

heddle_error report(const heddle_failure& failure, std::string_view message) noexcept {
  last_failure = failure;
  return report(HEDDLE_MATRIX_FAILED, message);
}

// Each instruction set has a heddle::Error of its own, so only the standard's classes are named.
heddle_error report_exception() noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return report(HEDDLE_OUT_OF_MEMORY, "there is not enough memory for this call");
  } catch (const std::runtime_error& error) {
    return report(HEDDLE_BAD_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return report(HEDDLE_INTERNAL_ERROR, error.what());
  } catch (...) {
    return report(HEDDLE_INTERNAL_ERROR, "an unknown exception was thrown");
  }
}

}  // namespace heddle::c

const char* heddle_message(void) { return heddle::c::last_message.data(); }

heddle_failure heddle_last_failure(void) { return heddle::c::last_failure; }

const char* heddle_status_name(int status) {
  const bool known = status >= 0 && status <= HEDDLE_STATUS_OUT_OF_DOMAIN;
  return known ? heddle::to_string(static_cast<heddle::Status>(status)).data() : "no status";
}
