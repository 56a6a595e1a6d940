#include "clients/c/core/columns.h"

#include <algorithm>
#include <type_traits>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

#include "sim/ecs/components.h"

namespace tactus::capi {
namespace {

// So few that they are still in the first cache when they are converted.
constexpr uint32_t kLanesAtOnce = 1536;

// Calls fn(table, first row, count) for runs of at most `most` rows, each within one chunk.
template <class Fn>
void ForEachRun(Tables tables, uint32_t most, Fn fn) {
  for (const internal::Table* table : tables) {
    const uint32_t chunk_rows = 1u << table->archetype().chunk_shift();
    for (uint32_t row = 0; row < table->size();) {
      const uint32_t count = std::min({most, table->size() - row, chunk_rows - row % chunk_rows});
      fn(*table, row, count);
      row += count;
    }
  }
}

void ReadRun(const netplay::DrawnWorld& world, const internal::Table& table, uint32_t first, uint32_t count,
             const RecordType& type, Lane* lanes) {
  if (table.ColumnOf(type.index) != 0) return world.ReadRows(table, first, count, type, lanes);
  for (uint32_t row = first; row < first + count; ++row, lanes += type.lane_count) {
    if (!world.Read(table.EntityAt(row), type, lanes)) std::ranges::copy(type.defaults, lanes);
  }
}

// Does the first lanes of Convert's loop, and returns how many. Only WebAssembly's compiler needs the help.
template <class Number>
size_t ConvertFours([[maybe_unused]] std::span<const Lane> lanes, [[maybe_unused]] Number unit,
                    [[maybe_unused]] Number* out, [[maybe_unused]] uint64_t& wide) {
  size_t done = 0;
#ifdef __wasm_simd128__
  if constexpr (std::is_same_v<Number, float>) {
    v128_t misfits = wasm_i32x4_splat(0);
    for (; done + 4 <= lanes.size(); done += 4) {
      const v128_t first = wasm_v128_load(lanes.data() + done);
      const v128_t second = wasm_v128_load(lanes.data() + done + 2);
      const v128_t low = wasm_i32x4_shuffle(first, second, 0, 2, 4, 6);
      const v128_t high = wasm_i32x4_shuffle(first, second, 1, 3, 5, 7);
      misfits = wasm_v128_or(misfits, wasm_v128_xor(high, wasm_i32x4_shr(low, 31)));
      wasm_v128_store(out + done, wasm_f32x4_mul(wasm_f32x4_convert_i32x4(low), wasm_f32x4_splat(unit)));
    }
    if (wasm_v128_any_true(misfits)) wide = ~uint64_t{0};
  }
#endif
  return done;
}

template <class Number>
void Convert(std::span<const Lane> lanes, const FieldPath& field, Number* out) {
  const auto unit = static_cast<Number>(field.unit());
  // Nearly all lanes fit 32 bits, which every processor converts several at a time.
  uint64_t wide = 0;
  for (size_t i = ConvertFours(lanes, unit, out, wide); i < lanes.size(); ++i) {
    wide |= static_cast<uint64_t>(lanes[i]) + (uint64_t{1} << 31);
    out[i] = static_cast<Number>(static_cast<int32_t>(lanes[i])) * unit;
  }
  if (wide >> 32 == 0 && !field.is_uint64()) return;
  for (size_t i = 0; i < lanes.size(); ++i) {
    out[i] = field.is_uint64() ? static_cast<Number>(static_cast<uint64_t>(lanes[i]))
                               : static_cast<Number>(lanes[i]) * unit;
  }
}

}  // namespace

size_t RowCount(Tables tables) {
  size_t count = 0;
  for (const internal::Table* table : tables) count += table->size();
  return count;
}

void ReadEntities(Tables tables, uint64_t* out) {
  for (const internal::Table* table : tables) {
    table->ForEachChunk(table->size(), [&](uint32_t chunk, uint32_t rows) {
      out = std::transform(table->Entities(chunk), table->Entities(chunk) + rows, out,
                           [](Entity entity) { return entity.id(); });
    });
  }
}

void ReadLanes(const netplay::DrawnWorld& world, Tables tables, const RecordType& type, Lane* out) {
  ForEachRun(tables, UINT32_MAX, [&](const internal::Table& table, uint32_t first, uint32_t count) {
    ReadRun(world, table, first, count, type, out);
    out += size_t{count} * type.lane_count;
  });
}

template <class Number>
void ReadNumbers(const netplay::DrawnWorld& world, Tables tables, const FieldPath& field,
                 std::vector<Lane>& scratch, Number* out) {
  const size_t stride = field.record().lane_count;
  const size_t width = *field.Width();
  const uint32_t most = std::max(kLanesAtOnce / field.record().lane_count, 1u);
  if (scratch.size() < most * stride) scratch.resize(most * stride);
  Lane* const lanes = scratch.data();
  ForEachRun(tables, most, [&](const internal::Table& table, uint32_t first, uint32_t count) {
    const Lane* read = &field.record() == &TypeOf<Position>() ? world.StoredPositions(table, first) : nullptr;
    if (read == nullptr) {
      ReadRun(world, table, first, count, field.record(), lanes);
      read = lanes;
    }
    if (width < stride) {
      const Lane* const picked = read + field.lane();
      if (width == 1) {
        for (size_t row = 0; row < count; ++row) lanes[row] = picked[row * stride];
      } else {
        for (size_t row = 0; row < count; ++row) {
          for (size_t axis = 0; axis < width; ++axis) lanes[row * width + axis] = picked[row * stride + axis];
        }
      }
      read = lanes;
    }
    Convert({read, count * width}, field, out);
    out += count * width;
  });
}

template void ReadNumbers(const netplay::DrawnWorld&, Tables, const FieldPath&, std::vector<Lane>&, float*);
template void ReadNumbers(const netplay::DrawnWorld&, Tables, const FieldPath&, std::vector<Lane>&, double*);

}  // namespace tactus::capi
