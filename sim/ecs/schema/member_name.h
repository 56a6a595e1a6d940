// The name of a data member, at compile time. C++20 has no reflection, so this reads it from the name that
// the compiler gives to a function template's instance.
#pragma once

#include <cstdint>
#include <source_location>
#include <string_view>

namespace tactus::internal {

// Gives each member of a T an address, without constructing one.
template <class T>
union Unbuilt {
  char nothing = 0;
  T record;
};
template <class T>
inline constexpr Unbuilt<T> kUnbuilt{.nothing = 0};

template <class T, class Member>
consteval const Member* AddressOf(Member T::* member) {
  return &(kUnbuilt<T>.record.*member);
}

// The argument is an address, since MSVC prints a pointer to a member as a number. Compilers differ in the
// rest, but in all of them the member is the last word of the argument.
template <auto kAddress>
consteval auto LastWordOf() {
  std::string_view text = std::source_location::current().function_name();
  if (text.ends_with("(void)")) text.remove_suffix(6);
  text = text.substr(0, text.find_last_not_of(" )]>") + 1);
  return text.substr(text.find_last_of(".:>") + 1);
}

struct NameProbe {
  int64_t first_member;
  int64_t second_member;
};

template <auto kMember>
consteval std::string_view MemberName() {
  // Names are stored and hashed, so a compiler that prints them in some other way must not build.
  static_assert(kMember != nullptr && LastWordOf<AddressOf(&NameProbe::first_member)>() == "first_member" &&
                    LastWordOf<AddressOf(&NameProbe::second_member)>() == "second_member",
                "this compiler does not tell a member's name: write Field(\"name\", &T::name)");
  return LastWordOf<AddressOf(kMember)>();
}

template <auto kMember>
inline constexpr std::string_view kMemberName = MemberName<kMember>();

}  // namespace tactus::internal
