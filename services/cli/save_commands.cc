#include "absl/strings/str_cat.h"
#include "services/cli/commands.h"
#include "services/cli/escape.h"
#include "services/cli/resources.h"
#include "services/cli/save_files.h"
#include "tactus/v1/save_service.pb.h"

namespace tactus::cli {
namespace {

absl::Status CreateSave(const Invocation& call) {
  ASSIGN_OR_RETURN(auto request, RequestInWorld<v1::CreateSaveRequest>(call));
  request.set_save_id(call.arguments[1]);
  return CallAndPrint<v1::Save>(call, request);
}

absl::Status Restore(const Invocation& call) {
  v1::RestoreSaveRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), SaveName(call));
  return CallAndPrint<v1::World>(call, request);
}

absl::Status ListSaves(const Invocation& call) {
  ASSIGN_OR_RETURN(const auto request, RequestInWorld<v1::ListSavesRequest>(call));
  return ListAndPrint(call, request, &v1::ListSavesResponse::saves);
}

absl::Status DeleteSave(const Invocation& call) {
  v1::DeleteSaveRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), SaveName(call));
  return DeleteAndPrint(call, request, request.name());
}

template <class Request>
absl::Status Download(const Invocation& call, const Request& request) {
  const std::string& path = call.arguments.back();
  size_t bytes = 0;
  RETURN_IF_ERROR(ReplaceFile(path, [&](Output& file) {
    return Client(call.connection).Export(request, [&](std::string_view part) {
      bytes += part.size();
      return file.Write(part);
    });
  }));
  return call.Print({{"file", path}, {"size_bytes", bytes}},
                    absl::StrCat("Wrote ", bytes, " bytes to ", Printable(path), ".\n"));
}

absl::Status Export(const Invocation& call) {
  v1::ExportSaveRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), SaveName(call));
  return Download(call, request);
}

struct ExportReplayFlags {
  int64_t from_tick = 0;

  void Declare(FlagSet& flags) {
    flags.Add("--from-tick T", &from_tick, "Start at the last checkpoint up to this tick, not the oldest")
        .InRange(0);
  }
};

absl::Status ExportReplay(const Invocation& call, const ExportReplayFlags& flags) {
  ASSIGN_OR_RETURN(auto request, RequestFor<v1::ExportReplayRequest>(call));
  request.set_from_tick(flags.from_tick);
  return Download(call, request);
}

struct ImportFlags {
  bool replace = false;

  void Declare(FlagSet& flags) {
    flags.Add("--replace", &replace, "Put it in the place of a world that exists");
  }
};

absl::Status Import(const Invocation& call, const ImportFlags& flags) {
  ASSIGN_OR_RETURN(auto request, RequestFor<v1::ImportSaveRequest>(call));
  request.set_replace(flags.replace);
  ASSIGN_OR_RETURN(const std::string file, ReadSaveBytes(call.arguments[1]));
  v1::World world;
  const absl::Status status = Client(call.connection).Import(request, file, world);
  if (absl::IsAlreadyExists(status))
    return absl::AlreadyExistsError(absl::StrCat(status.message(), "; --replace puts the file in its place"));
  RETURN_IF_ERROR(status);
  return PrintResource(call, world);
}

}  // namespace

std::vector<Subcommand> SaveCommands() {
  return CallingServer({
      {"world replay", "NAME FILE", "Write a world's retained past to a file, for `replay`", ExportReplay},
      {"save create", "NAME SAVE", "Save a world as it is now", CreateSave,
       "SAVE is new, and is 1 to 63 lower-case letters, digits and hyphens.\n"},
      {"save restore", "NAME SAVE", "Put a world back as it was saved", Restore,
       "It comes back running or paused, as it was. An admin of every world can restore a deleted one.\n"},
      {"save list", "NAME", "List a world's saves", ListSaves},
      {"save delete", "NAME SAVE", "Remove a save", DeleteSave},
      {"save export", "NAME SAVE FILE", "Write a save to a file", Export},
      {"save import", "NAME FILE", "Make a world from a save file", Import,
       "It is running or paused, as it was saved. A bad file changes nothing.\n"},
  });
}

}  // namespace tactus::cli
