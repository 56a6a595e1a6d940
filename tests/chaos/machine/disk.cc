#include "tests/chaos/machine/disk.h"

#include <sqlite3.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace tactus::chaos {
namespace {

constexpr int kSectorBytes = 512;
// The start of 2026, in milliseconds of Julian days.
constexpr int64_t kJulianStartMs = 212'633'985'600'000;

// A write, or with no bytes a truncation.
struct Change {
  void ApplyTo(std::string& contents) const {
    if (bytes.empty() || contents.size() < offset + bytes.size()) contents.resize(offset + bytes.size());
    contents.replace(offset, bytes.size(), bytes);
  }

  size_t offset;
  std::string bytes;
};

struct File {
  std::string contents;
  std::string synced;
  std::vector<Change> unsynced;
  // The index of the write-ahead log, which processes share in memory.
  std::deque<std::string> shared_memory;
};

struct Handle : sqlite3_file {
  std::shared_ptr<File> file;
  const Process* owner = &ThisProcess();
  int lock = SQLITE_LOCK_NONE;
  bool maps_memory = false;
  // A bit for each lock of the shared memory.
  unsigned shared_locks = 0;
  unsigned exclusive_locks = 0;
};

DiskTrouble trouble;
std::map<std::string, std::shared_ptr<File>> files;
std::vector<Handle*> handles;

Handle& HandleOf(sqlite3_file* file) { return *static_cast<Handle*>(file); }
File& FileOf(sqlite3_file* file) { return *HandleOf(file).file; }
bool Fails() { return Now() < trouble.failing_until && OneIn(trouble.fail_one_in); }

template <class Matches>
bool AnyOther(const Handle& own, Matches matches) {
  return std::ranges::any_of(handles, [&](const Handle* other) {
    return other != &own && other->file == own.file && matches(*other);
  });
}

bool OtherHolds(const Handle& own, int lock) {
  return AnyOther(own, [&](const Handle& other) { return other.lock >= lock; });
}

int Unmap(sqlite3_file* file, int /*remove*/) {
  Handle& own = HandleOf(file);
  own.maps_memory = false;
  own.shared_locks = own.exclusive_locks = 0;
  if (!AnyOther(own, [](const Handle& other) { return other.maps_memory; })) own.file->shared_memory.clear();
  return SQLITE_OK;
}

int Close(sqlite3_file* file) {
  Unmap(file, 0);
  std::erase(handles, &HandleOf(file));
  HandleOf(file).file = nullptr;
  return SQLITE_OK;
}

int Read(sqlite3_file* file, void* out, int size, sqlite3_int64 offset) {
  if (Fails()) return SQLITE_IOERR_READ;
  const std::string& contents = FileOf(file).contents;
  const size_t got = contents.copy(static_cast<char*>(out), size, std::min<size_t>(offset, contents.size()));
  std::memset(static_cast<char*>(out) + got, 0, size - got);
  return std::cmp_equal(got, size) ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

int Apply(File& file, Change change) {
  if (Fails()) return SQLITE_IOERR_WRITE;
  if (Now() < trouble.full_until && change.offset + change.bytes.size() > file.contents.size())
    return SQLITE_FULL;
  file.unsynced.emplace_back(std::move(change)).ApplyTo(file.contents);
  return SQLITE_OK;
}

int Write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  MaybeYield();
  return Apply(FileOf(file),
               {static_cast<size_t>(offset), std::string(static_cast<const char*>(bytes), size)});
}

int Truncate(sqlite3_file* file, sqlite3_int64 size) {
  return Apply(FileOf(file), {static_cast<size_t>(size)});
}

int Sync(sqlite3_file* handle, int /*flags*/) {
  Sleep(UpTo(trouble.longest_sync));
  while (Now() < trouble.stalled_until) Sleep(trouble.stalled_until - Now());
  if (Fails()) return SQLITE_IOERR_FSYNC;
  File& file = FileOf(handle);
  for (const Change& change : std::exchange(file.unsynced, {})) change.ApplyTo(file.synced);
  return SQLITE_OK;
}

int Lock(sqlite3_file* file, int lock) {
  Handle& own = HandleOf(file);
  if (own.lock >= lock) return SQLITE_OK;
  if (OtherHolds(own, lock == SQLITE_LOCK_RESERVED ? lock : SQLITE_LOCK_PENDING)) return SQLITE_BUSY;
  const bool must_wait = lock == SQLITE_LOCK_EXCLUSIVE && OtherHolds(own, SQLITE_LOCK_SHARED);
  own.lock = must_wait ? SQLITE_LOCK_PENDING : lock;
  return must_wait ? SQLITE_BUSY : SQLITE_OK;
}

int Map(sqlite3_file* file, int region, int region_bytes, int extend, void volatile** out) {
  HandleOf(file).maps_memory = true;
  std::deque<std::string>& memory = FileOf(file).shared_memory;
  while (extend != 0 && std::ssize(memory) <= region) memory.emplace_back(region_bytes, '\0');
  *out = region < std::ssize(memory) ? memory[region].data() : nullptr;
  return SQLITE_OK;
}

int LockMemory(sqlite3_file* file, int first, int count, int flags) {
  Handle& own = HandleOf(file);
  const unsigned bits = ((1u << count) - 1) << first;
  if ((flags & SQLITE_SHM_UNLOCK) != 0) {
    own.shared_locks &= ~bits;
    own.exclusive_locks &= ~bits;
    return SQLITE_OK;
  }
  const bool exclusive = (flags & SQLITE_SHM_EXCLUSIVE) != 0;
  const auto conflicts = [&](const Handle& other) {
    return ((other.exclusive_locks | (exclusive ? other.shared_locks : 0)) & bits) != 0;
  };
  if (AnyOther(own, conflicts)) return SQLITE_BUSY;
  (exclusive ? own.exclusive_locks : own.shared_locks) |= bits;
  return SQLITE_OK;
}

template <class T, class Value>
int Give(T* out, Value value) {
  *out = static_cast<T>(value);
  return SQLITE_OK;
}

constexpr sqlite3_io_methods kFileMethods = {
    .iVersion = 2,
    .xClose = Close,
    .xRead = Read,
    .xWrite = Write,
    .xTruncate = Truncate,
    .xSync = Sync,
    .xFileSize = [](sqlite3_file* file,
                    sqlite3_int64* out) { return Give(out, FileOf(file).contents.size()); },
    .xLock = Lock,
    .xUnlock = [](sqlite3_file* file,
                  int lock) { return Give(&HandleOf(file).lock, std::min(HandleOf(file).lock, lock)); },
    .xCheckReservedLock =
        [](sqlite3_file* file, int* out) {
          return Give(out, OtherHolds(HandleOf(file), SQLITE_LOCK_RESERVED));
        },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return kSectorBytes; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; },
    .xShmMap = Map,
    .xShmLock = LockMemory,
    .xShmBarrier = [](sqlite3_file*) {},
    .xShmUnmap = Unmap};

