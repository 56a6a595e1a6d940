#include "services/rpc/unary_methods.h"

#include <string>

#include "absl/base/no_destructor.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "services/rpc/handlers.h"

namespace tactus::rpc {
namespace {

using google::protobuf::Message;
using Table = absl::flat_hash_map<std::string, UnaryMethod>;

template <auto kHandler>
struct Row;

// A method is named after its request, and belongs to the service of that request's file.
template <class Request, class Response, absl::Status (*kHandler)(const Call&, const Request&, Response&)>
struct Row<kHandler> {
  static Table::value_type Make() {
    std::string_view name = Request::descriptor()->name();
    name.remove_suffix(std::string_view("Request").size());
    const auto handle = [](const Call& call, const Message& request, Message& response) {
      return kHandler(call, static_cast<const Request&>(request), static_cast<Response&>(response));
    };
    return {absl::StrCat(Request::descriptor()->file()->service(0)->full_name(), "/", name),
            {name, &Request::default_instance(), &Response::default_instance(), handle}};
  }
};

template <auto... kHandlers>
Table TableOf() {
  return {Row<kHandlers>::Make()...};
}

}  // namespace

const UnaryMethod* FindUnaryMethod(std::string_view path) {
  static const absl::NoDestructor<Table> kTable(
      TableOf<CreateWorld, GetWorld, ListWorlds, DeleteWorld, PauseWorld, ResumeWorld, StepWorld, ForkWorld,
              RecoverWorld, GetSchema, ListLogEntries, GetPastSnapshot, GetCaller, SpawnEntities,
              UpdateEntity, DespawnEntities, GetEntity, ListEntities, SetMarker, ClearMarker, QueryMarkers,
              CreateSave, ListSaves, RestoreSave, DeleteSave>());
  const auto found = kTable->find(path);
  return found == kTable->end() ? nullptr : &found->second;
}

}  // namespace tactus::rpc
