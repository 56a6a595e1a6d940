/* usage: print_hash SAVE TICKS. Runs a save with no server, and prints its last tick and its hash. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tactus.h"

static char save[16 << 20];

int main(int argc, char** argv) {
  FILE* file = argc == 3 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL) return 2;
  const uint32_t size = (uint32_t)fread(save, 1, sizeof(save), file);
  fclose(file);

  tactus_client client;
  uint64_t hash;
  int64_t tick;
  if (tactus_create(&client) || tactus_open_save(client, save, size) ||
      tactus_step(client, (uint32_t)strtol(argv[2], NULL, 10)) || tactus_get_hash(client, &hash, &tick)) {
    fprintf(stderr, "%s\n", tactus_error_message());
    return 1;
  }
  printf("%" PRId64 " %016" PRIx64 "\n", tick, hash);
  return tactus_destroy(client);
}
