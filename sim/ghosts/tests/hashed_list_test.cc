#include "sim/ghosts/codec/hashed_list.h"

#include <gtest/gtest.h>

#include <cstdint>

namespace tactus::test {
namespace {

// Three numbers share each hash.
uint64_t HashOf(int number) { return internal::MixHash(0, static_cast<uint64_t>(number / 3)); }

bool Has(internal::HashedList<int>& list, int number) {
  return list.Find(HashOf(number), [number](int item) { return item == number; }) != nullptr;
}

TEST(HashedListTest, ItFindsWhatItHoldsAsItGrowsAndShrinks) {
  internal::HashedList<int> list;
  for (const int count : {0, 5, 8, 9, 200, 3, 12}) {
    list.Clear();
    for (int number = 0; number < count; ++number) {
      ASSERT_FALSE(Has(list, number));
      list.Add(HashOf(number), number);
    }
    for (int number = 0; number < count; ++number) ASSERT_TRUE(Has(list, number));
    list.EraseIf([](int number) { return number % 2 == 1; });
    for (int number = 0; number < count; ++number) ASSERT_EQ(Has(list, number), number % 2 == 0);
  }
}

}  // namespace
}  // namespace tactus::test
