#nullable enable
using System;
using System.Collections.Generic;
using System.Numerics;
using Tactus.Generated;
using static Tactus.Native;

namespace Tactus {
  /// <summary>
  /// A client's world as it should be drawn: blended between ticks, with corrections smoothed. A span that it
  /// gives is a copy, which is overwritten when the same thing is next read. Paths name fields as in
  /// "Health.current" or "Position.value.x", and their numbers are in world units, degrees and seconds.
  /// </summary>
  public sealed unsafe class World {
    private readonly Client client;
    // A Batch for each thing that has been read as a span, so that several can be held at once.
    private readonly Dictionary<(uint Group, System.Type Type, string Path), object> copies = new();
    private readonly Dictionary<uint, Table> tableOfGroup = new();
    private readonly Batch<Table> tables = new();
    private readonly Batch<DrawnMarker> markers = new();
    private readonly Dictionary<ProtoId, string> prototypeIds = new();
    private PrototypeInfo[] prototypes = Array.Empty<PrototypeInfo>();
    private Native.World state;
    private Schema? schema;
    private long stateUpdate = -1;
    private long prototypesVersion = -1;

    internal World(Client client) => this.client = client;

    /// <summary>The moment that is shown, in ticks, with its fraction.</summary>
    public double Tick => State.Tick;
    public long Frame => State.Frame;
    /// <summary>With <see cref="LastTick"/>, the ticks that a replay has.</summary>
    public long FirstTick => State.FirstTick;
    public long LastTick => State.LastTick;
    public int TickRate => State.TickRate;
    public int Dimensions => State.Dimensions;
    public bool Paused => State.Paused != 0;
    /// <summary>It rises when the prototypes may have changed.</summary>
    public uint ContentVersion => State.ContentVersion;

    public Schema Schema {
      get {
        TryRefresh().Check();
        return schema!;
      }
    }

    /// <summary>The tables that have entities now.</summary>
    public ArraySegment<Table> Tables {
      get {
        tables.Clear();
        for (int i = 0; i < State.TableCount; i++) tables.Add(TableAt(i));
        return tables.Items;
      }
    }

    public IReadOnlyList<PrototypeInfo> Prototypes {
      get {
        RefreshPrototypes();
        return prototypes;
      }
    }

    private ref readonly Native.World State {
      get {
        TryRefresh().Check();
        return ref state;
      }
    }

    /// <summary>The hash of the last state that has no guess in it, and its tick. A ghost client has none.</summary>
    public (ulong Hash, long Tick) GetHash() {
      ulong hash;
      long tick;
      tactus_get_hash(client.Handle, &hash, &tick).Check();
      return (hash, tick);
    }

    /// <summary>The game's entities that have all these components, such as "Position Health".</summary>
    public Group Select(string components = "") {
      uint group;
      fixed (byte* names = Utf8.Encode(components)) tactus_select(client.Handle, names, &group).Check();
      return new Group(this, group);
    }

    public Group Select<T>() where T : unmanaged, IEntityRecord => Select(NameOf<T>());

    public Group Select<T1, T2>() where T1 : unmanaged, IEntityRecord where T2 : unmanaged, IEntityRecord =>
        Select($"{NameOf<T1>()} {NameOf<T2>()}");

    public Group Select<T1, T2, T3>()
        where T1 : unmanaged, IEntityRecord where T2 : unmanaged, IEntityRecord where T3 : unmanaged, IEntityRecord =>
        Select($"{NameOf<T1>()} {NameOf<T2>()} {NameOf<T3>()}");

    /// <summary>How many entities a group has.</summary>
    public int Count(Group group) {
      uint count = 0;
      Code code = tactus_read_entities(client.Handle, NumberOf(group), null, 0, &count);
      if (count == 0) code.Check();
      return (int)count;
    }

