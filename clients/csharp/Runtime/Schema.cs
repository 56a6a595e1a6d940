#nullable enable
using System.Collections.Generic;

namespace Tactus {
  /// <summary>The records of one game, for tools that do not know them in advance.</summary>
  public sealed unsafe class Schema {
    private static Schema[]? games;

    internal Schema(Native.Schema* schema) {
      Fingerprint = schema->Fingerprint;
      Game = Utf8.Decode(schema->Game);
      Version = schema->Version;
      var records = new RecordInfo[schema->RecordCount];
      for (int i = 0; i < records.Length; i++) records[i] = new RecordInfo(schema->Records[i], (uint)i);
      Records = records;
      Input = schema->Input < 0 ? null : records[schema->Input];
    }

    /// <summary>The native library's own game, and then its guests.</summary>
    public static IReadOnlyList<Schema> Games => games ??= ReadGames();

    /// <summary>It is equal for two schemas that have the same records, with the same fields.</summary>
    public ulong Fingerprint { get; }
    public string Game { get; }
    public uint Version { get; }
    /// <summary>In order of name.</summary>
    public IReadOnlyList<RecordInfo> Records { get; }
    /// <summary>Null if the game takes no input.</summary>
    public RecordInfo? Input { get; }

    /// <summary>By its name or its full name. Null if there is none.</summary>
    public RecordInfo? Find(string name) => IndexOf(name) is var index and >= 0 ? Records[index] : null;

    internal int IndexOf(string name) {
      for (int i = 0; i < Records.Count; i++) {
        if (Records[i].Name == name || Records[i].FullName == name) return i;
      }
      return -1;
    }

    private static Schema[] ReadGames() {
      Native.Schema* schemas;
      uint count;
      Native.tactus_get_games(&schemas, &count).Check();
      var read = new Schema[count];
      for (int i = 0; i < read.Length; i++) read[i] = new Schema(schemas + i);
      return read;
    }
  }

  public enum RecordRole {
    Part = 0,
    Component = 1,
    Buffer = 2,
    Singleton = 3,
    Input = 4,
    Prototype = 5,
    Command = 6,
    Event = 7,
  }

  public sealed unsafe class RecordInfo {
    internal RecordInfo(in Native.Record record, uint index) {
      Index = index;
      Name = Utf8.Decode(record.Name);
      FullName = Utf8.Decode(record.FullName);
      Type = new FieldType(record.Type);
      Defaults = new System.ReadOnlySpan<long>(record.Defaults, Type.LaneCount).ToArray();
      Role = record.Role;
      Enableable = record.Enableable != 0;
    }

    /// <summary>What scenes and paths call it.</summary>
    public string Name { get; }
    /// <summary>That of a built-in is "tactus.Position" or the like.</summary>
    public string FullName { get; }
    public FieldType Type { get; }
    /// <summary>As lanes, which tactus.h explains.</summary>
    public IReadOnlyList<long> Defaults { get; }
    public RecordRole Role { get; }
    public bool Enableable { get; }

    internal uint Index { get; }

    public override string ToString() => Name;
  }

  public enum FieldKind {
    Bool = 0,
#pragma warning disable CA1720 // These do name types.
    Signed = 1,
    Unsigned = 2,
#pragma warning restore CA1720
    Enum = 3,
    Fixed = 4,
    Vec2 = 5,
    Vec3 = 6,
    Angle = 7,
    Duration = 8,
    Entity = 9,
    Prototype = 10,
    Text = 11,
    Optional = 12,
    List = 13,
    Record = 14,
  }

  public sealed unsafe class FieldType {
    internal FieldType(Native.Type* type) {
      Kind = type->Kind;
      LaneCount = (int)type->LaneCount;
      Size = (int)type->Size;
      Name = Utf8.Decode(type->Name);
      Element = type->Element == null ? null : new FieldType(type->Element);
      var fields = new RecordField[type->FieldCount];
      for (int i = 0; i < fields.Length; i++) fields[i] = new RecordField(type->Fields[i]);
      Fields = fields;
      var names = new string[type->EnumCount];
      for (int i = 0; i < names.Length; i++) names[i] = Utf8.Decode(type->EnumNames[i]);
      EnumNames = names;
    }

    public FieldKind Kind { get; }
    public int LaneCount { get; }
    /// <summary>An integer's bits, a text's bytes or a list's most items.</summary>
    public int Size { get; }
    /// <summary>A record's name, or the kind of prototype that a field refers to.</summary>
    public string Name { get; }
    /// <summary>What an optional or a list holds.</summary>
    public FieldType? Element { get; }
    public IReadOnlyList<RecordField> Fields { get; }
    /// <summary>By value.</summary>
    public IReadOnlyList<string> EnumNames { get; }
  }

  public sealed unsafe class RecordField {
    internal RecordField(in Native.Field field) =>
        (Name, Type, FirstLane) = (Utf8.Decode(field.Name), new FieldType(field.Type), (int)field.FirstLane);

    public string Name { get; }
    public FieldType Type { get; }
    public int FirstLane { get; }
  }
}
