#include "services/cli/value_text.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "google/protobuf/json/json.h"
#include "services/base/status.h"
#include "services/cli/command.h"
#include "services/cli/message_json.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/math/text.h"

namespace tactus::cli {
namespace {

namespace pb = google::protobuf;

// A Fixed arrives as its exact value, 0.399993896484375, which people know as 0.4.
std::string NumberText(double number) {
  const double raw = number * Fixed::kRawOne;
  if (raw != std::trunc(raw) || std::abs(raw) >= 0x1p62) return JsonLine(number);
  return ToString(Fixed::FromRaw(static_cast<int64_t>(raw)));
}

std::string ListText(const pb::ListValue& list) {
  const auto append = [](std::string* out, const pb::Value& item) { *out += ToText(item); };
  return absl::StrCat("[", absl::StrJoin(list.values(), ", ", append), "]");
}

std::string StructText(const pb::Struct& fields) {
  const auto append = [](std::string* out, const auto* field) {
    absl::StrAppend(out, field->first, ": ", ToText(field->second));
  };
  return absl::StrCat("{", absl::StrJoin(SortedByKey(fields.fields()), ", ", append), "}");
}

// Puts quotes around the numbers in JSON that have more digits than a double is sure to keep.
std::string QuoteLongNumbers(std::string_view json) {
  constexpr int kExactDigits = std::numeric_limits<double>::digits10;
  std::string quoted;
  while (!json.empty()) {
    size_t length = 1;
    if (json[0] == '"') {
      while (length < json.size() && json[length] != '"') length += json[length] == '\\' ? 2 : 1;
      ++length;
    } else if (json[0] == '-' || absl::ascii_isdigit(json[0])) {
      length = json.find_first_not_of("0123456789+-.eE");
    }
    const std::string_view token = json.substr(0, length);
    const bool is_long = token[0] != '"' && std::ranges::count_if(token, absl::ascii_isdigit) > kExactDigits;
    absl::StrAppend(&quoted, is_long ? "\"" : "", token, is_long ? "\"" : "");
    json.remove_prefix(token.size());
  }
  return quoted;
}

// A scalar stays text, which the server reads exactly, as the field's type.
absl::StatusOr<pb::Value> ParseValue(std::string_view target, std::string_view text) {
  pb::Value value;
  if (text != "null" && text.find_first_of("[{\"") != 0) {
    value.set_string_value(text);
  } else if (!pb::json::JsonStringToMessage(QuoteLongNumbers(text), &value).ok()) {
    return UsageError(absl::StrCat("the value of ", Quote(target), " is not JSON: ", Quote(text)));
  }
  return value;
}

absl::Status AddChange(std::string_view change, Components& components) {
  const auto [target, text] =
      std::pair<std::string_view, std::string_view>(absl::StrSplit(change, absl::MaxSplits('=', 1)));
  const auto [name, field] = SplitFieldPath(target);
  v1::Component& component = components[name];
  if (change == name) return absl::OkStatus();
  ASSIGN_OR_RETURN(const pb::Value value, ParseValue(target, text));
  if (!field.empty() && change != target) {
    (*component.mutable_fields()->mutable_fields())[field] = value;
  } else if (target == name && value.has_list_value()) {
    *component.mutable_items() = value.list_value();
  } else if (target == name && (text == "on" || text == "off")) {
    component.set_enabled(text == "on");
  } else {
    return UsageError(absl::StrCat("a change looks like Component.field=VALUE, not ", Quote(change)));
  }
  return absl::OkStatus();
}

}  // namespace

std::string ToText(const pb::Value& value) {
  if (value.has_number_value()) return NumberText(value.number_value());
  if (value.has_list_value()) return ListText(value.list_value());
  if (value.has_struct_value()) return StructText(value.struct_value());
  return value.string_value().empty() ? JsonLine(ToJson(value)) : value.string_value();
}

std::string ToText(const v1::Vector& vector) {
  return absl::StrCat("[", NumberText(vector.x()), ", ", NumberText(vector.y()), ", ", NumberText(vector.z()),
                      "]");
}

std::string ToText(const v1::Component& component) {
  return absl::StrCat(component.has_items() ? ListText(component.items()) : StructText(component.fields()),
                      component.has_enabled() && !component.enabled() ? " (off)" : "");
}

std::string ToText(const pb::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(time.seconds()), absl::UTCTimeZone());
}

std::string ComponentNames(const Components& components) {
  return absl::StrJoin(SortedByKey(components), ",",
                       [](std::string* out, const auto* entry) { *out += entry->first; });
}

absl::StatusOr<double> ParseNumber(std::string_view flag, std::string_view text) {
  const Result<Fixed> number = ParseFixed(text);
  if (!number.ok()) return UsageError(absl::StrCat(flag, ": ", number.status().message()));
  return number->ToDouble();
}

absl::StatusOr<v1::Vector> ParseVector(std::string_view flag, std::string_view text) {
  std::vector<std::string_view> parts = absl::StrSplit(text, ',');
  if (parts.size() == 2) parts.emplace_back("0");
  if (parts.size() != 3) return UsageError(absl::StrCat(flag, " takes X,Y or X,Y,Z, not ", Quote(text)));
  ASSIGN_OR_RETURN(const double x, ParseNumber(flag, parts[0]));
  ASSIGN_OR_RETURN(const double y, ParseNumber(flag, parts[1]));
  ASSIGN_OR_RETURN(const double z, ParseNumber(flag, parts[2]));
  v1::Vector vector;
  vector.set_x(x);
  vector.set_y(y);
  vector.set_z(z);
  return vector;
}

absl::StatusOr<v1::Box> ParseBox(std::string_view flag, std::string_view text) {
  const std::vector<std::string_view> corners = absl::StrSplit(text, ':');
  if (corners.size() != 2) {
    return UsageError(absl::StrCat(flag, " takes two corners, such as 0,0:10,10, not ", Quote(text)));
  }
  v1::Box box;
  ASSIGN_OR_RETURN(*box.mutable_min(), ParseVector(flag, corners[0]));
  ASSIGN_OR_RETURN(*box.mutable_max(), ParseVector(flag, corners[1]));
  return box;
}

absl::StatusOr<Components> ParseChanges(std::span<const std::string> changes) {
  Components components;
  for (const std::string& change : changes) RETURN_IF_ERROR(AddChange(change, components));
  return components;
}

}  // namespace tactus::cli