    public ReadOnlySpan<Entity> ReadEntities(Group group) {
      Batch<Entity> copy = CopyOf<Entity>(NumberOf(group));
      uint count = 0;
      Code code;
      do {
        fixed (Entity* room = copy.Room) {
          code = tactus_read_entities(client.Handle, group.Id, room, (uint)copy.Room.Length, &count);
        }
      } while (Outgrew(copy, code, count));
      code.Check();
      return copy.Room.AsSpan(0, (int)count);
    }

    /// <summary>A component of each of a group's entities, or its defaults for one that lacks it.</summary>
    public ReadOnlySpan<T> Read<T>(Group group) where T : unmanaged, IComponent {
      Batch<T> copy = CopyOf<T>(NumberOf(group));
      int count = Count(group);
      copy.Reserve(count);
      uint lanes;
      fixed (T* room = copy.Room) {
        tactus_read_records(client.Handle, group.Id, IndexOf<T>(), (long*)room, LanesIn(copy), &lanes).Check();
        Lanes.Convert(room, count);
      }
      return copy.Room.AsSpan(0, count);
    }

    /// <summary>One number for each entity, or two or three for a vector such as "Position.value".</summary>
    public ReadOnlySpan<float> ReadFloats(Group group, string path) {
      Batch<float> copy = CopyOf<float>(NumberOf(group), path);
      Code code;
      uint count;
      do code = TryReadFloats(group, path, copy.Room, out count); while (Outgrew(copy, code, count));
      code.Check();
      return copy.Room.AsSpan(0, (int)count);
    }

    /// <summary>The same, into the program's own memory, which must have room. It gives the count of numbers.</summary>
    public int ReadFloats(Group group, string path, Span<float> numbers) {
      TryReadFloats(group, path, numbers, out uint count).Check();
      return (int)count;
    }

    /// <summary>The same as doubles, which hold ids and far positions exactly.</summary>
    public int ReadDoubles(Group group, string path, Span<double> numbers) {
      uint count;
      fixed (byte* name = Utf8.Encode(path)) {
        fixed (double* room = numbers) {
          tactus_read_doubles(client.Handle, NumberOf(group), name, room, (uint)numbers.Length, &count).Check();
        }
      }
      return (int)count;
    }

    /// <summary>False if the world does not show the entity.</summary>
    public bool TryFind(Entity entity, out EntityInfo info) {
      Native.EntityInfo found;
      bool shown = tactus_find_entity(client.Handle, entity, &found).Found() && found.Table >= 0;
      info = shown ? new EntityInfo(TableAt(found.Table), (int)found.Row, Optional.Of(found.Owner)) : default;
      return shown;
    }

    /// <summary>False if the world does not show the entity, or it lacks the component.</summary>
    public bool TryGet<T>(Entity entity, out T component) where T : unmanaged, IComponent =>
        ReadRecord(entity, out component).Found();

    public T Get<T>(Entity entity) where T : unmanaged, IComponent {
      ReadRecord(entity, out T component).Check();
      return component;
    }

    public bool Has<T>(Entity entity) where T : unmanaged, IEntityRecord => Probe<T>(entity, out _);

    /// <summary>The entity has the component, and it is not switched off.</summary>
    public bool IsEnabled<T>(Entity entity) where T : unmanaged, IEntityRecord =>
        Probe<T>(entity, out bool enabled) && enabled;

    /// <summary>The items of an entity's buffer. It has none if it lacks the buffer.</summary>
    public ReadOnlySpan<T> GetItems<T>(Entity entity) where T : unmanaged, IBufferItem => ReadItems<T>(entity, null);

    /// <summary>It has its defaults if the client is not sent it.</summary>
    public T GetSingleton<T>() where T : unmanaged, ISingleton {
      ReadRecord(default, out T singleton).Check();
      return singleton;
    }

    /// <summary>One field. The default entity has the singletons.</summary>
    public double GetNumber(Entity entity, string path) {
      ReadNumber(entity, path, out double value).Check();
      return value;
    }

    /// <summary>False where <see cref="GetNumber"/> would throw <see cref="Code.NotFound"/>.</summary>
    public bool TryGetNumber(Entity entity, string path, out double value) =>
        ReadNumber(entity, path, out value).Found();

