#nullable enable
using System.Numerics;

namespace Tactus {
  /// <summary>A player has at most one marker of each kind.</summary>
  public enum MarkerKind { Selected = 0, Followed = 1 }

  public enum MarkerPhase { Appearing = 0, Shown = 1, Disappearing = 2, Hidden = 3 }

  /// <summary>A marker, as it should be drawn now.</summary>
  public readonly struct DrawnMarker {
    internal unsafe DrawnMarker(Native.Marker* marker, TextCache texts) {
      Player = Optional.Of(marker->Player);
      Target = marker->Target;
      Kind = marker->Kind;
      Phase = marker->Phase;
      Progress = marker->Progress;
      Size = marker->Size;
      Position = *(Vector3*)marker->Position;
      Image = texts.Get(marker->Image);
    }

    /// <summary>Null for a spectator's own.</summary>
    public long? Player { get; }
    public Entity Target { get; }
    public MarkerKind Kind { get; }
    public MarkerPhase Phase { get; }
    /// <summary>How much of it shows, from 0 to 1.</summary>
    public float Progress { get; }
    /// <summary>Its icon's radius, for each unit of distance from the camera.</summary>
    public float Size { get; }
    /// <summary>Where its foot goes.</summary>
    public Vector3 Position { get; }
    public string Image { get; }
  }
}
