using System;
using System.Linq;
using Tactus.Games.Zoo;
using Tactus.Generated;

namespace Tactus.Tests {
  /// <summary>Generated structs, against what the engine's own code reads and writes.</summary>
  internal static class RecordTests {
    private static readonly Everything Exhibit = new Everything {
      I64 = -9000000000,
      U64 = ulong.MaxValue,
      Fixed = -1.5,
      Vec2 = new Vec2(1, 2),
      Vec3 = new Vec3(3, 4, 5.25),
      Span = TimeSpan.FromMilliseconds(250),
      Weapon = new ProtoId("Club"),
      Box = new Box { Min = new Vec3(-1, -2, -3), Max = new Vec3(1, 2, 3) },
      Loot = new Loot?[] { null, new Loot { Rare = true } },
      Angle = Angle.FromDegrees(-90),
      I32 = int.MinValue,
      U32 = uint.MaxValue,
      I16 = short.MinValue,
      U16 = ushort.MaxValue,
      I8 = sbyte.MinValue,
      U8 = byte.MaxValue,
      Flag = true,
      Team = EverythingTeam.Green,
      Text = "añb€cdef",
    };

    [Test]
    public static void ANewStructHasTheGamesDefaults() {
      Expect.Equal(new Health { Current = 3 }.ToString(), "Health { Current = 3, Max = 100 }");
      Expect.Equal((new Health[1])[0].Max, 100);
      Expect.Equal(new Everything().Prototype, new ProtoId("Grunt"));
      Expect.Equal(new Loot().Count, 1);
      Expect.Equal(new Chest().ToString(),
          "Chest { Prize = Loot { Count = 5, Rare = True }, Weight = 2, Twice = [], Labels = [], Motto = héllo }");
      Expect.Equal(new Echo().Chest, new Chest());
      Expect.Equal(new Chest { Prize = new Loot() }.Prize.Count, 1);
      Expect.True(new Chest { Weight = null }.Weight == null && new Chest { Weight = 2 } == default);
    }

    [Test]
    public static void EveryTypeOfFieldIsReadAsTheSceneGaveIt() {
      using Client client = Server.Offline(Server.Zoo);
      Everything read = client.World.Get<Everything>(FindExhibit(client.World));
      Expect.Equal(read, Exhibit);
      Expect.Equal(read.ToString(),
          "Everything { I64 = -9000000000, U64 = 18446744073709551615, Fixed = -1.5, Vec2 = [1, 2], " +
          $"Vec3 = [3, 4, 5.25], Span = 0.25s, Entity = 0, Prototype = {new ProtoId("Grunt")}, " +
          $"Weapon = {new ProtoId("Club")}, Target = , Box = Box {{ Min = [-1, -2, -3], Max = [1, 2, 3] }}, " +
          "Loot = [, Loot { Count = 1, Rare = True }], Angle = 270deg, I32 = -2147483648, U32 = 4294967295, " +
          "I16 = -32768, U16 = 65535, I8 = -128, U8 = 255, Flag = True, Team = Green, Text = añb€cdef }");
    }

    [Test]
    public static void ACommandReachesTheRulesAsItWasWritten() {
      using Client client = Server.Offline(Server.Zoo, new ClientOptions { Player = 0 });
      var chest = new Chest {
        Weight = null,
        Twice = new long?[] { 8 },
        Labels = new Text8List2[] { new Text8[] { "a" }, new Text8[] { "b", "12345678" } },
      };
      client.Step();
      client.SendCommand(new Echo { All = Exhibit, Chest = chest });
      client.SendCommand(new Wave());
      client.Step();
      GameEvent first = client.Events[0];
      Expect.True(first.TryAs(out Echoed echoed) && !first.TryAs(out Waved _) && client.Events[1].TryAs(out Waved _));
      Expect.Equal(echoed, new Echoed { All = Exhibit, Chest = chest });
      Expect.Equal((first.Type, first.Status, first.IsNew, first.Player),
          ("Echoed", EventStatus.Confirmed, true, null));
      Expect.Equal(first.GetNumber("chest.prize.count"), 5);
      Expect.Equal(first.GetText("chest.labels.1.1"), "12345678");
      Expect.Equal(first.GetText("all.team"), "green");
      Expect.Equal(first.ToLanes().Length, client.World.Schema.Find("Echoed")!.Type.LaneCount);

      client.Step();
      Expect.Throws<InvalidOperationException>(() => first.TryAs(out Echoed _), "next update");
    }

