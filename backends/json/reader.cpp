// The one source file of the component heddle::json. It lets HEDDLE_PROFILE name a file.
#include <heddle/backends/json/read.hpp>
#include <heddle/tune/profile_scope.hpp>

namespace {

heddle::tune::Profile read_file(const std::string& file) {
  return heddle::json::read_profile(file);
}

[[maybe_unused]] const bool installed = (heddle::tune::detail::profile_reader = read_file, true);

}  // namespace
