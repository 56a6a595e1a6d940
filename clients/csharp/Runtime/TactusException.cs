#nullable enable
using System;

namespace Tactus {
  /// <summary>The kind of a failure. The numbers are gRPC's.</summary>
  public enum Code {
    Ok = 0,
    Cancelled = 1,
    Unknown = 2,
    InvalidArgument = 3,
    DeadlineExceeded = 4,
    NotFound = 5,
    AlreadyExists = 6,
    PermissionDenied = 7,
    ResourceExhausted = 8,
    FailedPrecondition = 9,
    Aborted = 10,
    OutOfRange = 11,
    Unimplemented = 12,
    Internal = 13,
    Unavailable = 14,
    DataLoss = 15,
    Unauthenticated = 16,
  }

  /// <summary>The library or the server refused something. The message names the cause.</summary>
  public sealed class TactusException : Exception {
    public TactusException(Code code, string message) : base(message) => Code = code;

    public Code Code { get; }

    /// <summary>The failure of the call that this thread has just made.</summary>
    internal static unsafe TactusException Last(Code code) =>
        new TactusException(code, Utf8.Decode(Native.tactus_error_message()));
  }

  internal static class Codes {
    public static void Check(this Code code) {
      if (code != Code.Ok) throw TactusException.Last(code);
    }

    /// <summary>As Check, but what is missing is no failure, and costs no exception.</summary>
    public static bool Found(this Code code) {
      if (code == Code.NotFound) return false;
      code.Check();
      return true;
    }
  }
}
