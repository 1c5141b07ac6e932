// Linking the component is all that HEDDLE_PROFILE needs.
#include <heddle/tune.hpp>

int main(int, char** argv) {
  const heddle::SettingsScope scope{{heddle::settings::profile, argv[1]}};
  const auto choice =
      heddle::tune::choose({.key = "toy/sum", .candidates = {{"SLOW"}, {"FAST"}}, .gpu = "sm_90"});
  return choice.name == "FAST" ? 0 : 1;
}
