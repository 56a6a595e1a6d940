using System;
using System.IO;
using System.Linq;
using System.Numerics;
using Tactus.Games.Arena;

namespace Tactus.Tests {
  internal static class OfflineTests {
    public static Entity FighterOf(World world, long player) {
      Group fighters = world.Select<Avatar>();
      int row = Array.FindIndex(world.Read<Avatar>(fighters).ToArray(), avatar => avatar.Player == player);
      return row < 0 ? default : world.ReadEntities(fighters)[row];
    }

    [Test]
    public static void ASaveRunsToTheCommandsHashAndSavesAgain() {
      using Client client = Server.Offline(Server.Arena);
      client.Step(99);
      (ulong hash, long tick) = client.World.GetHash();
      Expect.Equal((tick, client.World.TickRate, client.World.Dimensions), (100L, 30, 2));
      Expect.True(Server.Run($"run {Server.Arena} --ticks 100").Contains($"{hash:x16}"));
      using var copy = new Client();
      copy.OpenSave(client.Save());
      Expect.Equal(copy.World.GetHash(), (hash, tick));
    }

    [Test]
    public static void LocalPlayersJoinMoveAndLeave() {
      double now = 0;
      using Client client = Server.Offline(Server.Arena, new ClientOptions { Clock = () => now });
      client.AddPlayer(1);
      client.AddPlayer(2);
      client.Step();
      Entity one = FighterOf(client.World, 1), two = FighterOf(client.World, 2);
      Expect.True(client.Appearances.Any(entry => entry.Entity == one && entry.Entered));
      client.SendInput(new Controls { Move = new Vec2(0, 1) }, player: 1);
      client.SetDraft("Controls.move.y", -0.5);
      client.SendDraftInput(player: 2);
      client.Step(2);
      Expect.Equal(client.World.Get<Intent>(one).Controls.Move, new Vec2(0, 1));
      Expect.Equal(client.World.Get<Intent>(two).Controls.Move, new Vec2(0, -0.5));

      client.SetSpeed(2);
      client.Update();
      double before = client.World.Tick;
      now += 25;
      client.Update();
      Expect.Near(client.World.Tick - before, 1.5);

      client.RemovePlayer(2);
      client.Step();
      Expect.True(client.Appearances.Any(entry => entry.Entity == two && entry.Reason == AppearanceReason.Destroyed));
    }

    [Test]
    public static void AReplaySeeksBothWays() {
      string world = Server.Shared.CreateWorld(Server.Arena, "--paused"), path = Server.NewPath();
      Server.Shared.Call($"world step {world} 60");
      Server.Shared.Call($"world replay {world} {path}");
      using var client = new Client();
      client.OpenReplay(File.ReadAllBytes(path));
      Expect.Equal((client.World.FirstTick, client.World.LastTick), (0L, 60L));
      client.Step(20);
      var early = client.World.GetHash();
      client.Seek(60);
      Expect.True(Server.Shared.Call($"world get {world}").Contains($"{client.World.GetHash().Hash:x16}"));
      client.Seek(20);
      Expect.Equal(client.World.GetHash(), early);
      Expect.Throws<TactusException>(() => client.Seek(61));
    }

    [Test]
    public static void APastSnapshotShows() {
      string world = Server.Shared.CreateWorld(Server.Arena, "--paused");
      Server.Shared.Call($"world step {world} 5");
      using var web = new System.Net.WebClient { Proxy = null, Headers = { ["Content-Type"] = "application/json" } };
      string answer = web.UploadString($"{Server.Shared.Url}/tactus.v1.WorldService/GetPastSnapshot",
          $"{{\"name\": \"worlds/{world}\", \"tick\": 3}}");
      byte[] Field(string name) => Convert.FromBase64String(
          System.Text.RegularExpressions.Regex.Match(answer, $"\"{name}\": ?\"([^\"]*)").Groups[1].Value);
      using var client = new Client();
      client.OpenSnapshot(Field("schema"), Field("packed"));
      Expect.Equal((client.World.Tick, client.World.Count(client.World.Select<Health>())), (3.0, 6));
    }

    [Test]
    public static void MarkersAreSetStackedAndCleared() {
      using Client client = Server.Offline(Server.Arena, new ClientOptions { Player = 4 });
      client.Step();
      Entity target = client.World.ReadEntities(client.World.Select<SpawnPoint>())[0];
      ulong sequence = client.SetMarker(MarkerKind.Followed, target, skipAnimation: true);
      client.AddPlayer(5);
      client.SendCommand(new SetMarker { Target = target, Kind = MarkerKind.Selected, SkipAnimation = true },
          player: 5);
      client.Step();
      Expect.True(client.Outcomes.Any(outcome => outcome.Sequence == sequence && outcome.Accepted));
      DrawnMarker marker = client.World.FindMarkers()[0];
      Expect.Equal((marker.Player, marker.Target, marker.Kind, marker.Phase, marker.Progress),
          (4, target, MarkerKind.Followed, MarkerPhase.Shown, 1));
      Expect.Equal(marker.Position, client.World.Get<Position>(target).Value.ToVector3());
      Expect.True(marker.Size > 0 && marker.Image.Length > 0);
      Expect.True(client.World.FindMarkers(new Vector3(0, 0, 30), Vector3.UnitY)[1].Position.Y > marker.Position.Y);
      client.SetMarker(MarkerKind.Followed, null, skipAnimation: true);
      client.Step();
      Expect.Equal(client.World.FindMarkers().Single().Player, 5);
    }

    [Test]
    public static void MisuseGivesAnErrorThatNamesIt() {
      Expect.Throws<TactusException>(() => new Client(new ClientOptions { ResumeToken = "short" }).Dispose(), "16");
      using Client client = new Client(), other = Server.Offline(Server.Arena);
      Expect.True(!client.HasWorld && client.Status.State == ClientState.New);
      Expect.Fails(Code.FailedPrecondition, "not connected", client.Update);
      Expect.Fails(Code.FailedPrecondition, "no world yet", () => client.SendInput(new Controls()));
      Expect.Throws<ArgumentNullException>(() => client.Connect(null!));
      Expect.Throws<TactusException>(() => client.OpenSave(new byte[] { 1, 2, 3 }));
      client.OpenSave(other.Save());
      Expect.Throws<TactusException>(() => client.World.Select("Helth"), "Health");
      Expect.Throws<ArgumentException>(() => client.World.Count(other.World.Select()), "this world");
      Expect.Throws<ArgumentException>(() => client.World.Count(default), "this world");
      Expect.Throws<ArgumentOutOfRangeException>(() => client.Step(-1));
      Expect.Equal(client.World.TickRate, 30);
      client.Dispose();
      Expect.Throws<ObjectDisposedException>(() => _ = client.World.Tick);
      Expect.Throws<ObjectDisposedException>(client.Update);
    }
  }
}
