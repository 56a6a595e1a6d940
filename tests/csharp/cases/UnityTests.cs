using System;
using System.Linq;
using System.Reflection;
using Tactus.Games.Arena;
using Tactus.Unity;
using UnityEngine;

namespace Tactus.Tests {
  /// <summary>The Unity component, on stand-ins for Unity and against the real library and server.</summary>
  internal static class UnityTests {
    /// <summary>One of the methods that Unity calls by name.</summary>
    public static Action Message(MonoBehaviour script, string name) => (Action)script.GetType()
        .GetMethod(name, BindingFlags.Instance | BindingFlags.NonPublic)!.CreateDelegate(typeof(Action), script);

    public static TactusRunner NewRunner(params string[] prototypes) {
      Debug.Logged.Clear();
      var runner = new TactusRunner { Url = "" };
      runner.Prefabs.AddRange(prototypes.Select(id =>
          new TactusRunner.Binding { Prototype = id, Prefab = new GameObject(id) }));
      Message(runner, "OnEnable")();
      return runner;
    }

    [Test]
    public static void AnObjectIsPlacedAndTurnedOnEitherPlane() {
      TactusRunner runner = NewRunner("Exhibit");
      Vector3 atSpawn = default;
      runner.Spawned += (_, instance) => atSpawn = instance.transform.localPosition;
      runner.Run(Server.Offline(Server.Zoo));
      Message(runner, "Update")();
      Transform shown = runner.Objects.Values.Single().transform;
      Expect.True(shown.parent == runner.transform);
      Expect.Equal((atSpawn, shown.localPosition), (new Vector3(1, 3, 2), new Vector3(1, 3, 2)));
      // It faces Tactus's y, which is Unity's z, as the prefab does.
      Expect.Equal(shown.localRotation.eulerAngles, new Vector3(0, 0, 0));

      runner.Plane = GroundPlane.XY;
      Message(runner, "Update")();
      Expect.Equal((shown.localPosition, shown.localRotation.eulerAngles),
          (new Vector3(1, 2, -3), new Vector3(0, 0, 90)));
      foreach (GroundPlane plane in new[] { GroundPlane.XZ, GroundPlane.XY }) {
        Expect.Equal(plane.FromUnity(plane.ToUnity(new Vec3(1, 2, 3))), new Vec3(1, 2, 3));
      }
      runner.Stop();
    }

    [Test]
    public static void ObjectsFollowAGhostWorldThroughRenames() => Follow(ClientMode.Ghost);

    [Test]
    public static void ObjectsFollowARollbackWorld() => Follow(ClientMode.Rollback);

    [Test]
    public static void ASubscribersFaultOrADestroyedObjectLosesNothing() {
      TactusRunner runner = NewRunner("Grunt");
      runner.Spawned += (_, _) => throw new InvalidOperationException("a script's fault");
      runner.Run(Server.Offline(Server.Zoo));
      Message(runner, "Update")();
      Expect.Equal((runner.Objects.Count, Debug.Logged.Count), (300, 300));
      UnityEngine.Object.Destroy(runner.Objects.Values.First());
      Message(runner, "Update")();
      runner.Stop();
      Expect.Equal(runner.Objects.Count, 0);
    }

    [Test]
    public static void ASubscriberCanStopTheRunner() {
      TactusRunner runner = NewRunner("Grunt");
      runner.Spawned += (_, _) => runner.Stop();
      runner.Run(Server.Offline(Server.Zoo));
      Message(runner, "Update")();
      Expect.True(runner.Client == null && runner.Objects.Count == 0 && Debug.Logged.Count == 0);
    }

    [Test]
    public static void ItStopsThoughTheServerIsSilent() {
      var silent = new System.Net.Sockets.TcpListener(System.Net.IPAddress.Loopback, 0);
      silent.Start();
      TactusRunner runner = NewRunner();
      (runner.Url, runner.World) = ($"http://{silent.LocalEndpoint}", "any");
      RunUntil("the connection", runner, silent.Pending);
      Client client = runner.Client!;
      Message(runner, "OnDisable")();
      Expect.Throws<ObjectDisposedException>(client.Update);
      silent.Stop();
    }

