// Heddle against its peers: all sides of a case take turns within one run, on the same data.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

/// One way of doing a case's work. It returns when the work is done.
struct Runner {
  std::string name;
  std::function<void()> run;
  /// Runs the work once and throws heddle::Error if the result is wrong.
  std::function<void()> check;
};

/// A peer counts with the fastest of its variants. One without any is reported as missing.
struct Peer {
  std::string name;
  std::vector<Runner> variants;
};

struct Contest {
  double points = 0;  ///< or operations, that one call handles
  Runner heddle;
  std::vector<Peer> peers;
};

/// Registers a case. Its data is made when its turn comes, and freed afterwards.
/// `targets` are the ratios that Heddle should reach, by peer.
void add_case(const std::string& name, const std::function<Contest()>& make,
              const std::map<std::string, double>& targets = {});

/// Of the rates that are printed.
struct Unit {
  const char* name = "million points a second";
  double size = 1e6;
  bool time = false;  ///< they are times for a point instead
};

/// Of a case that has a peer.
struct Outcome {
  std::string name;
  double ratio, peer_seconds;  ///< the seconds are those of one point
};

/// For a group whose cases come from the seed on its command line.
struct Drawing {
  std::function<void(std::uint64_t seed, int count)> add_cases;
  std::function<void(const std::vector<Outcome>&)> summarise;
};

/// Starts Kokkos with this many threads, runs the cases, prints their table and writes their JSON.
/// Returns the exit status: not zero only if a result is wrong or cannot be written.
int run_cases(int argc, char** argv, int threads, const Unit& unit = {},
              const Drawing* drawing = nullptr);

}  // namespace bench
