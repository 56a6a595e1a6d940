#nullable enable
using System;
using System.Collections.Generic;

namespace Tactus {
  /// <summary>
  /// Makes and frees native clients. The library outlives the managed code when Unity reloads its scripts, so
  /// the clients that are left are freed as the domain unloads. A finalizer is not used for that, since it could
  /// also free a client whose memory is still being read.
  /// </summary>
  internal static class Handles {
    private static readonly HashSet<uint> Live = new HashSet<uint>();

    static Handles() => AppDomain.CurrentDomain.DomainUnload += (_, _) => DestroyAll();

    public static unsafe uint Create() {
      uint handle;
      Native.tactus_create(&handle).Check();
      lock (Live) Live.Add(handle);
      return handle;
    }

    /// <summary>It fails if another thread is in a call on the client.</summary>
    public static void Destroy(uint handle) {
      Native.tactus_destroy(handle).Check();
      lock (Live) Live.Remove(handle);
    }

    private static void DestroyAll() {
      lock (Live) {
        foreach (uint handle in Live) _ = Native.tactus_destroy(handle);
        Live.Clear();
      }
    }
  }
}