    [Test]
    public static void ADraftIsSetByName() {
      using Client client = Server.Offline(Server.Zoo, new ClientOptions { Player = 0 });
      client.Step();
      client.SetDraft("Echo.all.vec2.y", 2.5);
      client.SetDraft("Echo.all.text", "named");
      ulong sequence = client.SendDraftCommand("Echo");
      client.Step();
      Expect.True(client.Events.Single().TryAs(out Echoed echoed));
      Expect.Equal(echoed.All, new Everything { Vec2 = new Vec2(0, 2.5), Text = "named" });
      Expect.Equal((client.Outcomes.Single().Sequence, client.Outcomes[0].Accepted), (sequence, true));
    }

    [Test]
    public static void AwkwardNamesKeepTheirOwnFields() {
      using Client client = Server.Offline(Server.Zoo);
      Entity exhibit = FindExhibit(client.World);
      Expect.Equal(client.World.Get<WorldComponent>(exhibit).ToString(),
          "WorldComponent { Class = 10, WorldComponentValue = 2, ToStringValue = 3, HitPoints = 4, " +
          "HitPointsValue = 50, Lanes = 6, Tactus = 7, Mood = Value2d }");
      Expect.Items(Enum.GetNames(typeof(WorldMood)), new[] { "Default", "SoSo", "SoSo2", "Value2d", "Value" });
      Expect.Equal(client.World.Get<Radius>(exhibit).Value, 9);
      Expect.Equal(client.World.Get<TactusRadius>(exhibit).Value, 0.5);
      Expect.Equal(client.World.Count(client.World.Select<Radius, TactusRadius>()), 1);
    }

    [Test]
    public static void ComponentsBuffersSingletonsAndPrototypesAreRead() {
      using Client client = Server.Offline(Server.Zoo);
      World world = client.World;
      Entity exhibit = FindExhibit(world);
      Expect.Equal(world.Get<Chest>(exhibit), new Chest { Prize = new Loot { Count = 2, Rare = true }, Weight = null });
      Expect.True(world.Has<Shield>(exhibit) && !world.IsEnabled<Shield>(exhibit) && world.IsEnabled<Health>(exhibit));
      Expect.True(!world.Has<Hostile>(exhibit) && !world.TryGet(exhibit, out Hostile _));
      Expect.True(!world.TryGet(new Entity(12345), out Health _) && !world.TryFind(new Entity(12345), out _));
      Expect.Fails(Code.NotFound, "has no Hostile", () => world.Get<Hostile>(exhibit));
      Expect.Items(world.GetItems<Path>(exhibit).ToArray().Select(item => item.X), new long[] { 3, -1, 5 });
      Expect.Equal(world.GetItemsFromPrototype<Path>("Exhibit").Length, 3);
      Expect.Equal(world.GetItems<Path>(world.ReadEntities(world.Select<Hostile>())[0]).Length, 0);
      Expect.Equal(world.GetSingleton<Score>().Points, 11);
      Expect.Equal(world.GetPrototype<Weapon>(world.Get<Everything>(exhibit).Weapon!.Value).Damage, 12);
      Expect.True(world.TryGetFromPrototype("Grunt", out Health health) && health == new Health { Current = 40 });
      Expect.Equal((world.IdOf(new ProtoId("Club")), world.IdOf(new ProtoId("Axe"))), ("Club", null));
      Expect.Equal(world.Prototypes.Single(prototype => prototype.Id == "Club").Kind!.Name, "weapon");
      Expect.Equal(world.GetNumber(exhibit, "Everything.angle"), 270);
      Expect.Equal(world.GetText(exhibit, "Everything.weapon"), "Club");
      Expect.True(!world.TryGetNumber(exhibit, "Velocity.value.x", out _));
    }

