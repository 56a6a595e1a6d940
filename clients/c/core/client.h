#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clients/c/core/games.h"
#include "clients/c/core/local_source.h"
#include "clients/c/core/news.h"
#include "clients/c/core/online_source.h"
#include "clients/c/core/options.h"
#include "clients/c/core/shown_world.h"
#include "clients/c/core/source.h"

namespace tactus::capi {

// What a tactus_client stands for: its options, its source, and what the last update showed.
class Client {
 public:
  static constexpr size_t kMaxOutcomes = 4096;

  explicit Client(const Games& games) : games_(games) {}

  const Games& games() const { return games_; }
  Options& options() { return options_; }

  // Fails once the client has started.
  Status CheckNew() const;
  // One of these, once.
  Status StartOnline(std::unique_ptr<OnlineSource> source);
  void StartLocal(std::unique_ptr<LocalSource> source);
  void Start(std::unique_ptr<Source> source);

  // Each fails unless the client has started, and is of that kind.
  Result<Source*> source() const;
  Result<OnlineSource*> online() const;
  Result<LocalSource*> local() const;

  // From the program's clock to the client's.
  Result<TimeSpan> ToTime(double now_ms);
  // Call after the source has moved on.
  void Show();
  // Fails before the first state.
  Result<ShownWorld*> world();
  const ShownNews& news() const { return news_; }
  const ShownRelayNews& relay_news() const { return relay_news_; }
  std::optional<netplay::CommandOutcome> TakeOutcome();

  // Of an input or a command.
  Result<RecordValue*> DraftOf(const RecordType& type);
  // Holds an answer until the next call.
  const std::string& Keep(std::string answer) { return answer_ = std::move(answer); }
  std::vector<Lane>& scratch() { return scratch_; }

 private:
  void CollectOutcomes();

  const Games& games_;
  // Before the source, which reads them.
  Options options_;
  std::unique_ptr<Source> source_;
  // Either is null, or the source.
  OnlineSource* online_ = nullptr;
  LocalSource* local_ = nullptr;
  std::optional<double> origin_ms_;

  ShownWorld world_;
  ShownNews news_;
  ShownRelayNews relay_news_;
  std::deque<netplay::CommandOutcome> outcomes_;
  // By RecordType::index.
  std::map<uint32_t, RecordValue> drafts_;
  std::string answer_;
  std::vector<Lane> scratch_;
};

}  // namespace tactus::capi
