// Queries. A callback's parameters say what it needs:
//
//   Each                    EachChunk
//   Entity                  std::span<const Entity>
//   T&                      std::span<T>                     required, and written
//   const T&                std::span<const T>               required
//   T* or const T*          std::optional<std::span<...>>    optional
//
// Filters are template arguments: world.Each<With<Hostile>, Without<Stunned>>(...).
//
// Entities come in an order that is part of the world's state: by prototype and set of components,
// and within those by row.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>

#include "sim/ecs/access.h"
#include "sim/ecs/components.h"
#include "sim/ecs/schema/reflect.h"
#include "sim/ecs/storage/storage.h"

namespace tactus {

template <class T>
struct With {};
template <class T>
struct Without {};
// Also visits paused entities.
struct IncludePaused {};
// Treats disabled components as present.
struct IncludeDisabled {};
template <Domain kDomain>
struct InDomain {};

namespace internal {

template <class Filter>
inline constexpr Domain kDomainOf = Domain::kGame;
template <Domain kDomain>
inline constexpr Domain kDomainOf<InDomain<kDomain>> = kDomain;  // NOLINT(google-readability-casting)

// One part of a query, at one chunk. Terms hide these defaults with their own.
struct TermBase {
  static constexpr bool kSkipsRows = false;
  // False if no row of the table can match.
  bool Bind(const Table&) { return true; }
  void Seek(Storage&, Table&, uint32_t) {}
  bool Accepts(uint32_t) const { return true; }
};

struct EntityTerm : TermBase {
  void Seek(Storage&, Table& table, uint32_t chunk) { entities = table.Entities(chunk); }
  Entity At(uint32_t row) const { return entities[row]; }
  std::span<const Entity> Rows(uint32_t first, uint32_t count) const { return {entities + first, count}; }

  const Entity* entities = nullptr;
};

// Finds T in a chunk's rows. T is const unless it is written.
template <class Who, class T, bool kSeesDisabled>
class Cursor : public TermBase {
 public:
  using Value = std::remove_const_t<T>;
  static constexpr bool kClientOnly = kOptions<Value>.side == Side::kClientOnly;
  static constexpr bool kChecksFlags = kOptions<Value>.enableable && !kSeesDisabled;
  // Whether some rows of a table can have it and others not.
  static constexpr bool kVariesByRow = kClientOnly || kChecksFlags;

  bool TableHasIt(const Table& table) {
    CheckAccess<Who, T>();
    column_ = table.ColumnOf(index_);
    return kClientOnly || column_ != 0;
  }

  void Seek(Storage& storage, Table& table, uint32_t chunk) {
    if constexpr (kClientOnly) {
      client_ = &storage.client_components();
      entities_ = table.Entities(chunk);
    } else if (column_ == 0) {
      values_ = nullptr;
    } else {
      values_ = reinterpret_cast<T*>(table.ColumnData(chunk, column_));
      if constexpr (kChecksFlags) flags_ = table.ColumnData(chunk, column_ + 1);
      if constexpr (!std::is_const_v<T>) table.Touch(chunk, column_, storage.mark());
    }
  }

  bool RowHasIt(uint32_t row) const {
    if constexpr (kClientOnly) {
      const ClientComponents::Cell cell = client_->Find(TypeOf<Value>(), entities_[row]);
      return cell.data != nullptr && (!kChecksFlags || *cell.enabled != std::byte{0});
    }
    return values_ != nullptr && (!kChecksFlags || flags_[row] != std::byte{0});
  }

  T& Get(uint32_t row) const {
    CheckIsData();
    if constexpr (kClientOnly)
      return *reinterpret_cast<T*>(client_->Find(TypeOf<Value>(), entities_[row]).data);
    return values_[row];
  }
  std::span<T> GetRows(uint32_t first, uint32_t count) const {
    CheckIsData();
    static_assert(!kClientOnly, "client-only components are not in chunks: use Each");
    return {values_ + first, count};
  }

 private:
  static constexpr void CheckIsData() {
    CheckNotBuffer<Value>();
    static_assert(!std::is_empty_v<Value>, "a tag has no data: use With<Tag>");
  }

  uint32_t index_ = TypeIndex<Value>();
  uint32_t column_ = 0;
  T* values_ = nullptr;
  const std::byte* flags_ = nullptr;
  const ClientComponents* client_ = nullptr;
  const Entity* entities_ = nullptr;
};

template <class C>
struct RequiredTerm : C {
  static constexpr bool kSkipsRows = C::kVariesByRow;
  bool Bind(const Table& table) { return C::TableHasIt(table); }
  bool Accepts(uint32_t row) const { return !kSkipsRows || C::RowHasIt(row); }
  auto& At(uint32_t row) const { return C::Get(row); }
  auto Rows(uint32_t first, uint32_t count) const { return C::GetRows(first, count); }
};

template <class C>
struct OptionalTerm : C {
  bool Bind(const Table& table) { return C::TableHasIt(table), true; }
  auto* At(uint32_t row) const { return C::RowHasIt(row) ? &C::Get(row) : nullptr; }
  auto Rows(uint32_t first, uint32_t count) const {
    static_assert(!C::kVariesByRow, "an optional span cannot say which rows are enabled: use Each");
    return C::RowHasIt(first) ? std::optional(C::GetRows(first, count)) : std::nullopt;
  }
};

template <class C>
struct ExcludedTerm : C {
  static constexpr bool kSkipsRows = C::kVariesByRow;
  bool Bind(const Table& table) { return !C::TableHasIt(table) || kSkipsRows; }
  bool Accepts(uint32_t row) const { return !kSkipsRows || !C::RowHasIt(row); }
};

template <class Who, class... Filters>
class Query {
 public:
  template <class Fn>
  static void Each(Storage& storage, Fn& fn) {
    Run(storage, ParameterTerms(&Fn::operator()),
        [&](Table&, uint32_t, uint32_t rows, auto accepts, auto&... terms) {
          for (uint32_t row = 0; row < rows; ++row) {
            if (accepts(row)) fn(terms.At(row)...);
          }
        });
  }

