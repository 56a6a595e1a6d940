#include <memory>

#include "grpcpp/grpcpp.h"
#include "tactus/v1/world_service.grpc.pb.h"

std::unique_ptr<tactus::v1::WorldService::Stub> NewStub(const std::shared_ptr<grpc::Channel>& channel) {
  return tactus::v1::WorldService::NewStub(channel);
}
