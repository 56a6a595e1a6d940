#include "clients/c/core/calls.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <utility>

#include "sim/base/hasher.h"
#include "sim/base/text.h"

namespace tactus::capi {
namespace {

// An array, so that unloading the library leaves no thread with a destructor to run.
thread_local std::array<char, 2048> last_error{};

// The clients of this library, by handle. It is locked only to look one up, and never during a call.
class Handles {
 public:
  struct Entry {
    std::unique_ptr<Client> client;
    std::atomic<bool> in_use = false;
  };

  // It is never freed, since another thread may be in a call as the process ends.
  static Handles& Get() {
    static auto* const kHandles = new Handles();
    return *kHandles;
  }

  Result<tactus_client> Add(std::unique_ptr<Client> client) {
    const Lock lock(*this);
    if (entries_.size() == kMaxClients)
      return ResourceExhausted(Concat(kMaxClients, " clients exist already"));
    do {
      ++last_;
    } while (last_ == 0 || entries_.contains(last_));
    entries_[last_].client = std::move(client);
    return last_;
  }

  // The caller has the entry until it clears `in_use`, or removes it.
  Result<Entry*> Acquire(tactus_client handle) {
    const Lock lock(*this);
    const auto found = entries_.find(handle);
    if (found == entries_.end())
      return InvalidArgument("the handle is not a client of this library, or has been destroyed");
    if (found->second.in_use.exchange(true, std::memory_order_acquire))
      return FailedPrecondition("another call is using the client");
    return &found->second;
  }

  std::unique_ptr<Client> Remove(tactus_client handle) {
    const Lock lock(*this);
    return std::move(entries_.extract(handle).mapped().client);
  }

 private:
  // WebAssembly has no std::mutex.
  class Lock {
   public:
    explicit Lock(Handles& handles) : locked_(handles.locked_) {
      while (locked_.exchange(true, std::memory_order_acquire)) {
      }
    }
    ~Lock() { locked_.store(false, std::memory_order_release); }

   private:
    std::atomic<bool>& locked_;
  };

  // Each library starts from a number of its own, so that a handle of another game's is almost surely
  // refused.
  Handles() : last_(static_cast<tactus_client>(HashBytes(Concat(reinterpret_cast<uintptr_t>(this))) >> 34)) {}

  std::atomic<bool> locked_ = false;
  std::map<tactus_client, Entry> entries_;
  tactus_client last_;
};

}  // namespace

tactus_code Report(const Status& status) {
  if (status.ok()) return TACTUS_OK;
  const std::string_view cut = std::string_view(status.message()).substr(0, last_error.size() - 1);
  *std::copy_n(cut.begin(), ValidTextLength(cut), last_error.begin()) = '\0';
  return static_cast<tactus_code>(status.code());
}

Result<tactus_client> CreateClient() {
  TACTUS_ASSIGN_OR_RETURN(const Games* games, Games::Get());
  return Handles::Get().Add(std::make_unique<Client>(*games));
}

Status DestroyClient(tactus_client handle) {
  TACTUS_RETURN_IF_ERROR(Handles::Get().Acquire(handle).status());
  Handles::Get().Remove(handle);
  return {};
}

tactus_code WithClient(tactus_client handle, FunctionRef<Status(Client&)> call) {
  const Result<Handles::Entry*> entry = Handles::Get().Acquire(handle);
  if (!entry.ok()) return Report(entry.status());
  const Status status = call(*(*entry)->client);
  (*entry)->in_use.store(false, std::memory_order_release);
  return Report(status);
}

tactus_code WithWorld(tactus_client handle, FunctionRef<Status(Client&, ShownWorld&)> call) {
  return WithClient(handle, [&](Client& client) -> Status {
    TACTUS_ASSIGN_OR_RETURN(ShownWorld * world, client.world());
    return call(client, *world);
  });
}

Status CheckPointer(const void* pointer, std::string_view name) {
  return pointer == nullptr ? InvalidArgument(Concat(name, " is null")) : Status();
}

Result<std::string_view> CheckText(const char* text, std::string_view name) {
  TACTUS_RETURN_IF_ERROR(CheckPointer(text, name));
  const std::string_view view = text;
  if (const size_t valid = ValidTextLength(view); valid < view.size())
    return InvalidArgument(Concat(name, " is not UTF-8, from byte ", valid));
  return view;
}

Result<std::string_view> CheckBytes(const void* bytes, uint32_t size, std::string_view name) {
  if (size > 0) TACTUS_RETURN_IF_ERROR(CheckPointer(bytes, name));
  return std::string_view(static_cast<const char*>(bytes), size);
}

Status GiveBytes(Client& client, std::string answer, const uint8_t** bytes, uint32_t* size) {
  TACTUS_RETURN_IF_ERROR(CheckPointer(bytes, "bytes"));
  TACTUS_RETURN_IF_ERROR(CheckPointer(size, "size"));
  const std::string& kept = client.Keep(std::move(answer));
  *bytes = reinterpret_cast<const uint8_t*>(kept.data());
  *size = static_cast<uint32_t>(kept.size());
  return {};
}

Result<FieldPath> ParsePath(const ShownWorld& world, const char* path) {
  TACTUS_ASSIGN_OR_RETURN(const std::string_view text, CheckText(path, "path"));
  return FieldPath::Parse(world.schema(), text);
}

}  // namespace tactus::capi

TACTUS_API const char* tactus_error_message() { return tactus::capi::last_error.data(); }
