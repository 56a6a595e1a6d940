#pragma once

namespace tactus::capi {

// Keeps this code in memory even if the program unloads the library, for a thread that is left to end alone.
void StayLoaded();

}  // namespace tactus::capi
