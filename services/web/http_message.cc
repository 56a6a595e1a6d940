#include "services/web/http_message.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"

namespace tactus::web {
namespace {

struct ConnectCode {
  std::string_view name;
  int http_status;
};

// By gRPC's number.
constexpr std::array<ConnectCode, 17> kCodes = {{{"ok", 200},
                                                 {"canceled", 499},
                                                 {"unknown", 500},
                                                 {"invalid_argument", 400},
                                                 {"deadline_exceeded", 504},
                                                 {"not_found", 404},
                                                 {"already_exists", 409},
                                                 {"permission_denied", 403},
                                                 {"resource_exhausted", 429},
                                                 {"failed_precondition", 400},
                                                 {"aborted", 409},
                                                 {"out_of_range", 400},
                                                 {"unimplemented", 501},
                                                 {"internal", 500},
                                                 {"unavailable", 503},
                                                 {"data_loss", 500},
                                                 {"unauthenticated", 401}}};

// A message can quote bytes that are not UTF-8.
std::string StatusJson(const nlohmann::json& code, const absl::Status& status) {
  const nlohmann::json object = {{"code", code}, {"message", status.message()}};
  return object.dump(-1, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

Response ErrorResponse(const absl::Status& error, int http_status) {
  const ConnectCode& code = kCodes[static_cast<size_t>(error.code())];
  Response response{http_status == 0 ? code.http_status : http_status,
                    {{"Content-Type", "application/json"}, {"Cache-Control", "no-store"}},
                    StatusJson(code.name, error) + "\n"};
  if (absl::IsUnauthenticated(error)) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

Response WrongMethod(std::string_view allowed) {
  Response response = ErrorResponse(absl::UnimplementedError(absl::StrCat("this path takes ", allowed)), 405);
  response.headers.emplace_back("Allow", allowed);
  return response;
}

std::string EndingText(const absl::Status& status) {
  return StatusJson(static_cast<int>(status.code()), status);
}

}  // namespace tactus::web
