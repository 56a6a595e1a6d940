// The names of the API's resources, and how they are printed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "services/cli/client.h"
#include "services/cli/command.h"
#include "services/cli/message_json.h"
#include "services/cli/table.h"
#include "tactus/v1/marker_service.pb.h"
#include "tactus/v1/resources.pb.h"

namespace tactus::cli {

// From a command's first argument, and from its first two.
absl::StatusOr<std::string> WorldName(const Invocation& call);
absl::StatusOr<std::string> SaveName(const Invocation& call);

// A request whose parent is the world of the first argument.
template <class Request>
absl::StatusOr<Request> RequestInWorld(const Invocation& call) {
  Request request;
  ASSIGN_OR_RETURN(*request.mutable_parent(), WorldName(call));
  return request;
}

// A resource as a row of a table: each cell with its column's heading.
using Cells = std::vector<std::pair<std::string, std::string>>;
Cells ToCells(const v1::World& world);
Cells ToCells(const v1::Save& save);
Cells ToCells(const v1::Entity& entity);
Cells ToCells(const v1::Marker& marker);
Cells ToCells(const v1::LogEntry& entry);

// The headings, or the cells under them.
std::vector<std::string> Headings(const Cells& cells);
std::vector<std::string> Values(Cells cells);

// Lines for what does not fit a row: a world's players, result and desyncs, if it has any.
std::string Details(const v1::World& world);
inline std::string Details(const google::protobuf::Message& /*resource*/) { return ""; }

template <class Resource>
absl::Status PrintResource(const Invocation& call, const Resource& resource) {
  Table table;
  table.AddRow(Headings(ToCells(resource)));
  table.AddRow(Values(ToCells(resource)));
  return call.Print(ToJson(resource), table.ToString() + Details(resource));
}

// Makes a call and prints the resource that it returns.
template <class Resource>
absl::Status CallAndPrint(const Invocation& call, const google::protobuf::Message& request) {
  ASSIGN_OR_RETURN(const Resource resource, Client().Call<Resource>(request));
  return PrintResource(call, resource);
}

// Makes a call that deletes the resource with this name, and says so.
absl::Status DeleteAndPrint(const Invocation& call, const google::protobuf::Message& request,
                            std::string_view name);

template <class Response, class Resource>
using ItemsOfPage = const google::protobuf::RepeatedPtrField<Resource>& (Response::*)() const;

// Prints the first `limit` items of a listing, over as many pages as it takes. If one fails, it
// prints nothing.
template <class Request, class Response, class Resource>
absl::Status ListAndPrint(const Invocation& call, Request request, ItemsOfPage<Response, Resource> items,
                          int64_t limit = INT64_MAX) {
  constexpr int64_t kMaxPageSize = 1000;
  Json array = Json::Array();
  Table table;
  table.AddRow(Headings(ToCells(Resource())));
  request.set_page_size(static_cast<int>(std::min(limit, kMaxPageSize)));
  Client client;
  do {
    ASSIGN_OR_RETURN(const Response page, client.Call<Response>(request));
    for (const Resource& item : (page.*items)()) {
      if (--limit < 0) break;
      WantsJson() ? array.Add(ToJson(item)) : table.AddRow(Values(ToCells(item)));
    }
    request.set_page_token(page.next_page_token());
  } while (limit > 0 && !request.page_token().empty());
  return call.Print(array, table.ToString());
}

}  // namespace tactus::cli
