// The examples of docs/csharp.md, which must be here line for line.
using System;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using Tactus;
using Tactus.Games.Arena;
using Tactus.Unity;
using UnityEngine;

#pragma warning disable CS0649 // Unity sets a serialized field.
public sealed class Gunner : MonoBehaviour {
  [SerializeField] private TactusRunner runner = null!;

  private void OnEnable() => runner.Updated += OnUpdated;
  private void OnDisable() => runner.Updated -= OnUpdated;

  private void OnUpdated(Client client) {
    Vec3 heading = runner.Plane.FromUnity(new Vector3(0, 0, 1));
    client.SendInput(new Controls { Move = new Vec2(heading.X, heading.Y), Fire = true });
  }
}

namespace Tactus.Tests {
  internal static class Examples {
    [Test]
    public static void TheManualsCodeIsHere() {
      static string Squeeze(string code) => Regex.Replace(code, @"(?m)^using [\w.]+;$|\s+", "");
      string here = Squeeze(File.ReadAllText("tests/csharp/cases/Examples.cs"));
      MatchCollection blocks = Regex.Matches(File.ReadAllText("docs/csharp.md"), "```csharp\n([^`]*)```");
      Expect.True(blocks.Count > 0);
      foreach (Match block in blocks) Expect.True(here.Contains(Squeeze(block.Groups[1].Value)), block.Value);
    }

    [Test]
    public static void TheFirstProgramPlays() {
      Server.Shared.Call($"world create arena {Server.Arena}");
      using var quit = new CancellationTokenSource(Server.Patience);
      string printed = Capture(() => FirstProgram(Server.Shared.Url, quit.Token).Wait("it"), quit.Cancel);
      Expect.True(Regex.IsMatch(printed, @"\d+ took \d+"), printed);
      Server.Shared.Call("world delete arena");
    }

    [Test]
    public static void TheWorldIsReadAndACommandAwaited() {
      string path = Server.NewPath();
      File.WriteAllBytes(path, Server.SaveOf(Server.Arena));
      using Client client = WithNoServer(path);
      Expect.Equal(client.World.Tick, 31);
      Expect.Equal(Regex.Matches(Capture(() => Read(client)), @"has \d+ at").Count, 8);
      string printed = Capture(() => {
        Task marking = Mark(client, new Entity(12345));
        client.Step();
        marking.Wait("the outcome");
      });
      Expect.True(printed.StartsWith("NotFound: ", StringComparison.Ordinal), printed);
    }

    [Test]
    public static void TheUnityScriptPlays() {
      TactusRunner runner = UnityTests.NewRunner();
      var gunner = new Gunner();
      typeof(Gunner).GetFields(System.Reflection.BindingFlags.Instance | System.Reflection.BindingFlags.NonPublic)
          .Single(field => field.Name == "runner").SetValue(gunner, runner);
      UnityTests.Message(gunner, "OnEnable")();
      Client client = Server.Offline(Server.Arena, new ClientOptions { Player = 1 });
      runner.Run(client);
      UnityTests.RunUntil("its input", runner, () =>
          client.World.TryGet(OfflineTests.FighterOf(client.World, 1), out Intent intent) &&
          intent.Controls == new Controls { Move = new Vec2(0, 1), Fire = true });
      runner.Stop();
    }

    private static async Task FirstProgram(string url, CancellationToken quit) {
      using var client = new Client(new ClientOptions { World = "arena", Player = 1 });
      await client.ConnectAsync(url, quit);

      while (!quit.IsCancellationRequested) {
        client.SendInput(new Controls { Move = new Vec2(1, 0), Fire = true });
        client.Update();
        foreach (GameEvent told in client.Events) {
          if (told.IsNew && told.TryAs(out Hit hit)) Console.WriteLine($"{hit.Victim} took {hit.Damage}");
        }
        Thread.Sleep(16);
      }
      client.Leave();
    }

    private static void Read(Client client) {
      World world = client.World;
      Group fighters = world.Select<Position, Health>(); // Once. It follows the world.

      ReadOnlySpan<Entity> entities = world.ReadEntities(fighters);
      ReadOnlySpan<Health> healths = world.Read<Health>(fighters);
      ReadOnlySpan<float> xyz = world.ReadFloats(fighters, "Position.value");
      for (int i = 0; i < entities.Length; i++) {
        Console.WriteLine($"{entities[i]} has {healths[i].Current} at {xyz[3 * i]}, {xyz[3 * i + 1]}");
        if (world.TryGet(entities[i], out Score score)) Console.WriteLine($"  and {score.Kills} kills");
      }
    }

    private static async Task Mark(Client client, Entity target) {
      Outcome outcome = await client.SendCommandAsync(new SetMarker { Target = target });
      if (!outcome.Accepted) Console.WriteLine($"{outcome.Code}: {outcome.Message}");
    }

    private static Client WithNoServer(string path) {
      var client = new Client(new ClientOptions { Player = 0 });
      client.OpenSave(File.ReadAllBytes(path));
      client.AddPlayer(1);
      client.SendInput(new Controls { Fire = true }, player: 1);
      client.Step(30); // Or Update, which keeps real time.
      return client;
    }

    private static string Capture(Action action, Action? onLine = null) {
      TextWriter console = Console.Out;
      using var text = new Watched(onLine);
      Console.SetOut(text);
      try {
        action();
      } finally {
        Console.SetOut(console);
      }
      return text.ToString();
    }

    private sealed class Watched : StringWriter {
      private readonly Action? onLine;

      public Watched(Action? onLine) => this.onLine = onLine;

      public override void WriteLine(string? value) {
        base.WriteLine(value);
        onLine?.Invoke();
      }
    }
  }
}
