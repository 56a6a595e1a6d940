#nullable enable
using System.Runtime.InteropServices;

namespace Tactus {
  public enum ClientState {
    New = 0,
    Connecting = 1,
    /// <summary>The first state has come, or a file is open.</summary>
    Connected = 2,
    Reconnecting = 3,
    Ended = 4,
  }

  public readonly struct ClientStatus {
    internal unsafe ClientStatus(in Native.Status status, TextCache texts) {
      State = status.State;
      Player = Optional.Of(status.Player);
      Epoch = status.Epoch;
      TickRate = status.TickRate;
      WantsToken = status.WantsToken != 0;
      Code = status.Code;
      Message = texts.Get(status.Message);
      ResumeToken = texts.Get(status.ResumeToken);
    }

    public ClientState State { get; }
    /// <summary>Null if it has no seat.</summary>
    public long? Player { get; }
    /// <summary>It rises when the world's history is rewritten, as by a restore.</summary>
    public long Epoch { get; }
    public int TickRate { get; }
    /// <summary>The server refused the token, and the client waits for <see cref="Client.SetToken"/>.</summary>
    public bool WantsToken { get; }
    /// <summary>With <see cref="Message"/>, why it is reconnecting or has ended.</summary>
    public Code Code { get; }
    public string Message { get; }
    /// <summary>Keep it as a secret, to take the seat back after the program restarts.</summary>
    public string ResumeToken { get; }
  }

  /// <summary>Counts since the client started. The library writes straight into it.</summary>
  [StructLayout(LayoutKind.Sequential)]
  public readonly struct Stats {
    public double RoundTripMs { get; }
    public double JitterMs { get; }
    public double InterpolationDelayMs { get; }
    /// <summary>Of the stream's messages, without its framing, and of whole datagrams.</summary>
    public long BytesReceived { get; }
    public long BytesSent { get; }
    public long Reconnects { get; }
    /// <summary>The newest tick that the server has sent.</summary>
    public long ServerTick { get; }
    /// <summary>The tick that an input which is sent now is for.</summary>
    public long InputTick { get; }
    public long MissedEvents { get; }
    public long ResimulatedTicks { get; }

    // Of a ghost client.
    public long Snapshots { get; }
    public long AppliedInputTick { get; }
    public long Corrections { get; }

    // Of the other modes.
    public long ConfirmedTick { get; }
    public long InputDelay { get; }
    public long Rollbacks { get; }
    public long Stalls { get; }
    public long SubstitutedInputs { get; }
    public long HashChecks { get; }
    public long Desyncs { get; }

    // Of the library's own socket.
    /// <summary>The share of its last few hundred datagrams that were lost, from 0 to 1.</summary>
    public double DatagramLoss { get; }
    /// <summary>How often datagrams stopped getting through, so that play went back to the stream.</summary>
    public long Fallbacks { get; }
    /// <summary>Its messages go by datagram at present, and not on the stream.</summary>
    public bool UsesDatagrams => usesDatagrams != 0;
    private readonly int usesDatagrams;
  }

  internal static class Optional {
    /// <summary>The library says "none" with -1.</summary>
    public static long? Of(long number) => number < 0 ? null : number;
  }
}
