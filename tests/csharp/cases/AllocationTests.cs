using System;
using System.Numerics;
using System.Threading;
using Tactus.Games.Arena;

namespace Tactus.Tests {
  internal static class AllocationTests {
    [Test]
    public static void AnOfflineFrameAllocatesNothing() {
      double now = 0;
      using Client client = Server.Offline(Server.Arena, new ClientOptions { Player = 1, Clock = () => now += 33 });
      ExpectNoAllocation(client, sleepMs: 0);
    }

    [Test]
    public static void AGhostFrameAllocatesNothing() => ExpectNoAllocationOnline(ClientMode.Ghost);

    [Test]
    public static void ARollbackFrameAllocatesNothing() => ExpectNoAllocationOnline(ClientMode.Rollback);

    [Test]
    public static void TextAndListsAllocateNothing() {
      static int Use() {
        var chest = new Games.Zoo.Chest { Motto = "día", Twice = stackalloc long?[] { 4 } };
        int sum = chest.Motto.CopyTo(stackalloc char[Games.Zoo.Text8.MaxBytes]) + chest.Prize.Count;
        foreach (long? item in chest.Twice) sum += (int)item!.Value;
        return sum;
      }
      Use();
      long before = GC.GetAllocatedBytesForCurrentThread();
      int result = Use();
      Expect.Equal((GC.GetAllocatedBytesForCurrentThread() - before, result), (0L, 12));
    }

    private static void ExpectNoAllocationOnline(ClientMode mode) {
      string world = Server.Shared.CreateWorld(Server.Arena);
      using Client client = Server.Shared.Join(new ClientOptions { World = world, Player = 1, Mode = mode });
      ExpectNoAllocation(client, sleepMs: 5);
      Server.Shared.Call($"world delete {world}");
    }

    // A name or a table allocates when it is first seen, and the bots decide when that is. So this waits for a run
    // of frames that has each kind of work and no allocation. One that comes with any of that work fails it.
    private static void ExpectNoAllocation(Client client, int sleepMs) {
      var game = new Game(client);
      Server.Until("frames with no allocation", () => {
        (game.Hits, game.Appearances, game.Outcomes, game.Markers) = (0, 0, 0, 0);
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int frame = 0; frame < 200; frame++) {
          game.RunFrame(frame);
          Thread.Sleep(sleepMs);
        }
        return GC.GetAllocatedBytesForCurrentThread() == before && game.Hits > 0 && game.Appearances > 0 &&
            game.Outcomes > 0 && game.Markers > 0;
      });
      // The counter does work here.
      long start = GC.GetAllocatedBytesForCurrentThread();
      GC.KeepAlive(new Controls().ToString());
      Expect.True(GC.GetAllocatedBytesForCurrentThread() > start && game.Sum != 0);
    }

    private sealed class Game {
      public int Hits, Appearances, Outcomes, Markers;
      public double Sum;

      private readonly Client client;
      private readonly Group fighters;
      private readonly float[] numbers = new float[64];

      public Game(Client client) => (this.client, fighters) = (client, client.World.Select<Health, Position>());

      public void RunFrame(int frame) {
        World world = client.World;
        client.SendInput(new Controls { Move = new Vec2(0.5, -0.5), Aim = Angle.FromDegrees(frame), Fire = true });
        if (frame % 50 == 0) client.SendCommand(new SetMarker { Target = world.ReadEntities(fighters)[0] });
        client.Update();
        foreach (GameEvent told in client.Events) {
          if (!told.TryAs(out Hit hit)) continue;
          Sum += hit.Damage + told.GetNumber("damage") + told.Type.Length + (hit.Attacker?.Id ?? 0);
          Hits++;
        }
        foreach (Appearance appearance in client.Appearances) {
          if (world.TryFind(appearance.Entity, out EntityInfo info)) Sum += info.Table.Prototype.Length;
          Appearances++;
        }
        foreach (Outcome outcome in client.Outcomes) Outcomes += outcome.Accepted ? 1 : 0;
        foreach (DrawnMarker marker in world.FindMarkers(Vector3.UnitZ, Vector3.UnitY)) Markers += marker.Image.Length;
        foreach (Table table in world.Tables) Sum += world.Count(table.Group);
        foreach (Health health in world.Read<Health>(fighters)) Sum += health.Current;
        foreach (Entity entity in world.ReadEntities(fighters)) {
          if (world.TryGet(entity, out Intent intent) && !world.Has<Dead>(entity)) Sum += intent.Controls.Aim.Degrees;
          Sum += world.GetNumber(entity, "Health.max") + world.GetText(entity, "Ghost.mode").Length;
        }
        Sum += world.ReadFloats(fighters, "Position.value")[0] + world.ReadFloats(fighters, "Health.current", numbers);
        Sum += world.GetPrototype<Weapon>(new ProtoId("Pistol")).Damage + world.GetSingleton<MatchRules>().KillsToWin;
        Sum += world.Tick + client.Stats.RoundTripMs + client.Status.TickRate;
      }
    }
  }
}
