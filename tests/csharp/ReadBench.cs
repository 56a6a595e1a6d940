// Reads 10,000 positions as floats, from C# and in C++. Each way takes its turn, and its best time counts.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using Tactus;
using Tactus.Games.Zoo;

internal static class ReadBench {
  private const int Rounds = 5000;

  private static int Main() {
    byte[] save = File.ReadAllBytes("tests/csharp/flock.save");
    IntPtr baseline = BaselineOpen(save, save.Length);
    using var client = new Client();
    client.OpenSave(save);
    Group birds = client.World.Select<Position>();
    var expected = new float[3 * client.World.Count(birds)];
    var numbers = new float[expected.Length];
    var ways = new (string Name, Action Read)[] {
      ("C++", () => BaselineRead(baseline, ref expected[0])),
      ("C#, ReadFloats", () => client.World.ReadFloats(birds, "Position.value", numbers)),
      ("C#, Read<Position>", () => client.World.Read<Position>(birds)),
    };

    long[] best = ways.Select(_ => long.MaxValue).ToArray();
    for (int round = 0; round < Rounds; round++) {
      for (int way = 0; way < ways.Length; way++) {
        long start = Stopwatch.GetTimestamp();
        ways[way].Read();
        best[way] = Math.Min(best[way], Stopwatch.GetTimestamp() - start);
      }
    }
    if (!numbers.SequenceEqual(expected)) {
      Console.Error.WriteLine("C# and C++ read different numbers");
      return 1;
    }
    for (int way = 0; way < ways.Length; way++) {
      Console.WriteLine($"{ways[way].Name,-20} {best[way] * 1e6 / Stopwatch.Frequency,6:0.0} us " +
          $"{(double)best[way] / best[0],5:0.00} times C++");
    }
    return 0;
  }

  [DllImport("baseline")]
  private static extern IntPtr BaselineOpen(byte[] save, int size);

  [DllImport("baseline")]
  private static extern void BaselineRead(IntPtr state, ref float numbers);
}