  struct EveryChunk {
    bool operator()(const Table&, uint32_t) const { return true; }
  };

  // Calls fn for each run of matching rows in the chunks that `wanted(table, chunk)` accepts.
  template <class Fn, class Wanted = EveryChunk>
  static void EachChunk(Storage& storage, Fn& fn, Wanted wanted = {}) {
    const auto visit = [&](Table&, uint32_t, uint32_t rows, auto accepts, auto&... terms) {
      for (uint32_t first = 0, end = 0; first < rows; first = end + 1) {
        for (end = accepts.kSkips ? first : rows; end < rows && accepts(end);) ++end;
        if (end > first) fn(terms.Rows(first, end - first)...);
      }
    };
    Run(storage, ParameterTerms(&Fn::operator()), visit, wanted);
  }

  static size_t Count(Storage& storage) {
    size_t count = 0;
    Run(storage, std::tuple<>(), [&](Table&, uint32_t, uint32_t rows, auto accepts) {
      for (uint32_t row = 0; row < rows; ++row) count += accepts(row) ? 1 : 0;
    });
    return count;
  }

  // Calls visit(table, chunk, row count, accepts, terms...) for each chunk that can match.
  template <class... Terms, class Visit, class Wanted = EveryChunk>
  static void Run(Storage& storage, std::tuple<Terms...> given, Visit visit, Wanted wanted = {}) {
    CheckDomain<Who, kDomain>();
    const uint32_t paused_index = TypeIndex<Paused>();
    const auto run = [&](auto... filters) {
      std::apply(
          [&](Terms... terms) {
            const auto accepts_row = [&](uint32_t row) {
              return (filters.Accepts(row) && ...) && (terms.Accepts(row) && ...);
            };
            constexpr bool kSkipsRows = (decltype(filters)::kSkipsRows || ...) || (Terms::kSkipsRows || ...);
            const RowTest<kSkipsRows, decltype(accepts_row)> accepts{accepts_row};
            for (Table* table : storage.tables(kDomain)) {
              if (table->visible_size() == 0 || (!kHas<IncludePaused> && table->ColumnOf(paused_index) != 0))
                continue;
              if (!((terms.Bind(*table) && ...) && (filters.Bind(*table) && ...))) continue;
              table->ForEachChunk(table->visible_size(), [&](uint32_t chunk, uint32_t rows) {
                if (!wanted(*table, chunk)) return;
                (filters.Seek(storage, *table, chunk), ...);
                (terms.Seek(storage, *table, chunk), ...);
                visit(*table, chunk, rows, accepts, terms...);
              });
            }
          },
          given);
    };
    run(FilterTerm(Filters())...);
  }

 private:
  template <bool kSkipsRows, class Accepts>
  struct RowTest : Accepts {
    static constexpr bool kSkips = kSkipsRows;
  };

  template <class Filter>
  static constexpr bool kHas = (std::is_same_v<Filter, Filters> || ...);
  static constexpr Domain kDomain = std::max({Domain::kGame, kDomainOf<Filters>...});
  template <class T>
  using CursorOf = Cursor<Who, T, kHas<IncludeDisabled>>;

  template <class T>
  static RequiredTerm<CursorOf<const T>> FilterTerm(With<T>) {
    return {};
  }
  template <class T>
  static ExcludedTerm<CursorOf<const T>> FilterTerm(Without<T>) {
    return {};
  }
  static TermBase FilterTerm(IncludePaused) { return {}; }
  static TermBase FilterTerm(IncludeDisabled) { return {}; }
  template <Domain kAny>
  static TermBase FilterTerm(InDomain<kAny>) {
    return {};
  }

  template <class Parameter>
  static auto ParameterTerm() {
    using Bare = std::remove_cvref_t<Parameter>;
    if constexpr (OneOf<Bare, Entity, std::span<const Entity>>) {
      return EntityTerm();
    } else if constexpr (std::is_pointer_v<Bare>) {
      return OptionalTerm<CursorOf<std::remove_pointer_t<Bare>>>();
    } else if constexpr (requires { typename Bare::value_type::element_type; }) {
      return OptionalTerm<CursorOf<typename Bare::value_type::element_type>>();
    } else if constexpr (requires { typename Bare::element_type; }) {
      return RequiredTerm<CursorOf<typename Bare::element_type>>();
    } else {
      static_assert(std::is_lvalue_reference_v<Parameter>, "take a component by reference: T& or const T&");
      return RequiredTerm<CursorOf<std::remove_reference_t<Parameter>>>();
    }
  }
  template <class Fn, class... Parameters>
  static auto ParameterTerms(void (Fn::*)(Parameters...) const) {
    return std::tuple(ParameterTerm<Parameters>()...);
  }
  template <class Fn, class... Parameters>
  static auto ParameterTerms(void (Fn::*)(Parameters...)) {
    return std::tuple(ParameterTerm<Parameters>()...);
  }
};

}  // namespace internal
}  // namespace tactus