    [Test]
    public static void ColumnsShareTheirGroupsOrder() {
      using Client client = Server.Offline(Server.Zoo);
      World world = client.World;
      Group group = world.Select<Position, Health>();
      ReadOnlySpan<Entity> entities = world.ReadEntities(group);
      ReadOnlySpan<Health> healths = world.Read<Health>(group);
      ReadOnlySpan<Position> positions = world.Read<Position>(group);
      ReadOnlySpan<float> xyz = world.ReadFloats(group, "Position.value");
      var currents = new double[400];
      Expect.Equal((entities.Length, xyz.Length, world.ReadDoubles(group, "Health.current", currents)),
          (301, 903, 301));
      for (int i = 0; i < entities.Length; i++) {
        Expect.Equal(healths[i], world.Get<Health>(entities[i]));
        Expect.Equal(currents[i], healths[i].Current);
        Expect.Equal(xyz[3 * i + 1], positions[i].Value.Y.ToSingle());
      }
      Expect.Equal(world.Read<Hostile>(world.Select<Hostile>()).Length, 300);
      Expect.Fails(Code.OutOfRange, "903", () => world.ReadFloats(group, "Position.value", new float[902]));

      Expect.True(world.TryFind(entities[200], out EntityInfo info) && world.Tables.Contains(info.Table));
      Expect.Equal((info.Table.Prototype, info.Table.Domain, info.Owner), ("Grunt", Domain.Game, null));
      Expect.Equal(world.ReadEntities(info.Table.Group)[info.Row], entities[200]);
      Expect.True(info.Table.Records.Any(record => record.FullName == "tactus.Position"));
    }

    [Test]
    public static void TheSchemaDescribesEachGame() {
      Expect.Items(Schema.Games.Select(schema => schema.Game), new[] { "zoo", "arena" });
      Expect.Equal(Schema.Games[1].Input!.Name, "Controls");
      RecordInfo shield = Schema.Games[0].Find("Shield")!;
      Expect.Equal((shield.Role, shield.Enableable, shield.Defaults.Single()), (RecordRole.Component, true, 5L));
      FieldType loot = Schema.Games[0].Find("Everything")!.Type.Fields.Single(field => field.Name == "loot").Type;
      Expect.Equal((loot.Kind, loot.Size, loot.Element!.Element!.Name), (FieldKind.List, 2, "Loot"));
    }

    [Test]
    public static void WhatDoesNotFitAFieldIsRefused() {
      Expect.Throws<ArgumentException>(() => _ = new Chest { Motto = "€€€" }, "9 bytes");
      Expect.Throws<ArgumentException>(() => _ = new Chest { Motto = "a\0b" }, "U+0000");
      Expect.Throws<ArgumentException>(() => _ = new Chest { Motto = "\ud800" });
      Expect.Throws<ArgumentException>(() => _ = new Everything { Loot = new Loot?[3] }, "holds 2");
      Expect.Throws<ArgumentOutOfRangeException>(() => _ = new Everything().Loot[0], "0 items");
    }

    [Test]
    public static void NumbersRoundAsTheEnginesDo() {
      Expect.Items(new Fixed[] { 0.4, -0.5 / 65536, double.NaN, 1e300, double.NegativeInfinity }.Select(x => x.Raw),
          new[] { 26214, -1, 0, long.MaxValue, long.MinValue });
      Expect.Equal(Angle.FromDegrees(720 + 45), Angle.FromRadians(Math.PI / 4));
      Expect.Equal(Duration.FromSeconds(1.5).ToTimeSpan(), TimeSpan.FromMilliseconds(1500));
    }

    [Test]
    public static void CodeOfAnotherSchemaIsRefused() {
      using Client client = Server.Offline(Server.Zoo);
      Entity exhibit = FindExhibit(client.World);
      Expect.Fails(Code.FailedPrecondition, "Health is stale", () => client.World.TryGet(exhibit, out StaleHealth _));
      Expect.Fails(Code.FailedPrecondition, "of the game 'arena', but the world is of 'zoo'",
          () => client.World.TryGet(exhibit, out Games.Arena.Health _));
    }

    private static Entity FindExhibit(World world) => world.ReadEntities(world.Select<Everything>())[0];

    // As an earlier build of the game would have generated it.
    private struct StaleHealth : IComponent {
      public readonly Layout Describe() => new Layout(Array.Empty<long>(), "Health", "zoo", 1);
    }
  }
}
