#nullable enable
using System;

namespace Tactus {
  /// <summary>A list that is filled again in each frame, and allocates only to pass its largest size.</summary>
  internal sealed class Batch<T> {
    private T[] array = new T[64];
    private int count;

    public ArraySegment<T> Items => new ArraySegment<T>(array, 0, count);

    /// <summary>All the room that there is, for the library to write to.</summary>
    public T[] Room => array;

    public void Clear() => count = 0;

    public void Add(in T item) {
      Reserve(count + 1);
      array[count++] = item;
    }

    /// <summary>Adds items for the caller to fill at once. Those given out earlier stay as they are.</summary>
    public ArraySegment<T> Extend(int more) {
      Reserve(count + more);
      count += more;
      return new ArraySegment<T>(array, count - more, more);
    }

    public ArraySegment<T> Append(ReadOnlySpan<T> items) {
      ArraySegment<T> copy = Extend(items.Length);
      items.CopyTo(copy);
      return copy;
    }

    public void Reserve(int size) {
      if (size > array.Length) Array.Resize(ref array, Math.Max(size + size / 4, array.Length * 2));
    }
  }
}