    /// <summary>A text, an enum's name or a prototype's id.</summary>
    public string GetText(Entity entity, string path) {
      byte* text;
      fixed (byte* name = Utf8.Encode(path)) tactus_get_text(client.Handle, entity, name, &text).Check();
      return client.Texts.Get(text);
    }

    /// <summary>Null if the world has no such prototype.</summary>
    public string? IdOf(ProtoId prototype) {
      RefreshPrototypes();
      return prototypeIds.TryGetValue(prototype, out string? id) ? id : null;
    }

    /// <summary>The value of one of the game's own prototypes.</summary>
    public T GetPrototype<T>(string id) where T : unmanaged, IPrototype {
      ReadPrototype(id, out T value).Check();
      return value;
    }

    public T GetPrototype<T>(ProtoId prototype) where T : unmanaged, IPrototype => GetPrototype<T>(
        IdOf(prototype) ?? throw new TactusException(Code.NotFound, $"no prototype has the hash {prototype}"));

    /// <summary>What an entity prototype gives for a component.</summary>
    public bool TryGetFromPrototype<T>(string id, out T component) where T : unmanaged, IComponent =>
        ReadPrototype(id, out component).Found();

    /// <summary>What an entity prototype gives for a buffer.</summary>
    public ReadOnlySpan<T> GetItemsFromPrototype<T>(string id) where T : unmanaged, IBufferItem =>
        ReadItems<T>(default, id ?? throw new ArgumentNullException(nameof(id)));

    /// <summary>The markers that show at all, each at its target, in order of player and then kind.</summary>
    public ArraySegment<DrawnMarker> FindMarkers() => FindMarkers(null);

    /// <summary>The same, each above the icons and markers before it. `up` is up on the screen.</summary>
    public ArraySegment<DrawnMarker> FindMarkers(Vector3 cameraPosition, Vector3 up) {
      Camera camera;
      *(Vector3*)camera.Position = cameraPosition;
      *(Vector3*)camera.Up = up;
      return FindMarkers(&camera);
    }

    internal uint IndexOf<T>() where T : unmanaged, ILanes => LayoutOf<T>.Value.IndexIn(Schema);

    internal Code TryRefresh() {
      uint handle = client.Handle;
      if (stateUpdate == client.UpdateCount) return Code.Ok;
      Native.World fresh;
      Code code = tactus_get_world(handle, &fresh);
      if (code != Code.Ok) return code;
      if (fresh.Schema != state.Schema || fresh.Schema->Fingerprint != schema?.Fingerprint) {
        schema = new Schema(fresh.Schema);
        tableOfGroup.Clear();
        prototypesVersion = -1;
      }
      (state, stateUpdate) = (fresh, client.UpdateCount);
      return Code.Ok;
    }

    private string NameOf<T>() where T : unmanaged, ILanes => Schema.Records[(int)IndexOf<T>()].Name;

    private uint NumberOf(Group group) => group.World == this
        ? group.Id
        : throw new ArgumentException("The group did not come from this world.", nameof(group));

    private Table TableAt(int index) {
      Native.Table* source = State.Tables + index;
      if (!tableOfGroup.TryGetValue(source->Group, out Table? table)) {
        tableOfGroup[source->Group] = table = new Table(this, *source);
      }
      return table;
    }

    private void RefreshPrototypes() {
      if (ContentVersion == prototypesVersion) return;
      prototypes = new PrototypeInfo[state.PrototypeCount];
      prototypeIds.Clear();
      for (int i = 0; i < prototypes.Length; i++) {
        Prototype source = state.Prototypes[i];
        prototypes[i] =
            new PrototypeInfo(Utf8.Decode(source.Id), source.Record < 0 ? null : Schema.Records[source.Record]);
        prototypeIds[new ProtoId(source.Hash)] = prototypes[i].Id;
      }
      prototypesVersion = state.ContentVersion;
    }

