// What every snippet in rules.cc can use. It is precompiled, so it has no `#pragma once`.
#include <array>
#include <optional>
#include <span>
#include <string>

#include "sim/ecs/system.h"
#include "sim/systems/markers/marker.h"

namespace tactus {

// An editor for a system with no more than a spec.
template <Side kSide>
struct SystemOn : System<SystemOn<kSide>> {
  static constexpr SystemSpec Spec() {
    SystemSpec spec("Any");
    spec.side = kSide;
    return spec;
  }
};
using Shared = WorldEditor<SystemOn<Side::kShared>>;
using Server = WorldEditor<SystemOn<Side::kServerOnly>>;
using Client = WorldEditor<SystemOn<Side::kClientOnly>>;

struct Banker : System<Banker> {
  static constexpr SystemSpec Spec() { return SystemSpec("Banker"); }
  void Pay() {}
};
using Owner = WorldEditor<Banker>;

// A record with one field, made by a spec such as ComponentSpec.
template <const auto& kMakeSpec, class T = int64_t>
struct Holding {
  T value;
  static constexpr auto Spec() { return kMakeSpec("Holding", Field("value", &Holding::value)); }
};
using Plain = Holding<ComponentSpec>;
using Item = Holding<BufferSpec>;
using Global = Holding<SingletonSpec>;
using Pad = Holding<InputSpec>;

struct Wallet {
  TimeSpan interval;
  TimeSpan payday;
  using Writers = WrittenBy<Banker>;
  static constexpr auto Spec() {
    return ComponentSpec("Wallet", Field("interval", &Wallet::interval),
                         Field("payday", &Wallet::payday).Timer(&Wallet::interval))
        .Enableable();
  }
};
struct Ledger {
  int64_t value;
  using Writers = WrittenBy<Banker>;
  static constexpr auto Spec() { return BufferSpec("Ledger", Field("value", &Ledger::value)); }
};
struct Glow {
  int64_t value;
  static constexpr auto Spec() { return ComponentSpec("Glow", Field("value", &Glow::value)).ClientOnly(); }
};
struct Secret {
  int64_t value;
  static constexpr auto Spec() {
    return ComponentSpec("Secret", Field("value", &Secret::value)).ServerOnly();
  }
};
struct Tag {
  static constexpr auto Spec() { return ComponentSpec("Tag"); }
};

struct HitEvent {};

// Registers a record, as a game does.
template <class T>
bool Added() {
  return GameBuilder().Add<T>().Build().ok();
}

}  // namespace tactus
