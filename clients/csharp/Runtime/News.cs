// What an update brings.
#nullable enable
using System;
using Tactus.Generated;

namespace Tactus {
  public enum EventStatus {
    /// <summary>It has happened.</summary>
    Confirmed = 0,
    /// <summary>It is expected, and will come once more, as confirmed or as cancelled.</summary>
    Predicted = 1,
    Cancelled = 2,
  }

  /// <summary>Something that the game told its players. Its fields can be read until the next update.</summary>
  public readonly unsafe struct GameEvent {
    private readonly Client client;
    private readonly long update;
    private readonly uint index;
    private readonly Native.Event source;

    internal GameEvent(Client client, uint index, in Native.Event source) {
      (this.client, update, this.index, this.source) = (client, client.UpdateCount, index, source);
      Type = client.Texts.Get(source.Type);
    }

    /// <summary>It is the same each time that the event comes.</summary>
    public ulong Id => source.Id;
    public long Tick => source.Tick;
    /// <summary>Whom it is for, or null for everyone.</summary>
    public long? Player => Optional.Of(source.Player);
    public EventStatus Status => source.Status;
    /// <summary>The program has not heard of it before. Play a sound only then.</summary>
    public bool IsNew => source.IsNew != 0;
    /// <summary>The name of its record.</summary>
    public string Type { get; }

    /// <summary>Its fields as lanes, which tactus.h explains.</summary>
    public long[] ToLanes() {
      _ = Handle;
      return new ReadOnlySpan<long>(source.Lanes, (int)source.LaneCount).ToArray();
    }

    /// <summary>False if it is of another type.</summary>
    public bool TryAs<T>(out T value) where T : unmanaged, IEvent {
      _ = Handle;
      value = default;
      if (source.Record != client.World.IndexOf<T>() || source.LaneCount != Lanes.Count<T>()) return false;
      fixed (T* lanes = &value) {
        if (source.LaneCount > 0) *lanes = *(T*)source.Lanes;
        Lanes.Convert(lanes, 1);
      }
      return true;
    }

    /// <summary>A field, by a path that leaves the event's own name out, such as "damage".</summary>
    public double GetNumber(string path) {
      double value;
      fixed (byte* name = Utf8.Encode(path)) Native.tactus_get_event_number(Handle, index, name, &value).Check();
      return value;
    }

    /// <summary>The same for a text, an enum's name or a prototype's id.</summary>
    public string GetText(string path) {
      byte* text;
      fixed (byte* name = Utf8.Encode(path)) Native.tactus_get_event_text(Handle, index, name, &text).Check();
      return client.Texts.Get(text);
    }

    // The lanes are the library's, and go with its next update.
    private uint Handle => client != null && client.UpdateCount == update
        ? client.Handle
        : throw new InvalidOperationException("An event's fields last only until the client's next update.");
  }

  public enum AppearanceReason {
    Spawned = 0,
    CameIntoView = 1,
    Destroyed = 2,
    LeftView = 3,
    /// <summary>The world was replaced. What the new one has comes into view.</summary>
    Reset = 4,
    /// <summary>It was spawned ahead of the server, which did not bear that out.</summary>
    Mispredicted = 5,
    /// <summary>It leaves under this id, and goes on under <see cref="Appearance.Other"/>.</summary>
    RenamedTo = 6,
    /// <summary>It enters under this id, and was <see cref="Appearance.Other"/>.</summary>
    RenamedFrom = 7,
  }

  /// <summary>An entity entered the world that the client shows, or left it.</summary>
  public readonly struct Appearance {
    private readonly Native.Appearance source;

    internal Appearance(in Native.Appearance source) => this.source = source;

    public Entity Entity => source.Entity;
    public Entity Other => source.Other;
    public AppearanceReason Reason => source.Reason;
    /// <summary>False if it left.</summary>
    public bool Entered => source.Entered != 0;
  }

  /// <summary>What became of a command.</summary>
  public readonly struct Outcome {
    internal Outcome(ulong sequence, Code code, string message) =>
        (Sequence, Code, Message) = (sequence, code, message);

    /// <summary>The number that sending the command gave.</summary>
    public ulong Sequence { get; }
    public bool Accepted => Code == Code.Ok;
    /// <summary>With <see cref="Message"/>, why it was refused.</summary>
    public Code Code { get; }
    public string Message { get; }
  }

  /// <summary>Copies the news of a client's last update out of the library.</summary>
  internal sealed unsafe class News {
    public Batch<GameEvent> Events { get; } = new();
    public Batch<Appearance> Appearances { get; } = new();
    public Batch<string> Desyncs { get; } = new();
    public Batch<Outcome> Outcomes { get; } = new();

    public void Collect(Client client) {
      Events.Clear();
      Appearances.Clear();
      Desyncs.Clear();
      Outcomes.Clear();

      Native.Outcome outcome;
      while (Native.tactus_take_outcome(client.Handle, &outcome) == Code.Ok && outcome.Sequence != 0) {
        Outcomes.Add(new Outcome(outcome.Sequence, outcome.Code, client.Texts.Get(outcome.Message)));
      }

      Native.News news;
      Native.tactus_get_news(client.Handle, &news).Check();
      for (uint i = 0; i < news.EventCount; i++) Events.Add(new GameEvent(client, i, news.Events[i]));
      for (uint i = 0; i < news.AppearanceCount; i++) Appearances.Add(new Appearance(news.Appearances[i]));
      for (uint i = 0; i < news.DesyncCount; i++) Desyncs.Add(Utf8.Decode(news.Desyncs[i]));
    }
  }
}
