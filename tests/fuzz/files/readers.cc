#include "tests/fuzz/files/readers.h"

#include <zstd.h>

#include <cstddef>
#include <string>
#include <vector>

#include "services/base/status.h"
#include "services/journal/history.h"
#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/ecs/migrations.h"
#include "sim/ecs/world_image.h"
#include "sim/files/envelope.h"
#include "sim/files/replay_player.h"
#include "sim/files/testing/busy_replay.h"

namespace tactus::test {
namespace {

constexpr size_t kMaxImage = size_t{16} << 20;
constexpr int kMaxFrames = 60;

struct Block {
  char kind;
  std::string content;
};

// Each edit is a position, a count of bytes to remove there, and the text to put in their place.
std::string Edited(std::string bytes, std::string_view edits) {
  for (ByteReader in(edits); !in.rest().empty() && !bytes.empty();) {
    const auto position = static_cast<size_t>(in.Unsigned() % bytes.size());
    const auto removed = static_cast<size_t>(in.Unsigned());
    bytes.replace(position, removed, in.Text());
  }
  return bytes;
}

std::string AsSaveFile(std::string_view image) {
  std::string frame(ZSTD_compressBound(image.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), image.data(), image.size(), 1));
  return WithChecksumRepaired(std::string(kArchiveMagic) + '\1' + frame + "checksum");
}

std::vector<Block> BlocksOf(std::string_view replay) {
  std::vector<Block> blocks;
  for (ByteReader in(replay.substr(kReplayMagic.size() + 1)); !in.rest().empty(); in.Word()) {
    const char kind = in.Raw(1)[0];
    blocks.push_back({kind, std::string(in.Raw(in.Word()))});
  }
  return blocks;
}

std::string AsReplayFile(const std::vector<Block>& blocks) {
  std::string file = std::string(kReplayMagic) + '\1';
  uint64_t checksum = 0;
  for (const Block& block : blocks) {
    std::string checked;
    ByteWriter out(checked);
    out.Word(checksum);
    checked.push_back(block.kind);
    out.Word(block.content.size());
    out.Raw(block.content);
    checksum = HashBytes(checked);
    file.append(checked, sizeof checksum);
    ByteWriter(file).Word(checksum);
  }
  return file;
}

// A later version, which takes every table through a migration.
std::shared_ptr<const Game> MigratingGame() {
  GameBuilder game;
  AddRecords(game)
      .SetName("tactus", 2)
      .Extension<Migrations>()
      .To(2)
      .DropRecord(TypeOf<Shield>().name)
      .DropRecord(TypeOf<Score>().name)
      .ConvertField(TypeOf<Health>().name, "max")
      .DropField(TypeOf<Pulse>().name, "fired")
      .ForEach("Position", [](MigratingEntity& entity) {
        entity.Set(Velocity{entity.Old("Position")["value"].vector()});
      });
  return *game.Build();
}

bool Judge(const absl::Status& verdict) {
  TACTUS_CHECK(verdict.ok() || absl::IsDataLoss(verdict) || absl::IsFailedPrecondition(verdict) ||
                   absl::IsInvalidArgument(verdict) || absl::IsResourceExhausted(verdict) ||
                   absl::IsCancelled(verdict),
               verdict.ToString());
  return verdict.ok();
}

bool FeedSave(const std::shared_ptr<const Game>& game, std::string_view file) {
  const absl::StatusOr<WorldState> state = UnarchiveWorld(game, file, kMaxImage);
  if (state.ok()) TACTUS_CHECK(ExerciseImage(game, WriteImage(*state)).ok(), "what opens can be saved again");
  return Judge(state.status());
}

bool FeedReplay(const std::shared_ptr<const Game>& game, const std::string& file) {
  int frames = 0;
  const auto progress = [&](int64_t, int64_t) {
    return ++frames < kMaxFrames ? Status() : Status(ErrorCode::kCancelled, "enough");
  };
  return Judge(ToAbsl(
      PlayReplay(game, FromMemory(file), {.max_image_bytes = kMaxImage, .progress = progress}).status()));
}

}  // namespace

bool FeedReaders(std::string_view input) {
  static const BusyReplay sample(35);
  static const std::string image = WriteImage(sample.world.state());
  static const std::shared_ptr<const Game> migrating = MigratingGame();
  if (input.empty()) return false;
  const std::string_view edits = input.substr(1);
  // The header, the checkpoint, the frames and the end.
  std::vector<Block> blocks = BlocksOf(sample.file);
  switch (const size_t layer = static_cast<uint8_t>(input[0]) % 9) {
    case 4:
      blocks[2].content = WrapInEnvelope(Edited(*OpenEnvelope(blocks[2].content, kMaxImage), edits),
                                         /*compress=*/false);
      return FeedReplay(sample.game(), AsReplayFile(blocks));
    case 5:
      return FeedReplay(sample.game(), Edited(sample.file, edits));
    case 6:
      return FeedSave(sample.game(), WithChecksumRepaired(Edited(AsSaveFile(image), edits)));
    case 7:
    case 8:
      return FeedSave(layer == 7 ? sample.game() : migrating,
                      AsSaveFile(WithChecksumRepaired(Edited(image, edits))));
    default: {
      std::string& content = blocks[layer].content;
      content = Edited(content, edits);
      if (layer == 1 || layer == 2) content = WithChecksumRepaired(content);
      return FeedReplay(sample.game(), AsReplayFile(blocks));
    }
  }
}

}  // namespace tactus::test
