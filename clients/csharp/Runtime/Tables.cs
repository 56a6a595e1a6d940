#nullable enable
using System.Collections.Generic;

namespace Tactus {
  /// <summary>
  /// Some of a world's entities, in an order that all their columns share until the next update. Keep it: it
  /// follows the world as entities come and go.
  /// </summary>
  public readonly struct Group {
    internal Group(World world, uint id) => (World, Id) = (world, id);

    internal World? World { get; }
    internal uint Id { get; }
  }

  public enum Domain {
    Game = 0,
    Marker = 1,
    /// <summary>Singletons and seats.</summary>
    Hidden = 2,
  }

  /// <summary>The entities that have one prototype and the same components. It lasts as long as its client.</summary>
  public sealed class Table {
    internal unsafe Table(World world, in Native.Table table) {
      Group = new Group(world, table.Group);
      Domain = table.Domain;
      Prototype = Utf8.Decode(table.Prototype);
      var records = new RecordInfo[table.RecordCount];
      for (int i = 0; i < records.Length; i++) records[i] = world.Schema.Records[(int)table.Records[i]];
      Records = records;
    }

    public Group Group { get; }
    public Domain Domain { get; }
    /// <summary>The prototype's id, or "" for none.</summary>
    public string Prototype { get; }
    public IReadOnlyList<RecordInfo> Records { get; }
  }

  /// <summary>Where an entity is, until the next update.</summary>
  public readonly struct EntityInfo {
    internal EntityInfo(Table table, int row, long? owner) => (Table, Row, Owner) = (table, row, owner);

    public Table Table { get; }
    /// <summary>Its place in the columns of the table's group.</summary>
    public int Row { get; }
    /// <summary>Its GhostOwner, or the player of a seat.</summary>
    public long? Owner { get; }
  }

  public readonly struct PrototypeInfo {
    internal PrototypeInfo(string id, RecordInfo? kind) => (Id, Kind) = (id, kind);

    public string Id { get; }
    /// <summary>One of the game's own kinds, or null for an entity's prototype.</summary>
    public RecordInfo? Kind { get; }
  }
}