    private Batch<T> CopyOf<T>(uint group, string path = "") {
      var key = (group, typeof(T), path);
      if (!copies.TryGetValue(key, out object? copy)) copies[key] = copy = new Batch<T>();
      return (Batch<T>)copy;
    }

    // Makes room if a read failed for lack of it.
    private static bool Outgrew<T>(Batch<T> copy, Code code, uint count) {
      if (code != Code.OutOfRange || count <= copy.Room.Length) return false;
      copy.Reserve((int)count);
      return true;
    }

    private static uint LanesIn<T>(Batch<T> copy) where T : unmanaged => (uint)(copy.Room.Length * Lanes.Count<T>());

    private Code TryReadFloats(Group group, string path, Span<float> numbers, out uint count) {
      count = 0;
      fixed (byte* name = Utf8.Encode(path)) {
        fixed (float* room = numbers) {
          fixed (uint* total = &count) {
            return tactus_read_floats(client.Handle, NumberOf(group), name, room, (uint)numbers.Length, total);
          }
        }
      }
    }

    private Code ReadNumber(Entity entity, string path, out double value) {
      double number = 0;
      Code code;
      fixed (byte* name = Utf8.Encode(path)) code = tactus_get_number(client.Handle, entity, name, &number);
      value = number;
      return code;
    }

    private Code ReadRecord<T>(Entity entity, out T value) where T : unmanaged, ILanes =>
        ReadOne(entity, null, out value);

    private Code ReadPrototype<T>(string id, out T value) where T : unmanaged, ILanes =>
        ReadOne(default, id ?? throw new ArgumentNullException(nameof(id)), out value);

    private Code ReadOne<T>(Entity entity, string? prototype, out T value) where T : unmanaged, ILanes {
      T read = default;
      uint count;
      Code code = ReadLanes(entity, prototype, &read, (uint)Lanes.Count<T>(), &count);
      if (code == Code.Ok) Lanes.Convert(&read, 1);
      value = read;
      return code;
    }

    private ReadOnlySpan<T> ReadItems<T>(Entity entity, string? prototype) where T : unmanaged, ILanes {
      // No buffer can be read as a column, so this key is no group's.
      Batch<T> copy = CopyOf<T>(0);
      uint lanes = 0;
      uint count;
      Code code;
      do {
        fixed (T* room = copy.Room) code = ReadLanes(entity, prototype, room, LanesIn(copy), &lanes);
        count = lanes / (uint)Math.Max(Lanes.Count<T>(), 1);
      } while (Outgrew(copy, code, count));
      if (!code.Found()) return default;
      fixed (T* room = copy.Room) Lanes.Convert(room, (int)count);
      return copy.Room.AsSpan(0, (int)count);
    }

    // Of the prototype if there is one, and otherwise of the entity.
    private Code ReadLanes<T>(Entity entity, string? prototype, T* room, uint capacity, uint* count)
        where T : unmanaged, ILanes {
      uint record = IndexOf<T>();
      if (prototype == null) {
        return tactus_get_record(client.Handle, entity, record, (long*)room, capacity, count, null);
      }
      fixed (byte* id = Utf8.Encode(prototype)) {
        return tactus_get_prototype_record(client.Handle, id, record, (long*)room, capacity, count);
      }
    }

    private bool Probe<T>(Entity entity, out bool enabled) where T : unmanaged, ILanes {
      Batch<long> copy = CopyOf<long>(0);
      uint count = 0;
      int on = 0;
      Code code;
      do {
        fixed (long* room = copy.Room) {
          code = tactus_get_record(client.Handle, entity, IndexOf<T>(), room, LanesIn(copy), &count, &on);
        }
      } while (Outgrew(copy, code, count));
      enabled = on != 0;
      return code.Found();
    }

    private ArraySegment<DrawnMarker> FindMarkers(Camera* camera) {
      Marker* found;
      uint count;
      tactus_find_markers(client.Handle, camera, &found, &count).Check();
      markers.Clear();
      for (uint i = 0; i < count; i++) markers.Add(new DrawnMarker(found + i, client.Texts));
      return markers.Items;
    }
  }
}
