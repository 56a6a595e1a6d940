// The names of the API's resources, and how they are printed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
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

// A request whose name is that of the world of the first argument.
template <class Request>
absl::StatusOr<Request> RequestFor(const Invocation& call) {
  Request request;
  ASSIGN_OR_RETURN(*request.mutable_name(), WorldName(call));
  return request;
}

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
// Both, as text.
std::string OneRowTable(const Cells& cells);

// Lines for what does not fit a row: a world's players, result and desyncs, if it has any.
std::string Details(const v1::World& world);
inline std::string Details(const google::protobuf::Message& /*resource*/) { return ""; }

template <class Resource>
absl::Status PrintResource(const Invocation& call, const Resource& resource) {
  return call.Print(ToJson(resource), OneRowTable(ToCells(resource)) + Details(resource));
}

// Makes a call and prints the resource that it returns.
template <class Resource>
absl::Status CallAndPrint(const Invocation& call, const google::protobuf::Message& request) {
  ASSIGN_OR_RETURN(const Resource resource, Client(call.connection).Call<Resource>(request));
  return PrintResource(call, resource);
}

// Makes a call that deletes the resource with this name, and says so.
absl::Status DeleteAndPrint(const Invocation& call, const google::protobuf::Message& request,
                            std::string_view name);

// Gathers resources as a table, or with --json as an array.
template <class Resource>
class Listing {
 public:
  explicit Listing(const Invocation& call) : call_(call) { table_.AddRow(Headings(ToCells(Resource()))); }

  void Add(const Resource& resource) {
    if (!call_.json) return table_.AddRow(Values(ToCells(resource)));
    // As text, a long list takes a fraction of the memory.
    absl::StrAppend(&items_, items_.empty() ? "" : ",", JsonLine(ToJson(resource)));
  }

  absl::Status Print() const {
    return call_.out.Write(call_.json ? absl::StrCat("[", items_, "]\n") : table_.ToString());
  }

 private:
  const Invocation& call_;
  Table table_;
  std::string items_;
};

template <class Response, class Resource>
using ItemsOfPage = const google::protobuf::RepeatedPtrField<Resource>& (Response::*)() const;

// Prints the first `limit` items of a listing, over as many pages as it takes. If one fails, it
// prints nothing.
template <class Request, class Response, class Resource>
absl::Status ListAndPrint(const Invocation& call, Request request, ItemsOfPage<Response, Resource> items,
                          int64_t limit = INT64_MAX) {
  constexpr int64_t kMaxPageSize = 1000;
  request.set_page_size(static_cast<int>(std::min(limit, kMaxPageSize)));
  Listing<Resource> listing(call);
  RETURN_IF_ERROR(Client(call.connection).ForEachPage<Response>(request, [&](const Response& page) {
    for (const Resource& item : (page.*items)()) {
      if (--limit >= 0) listing.Add(item);
    }
    return limit > 0;
  }));
  return listing.Print();
}

}  // namespace tactus::cli
