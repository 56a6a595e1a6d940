#nullable enable
using System;
using System.Collections.Generic;
using UnityEngine;

namespace Tactus.Unity {
  /// <summary>
  /// Drives a client, and shows each entity as an instance of its prototype's prefab. The instances are its
  /// children, so its own transform places and scales the world. It runs before other scripts' Update.
  /// </summary>
  [DefaultExecutionOrder(-100)]
  public sealed class TactusRunner : MonoBehaviour {
#pragma warning disable CA1051 // Unity's inspector shows fields.
    [Serializable]
    public struct Binding {
      public string Prototype;
      public GameObject Prefab;
    }

    [Tooltip("The server's web port. Leave it empty to start a client from a script, with Run.")]
    public string Url = "http://127.0.0.1:7421";
    public string World = "";
    public ClientMode Mode;
    [Tooltip("The seat to take. -1 is a spectator, or the seat of a player's token.")]
    public long Player = -1;
    public GroundPlane Plane;
    [Tooltip("An entity whose prototype is not listed gets no object.")]
    public List<Binding> Prefabs = new List<Binding>();
#pragma warning restore CA1051

    private readonly Dictionary<Entity, GameObject> objects = new();
    private (Group Placed, Group? Turned)? groups;
    // It connects in the first Update after being enabled, so that other scripts can set it up before.
    private bool shouldConnect;

    /// <summary>Before it connects to <see cref="Url"/>. Give a token here, where no scene file stores it.</summary>
    public event Action<ClientOptions>? Configuring;
    /// <summary>After each update in which the world shows. Read events and send input here.</summary>
    public event Action<Client>? Updated;
    /// <summary>An entity has got an object, which is in its place.</summary>
    public event Action<Entity, GameObject>? Spawned;
    /// <summary>An entity's object is about to be destroyed.</summary>
    public event Action<Entity, GameObject>? Despawned;
    /// <summary>The server confirmed a predicted entity, whose object goes on under the second id.</summary>
    public event Action<Entity, Entity>? Renamed;
    /// <summary>The client could not start, or has ended. With no subscriber the reason is logged.</summary>
    public event Action<TactusException>? Ended;

    /// <summary>Null while none runs.</summary>
    public Client? Client { get; private set; }
    public IReadOnlyDictionary<Entity, GameObject> Objects => objects;

    /// <summary>Takes over a client that has been started, in place of any other, and later disposes of it.</summary>
    public void Run(Client client) {
      if (client == null) throw new ArgumentNullException(nameof(client));
      if (client == Client) return;
      Stop();
      Client = client;
    }

    /// <summary>Gives the seat up, frees the client and destroys the objects.</summary>
    public void Stop() {
      using Client? client = Client;
      (Client, groups, shouldConnect) = (null, null, false);
      try {
        if (client?.Status.State is not (null or ClientState.New or ClientState.Ended)) client.Leave();
      } catch (TactusException) {
        // The server did not confirm it, and frees the seat by itself later.
      }
      foreach (Entity entity in new List<Entity>(objects.Keys)) Despawn(entity);
    }

    private void OnEnable() => shouldConnect = Client == null;

    // Unity also calls this before it reloads scripts, and when play mode ends.
    private void OnDisable() => Stop();

    private void Update() {
      try {
        if (shouldConnect) Connect();
        Client?.Update();
      } catch (TactusException reason) {
        Stop();
        if (Ended == null) Debug.LogException(reason, this);
        Ended?.Invoke(reason);
        return;
      }
      // What awaits a command, and any subscriber, can stop the client.
      if (Client is not { HasWorld: true } client) return;
      Show(client);
      if (Client == client) Updated?.Invoke(client);
    }

    private void Connect() {
      shouldConnect = false;
      if (string.IsNullOrEmpty(Url)) return;
      var options = new ClientOptions { World = World, Mode = Mode, Player = Player };
      Configuring?.Invoke(options);
      Client = new Client(options);
      Client.Connect(Url);
    }

    private void Show(Client client) {
      World world = client.World;
      if (groups == null) {
        // A client that was handed over has had its first appearances already.
        groups = (world.Select("tactus.Position"), SelectTurned(world));
        foreach (Entity entity in world.ReadEntities(world.Select()).ToArray()) Spawn(client, entity);
      } else {
        foreach (Appearance appearance in client.Appearances) Follow(client, appearance);
      }
      if (Client == client) Place(world, groups!.Value.Placed, groups.Value.Turned);
    }

    // A game need not have the built-in Facing.
    private static Group? SelectTurned(World world) =>
        world.Schema.Find("tactus.Facing") == null ? null : world.Select("tactus.Facing");

    private void Follow(Client client, in Appearance appearance) {
      if (Client != client) return;
      if (appearance.Entered) {
        Spawn(client, appearance.Entity);
      } else if (appearance.Reason != AppearanceReason.RenamedTo) {
        Despawn(appearance.Entity);
      } else if (objects.Remove(appearance.Entity, out GameObject? instance)) {
        Despawn(appearance.Other);
        objects[appearance.Other] = instance;
        Raise(Renamed, appearance.Entity, appearance.Other);
      }
    }

    private void Spawn(Client client, Entity entity) {
      if (Client != client || objects.ContainsKey(entity) || !client.World.TryFind(entity, out EntityInfo info)) return;
      foreach (Binding binding in Prefabs) {
        if (binding.Prototype != info.Table.Prototype || binding.Prefab == null) continue;
        GameObject instance = objects[entity] = Instantiate(binding.Prefab, transform);
        PlaceNew(client.World, entity, instance.transform);
        Raise(Spawned, entity, instance);
        return;
      }
    }

    private void Despawn(Entity entity) {
      // The program may have destroyed it already.
      if (!objects.Remove(entity, out GameObject? instance) || instance == null) return;
      Raise(Despawned, entity, instance);
      Destroy(instance);
    }

    private void PlaceNew(World world, Entity entity, Transform target) {
      if (!world.TryGetNumber(entity, "tactus.Position.value.x", out double x)) return;
      target.localPosition = Plane.ToUnity((float)x, (float)world.GetNumber(entity, "tactus.Position.value.y"),
          (float)world.GetNumber(entity, "tactus.Position.value.z"));
    }

    private void Place(World world, Group placed, Group? turned) {
      ReadOnlySpan<Entity> entities = world.ReadEntities(placed);
      ReadOnlySpan<float> xyz = world.ReadFloats(placed, "tactus.Position.value");
      for (int i = 0; i < entities.Length; i++) {
        if (TransformOf(entities[i]) is { } target) {
          target.localPosition = Plane.ToUnity(xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]);
        }
      }
      if (turned == null) return;
      entities = world.ReadEntities(turned.Value);
      ReadOnlySpan<float> degrees = world.ReadFloats(turned.Value, "tactus.Facing.value");
      for (int i = 0; i < entities.Length; i++) {
        if (TransformOf(entities[i]) is { } target) target.localRotation = Plane.ToRotation(degrees[i]);
      }
    }

    private Transform? TransformOf(Entity entity) =>
        objects.TryGetValue(entity, out GameObject? instance) && instance != null ? instance.transform : null;

    // A subscriber's exception must not lose the rest of a frame's appearances, which do not come again.
    private void Raise<T>(Action<Entity, T>? subscribers, Entity entity, T value) {
      try {
        subscribers?.Invoke(entity, value);
      } catch (Exception exception) {
        Debug.LogException(exception, this);
      }
    }
  }
}
