#nullable enable
using System;
using System.Collections.Generic;
using System.Text;

namespace Tactus {
  /// <summary>Passes text to and from the library.</summary>
  internal static unsafe class Utf8 {
    /// <summary>It throws on half of a surrogate pair, where the usual one would change the text.</summary>
    public static readonly UTF8Encoding Strict = new UTF8Encoding(false, true);

    [ThreadStatic] private static byte[]? first;
    [ThreadStatic] private static byte[]? second;

    /// <summary>A C string, which lasts until this thread asks for another.</summary>
    public static byte[] Encode(string text) => Encode(text, ref first);

    /// <summary>The same, for a call that takes two.</summary>
    public static byte[] EncodeSecond(string text) => Encode(text, ref second);

    public static string Decode(byte* text) => Encoding.UTF8.GetString(Bytes(text));

    public static ReadOnlySpan<byte> Bytes(byte* text) {
      int length = 0;
      while (text != null && text[length] != 0) length++;
      return new ReadOnlySpan<byte>(text, length);
    }

    public static void RefuseNul(string text) {
      if (text == null) throw new ArgumentNullException(nameof(text));
      if (text.Contains('\0')) throw new ArgumentException("Text cannot hold the character U+0000.");
    }

    /// <summary>FNV-1a, as the engine's NameHash.</summary>
    public static ulong Hash(ReadOnlySpan<byte> bytes) {
      ulong hash = 0xcbf29ce484222325;
      foreach (byte next in bytes) hash = unchecked((hash ^ next) * 0x100000001b3);
      return hash;
    }

    private static byte[] Encode(string text, ref byte[]? buffer) {
      RefuseNul(text);
      int size = Strict.GetMaxByteCount(text.Length) + 1;
      if (buffer == null || buffer.Length < size) buffer = new byte[Math.Max(size, 1024)];
      buffer[Strict.GetBytes(text, 0, text.Length, buffer, 0)] = 0;
      return buffer;
    }
  }

  /// <summary>Gives the same string for the same bytes, so that a name is allocated only once.</summary>
  internal sealed unsafe class TextCache {
    // When it is full it starts again.
    private const int MaxEntries = 4096;

    private readonly Dictionary<ulong, (byte[] Bytes, string Text)> entries = new();

    public string Get(byte* text) {
      ReadOnlySpan<byte> bytes = Utf8.Bytes(text);
      if (bytes.IsEmpty) return "";
      ulong hash = Utf8.Hash(bytes);
      if (entries.TryGetValue(hash, out var entry) && bytes.SequenceEqual(entry.Bytes)) return entry.Text;
      if (entries.Count == MaxEntries) entries.Clear();
      string decoded = Encoding.UTF8.GetString(bytes);
      entries[hash] = (bytes.ToArray(), decoded);
      return decoded;
    }
  }
}
