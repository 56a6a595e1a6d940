#include "sim/netplay/datagrams/fragments.h"

#include <algorithm>
#include <utility>

namespace tactus::netplay {
namespace {

// How a snapshot of some size is cut: into pieces that are equal, but for a shorter last one.
struct Cut {
  explicit Cut(size_t whole)
      : whole_bytes(whole),
        pieces(PieceCount(whole)),
        parities((pieces + kPiecesPerParity - 1) / kPiecesPerParity),
        piece_bytes((whole + pieces - 1) / pieces) {}

  size_t BytesOf(size_t index) const {
    return index + 1 == pieces ? whole_bytes - index * piece_bytes : piece_bytes;
  }

  size_t whole_bytes;
  size_t pieces;
  // Parity p covers the pieces p, p + parities and so on, so a burst of losses falls on different ones.
  size_t parities;
  size_t piece_bytes;
};

void ExclusiveOr(std::string_view from, char* into) {
  for (size_t i = 0; i < from.size(); ++i) into[i] = static_cast<char>(into[i] ^ from[i]);
}

}  // namespace

void SplitSnapshot(std::string_view whole, bool with_parity,
                   FunctionRef<void(size_t, std::string_view)> take) {
  const Cut cut(whole.size());
  const auto piece = [&](size_t index) { return whole.substr(index * cut.piece_bytes, cut.piece_bytes); };
  for (size_t index = 0; index < cut.pieces; ++index) take(index, piece(index));
  for (size_t group = 0; with_parity && group < cut.parities; ++group) {
    std::string parity(cut.piece_bytes, '\0');
    for (size_t index = group; index < cut.pieces; index += cut.parities)
      ExclusiveOr(piece(index), parity.data());
    take(cut.pieces + group, parity);
  }
}

Result<std::optional<std::string_view>> Reassembler::Add(const Fragment& fragment) {
  using Whole = std::optional<std::string_view>;
  const auto damaged = [] { return DataLoss("a fragment does not fit its snapshot"); };
  if (fragment.whole_bytes == 0 || fragment.whole_bytes > kMaxLooseSnapshotBytes) return damaged();
  const Cut cut(static_cast<size_t>(fragment.whole_bytes));
  if (fragment.index >= cut.pieces + cut.parities) return damaged();
  const auto index = static_cast<size_t>(fragment.index);
  if (fragment.bytes.size() != cut.BytesOf(index)) return damaged();
  if (fragment.snapshot <= last_given_) return Whole();

  std::string_view whole = fragment.bytes;
  if (cut.pieces > 1) {
    Unfinished* const snapshot = Find(fragment);
    if (snapshot == nullptr) return Whole();
    if (snapshot->whole_bytes != cut.whole_bytes) return damaged();
    fragment.bytes.copy(snapshot->bytes.data() + index * cut.piece_bytes, cut.piece_bytes);
    snapshot->present[index] = true;
    if (!Complete(*snapshot)) return Whole();
    whole_ = std::move(snapshot->bytes);
    whole = std::string_view(whole_).substr(0, cut.whole_bytes);
  }
  last_given_ = fragment.snapshot;
  std::erase_if(unfinished_, [&](const Unfinished& other) { return other.snapshot <= last_given_; });
  return Whole(whole);
}

Reassembler::Unfinished* Reassembler::Find(const Fragment& fragment) {
  auto place = std::ranges::lower_bound(unfinished_, fragment.snapshot, std::less(), &Unfinished::snapshot);
  if (place != unfinished_.end() && place->snapshot == fragment.snapshot) return &*place;
  if (unfinished_.size() == kMaxUnfinished) {
    if (place == unfinished_.begin()) return nullptr;
    const auto newer = unfinished_.end() - place;
    unfinished_.erase(unfinished_.begin());
    place = unfinished_.end() - newer;
  }
  const Cut cut(static_cast<size_t>(fragment.whole_bytes));
  const size_t count = cut.pieces + cut.parities;
  return &*unfinished_.insert(place, {fragment.snapshot, cut.whole_bytes,
                                      std::string(count * cut.piece_bytes, '\0'), std::vector<bool>(count)});
}

bool Reassembler::Complete(Unfinished& snapshot) {
  const Cut cut(snapshot.whole_bytes);
  std::vector<size_t> lost;
  for (size_t group = 0; group < cut.parities; ++group) {
    const size_t before = lost.size();
    for (size_t index = group; index < cut.pieces; index += cut.parities) {
      if (!snapshot.present[index]) lost.push_back(index);
    }
    if (lost.size() - before > (snapshot.present[cut.pieces + group] ? 1u : 0u)) return false;
  }
  const auto at = [&](size_t index) { return snapshot.bytes.data() + index * cut.piece_bytes; };
  for (const size_t missing : lost) {
    const size_t group = missing % cut.parities;
    ExclusiveOr({at(cut.pieces + group), cut.piece_bytes}, at(missing));
    for (size_t index = group; index < cut.pieces; index += cut.parities) {
      if (index != missing) ExclusiveOr({at(index), cut.piece_bytes}, at(missing));
    }
  }
  return true;
}

}  // namespace tactus::netplay
