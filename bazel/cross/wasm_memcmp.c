/* Takes the place of the C library's memcmp in WebAssembly, which compares one byte at a time. */
#include <stddef.h>
#include <stdint.h>

typedef uint64_t __attribute__((aligned(1), may_alias)) word;

int memcmp(const void* left, const void* right, size_t size) {
  const unsigned char* a = left;
  const unsigned char* b = right;
  for (; size >= 4 * sizeof(word); size -= 4 * sizeof(word), a += 4 * sizeof(word), b += 4 * sizeof(word)) {
    const word* x = (const word*)a;
    const word* y = (const word*)b;
    if (((x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]) | (x[3] ^ y[3])) != 0) break;
  }
  for (; size > 0; --size, ++a, ++b) {
    if (*a != *b) return *a - *b;
  }
  return 0;
}
