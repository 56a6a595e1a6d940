// The types of records' fields. They hold the engine's exact bits, and convert for drawing and for input.
// They have no arithmetic, since rules run only in the library.
#nullable enable
using System;
using System.Globalization;
using System.Numerics;

namespace Tactus {
  /// <summary>A number in 65,536ths.</summary>
  public readonly struct Fixed : IEquatable<Fixed> {
    private const double One = 65536;

    private Fixed(long raw) => Raw = raw;

    public long Raw { get; }

    public static Fixed FromRaw(long raw) => new Fixed(raw);

    /// <summary>The nearest value, with ties away from zero. NaN gives 0.</summary>
    public static implicit operator Fixed(double value) => new Fixed(Nearest(value * One));
    public static explicit operator double(Fixed value) => value.ToDouble();
    public static explicit operator float(Fixed value) => value.ToSingle();

    public double ToDouble() => Raw / One;
    public float ToSingle() => (float)ToDouble();
    public override string ToString() => ToDouble().ToString("0.#####", CultureInfo.InvariantCulture);

    public bool Equals(Fixed other) => Raw == other.Raw;
    public override bool Equals(object? obj) => obj is Fixed other && Equals(other);
    public override int GetHashCode() => Raw.GetHashCode();
    public static bool operator ==(Fixed a, Fixed b) => a.Equals(b);
    public static bool operator !=(Fixed a, Fixed b) => !a.Equals(b);

    // A plain cast of what does not fit differs between processors.
    internal static long Nearest(double value) =>
        double.IsNaN(value) ? 0
        : value >= long.MaxValue ? long.MaxValue
        : value <= long.MinValue ? long.MinValue
        : (long)Math.Round(value, MidpointRounding.AwayFromZero);
  }

  public readonly struct Vec2 : IEquatable<Vec2> {
    public Vec2(Fixed x, Fixed y) => (X, Y) = (x, y);

    public Fixed X { get; }
    public Fixed Y { get; }

    public static implicit operator Vec2(Vector2 value) => new Vec2(value.X, value.Y);

    public Vector2 ToVector2() => new Vector2(X.ToSingle(), Y.ToSingle());
    public override string ToString() => $"[{X}, {Y}]";

    public bool Equals(Vec2 other) => X == other.X && Y == other.Y;
    public override bool Equals(object? obj) => obj is Vec2 other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(X, Y);
    public static bool operator ==(Vec2 a, Vec2 b) => a.Equals(b);
    public static bool operator !=(Vec2 a, Vec2 b) => !a.Equals(b);
  }

  /// <summary>Its z is up.</summary>
  public readonly struct Vec3 : IEquatable<Vec3> {
    public Vec3(Fixed x, Fixed y, Fixed z) => (X, Y, Z) = (x, y, z);

    public Fixed X { get; }
    public Fixed Y { get; }
    public Fixed Z { get; }

    public static implicit operator Vec3(Vector3 value) => new Vec3(value.X, value.Y, value.Z);

    public Vector3 ToVector3() => new Vector3(X.ToSingle(), Y.ToSingle(), Z.ToSingle());
    public override string ToString() => $"[{X}, {Y}, {Z}]";

    public bool Equals(Vec3 other) => X == other.X && Y == other.Y && Z == other.Z;
    public override bool Equals(object? obj) => obj is Vec3 other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(X, Y, Z);
    public static bool operator ==(Vec3 a, Vec3 b) => a.Equals(b);
    public static bool operator !=(Vec3 a, Vec3 b) => !a.Equals(b);
  }

  /// <summary>A fraction of a turn, which wraps. 0 is along x, and 90 degrees along y.</summary>
  public readonly struct Angle : IEquatable<Angle> {
    private const double Turn = 4294967296;

    private Angle(uint raw) => Raw = raw;

    /// <summary>In 2^32 steps to a turn.</summary>
    public uint Raw { get; }
    /// <summary>From 0 up to 360.</summary>
    public double Degrees => Raw / Turn * 360;
    public double Radians => Raw / Turn * (2 * Math.PI);

    public static Angle FromRaw(uint raw) => new Angle(raw);
    public static Angle FromDegrees(double degrees) => FromTurns(degrees / 360);
    public static Angle FromRadians(double radians) => FromTurns(radians / (2 * Math.PI));

    public override string ToString() => Degrees.ToString("0.#####", CultureInfo.InvariantCulture) + "deg";

    public bool Equals(Angle other) => Raw == other.Raw;
    public override bool Equals(object? obj) => obj is Angle other && Equals(other);
    public override int GetHashCode() => Raw.GetHashCode();
    public static bool operator ==(Angle a, Angle b) => a.Equals(b);
    public static bool operator !=(Angle a, Angle b) => !a.Equals(b);

    private static Angle FromTurns(double turns) => new Angle(unchecked((uint)Fixed.Nearest(turns % 1 * Turn)));
  }

  /// <summary>A length of the world's time, or a moment of it, counted from tick 0.</summary>
  public readonly struct Duration : IEquatable<Duration> {
    private const double Second = 705_600_000;

    private Duration(long raw) => Raw = raw;

    /// <summary>In 705,600,000ths of a second.</summary>
    public long Raw { get; }
    public double Seconds => Raw / Second;

    public static Duration FromRaw(long raw) => new Duration(raw);
    public static Duration FromSeconds(double seconds) => new Duration(Fixed.Nearest(seconds * Second));
    public static implicit operator Duration(TimeSpan span) => FromSeconds(span.TotalSeconds);

    public TimeSpan ToTimeSpan() => new TimeSpan(Fixed.Nearest(Seconds * TimeSpan.TicksPerSecond));
    public override string ToString() => Seconds.ToString("0.#########", CultureInfo.InvariantCulture) + "s";

    public bool Equals(Duration other) => Raw == other.Raw;
    public override bool Equals(object? obj) => obj is Duration other && Equals(other);
    public override int GetHashCode() => Raw.GetHashCode();
    public static bool operator ==(Duration a, Duration b) => a.Equals(b);
    public static bool operator !=(Duration a, Duration b) => !a.Equals(b);
  }

  /// <summary>An entity's id. The default one is never an entity's.</summary>
  public readonly struct Entity : IEquatable<Entity> {
    public Entity(ulong id) => Id = id;

    public ulong Id { get; }

    public override string ToString() => Id.ToString(CultureInfo.InvariantCulture);

    public bool Equals(Entity other) => Id == other.Id;
    public override bool Equals(object? obj) => obj is Entity other && Equals(other);
    public override int GetHashCode() => Id.GetHashCode();
    public static bool operator ==(Entity a, Entity b) => a.Equals(b);
    public static bool operator !=(Entity a, Entity b) => !a.Equals(b);
  }

  /// <summary>Refers to a prototype by the hash of its id. <see cref="World.IdOf"/> gives the id back.</summary>
  public readonly struct ProtoId : IEquatable<ProtoId> {
    public ProtoId(string id) => Hash = Utf8.Hash(Utf8.Encode(id).AsSpan(0, Utf8.Strict.GetByteCount(id)));
    public ProtoId(ulong hash) => Hash = hash;

    public ulong Hash { get; }

    public override string ToString() => Hash.ToString("x16", CultureInfo.InvariantCulture);

    public bool Equals(ProtoId other) => Hash == other.Hash;
    public override bool Equals(object? obj) => obj is ProtoId other && Equals(other);
    public override int GetHashCode() => Hash.GetHashCode();
    public static bool operator ==(ProtoId a, ProtoId b) => a.Equals(b);
    public static bool operator !=(ProtoId a, ProtoId b) => !a.Equals(b);
  }
}
