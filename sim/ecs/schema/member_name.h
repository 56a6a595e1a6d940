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

// A template argument that the compiler prints with the member's name. MSVC prints a pointer to a member as a
// number, and GCC refuses a member's address.
template <class T, class Member>
consteval auto Printed(Member T::* member) {
#if defined(__GNUC__) && !defined(__clang__)
  return member;
#else
  return &(kUnbuilt<T>.record.*member);
#endif
}

// Compilers differ in the rest, but in all of them the member is the last word of the argument.
template <auto kArgument>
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
  static_assert(kMember != nullptr && LastWordOf<Printed(&NameProbe::first_member)>() == "first_member" &&
                    LastWordOf<Printed(&NameProbe::second_member)>() == "second_member",
                "this compiler does not tell a member's name: write Field(\"name\", &T::name)");
  return LastWordOf<Printed(kMember)>();
}

template <auto kMember>
inline constexpr std::string_view kMemberName = MemberName<kMember>();

}  // namespace tactus::internal
