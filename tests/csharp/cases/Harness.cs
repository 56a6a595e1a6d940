// Runs each method that is marked [Test], and writes JUnit XML where Bazel asks. The usual frameworks are on
// NuGet, which the build does not use.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using System.Xml.Linq;

namespace Tactus.Tests {
  [AttributeUsage(AttributeTargets.Method)]
  internal sealed class TestAttribute : Attribute {
    /// <summary>The case needs what only Mono has.</summary>
    public bool OnlyMono { get; set; }
  }

  internal static class Harness {
    private static int Main(string[] args) {
      bool isMono = Type.GetType("Mono.Runtime") != null;
      var suite = new XElement("testsuite", new XAttribute("name", isMono ? "Mono" : ".NET"));
      var tests = typeof(Harness).Assembly.GetTypes()
          .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
          .Where(method => method.GetCustomAttribute<TestAttribute>() is { } test && (isMono || !test.OnlyMono))
          .Where(method => args.All($"{method.DeclaringType!.Name}.{method.Name}".Contains));
      foreach (MethodInfo test in tests) suite.Add(Run(test));
      Server.StopShared();
      if (Environment.GetEnvironmentVariable("XML_OUTPUT_FILE") is { } path) {
        new XElement("testsuites", suite).Save(path);
      }
      int failures = suite.Descendants("failure").Count();
      Console.WriteLine($"{suite.Elements().Count()} cases, {failures} failed");
      return failures == 0 && suite.HasElements ? 0 : 1;
    }

    private static XElement Run(MethodInfo test) {
      string group = test.DeclaringType!.Name;
      var result = new XElement("testcase", new XAttribute("classname", group), new XAttribute("name", test.Name));
      var clock = Stopwatch.StartNew();
      try {
        (test.Invoke(null, null) as Task)?.GetAwaiter().GetResult();
        Console.WriteLine($"ok {group}.{test.Name} ({clock.ElapsedMilliseconds} ms)");
      } catch (Exception thrown) {
        Exception failure = thrown is TargetInvocationException ? thrown.InnerException! : thrown;
        Console.WriteLine($"FAILED {group}.{test.Name}: {failure}");
        result.Add(new XElement("failure", failure.ToString()));
      }
      result.Add(new XAttribute("time", clock.Elapsed.TotalSeconds));
      return result;
    }
  }

  internal static class Expect {
    public static void True(bool condition, string what = "false", [CallerLineNumber] int line = 0) {
      if (!condition) throw new InvalidOperationException($"line {line}: {what}");
    }

    public static void Equal<T>(T actual, T expected, [CallerLineNumber] int line = 0) =>
        True(EqualityComparer<T>.Default.Equals(actual, expected), $"got {actual}, not {expected}", line);

    public static void Items<T>(IEnumerable<T> actual, IEnumerable<T> expected, [CallerLineNumber] int line = 0) =>
        True(actual.SequenceEqual(expected), $"got [{string.Join(", ", actual)}], not [{string.Join(", ", expected)}]",
            line);

    public static void Near(double actual, double expected, double error = 1e-4, [CallerLineNumber] int line = 0) =>
        True(Math.Abs(actual - expected) <= error, $"got {actual}, not {expected}", line);

    public static T Throws<T>(Action action, string part = "", [CallerLineNumber] int line = 0) where T : Exception {
      try {
        action();
      } catch (T thrown) {
        True(thrown.Message.Contains(part), $"'{thrown.Message}' lacks '{part}'", line);
        return thrown;
      }
      throw new InvalidOperationException($"line {line}: there was no {typeof(T).Name}");
    }

    public static void Fails(Code code, string part, Action action, [CallerLineNumber] int line = 0) =>
        Equal(Throws<TactusException>(action, part, line).Code, code, line);

    public static void Wait(this Task task, string what) {
      True(Task.WaitAny(new[] { task }, Server.Patience) == 0, $"timed out: {what}");
      task.GetAwaiter().GetResult();
    }
  }
}
