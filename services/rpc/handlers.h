// The unary methods, with no knowledge of the transport. Call says what a handler may do.
#pragma once

#include "absl/status/status.h"
#include "google/protobuf/empty.pb.h"
#include "services/rpc/call.h"
#include "tactus/v1/marker_service.pb.h"
#include "tactus/v1/save_service.pb.h"
#include "tactus/v1/world_service.pb.h"

namespace tactus::rpc {

using Empty = google::protobuf::Empty;

absl::Status CreateWorld(const Call& call, const v1::CreateWorldRequest& request, v1::World& response);
absl::Status GetWorld(const Call& call, const v1::GetWorldRequest& request, v1::World& response);
absl::Status ListWorlds(const Call& call, const v1::ListWorldsRequest& request,
                        v1::ListWorldsResponse& response);
absl::Status DeleteWorld(const Call& call, const v1::DeleteWorldRequest& request, Empty& response);
absl::Status PauseWorld(const Call& call, const v1::PauseWorldRequest& request, v1::World& response);
absl::Status ResumeWorld(const Call& call, const v1::ResumeWorldRequest& request, v1::World& response);
absl::Status StepWorld(const Call& call, const v1::StepWorldRequest& request, v1::World& response);
absl::Status ForkWorld(const Call& call, const v1::ForkWorldRequest& request, v1::World& response);
absl::Status RecoverWorld(const Call& call, const v1::RecoverWorldRequest& request, v1::World& response);
absl::Status GetSchema(const Call& call, const v1::GetSchemaRequest& request, v1::Schema& response);
absl::Status ListLogEntries(const Call& call, const v1::ListLogEntriesRequest& request,
                            v1::ListLogEntriesResponse& response);
absl::Status GetPastSnapshot(const Call& call, const v1::GetPastSnapshotRequest& request,
                             v1::PastSnapshot& response);
absl::Status GetCaller(const Call& call, const v1::GetCallerRequest& request, v1::Caller& response);

absl::Status SpawnEntities(const Call& call, const v1::SpawnEntitiesRequest& request,
                           v1::SpawnEntitiesResponse& response);
absl::Status UpdateEntity(const Call& call, const v1::UpdateEntityRequest& request, v1::Entity& response);
absl::Status DespawnEntities(const Call& call, const v1::DespawnEntitiesRequest& request,
                             v1::DespawnEntitiesResponse& response);
absl::Status GetEntity(const Call& call, const v1::GetEntityRequest& request, v1::Entity& response);
absl::Status ListEntities(const Call& call, const v1::ListEntitiesRequest& request,
                          v1::ListEntitiesResponse& response);

absl::Status SetMarker(const Call& call, const v1::SetMarkerRequest& request, v1::Marker& response);
absl::Status ClearMarker(const Call& call, const v1::ClearMarkerRequest& request, Empty& response);
absl::Status QueryMarkers(const Call& call, const v1::QueryMarkersRequest& request,
                          v1::QueryMarkersResponse& response);

absl::Status CreateSave(const Call& call, const v1::CreateSaveRequest& request, v1::Save& response);
absl::Status ListSaves(const Call& call, const v1::ListSavesRequest& request,
                       v1::ListSavesResponse& response);
absl::Status RestoreSave(const Call& call, const v1::RestoreSaveRequest& request, v1::World& response);
absl::Status DeleteSave(const Call& call, const v1::DeleteSaveRequest& request, Empty& response);

}  // namespace tactus::rpc
