#include "tests/bench/load/clients.h"

#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "absl/log/check.h"

namespace tactus::bench {
namespace {

// It polls, since on loopback the server would pay for waking it.
constexpr std::chrono::milliseconds kPollPeriod(1);
constexpr size_t kEventsPerPoll = 4096;

}  // namespace

bool Beat::Take(Clock::time_point now, Random& random) {
  if (next_ == Clock::time_point()) next_ = now + period_ * random.IntBetween(1, 1000) / 1000;
  if (now < next_) return false;
  while (next_ <= now) next_ += period_;
  return true;
}

ClientPool::ClientPool() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(kPollPeriod)) Poll();
  });
}

ClientPool::~ClientPool() {
  thread_ = {};
  close(epoll_);
}

void ClientPool::Add(std::unique_ptr<LoadClient> client) {
  const std::lock_guard lock(mutex_);
  for (const int socket : client->sockets()) {
    epoll_event event{.events = EPOLLIN,
                      .data = {.u64 = entries_.size() << 32 | static_cast<uint32_t>(socket)}};
    PCHECK(epoll_ctl(epoll_, EPOLL_CTL_ADD, socket, &event) == 0);
  }
  entries_.push_back({std::move(client)});
}

void ClientPool::KeepFirst(size_t count) {
  const std::lock_guard lock(mutex_);
  entries_.resize(std::min(count, entries_.size()));
}

size_t ClientPool::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

size_t ClientPool::waiting() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::count_if(entries_, &Entry::is_waiting);
}

Traffic ClientPool::traffic() const {
  const std::lock_guard lock(mutex_);
  return traffic_;
}

void ClientPool::Poll() {
  const std::lock_guard lock(mutex_);
  std::array<epoll_event, kEventsPerPoll> events;
  const int count = epoll_wait(epoll_, events.data(), events.size(), 0);
  for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
    Entry& entry = entries_[event.data.u64 >> 32];
    const int64_t updates = traffic_.updates;
    entry.client->Receive(static_cast<int>(event.data.u64 & UINT32_MAX), traffic_);
    if (traffic_.updates > updates) entry.is_waiting = false;
    if (!entry.is_waiting) entry.due = {};
  }
  const Clock::time_point now = Clock::now();
  for (Entry& entry : entries_) {
    if (entry.due <= now) entry.due = entry.client->SendWhatIsDue(now, random_);
  }
}

}  // namespace tactus::bench
