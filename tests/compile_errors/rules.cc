#include "tests/compile_errors/rules.h"

namespace tactus {
namespace {

std::string FieldOf(const std::string& type) {
  return "bool added = Added<Holding<ComponentSpec, " + type + ">>();";
}

// A record named R.
std::string Record(const std::string& members, const std::string& spec) {
  return "struct R { " + members + " static constexpr auto Spec() { return " + spec +
         "; } }; bool added = Added<R>();";
}

// Statements with an editor `w` and an entity `e`.
std::string As(const std::string& editor, const std::string& statements) {
  return "void Run(" + editor + " w, Entity e) { " + statements + "; }";
}

std::string Handler(const std::string& spec, const std::string& parameters) {
  return "struct S : System<S> { static constexpr SystemSpec Spec() { return SystemSpec(\"S\")" + spec +
         "; } void On(" + parameters + ") {} void Initialize() override { Subscribe<&S::On>(); } };";
}

std::vector<Rule> RecordRules() {
  const std::string a = R"(Field("a", &R::a))";
  const std::string b = R"(Field("b", &R::b))";
  const std::string component = R"(ComponentSpec("R", )";
  const std::string unlisted = "a member is missing from the field list";
  return {
      {"Float", FieldOf("«float|Fixed»"), "cannot be a float"},
      {"DoubleInAnOptional", FieldOf("std::optional<«double|Fixed»>"), "cannot be a float"},
      {"Pointer", FieldOf("«Plain*|Entity»"), "cannot be a pointer"},
      {"CharOfUnknownSign", FieldOf("«char|int8_t»"), "the same size and sign everywhere"},
      {"String", FieldOf("«std::string|Text<8>»"), "use Text<N> for text"},
      {"EmptyText", FieldOf("Text<«0|1»>"), "Text holds 1 to 1024 bytes"},
      {"OversizeList", FieldOf("List<bool, «1025|1024»>"), "List holds 1 to 1024 items"},
      {"EnumWithoutNames",
       "enum class E : uint8_t { kA }; «|constexpr auto EnumNames(E) { return std::array{\"a\"}; }»" +
           FieldOf("E"),
       "an enum field needs names"},
      {"IdOfANonPrototype", FieldOf("ProtoId<Holding<«PartSpec|PrototypeSpec»>>"),
       "needs a T with a PrototypeSpec"},
      {"NoFieldList", "bool added = Added<«HitEvent|Plain»>();", "this type needs a field list"},
      {"UnlistedField", Record("int64_t a; int64_t b;", component + a + "«|, " + b + "»)"), unlisted},
      {"UnlistedOptionalInAnEvent",
       Record("Text<3> a; std::optional<Vec2> b;", R"(EventSpec("R", )" + a + "«|, " + b + "»)"), unlisted},
      {"MemberListedTwice", Record("int64_t a, b;", component + a + R"(, Field("b", &R::«a|b»)))"),
       "a member or a name twice"},
      {"NameListedTwice", Record("int64_t a, b;", component + a + R"(, Field("«a|b»", &R::b)))"),
       "a member or a name twice"},
      {"Constructor", Record("«R() {}|» int64_t a;", component + a + ")"), "a record is plain data"},
      {"OverAligned", Record("«alignas(16)|» Vec2 a;", component + a + ")"), "no alignment above 8 bytes"},
      {"DeadlineOfAnotherType", Record("«Fixed|TimeSpan» a;", component + a + ".Deadline())"),
       "a deadline is a TimeSpan"},
      {"OptionalTimer",
       Record("«std::optional<TimeSpan>|TimeSpan» a; TimeSpan b;",
              component + a + ".Timer(&R::b), " + b + ")"),
       "a timer or a countdown is a TimeSpan"},
      {"TwoTimers", Record("TimeSpan a, b;", component + a + ".Timer(&R::b), " + b + "«.Timer(&R::a)|»)"),
       "at most one timer"},
      {"BufferOfNothing", Record("", R"(«BufferSpec|ComponentSpec»("R"))"), "a buffer's item needs a field"},
      {"EnableableSingleton", Record("", R"(«SingletonSpec|ComponentSpec»("R").Enableable())"),
       "only a plain component"},
  };
}

std::vector<Rule> WriterRules() {
  const auto only_owner = [](const std::string& route, const std::string& statements) {
    return Rule{"WrongWriterThrough" + route, As("«Shared|Owner»", statements),
                "not among the component's Writers"};
  };
  return {
      only_owner("Each", "w.Each([](Wallet&) {})"),
      only_owner("AnOptional", "w.Each([](Wallet*) {})"),
      only_owner("EachChunk", "w.EachChunk([](std::span<Wallet>) {})"),
      only_owner("EachDue", "w.EachDue<Wallet>([](Entity, Wallet&) {})"),
      only_owner("Edit", "w.Edit<Wallet>(e)"),
      only_owner("EditItems", "w.EditItems<Ledger>(e)"),
      only_owner("SetEnabled", "w.SetEnabled<Wallet>(e, true)"),
      only_owner("Add", "w.Add<Wallet>(e)"),
      only_owner("Remove", "w.Remove<Wallet>(e)"),
      only_owner("Spawn", "w.Spawn(Wallet())"),
      only_owner("AnOverride", "w.Spawn(Override(&Wallet::payday, TimeSpan()))"),
      {"WrongWriterThroughAHandler", Handler("", "Entity, «|const» Wallet&, HitEvent&"),
       "not among the component's Writers"},
      {"WritingTheEnginesOwn", As("Owner", "w.«Edit|Get»<Parent>(e)"), "not among the component's Writers"},
      {"WritingThroughAView", As("WorldView", "w.Each([](«|const» Plain&) {})"), "a WorldView cannot write"},
      {"WritingAnInput", As("Shared", "w.«Edit|Get»<Pad>(e)"), "only a frame sets a player's input"},
  };
}

std::vector<Rule> SideRules() {
  const auto not_on_clients = [](const std::string& name, const std::string& statements) {
    return Rule{name + "OnAClient", As("«Client|Shared»", statements), "cannot change the shared world"};
  };
  const std::string wrong_side = "only by a system of that side";
  return {
      {"SharedReadOfClientOnly", As("«Shared|Client»", "w.Get<Glow>(e)"), wrong_side},
      {"SharedFilterOnServerOnly", As("«Shared|Server»", "w.Count<Without<Secret>>()"), wrong_side},
      {"ClientReadOfServerOnly", As("«Client|Server»", "w.Has<Secret>(e)"), wrong_side},
      {"SharedCallOfServerOnly", As("«Shared|Server»", "w.System<SystemOn<Side::kServerOnly>>()"),
       wrong_side},
      {"ClientCallThatCouldWrite", As("«Client|Shared»", "w.System<Banker>().Pay()"), "const"},
      {"ClientWriteOfShared", As("Client", "w.Edit<«Plain|Glow»>(e)"),
       "can write only client-only components"},
      not_on_clients("Spawning", "w.Spawn(EntityProtoId())"),
      not_on_clients("Despawning", "w.Despawn(e)"),
      not_on_clients("Pausing", "w.Pause(e)"),
      not_on_clients("Drawing", "w.random()"),
      not_on_clients("Raising", "w.Raise(e, HitEvent())"),
      not_on_clients("Notifying", "w.Notify(Holding<EventSpec>())"),
      {"ClientWriteOfAnEvent", Handler(".ClientOnly()", "«|const» HitEvent&"), "must take events as const"},
      {"ChangeVersionsInRules", As("«Shared|Client»", "w.ChangedSince<Plain>(e, 0)"),
       "only observers and client-only systems"},
      {"ClientOnlyInChunks", As("Client", "w.EachChunk([](std::span<const «Glow|Plain»>) {})"),
       "are not in chunks"},
  };
}

std::vector<Rule> MarkerRules() {
  const std::string wrong_domain = "this domain is isolated from the game";
  const std::string wrong_reader = "not among the component's Readers";
  return {
      {"QueryOfMarkers", As("«Shared|Client»", "w.Each<InDomain<Domain::kMarker>>([](Entity) {})"),
       wrong_domain},
      {"ServerCountOfMarkers", As("«Server|WorldView»", "w.Count<InDomain<Domain::kMarker>>()"),
       wrong_domain},
      {"SpawningAMarker", As("Shared", "w.Spawn<Domain::«kMarker|kGame»>(Plain())"), wrong_domain},
      {"ReadOfAMarker", As("«Shared|Client»", "w.Find<Marker>(e)"), wrong_reader},
      {"HandlerOnAMarker", Handler("«|.ClientOnly()»", "Entity, const Marker&, const MapInitEvent&"),
       wrong_reader},
  };
}

std::vector<Rule> UsageRules() {
  return {
      {"EventByValue", Handler("", "Entity, Plain&, HitEvent«|&»"), "an event is passed by reference"},
      {"BroadcastByValue", Handler("", "HitEvent«|&»"), "an event is passed by reference"},
      {"RaisingAConstEvent", As("Shared", "«const|» HitEvent event; w.Raise(e, event)"),
       "so it cannot be const"},
      {"AttemptOfAPlainEvent", As("Shared", "(void)w.Attempt(e, «HitEvent|AttemptEvent»())"),
       "needs an AttemptEvent"},
      {"NotifyOfAComponent", As("Shared", "w.Notify(Holding<«ComponentSpec|EventSpec»>())"),
       "needs a record with an EventSpec"},
      {"ComponentByValue", As("Shared", "w.Each([](Plain«|&») {})"), "take a component by reference"},
      {"TagAsData", As("Shared", "w.Each([](const «Tag|Plain»&) {})"), "a tag has no data"},
      {"BufferAsData", As("Shared", "w.«Get|Items»<Item>(e)"), "reached through Items or EditItems"},
      {"ItemsOfAComponent", As("Shared", "w.Items<«Plain|Item»>(e)"), "needs a record with a BufferSpec"},
      {"OptionalSpanOfEnableable",
       As("Shared", "w.EachChunk([](std::optional<std::span<const «Wallet|Plain»>>) {})"),
       "cannot say which rows are enabled"},
      {"EventAsComponent", As("Shared", "w.Has<Holding<«EventSpec|ComponentSpec»>>(e)"),
       "is not a component"},
      {"AddingASingleton", As("Shared", "w.Add<«Global|Plain»>(e)"), "reached through EditSingleton"},
      {"SingletonOfAComponent", As("Shared", "w.Singleton<«Plain|Global»>()"),
       "needs a record with a SingletonSpec"},
      {"InputOfAComponent", As("Shared", "w.Input<«Plain|Pad»>(0)"), "needs a record with an InputSpec"},
      {"DisablingAPlainComponent", As("Owner", "w.SetEnabled<«Plain|Wallet»>(e, false)"),
       "is not Enableable()"},
      {"EachDueWithoutATimer", As("Owner", "w.EachDue<«Plain|Wallet»>([](Entity, auto&) {})"),
       "with a Timer or Countdown field"},
  };
}

}  // namespace

std::vector<Rule> AllRules() {
  std::vector<Rule> all;
  for (const std::vector<Rule>& rules :
       {RecordRules(), WriterRules(), SideRules(), MarkerRules(), UsageRules()})
    all.insert(all.end(), rules.begin(), rules.end());
  return all;
}

}  // namespace tactus
