#include "services/cli/commands.h"
#include "services/cli/resources.h"
#include "services/cli/shared_flags.h"
#include "tactus/v1/save_service.pb.h"

namespace tactus::cli {
namespace {

absl::Status Create(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::CreateSaveRequest>(call));
  request.set_save_id(call.arguments[1]);
  return CallAndPrint<v1::Save>(call, request);
}

absl::Status Restore(const Invocation& call) {
  v1::RestoreSaveRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), SaveName(call));
  return CallAndPrint<v1::World>(call, request);
}

absl::Status List(const Invocation& call) {
  ASSIGN_OR_RETURN(const auto request, RequestInWorld<v1::ListSavesRequest>(call));
  return ListAndPrint(call, request, &v1::ListSavesResponse::saves);
}

absl::Status Delete(const Invocation& call) {
  v1::DeleteSaveRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), SaveName(call));
  return DeleteAndPrint(call, request, request.name());
}

}  // namespace

std::vector<Subcommand> SaveCommands() {
  return {
      {"save create",
       "NAME SAVE",
       "Save a world as it is now",
       {kServerOption},
       Create,
       "SAVE is new, and is 1 to 63 lower-case letters, digits and hyphens.\n"},
      {"save restore",
       "NAME SAVE",
       "Put a world back as it was saved",
       {kServerOption},
       Restore,
       "It comes back running or paused, as it was, even if it has been deleted.\n"},
      {"save list", "NAME", "List a world's saves", {kServerOption}, List},
      {"save delete", "NAME SAVE", "Remove a save", {kServerOption}, Delete},
  };
}

}  // namespace tactus::cli