int Open(sqlite3_vfs*, const char* name, sqlite3_file* place, int flags, int* flags_out) {
  auto* handle = new (place) Handle{{&kFileMethods}, std::make_shared<File>()};
  if (name != nullptr) handle->file = files.emplace(name, handle->file).first->second;
  handles.push_back(handle);
  return flags_out == nullptr ? SQLITE_OK : Give(flags_out, flags);
}

sqlite3_vfs file_system = {
    .iVersion = 2,
    .szOsFile = sizeof(Handle),
    .mxPathname = 256,
    .zName = "chaos",
    .xOpen = Open,
    .xDelete = [](sqlite3_vfs*, const char* name, int) { return files.erase(name), SQLITE_OK; },
    .xAccess = [](sqlite3_vfs*, const char* name, int,
                  int* out) { return Give(out, files.contains(name) && !files[name]->contents.empty()); },
    .xFullPathname = [](sqlite3_vfs*, const char* name, int size,
                        char* out) { return sqlite3_snprintf(size, out, "%s", name), SQLITE_OK; },
    .xRandomness =
        [](sqlite3_vfs*, int size, char* out) {
          std::generate_n(out, size, [] { return static_cast<char>(Dice().NextU64()); });
          return size;
        },
    .xSleep = [](sqlite3_vfs*, int micros) { return Sleep(micros * 1us), micros; },
    .xCurrentTimeInt64 = [](sqlite3_vfs*,
                            sqlite3_int64* out) { return Give(out, kJulianStartMs + Now() / 1ms); }};

}  // namespace

DiskTrouble& MountDisk() {
  sqlite3_vfs_register(&file_system, /*makeDflt=*/1);
  return trouble;
}

void CloseFilesOf(const Process& process) {
  for (Handle* handle : std::vector(handles)) {
    if (handle->owner == &process) Close(handle);
  }
}

void CutPower() {
  if (!handles.empty()) Fail("a file is open while the power is off");
  for (auto& [name, file] : files) {
    const int64_t lose_one_in = Pick({1, 2, 10});
    for (Change& change : std::exchange(file->unsynced, {})) {
      if (OneIn(lose_one_in)) continue;
      if (change.bytes.size() > kSectorBytes && OneIn(4)) change.bytes.resize(kSectorBytes);
      change.ApplyTo(file->synced);
    }
    file->contents = file->synced;
  }
}

}  // namespace tactus::chaos
