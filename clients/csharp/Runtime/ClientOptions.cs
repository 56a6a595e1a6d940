#nullable enable
using System;
using System.Collections.Generic;
using static Tactus.Native;

namespace Tactus {
  public enum ClientMode {
    /// <summary>The server sends snapshots. The client predicts what it owns, and interpolates the rest.</summary>
    Ghost = 0,
    /// <summary>The client runs the whole world from confirmed inputs.</summary>
    Lockstep = 1,
    /// <summary>The client runs the whole world ahead of the server, and rewinds after a wrong guess.</summary>
    Rollback = 2,
    /// <summary>The rules run in the program: see <see cref="Client.Relay"/>.</summary>
    Relay = 3,
  }

  /// <summary>A client reads these when it is made. What is null keeps the library's default.</summary>
  public sealed class ClientOptions {
    public string? World { get; set; }
    public ClientMode Mode { get; set; }
    /// <summary>The seat to take. Without one it is a spectator, or has the seat of a player's token.</summary>
    public long? Player { get; set; }
    public long? Team { get; set; }
    public string? Token { get; set; }
    /// <summary>An earlier client's <see cref="ClientStatus.ResumeToken"/>, to take its seat back.</summary>
    public string? ResumeToken { get; set; }
    /// <summary>PEM text of those who may sign the server's certificate, in place of the system's list.</summary>
    public string? TlsAuthorities { get; set; }
    /// <summary>Lets a token go to another machine without TLS.</summary>
    public bool? AllowPlainTextToken { get; set; }
    /// <summary>Which of the library's games the world is of. By default each is tried in turn.</summary>
    public string? Game { get; set; }
    /// <summary>The URLs of the servers that the client may be sent on to, by their gRPC addresses.</summary>
    public IDictionary<string, string> Servers { get; } = new Dictionary<string, string>();

    /// <summary>How long it waits for the first state: 30 s.</summary>
    public TimeSpan? Timeout { get; set; }
    /// <summary>How long it tries to resume a broken stream: 5 minutes.</summary>
    public TimeSpan? Reconnect { get; set; }
    /// <summary>With false, play stays on the WebSocket even if the server offers UDP.</summary>
    public bool? Datagrams { get; set; }
    /// <summary>The budget of a snapshot. By default there is none.</summary>
    public int? MaxSnapshotBytes { get; set; }
    /// <summary>In ticks. The default, 0, is half a second's and at least 16.</summary>
    public int? MaxRollback { get; set; }
    /// <summary>The least input delay, in ticks: 0.</summary>
    public int? InputDelay { get; set; }
    /// <summary>The input delay rises with the latency, up to this: 50 ms. It can be at most 1 s.</summary>
    public TimeSpan? MaxInputDelay { get; set; }
    /// <summary>With false, a ghost client interpolates every ghost.</summary>
    public bool? Predict { get; set; }
    /// <summary>With false, a relay client gets ticks as they come.</summary>
    public bool? Paced { get; set; }
    /// <summary>With true, a ghost client's appearances include singletons and seats.</summary>
    public bool? HiddenAppearances { get; set; }
    /// <summary>100 ms.</summary>
    public TimeSpan? MaxExtrapolation { get; set; }
    /// <summary>1 s.</summary>
    public TimeSpan? MaxPrediction { get; set; }
    /// <summary>How long a correction takes to fade: 150 ms.</summary>
    public TimeSpan? Smoothing { get; set; }
    /// <summary>A larger correction is not smoothed: 4 units.</summary>
    public double? SnapDistance { get; set; }
    /// <summary>A ghost that moves faster is not interpolated: 100 units a second.</summary>
    public double? TeleportSpeed { get; set; }
    /// <summary>Nor is one that moves farther. By default there is no such distance.</summary>
    public double? TeleportDistance { get; set; }

    /// <summary>A steady clock in milliseconds, in place of the library's.</summary>
    public Func<double>? Clock { get; set; }

    internal unsafe void ApplyTo(uint client) {
      SetText(client, Option.World, World);
      SetText(client, Option.Token, Token);
      SetText(client, Option.ResumeToken, ResumeToken);
      SetText(client, Option.TlsAuthorities, TlsAuthorities);
      SetText(client, Option.Game, Game);
      Integer(Option.Mode, (long)Mode);
      Integer(Option.Player, Player);
      Integer(Option.Team, Team);
      Integer(Option.TimeoutMs, WholeMilliseconds(Timeout));
      Integer(Option.ReconnectMs, WholeMilliseconds(Reconnect));
      Integer(Option.MaxSnapshotBytes, MaxSnapshotBytes);
      Integer(Option.MaxRollback, MaxRollback);
      Integer(Option.InputDelay, InputDelay);
      Switch(Option.AllowPlainTextToken, AllowPlainTextToken);
      Switch(Option.Datagrams, Datagrams);
      Switch(Option.Predict, Predict);
      Switch(Option.Paced, Paced);
      Switch(Option.HiddenAppearances, HiddenAppearances);
      Number(Option.MaxInputDelayMs, MaxInputDelay?.TotalMilliseconds);
      Number(Option.MaxExtrapolationMs, MaxExtrapolation?.TotalMilliseconds);
      Number(Option.MaxPredictionMs, MaxPrediction?.TotalMilliseconds);
      Number(Option.SmoothingMs, Smoothing?.TotalMilliseconds);
      Number(Option.SnapDistance, SnapDistance);
      Number(Option.TeleportSpeed, TeleportSpeed);
      Number(Option.TeleportDistance, TeleportDistance);
      foreach (KeyValuePair<string, string> server in Servers) {
        fixed (byte* address = Utf8.Encode(server.Key), url = Utf8.EncodeSecond(server.Value)) {
          tactus_add_server(client, address, url).Check();
        }
      }

      void Integer(Option option, long? value) {
        if (value != null) tactus_set_option_integer(client, option, value.Value).Check();
      }
      void Switch(Option option, bool? value) {
        if (value != null) Integer(option, value.Value ? 1 : 0);
      }
      void Number(Option option, double? value) {
        if (value != null) tactus_set_option_number(client, option, value.Value).Check();
      }
    }

    internal static unsafe void SetText(uint client, Option option, string? value) {
      if (value == null) return;
      fixed (byte* text = Utf8.Encode(value)) tactus_set_option_text(client, option, text).Check();
    }

    private static long? WholeMilliseconds(TimeSpan? span) => span?.Ticks / TimeSpan.TicksPerMillisecond;
  }
}
