// What generated code is built on. Programs have no need of it.
//
// A generated struct is a run of 64-bit lanes, each stored XOR its default. C# makes a struct by zeroing it, so
// `new Health()` and `default` then have the game's defaults.
#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Tactus.Generated {
  public interface ILanes {
    /// <summary>It is called once for each type.</summary>
    Layout Describe();
  }

  /// <summary>A generated struct's defaults and, for a record, the schema that it was generated from.</summary>
  public sealed class Layout {
    private readonly string game;
    private readonly ulong fingerprint;
    private int index = -1;

    /// <summary>`defaults` is empty if they are all 0.</summary>
    public Layout(long[] defaults, string name = "", string game = "", ulong fingerprint = 0) =>
        (Defaults, Name, this.game, this.fingerprint) = (defaults, name, game, fingerprint);

    internal long[] Defaults { get; }
    internal string Name { get; }

    /// <summary>The record's number in a world's schema, which must be the one that it was generated from.</summary>
    internal uint IndexIn(Schema schema) {
      if (schema.Fingerprint != fingerprint) throw new TactusException(Code.FailedPrecondition, Mismatch(schema));
      if (index < 0) index = schema.IndexOf(Name);
      return (uint)index;
    }

    private string Mismatch(Schema schema) {
      foreach (Schema linked in Schema.Games) {
        if (linked.Fingerprint == fingerprint) {
          return $"this {Name} is a record of the game '{game}', but the world is of '{schema.Game}'";
        }
      }
      return $"the C# for {Name} is stale: it was generated from the schema {fingerprint:x16} of '{game}', but the " +
          $"native library has {schema.Fingerprint:x16} of '{schema.Game}'. Take both from one build of the SDK";
    }
  }

  internal static class LayoutOf<T> where T : unmanaged, ILanes {
    public static readonly Layout Value = default(T).Describe();
  }

  public static unsafe class Lanes {
    /// <summary>The text, list or record that starts at a lane of another.</summary>
    public static TPart Get<TWhole, TPart>(in TWhole whole, int first)
        where TWhole : unmanaged, ILanes where TPart : unmanaged, ILanes {
      TPart part = default;
      fixed (TWhole* lanes = &whole) new Span<long>((long*)lanes + first, Count<TPart>()).CopyTo(Of(ref part));
      Flip<TWhole>(Of(ref part), first);
      Flip<TPart>(Of(ref part), 0);
      return part;
    }

    public static void Set<TWhole, TPart>(ref TWhole whole, int first, TPart part)
        where TWhole : unmanaged, ILanes where TPart : unmanaged, ILanes {
      Flip<TPart>(Of(ref part), 0);
      Flip<TWhole>(Of(ref part), first);
      Of(ref part).CopyTo(Of(ref whole).Slice(first));
    }

    /// <summary>Makes an optional absent.</summary>
    public static void Clear<T>(ref T whole, int first, int count) where T : unmanaged, ILanes {
      Span<long> lanes = Of(ref whole).Slice(first, count);
      lanes.Clear();
      Flip<T>(lanes, first);
    }

    public static bool Equal<T>(T a, T b) where T : unmanaged, ILanes => Of(ref a).SequenceEqual(Of(ref b));

    public static int Hash<T>(T value) where T : unmanaged, ILanes =>
        Utf8.Hash(MemoryMarshal.AsBytes(Of(ref value))).GetHashCode();

    public static T ToText<T>(string text, int maxBytes) where T : unmanaged, ILanes {
      Utf8.RefuseNul(text);
      int size = Utf8.Strict.GetByteCount(text);
      if (size > maxBytes) {
        throw new ArgumentException($"The text takes {size} bytes of UTF-8, and the field holds {maxBytes}.");
      }
      T packed = default;
      Utf8.Strict.GetBytes(text, MemoryMarshal.AsBytes(Of(ref packed)));
      return packed;
    }

    public static string ToString<T>(T text) where T : unmanaged, ILanes =>
        Encoding.UTF8.GetString(TextBytes(ref text));

    public static int CopyText<T>(T text, Span<char> destination) where T : unmanaged, ILanes =>
        Encoding.UTF8.GetChars(TextBytes(ref text), destination);

    public static int CheckCount(int count, int capacity) => count <= capacity
        ? count
        : throw new ArgumentException($"There are {count} items, and the list holds {capacity}.");

    public static int CheckIndex(int index, int count) => (uint)index < (uint)count
        ? index
        : throw new ArgumentOutOfRangeException(nameof(index), index, $"The list has {count} items.");

    /// <summary>A struct with no fields takes one byte, and so has no lanes.</summary>
    internal static int Count<T>() where T : unmanaged => sizeof(T) / sizeof(long);

    /// <summary>Turns the library's lanes into structs, or structs into the library's lanes.</summary>
    internal static void Convert<T>(T* values, int count) where T : unmanaged, ILanes {
      long[] defaults = LayoutOf<T>.Value.Defaults;
      for (int lane = 0; lane < defaults.Length; lane++) {
        long mask = defaults[lane];
        for (int i = 0; mask != 0 && i < count; i++) ((long*)(values + i))[lane] ^= mask;
      }
    }

    private static Span<long> Of<T>(ref T value) where T : unmanaged =>
        MemoryMarshal.Cast<T, long>(MemoryMarshal.CreateSpan(ref value, 1));

    private static void Flip<T>(Span<long> lanes, int first) where T : unmanaged, ILanes {
      long[] defaults = LayoutOf<T>.Value.Defaults;
      for (int i = 0; defaults.Length > 0 && i < lanes.Length; i++) lanes[i] ^= defaults[first + i];
    }

    private static Span<byte> TextBytes<T>(ref T text) where T : unmanaged {
      Span<byte> bytes = MemoryMarshal.AsBytes(Of(ref text));
      int end = bytes.IndexOf((byte)0);
      return end < 0 ? bytes : bytes.Slice(0, end);
    }
  }

  /// <summary>Lets `foreach` go through a generated list without allocating.</summary>
  public struct ListEnumerator<TList, T> : IEnumerator<T> where TList : struct, IReadOnlyList<T> {
#pragma warning disable IDE0044 // Each call on a readonly one would copy the whole list.
    private TList list;
#pragma warning restore IDE0044
    private int index;

    public ListEnumerator(in TList list) => (this.list, index) = (list, -1);

    public T Current => list[index];
    object? IEnumerator.Current => Current;

    public bool MoveNext() => ++index < list.Count;
    public void Reset() => index = -1;
    public readonly void Dispose() { }
  }
}
