// usage: player URL WORLD PLAYER MODE SECONDS
//
// Walks round the arena and fires, and then prints one line of JSON.
using System;
using System.Diagnostics;
using System.Globalization;
using System.Threading;
using System.Threading.Tasks;
using Tactus;
using Tactus.Games.Arena;

internal static class Player {
  private static async Task<int> Main(string[] args) {
    if (args.Length != 5 || !long.TryParse(args[2], out long player) ||
        !Enum.TryParse(args[3], ignoreCase: true, out ClientMode mode) ||
        !double.TryParse(args[4], NumberStyles.Float, CultureInfo.InvariantCulture, out double seconds)) {
      Console.Error.WriteLine("usage: player URL WORLD PLAYER ghost|lockstep|rollback SECONDS");
      return 2;
    }
    try {
      using var client = new Client(new ClientOptions { World = args[1], Player = player, Mode = mode });
      await client.ConnectAsync(args[0]);
      bool moved = Play(client, player, seconds);
      Stats stats = client.Stats;
      Console.WriteLine(string.Format(CultureInfo.InvariantCulture,
          "{{\"tick\": {0}, \"hash_checks\": {1}, \"desyncs\": {2}, \"rollbacks\": {3}, " +
          "\"round_trip_ms\": {4:0.0}, \"moved\": {5}}}",
          (long)client.World.Tick, stats.HashChecks, stats.Desyncs, stats.Rollbacks, stats.RoundTripMs,
          moved ? "true" : "false"));
      client.Leave();
      return 0;
    } catch (TactusException failure) {
      Console.Error.WriteLine($"{failure.Code}: {failure.Message}");
      return 1;
    }
  }

  // True if its fighter got a unit away from where it was first seen.
  private static bool Play(Client client, long player, double seconds) {
    Group fighters = client.World.Select<Avatar, Position>();
    System.Numerics.Vector3? start = null;
    bool moved = false;
    for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < seconds; Thread.Sleep(16)) {
      // A new direction twice a second, which the other clients cannot foresee.
      long step = clock.ElapsedMilliseconds / 500;
      double heading = player + step * 0.8;
      client.SendInput(new Controls {
        Move = new Vec2(Math.Cos(heading), Math.Sin(heading)),
        Aim = Angle.FromRadians(heading),
        Fire = step % 2 == 0,
      });
      client.Update();
      foreach (string desync in client.Desyncs) Console.Error.WriteLine(desync);
      ReadOnlySpan<Avatar> avatars = client.World.Read<Avatar>(fighters);
      ReadOnlySpan<Position> positions = client.World.Read<Position>(fighters);
      for (int i = 0; i < avatars.Length; i++) {
        if (avatars[i].Player != player) continue;
        start ??= positions[i].Value.ToVector3();
        moved |= (positions[i].Value.ToVector3() - start.Value).Length() > 1;
      }
    }
    return moved;
  }
}
