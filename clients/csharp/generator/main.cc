// Prints the C# of the games that it is linked with.
#include <cstdio>
#include <string>
#include <vector>

#include "clients/c/core/games.h"
#include "clients/csharp/generator/source.h"

int main() {
  const tactus::Result<const tactus::capi::Games*> games = tactus::capi::Games::Get();
  if (!games.ok()) {
    std::fprintf(stderr, "%s\n", games.status().message().c_str());
    return 1;
  }
  // These are what tactus_get_games describes. Only the games themselves have the defaults of nested records.
  std::vector<tactus::csharp::LinkedGame> linked;
  for (const tactus::capi::GameSchema& schema : (*games)->schemas())
    linked.push_back({schema.game().get(), schema.description().fingerprint});
  const std::string source = tactus::csharp::WriteSource(linked);
  return std::fputs(source.c_str(), stdout) < 0 || std::fflush(stdout) != 0 ? 1 : 0;
}
