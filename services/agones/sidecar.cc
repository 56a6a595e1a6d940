#include "services/agones/sidecar.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"
#include "services/base/status.h"
#include "services/telemetry/http.h"

namespace tactus::agones {
namespace {

using google::protobuf::Value;

constexpr auto kTimeout = std::chrono::seconds(1);
constexpr std::string_view kCounters = "/v1beta1/counters/";
constexpr size_t kMaxQuotedBytes = 200;

const Value& Member(const Value& object, std::string_view key) {
  const auto& members = object.struct_value().fields();
  const auto found = members.find(key);
  return found == members.end() ? Value::default_instance() : found->second;
}

absl::StatusOr<Value> MemberOf(const absl::StatusOr<std::string>& answer, std::string_view key) {
  RETURN_IF_ERROR(answer.status());
  Value object;
  if (!google::protobuf::util::JsonStringToMessage(*answer, &object).ok())
    return absl::InternalError("the sidecar did not answer with JSON");
  return Member(object, key);
}

}  // namespace

Sidecar::Sidecar(int port) : address_(absl::StrCat("127.0.0.1:", port)) {}

absl::StatusOr<int64_t> Sidecar::Count(std::string_view counter) const {
  ASSIGN_OR_RETURN(const Value text, MemberOf(Call("GET", absl::StrCat(kCounters, counter), ""), "count"));
  // As protobuf's JSON has it: a string, and perhaps left out at 0.
  int64_t count = 0;
  return absl::SimpleAtoi(text.string_value(), &count) ? count : 0;
}

absl::StatusOr<std::string> Sidecar::State() const {
  ASSIGN_OR_RETURN(const Value status, MemberOf(Call("GET", "/gameserver", ""), "status"));
  return Member(status, "state").string_value();
}

absl::StatusOr<std::optional<std::string>> Sidecar::PublicAddress(std::string_view port_name) const {
  ASSIGN_OR_RETURN(const Value status, MemberOf(Call("GET", "/gameserver", ""), "status"));
  const std::string& host = Member(status, "address").string_value();
  if (host.empty()) return absl::UnavailableError("the GameServer has no address yet");
  for (const Value& port : Member(status, "ports").list_value().values()) {
    const double number = Member(port, "port").number_value();
    if (Member(port, "name").string_value() != port_name || number < 1 || number > UINT16_MAX) continue;
    const bool is_ipv6 = host.find(':') != std::string::npos;
    return absl::StrCat(is_ipv6 ? "[" + host + "]" : host, ":", static_cast<int>(number));
  }
  return std::nullopt;
}

absl::Status Sidecar::Post(std::string path) const { return Call("POST", std::move(path), "{}").status(); }

absl::Status Sidecar::UpdateCounter(std::string_view counter, std::string_view field, int64_t value) const {
  return Call("PATCH", absl::StrCat(kCounters, counter), absl::StrCat("{\"", field, "\": \"", value, "\"}"))
      .status();
}

absl::StatusOr<std::string> Sidecar::Call(std::string method, std::string path, std::string body) const {
  const std::string what = absl::StrCat(method, " http://", address_, path);
  const HttpRequest request{std::move(method), std::move(path), std::move(body), "application/json"};
  ASSIGN_OR_RETURN(HttpResponse response, About(what, CallHttp(address_, request, kTimeout)));
  if (response.status == 200) return std::move(response.body);
  return absl::FailedPreconditionError(
      absl::StrCat(what, " gave ", response.status, ": ", response.body.substr(0, kMaxQuotedBytes)));
}

}  // namespace tactus::agones