    [Test]
    public static void AFailureIsLoggedOnceOrGivenToASubscriber() {
      TactusRunner runner = NewRunner();
      (runner.Url, runner.World) = (Server.Shared.Url, "nowhere");
      RunUntil("the log", runner, () => Debug.Logged.Count > 0);
      Message(runner, "Update")();
      Expect.True(Debug.Logged.Single().Message.Contains("nowhere") && runner.Client == null);

      Code code = Code.Ok;
      runner.Ended += reason => code = reason.Code;
      Message(runner, "OnEnable")();
      RunUntil("the end", runner, () => code == Code.NotFound);
      Expect.Equal(Debug.Logged.Count, 1);
    }

    [Test]
    public static void ASteadyFrameAllocatesNothing() {
      TactusRunner runner = NewRunner("Grunt", "Exhibit");
      runner.Run(Server.Offline(Server.Zoo));
      Action update = Message(runner, "Update");
      for (int i = 0; i < 3; i++) update();
      long before = GC.GetAllocatedBytesForCurrentThread();
      for (int i = 0; i < 20; i++) update();
      Expect.Equal((GC.GetAllocatedBytesForCurrentThread() - before, runner.Objects.Count), (0L, 301));
      runner.Stop();
    }

    // Unity reloads scripts by unloading their domain, and keeps native libraries loaded.
    [Test(OnlyMono = true)]
    public static void AClientThatOutlivesItsDomainIsFreed() {
      AppDomain domain = AppDomain.CreateDomain("scripts");
      var script = (Forgetful)domain.GetType()
          .GetMethod("CreateInstanceFromAndUnwrap", new[] { typeof(string), typeof(string) })!
          .Invoke(domain, new object[] { typeof(Forgetful).Assembly.Location, typeof(Forgetful).FullName! })!;
      uint handle = script.MakeClient();
      Expect.Equal(SetOption(handle, 101, 1), Code.Ok);
      AppDomain.Unload(domain);
      Expect.True(SetOption(handle, 101, 1) != Code.Ok);
      using Client next = Server.Offline(Server.Zoo);
      Expect.True(next.HasWorld);
    }

    public static void RunUntil(string what, TactusRunner runner, Func<bool> done) {
      Action update = Message(runner, "Update");
      Server.Until(what, () => {
        update();
        return done();
      });
    }

    [System.Runtime.InteropServices.DllImport("tactus", EntryPoint = "tactus_set_option_integer")]
    private static extern Code SetOption(uint client, int option, long value);

    private static void Follow(ClientMode mode) {
      TactusRunner runner = NewRunner("Player", "Bullet");
      (runner.Url, runner.World, runner.Mode) = (Server.Shared.Url, Server.Shared.CreateWorld(Server.Arena), mode);
      int spawned = 0, despawned = 0, renamed = 0;
      var firstIds = new System.Collections.Generic.Dictionary<GameObject, Entity>();
      runner.Configuring += options => options.Player = 7;
      runner.Spawned += (entity, instance) => (firstIds[instance], spawned) = (entity, spawned + 1);
      runner.Despawned += (_, _) => despawned++;
      runner.Renamed += (from, to) => renamed += firstIds[runner.Objects[to]] == from ? 1 : 0;
      runner.Updated += client => {
        client.SendInput(new Controls { Fire = true, Aim = Angle.FromDegrees(45) });
        World world = client.World;
        Entity[] bound = world.Tables.Where(table => table.Prototype is "Player" or "Bullet")
            .SelectMany(table => world.ReadEntities(table.Group).ToArray()).ToArray();
        Expect.Items(runner.Objects.Keys.Select(entity => entity.Id).OrderBy(id => id),
            bound.Select(entity => entity.Id).OrderBy(id => id));
        foreach (Entity entity in bound) {
          Expect.Equal(runner.Objects[entity].transform.localPosition,
              GroundPlane.XZ.ToUnity(world.Get<Position>(entity).Value));
        }
      };
      RunUntil("shots", runner, () => despawned >= 5 && (renamed > 0 || mode != ClientMode.Ghost));

      Client client = runner.Client!;
      Message(runner, "OnDisable")();
      Expect.True(spawned == despawned && firstIds.Keys.All(instance => instance.IsDestroyed) &&
          Debug.Logged.Count == 0);
      Expect.Throws<ObjectDisposedException>(client.Update);
      Server.Until("the leave", () => !Server.Shared.Call($"entity list {runner.World} --with Avatar")
          .Contains("Player"));
      Server.Shared.Call($"world delete {runner.World}");
    }

    private sealed class Forgetful : MarshalByRefObject {
      public uint MakeClient() =>
          (uint)typeof(Client).GetField("handle",
              BindingFlags.Instance | BindingFlags.NonPublic)!.GetValue(new Client())!;
    }
  }
}
