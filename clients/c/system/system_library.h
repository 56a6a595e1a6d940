// The system's libraries that are loaded only once they are needed, so that the SDK links to none.
#pragma once

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <initializer_list>

namespace tactus::capi {

class SystemLibrary {
 public:
  // What Find gives. It converts to any pointer.
  struct Symbol {
    template <class T>
    operator T*() const {
      return reinterpret_cast<T*>(address);
    }

    void* address;
  };

  // Loads the first that exists, for the rest of the process's life.
  explicit SystemLibrary(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (handle_ == nullptr) handle_ = Load(name);
    }
  }

  // Except on Windows, it is looked for in the library's own dependencies too.
  Symbol Find(const char* name) {
    void* address = handle_ == nullptr ? nullptr : AddressOf(name);
    if (address == nullptr) complete_ = false;
    return {address};
  }
  // Every symbol so far was found.
  bool complete() const { return complete_; }

 private:
#ifdef _WIN32
  static void* Load(const char* name) { return LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32); }
  void* AddressOf(const char* name) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
  }
#else
  static void* Load(const char* name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }
  void* AddressOf(const char* name) const { return dlsym(handle_, name); }
#endif

  void* handle_ = nullptr;
  bool complete_ = true;
};

}  // namespace tactus::capi

// Declares a pointer to a C function, under its own name, in a struct that has a SystemLibrary `library`.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define TACTUS_IMPORT(Return, name, ...) Return (*const name)(__VA_ARGS__) = library.Find(#name)
